package rules

// ownRules lists the checks that the standard takes for granted.
func ownRules() []rule {
	return []rule{
		{
			id: "structure", check: structure, tags: tags(requirement),
			meaning: "Elements and attributes are those of the process's version of BPEL, in their places.",
			checked: "Those of WSDL too. A wrong order, or an unknown attribute that resembles none, is a warning.",
			example: `<throw{| faultName="tns:failed"}/>`,
		},
		{
			id: "undeclared", check: declaredNames, tags: tags(resolution),
			meaning: "Variables, their parts, correlation sets and the responses and faults that replies send are declared.",
			checked: "An undeclared fault is a warning.",
			example: `<validate variables="{oder|order}"/>`,
		},
		{
			id: "expression", check: validExpressions, flags: warning, tags: tags(requirement),
			meaning: "Expressions are valid XPath, and constant durations and deadlines are well formed.",
			checked: "A warning, since these raise faults at run time.",
			example: `<wait><for>'{1 hour|PT1H}'</for></wait>`,
		},
		{
			id: "function", check: knownFunctions, tags: tags(resolution),
			meaning: "A function in BPEL's namespace is one of BPEL's.",
			checked: "One of another version is a warning.",
			example: `<assign><copy><from>bpel:{getProperty|getVariableProperty}('order', 'tns:id')</from><to variable="n"/></copy></assign>`,
		},
		{
			id: "uncorrelated", check: routableMessages, flags: warning, tags: tags(requirement, onCorrelation),
			meaning: "A message for a running instance is correlated.",
			checked: "Not where the partner was invoked or sent the endpoint.",
			example: `<receive partnerLink="client" operation="notify" variable="order">{|
  <correlations><correlation set="id" initiate="join"/></correlations>
}</receive>`,
		},
		{
			id: "import", check: readableImports, tags: tags(resolution),
			meaning: "Imported files exist, and are WSDL or schemas in the expected namespace.",
			checked: "A file that was not found is a warning, as it may be there on deployment.",
			example: `<import namespace="urn:shop" location="{store|shop}.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>`,
		},
		{
			id: "wsdl", check: consistentWSDL, flags: warning, tags: tags(resolution),
			meaning: "What the WSDL and its top-level schema elements refer to is defined.",
			example: `<message name="Note"><part name="text" element="tns:{text|item}"/></message>`,
		},
		{
			id: "skipped", check: skipped, flags: warning, tags: tags(resolution),
			meaning: "All definitions were found, so no rule had to be skipped.",
			checked: "Reported once for a process.",
			example: `<import namespace="urn:shop" location="{https://example.com/wsdl|shop.wsdl}" importType="http://schemas.xmlsoap.org/wsdl/"/>`,
		},
	}
}
