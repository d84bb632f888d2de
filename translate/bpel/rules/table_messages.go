package rules

// messageRules lists SA00046 to SA00063.
func messageRules() []rule {
	return []rule{
		{
			id: "SA00046", check: patternFitsOperation, flags: since20, tags: tags(redundancy, onCorrelation, onMessages),
			meaning: "A correlation of an invoke has a pattern exactly if the operation is request-response.",
			example: `<invoke partnerLink="bank" operation="notify" inputVariable="order">
  <correlations><correlation set="id"{ pattern="request"|}/></correlations>
</invoke>`,
		},
		{
			id: "SA00047", check: payloadFitsMessage, flags: since20, tags: tags(choice, onMessages, onParts),
			meaning: "A message with parts has a variable or part copies, and one without has no part copies.",
			example: `<invoke partnerLink="bank" operation="quote" inputVariable="order"{| outputVariable="pair"}/>`,
		},
		{
			id: "SA00048", check: invokeVariablesFit, tags: tags(redundancy, onMessages, onVariables),
			meaning: "The variables of an invoke have the operation's message types, or the element of a message's only part.",
			example: `<invoke partnerLink="bank" operation="notify" inputVariable="{pair|item}"/>`,
		},
		{
			id: "SA00050", check: everyPartSent, tags: tags(requirement, onParts),
			meaning: "toParts has a toPart for every part of the message.",
			example: `<reply partnerLink="client" operation="quote">
  <toParts><toPart part="a" fromVariable="n"/>{|<toPart part="b" fromVariable="n"/>}</toParts>
</reply>`,
		},
		{
			id: "SA00051", check: variableOrParts("invoke", "toParts"), tags: tags(choice, onParts),
			meaning: "An invoke has inputVariable or toParts, not both.",
			example: `<invoke partnerLink="bank" operation="notify"{ inputVariable="order"|}>
  <toParts><toPart part="body" fromVariable="item"/></toParts>
</invoke>`,
		},
		{
			id: "SA00052", check: variableOrParts("invoke", "fromParts"), tags: tags(choice, onParts),
			meaning: "An invoke has outputVariable or fromParts, not both.",
			example: `<invoke partnerLink="bank" operation="quote" inputVariable="order"{ outputVariable="pair"|}>
  <fromParts><fromPart part="a" toVariable="n"/></fromParts>
</invoke>`,
		},
		{
			id: "SA00053", check: partsExist("fromParts"), tags: tags(resolution, onParts),
			meaning: "A fromPart names a part of the message.",
			example: `<receive partnerLink="client" operation="notify">
  <fromParts><fromPart part="{head|body}" toVariable="item"/></fromParts>
</receive>`,
		},
		{
			id: "SA00054", check: partsExist("toParts"), tags: tags(resolution, onParts),
			meaning: "A toPart names a part of the message.",
			example: `<invoke partnerLink="bank" operation="notify">
  <toParts><toPart part="{head|body}" fromVariable="item"/></toParts>
</invoke>`,
		},
		{
			id: "SA00055", check: variableOrParts("receive", "fromParts"), tags: tags(choice, onParts),
			meaning: "A receive has variable or fromParts, not both.",
			example: `<receive partnerLink="client" operation="notify"{ variable="order"|}>
  <fromParts><fromPart part="body" toVariable="item"/></fromParts>
</receive>`,
		},
		{
			id: "SA00056", check: startActivitiesFirst, tags: tags(location, onStart),
			meaning: "Only start activities, scopes, flows and sequences come before or beside a start activity.",
			checked: "By structure and by links. Opaque steps are not judged.",
			example: `<{flow|sequence}>
  <receive partnerLink="client" operation="notify" variable="order" createInstance="yes"/>
  <invoke partnerLink="bank" operation="notify" inputVariable="order"/>
</{flow|sequence}>`,
		},
		{
			id: "SA00057", check: startActivitiesJoin, flags: since20, tags: tags(redundancy, onStart, onCorrelation),
			meaning: "If one of several start activities is correlated, all share a correlation set and join it.",
			checked: "The branches of one pick count as one activity unless there is another.",
			example: `<flow>
  <receive partnerLink="client" operation="start" variable="order" createInstance="yes">
    <correlations><correlation set="id" initiate="join"/></correlations>
  </receive>
  <receive partnerLink="client" operation="notify" variable="order" createInstance="yes">
    <correlations><correlation set="id" initiate="{yes|join}"/></correlations>
  </receive>
</flow>`,
		},
		{
			id: "SA00058", check: receiveAndReplyVariablesFit, tags: tags(redundancy, onMessages, onVariables),
			meaning: "The variable of a receive, onMessage or reply has the operation's message type, or the element of its only part.",
			example: `<receive partnerLink="client" operation="notify" variable="{n|order}"/>`,
		},
		{
			id: "SA00059", check: variableOrParts("reply", "toParts"), tags: tags(choice, onParts),
			meaning: "A reply has variable or toParts, not both.",
			example: `<reply partnerLink="client" operation="quote"{ variable="pair"|}>
  <toParts><toPart part="a" fromVariable="n"/><toPart part="b" fromVariable="n"/></toParts>
</reply>`,
		},
		{
			id: "SA00060", check: simultaneousRequests, flags: warning | since20, tags: tags(instruction, onMessages),
			meaning: "Requests for one operation that are open together have different message exchanges.",
			checked: "Successive requests in a sequence or flow with no reply between them. A warning, since it raises conflictingRequest at run time.",
			example: `<messageExchanges><messageExchange name="second"/></messageExchanges>
<receive partnerLink="client" operation="quote" variable="order"/>
<receive partnerLink="client" operation="quote" variable="order"{| messageExchange="second"}/>
<reply partnerLink="client" operation="quote" variable="pair"/>
<reply partnerLink="client" operation="quote" variable="pair"{| messageExchange="second"}/>`,
		},
		{
			id: "SA00061", check: exchangesResolve, flags: since20, tags: tags(resolution, onMessages),
			meaning: "A message exchange is declared in a scope around both the request and its reply.",
			example: `{|<messageExchanges><messageExchange name="first"/></messageExchanges>
}<receive partnerLink="client" operation="quote" variable="order" messageExchange="first"/>
<reply partnerLink="client" operation="quote" variable="pair" messageExchange="first"/>`,
		},
		{
			id: "SA00062", check: noAlarmInStartPick, tags: tags(requirement, onStart),
			meaning: "A pick that creates the instance has no alarm.",
			example: `<pick createInstance="yes">
  <onMessage partnerLink="client" operation="notify" variable="order"><empty/></onMessage>{
  <onAlarm><for>'PT1H'</for><empty/></onAlarm>|}
</pick>`,
		},
		{
			id: "SA00063", check: variableOrParts("onMessage", "fromParts"), tags: tags(choice, onParts),
			meaning: "An onMessage has variable or fromParts, not both.",
			example: `<pick>
  <onMessage partnerLink="client" operation="notify"{ variable="order"|}>
    <fromParts><fromPart part="body" toVariable="item"/></fromParts><empty/>
  </onMessage>
</pick>`,
		},
	}
}
