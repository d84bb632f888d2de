<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:t="urn:t">
  <xsl:param name="fee"/>
  <xsl:template match="/"><t:text><xsl:value-of select="sum(t:order/t:item) + $fee"/></t:text></xsl:template>
</xsl:stylesheet>
