package rules

// ownRules lists the checks that the standard takes for granted.
func ownRules() []rule {
	return []rule{
		{
			id: "structure", check: structure, tags: tags(requirement),
			meaning: "Elements and attributes are those of the process's version of BPEL, in their places.",
			checked: "A slip whose meaning is plain, such as a wrong order or an unknown attribute, is a warning.",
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
