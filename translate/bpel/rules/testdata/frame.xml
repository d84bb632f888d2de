<process name="frame" targetNamespace="urn:frame" xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable"
    xmlns:bpel="http://docs.oasis-open.org/wsbpel/2.0/process/executable" xmlns:tns="urn:shop" xmlns:xsd="http://www.w3.org/2001/XMLSchema">
  <!--head-->
  <import namespace="urn:shop" location="shop.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
  <partnerLinks>
    <partnerLink name="client" partnerLinkType="tns:Trade" myRole="seller"/>
    <partnerLink name="bank" partnerLinkType="tns:Trade" partnerRole="seller"/>
  </partnerLinks>
  <variables>
    <variable name="order" messageType="tns:Order"/>
    <variable name="pair" messageType="tns:Pair"/>
    <variable name="item" element="tns:item"/>
    <variable name="n" type="xsd:int"/>
  </variables>
  <correlationSets><correlationSet name="id" properties="tns:id"/></correlationSets>
  <sequence>
    <!--start-->
    <scope><!--declarations--><sequence><!--activities--><empty/></sequence></scope>
  </sequence>
</process>
