package rules

// dataRules lists SA00026 to SA00045.
func dataRules() []rule {
	return []rule{
		{
			id: "SA00026", check: repeatableInitialisers, flags: warning | since20, tags: tags(requirement, onVariables, onStart),
			meaning: "An initialiser in a scope around a start activity calls only idempotent functions.",
			checked: "Warns of any function outside XPath 1.0 and BPEL, since its nature is unknown.",
			example: `<variables><variable name="stamp" type="xsd:string"><from>{tns:nextNumber()|'none'}</from></variable></variables>
<receive partnerLink="client" operation="notify" variable="order" createInstance="yes"/>`,
		},
		{
			id: "SA00027", check: noContextNode, flags: warning | since20, tags: tags(requirement, onAssignments),
			meaning: "An expression has no location path, as there is no context node.",
			checked: "A warning, since it raises subLanguageExecutionFault at run time.",
			example: `<while><condition>{ready|$n > 0}</condition><empty/></while>`,
		},
		{
			id: "SA00028", check: noFunctionsInJoin, tags: tags(location, onFlows),
			meaning: "A join condition calls no BPEL function.",
			checked: "Before 2.0, getLinkStatus is allowed.",
			example: `<flow>
  <links><link name="paid"/></links>
  <empty><sources><source linkName="paid"/></sources></empty>
  <empty><targets><joinCondition>$paid{ and bpel:getVariableProperty('order', 'tns:id')|}</joinCondition><target linkName="paid"/></targets></empty>
</flow>`,
		},
		{
			id: "SA00029", check: plainAliasQueries, tags: tags(location, onWSDL),
			meaning: "The query of a property alias uses no variable and no BPEL function.",
			example: `<vprop:propertyAlias propertyName="tns:id" element="tns:item">
  <vprop:query>{$order.body|.}</vprop:query>
</vprop:propertyAlias>`,
		},
		{
			id: "SA00030", check: quotedPropertyArguments, tags: tags(requirement, onAssignments),
			meaning: "The arguments of getVariableProperty are quoted strings.",
			example: `<assign><copy>
  <from>bpel:getVariableProperty({$order|'order'}, 'tns:id')</from>
  <to variable="n"/>
</copy></assign>`,
		},
		{
			id: "SA00031", check: propertyArgumentIsQName, tags: tags(requirement, onAssignments),
			meaning: "The second argument of getVariableProperty is a qualified name.",
			example: `<assign><copy>
  <from>bpel:getVariableProperty('order', '{the id|tns:id}')</from>
  <to variable="n"/>
</copy></assign>`,
		},
		{
			id: "SA00032", check: specVariants, tags: tags(choice, onAssignments),
			meaning: "Each from and to is one of the standard's variants.",
			example: `<assign><copy>
  <from variable="order" part="body"{ property="tns:id"|}/>
  <to variable="n"/>
</copy></assign>`,
		},
		{
			id: "SA00033", check: targetStartsWithVariable, flags: since20, tags: tags(requirement, onAssignments),
			meaning: "An expression in a to begins with a variable.",
			example: `<assign><copy>
  <from>1</from>
  <to>{|$}n</to>
</copy></assign>`,
		},
		{
			id: "SA00034", check: partOnlyOfMessage, tags: tags(redundancy, onAssignments, onVariables),
			meaning: "Only a variable of a message type has parts.",
			checked: "In expressions too.",
			example: `<assign><copy>
  <from variable="{item|order}" part="body"/>
  <to variable="n"/>
</copy></assign>`,
		},
		{
			id: "SA00035", check: copiedRoleExists(true, "myRole"), tags: tags(redundancy, onAssignments, onPartners),
			meaning: "A copy from myRole names a partner link with that role.",
			example: `<assign><copy>
  <from partnerLink="{bank|client}" endpointReference="myRole"/>
  <to partnerLink="bank"/>
</copy></assign>`,
		},
		{
			id: "SA00036", check: copiedRoleExists(true, "partnerRole"), tags: tags(redundancy, onAssignments, onPartners),
			meaning: "A copy from partnerRole names a partner link with that role.",
			example: `<assign><copy>
  <from partnerLink="{client|bank}" endpointReference="partnerRole"/>
  <to partnerLink="bank"/>
</copy></assign>`,
		},
		{
			id: "SA00037", check: copiedRoleExists(false, "partnerRole"), tags: tags(redundancy, onAssignments, onPartners),
			meaning: "A copy to a partner link names one with a partnerRole.",
			example: `<assign><copy>
  <from partnerLink="client" endpointReference="myRole"/>
  <to partnerLink="{client|bank}"/>
</copy></assign>`,
		},
		{
			id: "SA00038", check: singleLiteral, flags: since20, tags: tags(choice, onAssignments),
			meaning: "A literal is one element or text.",
			example: `<assign><copy>
  <from><literal><tns:item>1</tns:item>{<tns:item>2</tns:item>|}</literal></from>
  <to variable="item"/>
</copy></assign>`,
		},
		{
			id: "SA00039", check: literalStylesheet, tags: tags(requirement, onAssignments),
			meaning: "The stylesheet of doXslTransform is a quoted string.",
			example: `<assign><copy>
  <from>bpel:doXslTransform({string($n)|'bill.xsl'}, $item)</from>
  <to variable="n"/>
</copy></assign>`,
		},
		{
			id: "SA00040", check: pairedParameters, tags: tags(requirement, onAssignments),
			meaning: "The parameters of doXslTransform come in pairs.",
			example: `<assign><copy>
  <from>bpel:doXslTransform('bill.xsl', $item, 'rate'{|, 19})</from>
  <to variable="n"/>
</copy></assign>`,
		},
		{
			id: "SA00041", check: literalParameterNames, tags: tags(requirement, onAssignments),
			meaning: "The parameter names of doXslTransform are quoted qualified names.",
			example: `<assign><copy>
  <from>bpel:doXslTransform('bill.xsl', $item, {$n|'rate'}, 19)</from>
  <to variable="n"/>
</copy></assign>`,
		},
		{
			id: "SA00042", check: keepsNameOfElements, flags: warning | since20, tags: tags(redundancy, onAssignments),
			meaning: "Only a copy from an element to an element has keepSrcElementName.",
			checked: "Where declarations or constants show what is copied. A warning, since it raises mismatchedAssignmentFailure at run time.",
			example: `<assign><copy{ keepSrcElementName="yes"|}>
  <from>1</from>
  <to variable="n"/>
</copy></assign>`,
		},
		{
			id: "SA00043", check: compatibleCopies, flags: warning, tags: tags(redundancy, onAssignments),
			meaning: "A whole message is copied only to a variable of the same message type.",
			checked: "Where declarations or constants show what is copied. A warning, since it raises mismatchedAssignmentFailure at run time.",
			example: `<assign><copy>
  <from variable="order"{| part="body"}/>
  <to variable="item"/>
</copy></assign>`,
		},
		{
			id: "SA00044", check: uniqueCorrelationSets, tags: tags(uniqueness, onCorrelation),
			meaning: "The correlation sets of a scope have different names.",
			example: `<correlationSets>
  <correlationSet name="bill" properties="tns:id"/>
  <correlationSet name="{bill|parcel}" properties="tns:id"/>
</correlationSets>`,
		},
		{
			id: "SA00045", check: simpleCorrelationProperties, tags: tags(requirement, onCorrelation, onWSDL),
			meaning: "The properties of a correlation set have simple types.",
			example: `<vprop:property name="key" type="{xsd:anyType|xsd:string}"/>
<correlationSets><correlationSet name="bill" properties="tns:key"/></correlationSets>`,
		},
	}
}
