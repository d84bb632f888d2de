package rules

// definitionRules lists SA00001 to SA00025.
func definitionRules() []rule {
	return []rule{
		{
			id: "SA00001", check: noOutboundOperations, tags: tags(requirement, onWSDL),
			meaning: "No operation of a port type begins with an output.",
			checked: "Port types that a partner link uses or a direct import defines.",
			example: `<portType name="Alerts">
  <operation name="alert"><{output|input} message="tns:Order"/></operation>
</portType>`,
		},
		{
			id: "SA00002", check: noOverloading, tags: tags(uniqueness, onWSDL),
			meaning: "The operations of a port type have different names.",
			checked: "Port types that a partner link uses or a direct import defines.",
			example: `<portType name="Alerts">
  <operation name="alert"><input message="tns:Order"/></operation>
  <operation name="{alert|alertPair}"><input message="tns:Pair"/></operation>
</portType>`,
		},
		{
			id: "SA00003", check: noCatchOfExitingFault, flags: since20, tags: tags(redundancy, onScopes, onHandlers),
			meaning: "A scope that exits on standard faults catches none of them but joinFailure.",
			example: `<scope exitOnStandardFault="{yes|no}">
  <faultHandlers><catch faultName="bpel:selectionFailure"><empty/></catch></faultHandlers>
  <empty/>
</scope>`,
		},
		{
			id: "SA00004", check: supportedLanguages, tags: tags(requirement, onScopes),
			meaning: "Expressions and queries are in a language that the engine supports.",
			checked: "XPath 1.0 passes, XPath 2.0 and XQuery are warnings, and any other language is an error.",
			example: `<wait><for{ expressionLanguage="urn:example:cobol"|}>'PT1S'</for></wait>`,
		},
		{
			id: "SA00005", check: portTypeMatches, tags: tags(redundancy, onMessages),
			meaning: "A portType attribute names the port type of the partner link's role.",
			example: `<invoke partnerLink="bank" portType="tns:{Audit|Shop}" operation="notify" inputVariable="order"/>`,
		},
		{
			id: "SA00006", check: rethrowInCatch, flags: fatal, tags: tags(location, onHandlers),
			meaning: "rethrow stands in a catch or catchAll.",
			example: `{<rethrow/>|<throw faultName="tns:failed"/>}`,
		},
		{
			id: "SA00007", check: compensationInHandler("compensateScope"), flags: fatal, tags: tags(location, onHandlers),
			meaning: "compensateScope stands in a fault, compensation or termination handler.",
			example: `<scope>
  {|<faultHandlers><catchAll>}<compensateScope target="pay"/>{</scope><scope>|</catchAll></faultHandlers>}
  <scope name="pay"><compensationHandler><empty/></compensationHandler><empty/></scope>
</scope>`,
		},
		{
			id: "SA00008", check: compensationInHandler("compensate"), flags: fatal, tags: tags(location, onHandlers),
			meaning: "compensate stands in a fault, compensation or termination handler.",
			example: `<scope>{<compensate/>|<faultHandlers><catchAll><compensate/></catchAll></faultHandlers><empty/>}</scope>`,
		},
		{
			id: "SA00009", check: supportedExtensions, flags: warning, tags: tags(requirement, onScopes),
			meaning: "The engine supports every mandatory extension.",
			checked: "Petrel cannot know the engine, and warns of each mandatory extension.",
			example: `<extensions><extension namespace="urn:example:audit" mustUnderstand="{yes|no}"/></extensions>`,
		},
		{
			id: "SA00010", check: definitionsImported, tags: tags(resolution, onWSDL, onXSD),
			meaning: "Every definition that the process uses is imported.",
			checked: "Also that partner links, their roles and their operations exist. An import through another import counts.",
			example: `<variables><variable name="bill" messageType="tns:{Invoice|Order}"/></variables>`,
		},
		{
			id: "SA00011", check: importNamespace, tags: tags(redundancy, onWSDL, onXSD),
			meaning: "An import's namespace is the target namespace of its file.",
			example: `<import namespace="urn:{store|shop}" location="shop.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>`,
		},
		{
			id: "SA00012", check: importWithoutNamespace, tags: tags(redundancy, onWSDL, onXSD),
			meaning: "An import without a namespace names a file without a target namespace.",
			example: `<import {|namespace="urn:shop" }location="shop.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>`,
		},
		{
			id: "SA00013", check: importType, tags: tags(redundancy, onWSDL, onXSD),
			meaning: "An import's type says whether its file is WSDL or a schema.",
			example: `<import namespace="urn:shop" location="shop.wsdl" importType="{http://www.w3.org/2001/XMLSchema|http://schemas.xmlsoap.org/wsdl/}"/>`,
		},
		{
			id: "SA00014", check: noConflictingDefinitions, flags: since20, tags: tags(uniqueness, onWSDL, onXSD),
			meaning: "The imports define nothing in two ways, and redefine nothing.",
			checked: "Used or not. Schema conflicts outside the direct imports are warnings. Equal definitions pass, except in directly imported WSDL and in directly imported schemas that otherwise differ. A used operation conflicts with one of its name and namespace in an unused port type of another direct import.",
			example: `<message name="Note"><part name="text" type="xsd:string"/></message>
<message name="{Note|Number}"><part name="value" type="xsd:int"/></message>`,
		},
		{
			id: "SA00015", check: hasStartActivity, tags: tags(requirement, onStart),
			meaning: "An executable process has a receive or pick that creates the instance.",
			example: `<receive partnerLink="client" operation="notify" variable="order" createInstance="{no|yes}"/>`,
		},
		{
			id: "SA00016", check: partnerLinkHasRole, tags: tags(choice, onPartners),
			meaning: "A partner link has myRole, partnerRole or both.",
			example: `<partnerLinks><partnerLink name="carrier" partnerLinkType="tns:Trade"{| partnerRole="seller"}/></partnerLinks>`,
		},
		{
			id: "SA00017", check: initialisesOnlyPartnerRole, tags: tags(redundancy, onPartners),
			meaning: "Only a partner link with a partnerRole has initializePartnerRole.",
			example: `<partnerLinks>
  <partnerLink name="carrier" partnerLinkType="tns:Trade" {myRole|partnerRole}="seller" initializePartnerRole="yes"/>
</partnerLinks>`,
		},
		{
			id: "SA00018", check: uniquePartnerLinks, tags: tags(uniqueness, onPartners),
			meaning: "The partner links of a scope have different names.",
			example: `<partnerLinks>
  <partnerLink name="carrier" partnerLinkType="tns:Trade" partnerRole="seller"/>
  <partnerLink name="{carrier|insurer}" partnerLinkType="tns:Trade" partnerRole="seller"/>
</partnerLinks>`,
		},
		{
			id: "SA00019", check: propertyHasOneType, tags: tags(choice, onWSDL),
			meaning: "A property has either a type or an element.",
			example: `<vprop:property name="total" type="xsd:int"{ element="tns:item"|}/>`,
		},
		{
			id: "SA00020", check: aliasHasOneType, tags: tags(choice, onWSDL),
			meaning: "A property alias has messageType with part, or type, or element.",
			example: `<vprop:propertyAlias propertyName="tns:id" messageType="tns:Pair"{| part="a"}/>`,
		},
		{
			id: "SA00021", check: aliasesExist, tags: tags(resolution, onWSDL, onCorrelation),
			meaning: "A property has an alias for each type of variable or message it is used on.",
			checked: "Copies, getVariableProperty and correlations.",
			example: `<assign><copy><from variable="{pair|order}" property="tns:id"/><to variable="n"/></copy></assign>`,
		},
		{
			id: "SA00022", check: uniqueAliases, tags: tags(uniqueness, onWSDL),
			meaning: "A property has at most one alias for a type.",
			example: `<vprop:propertyAlias propertyName="tns:id" messageType="tns:Pair" part="a"/>{
<vprop:propertyAlias propertyName="tns:id" messageType="tns:Pair" part="b"/>|}`,
		},
		{
			id: "SA00023", check: uniqueVariables, tags: tags(uniqueness, onVariables),
			meaning: "The variables of a scope have different names.",
			example: `<variables>
  <variable name="total" type="xsd:int"/>
  <variable name="{total|note}" type="xsd:string"/>
</variables>`,
		},
		{
			id: "SA00024", check: noDotInVariable, flags: since20, tags: tags(requirement, onVariables),
			meaning: "A variable's name has no dot.",
			example: `<variables><variable name="{net.total|netTotal}" type="xsd:int"/></variables>`,
		},
		{
			id: "SA00025", check: variableHasOneType, tags: tags(choice, onVariables),
			meaning: "A variable has exactly one of messageType, type and element.",
			example: `<variables><variable name="total" type="xsd:int"{ element="tns:item"|}/></variables>`,
		},
	}
}
