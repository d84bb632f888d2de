package rules

// controlRules lists SA00064 to SA00095.
func controlRules() []rule {
	return []rule{
		{
			id: "SA00064", check: uniqueLinkNames, flags: fatal, tags: tags(uniqueness, onFlows),
			meaning: "The links of a flow have different names.",
			example: `<flow>
  <links><link name="paid"/>{<link name="paid"/>|}</links>
  <empty><sources><source linkName="paid"/></sources></empty>
  <empty><targets><target linkName="paid"/></targets></empty>
</flow>`,
		},
		{
			id: "SA00065", check: declaredLinks, flags: fatal, tags: tags(resolution, onFlows),
			meaning: "A source or target names a link of an enclosing flow.",
			example: `<flow>
  <links><link name="paid"/></links>
  <empty><sources><source linkName="paid"/></sources></empty>
  <empty><targets><target linkName="{payed|paid}"/></targets></empty>
</flow>`,
		},
		{
			id: "SA00066", check: oneSourceAndTarget, flags: fatal, tags: tags(requirement, onFlows),
			meaning: "A link has exactly one source and one target.",
			example: `<flow>
  <links><link name="paid"/></links>
  <empty><sources><source linkName="paid"/></sources></empty>
  <empty>{|<targets><target linkName="paid"/></targets>}</empty>
</flow>`,
		},
		{
			id: "SA00067", check: noParallelLinks, tags: tags(uniqueness, onFlows),
			meaning: "At most one link leads from one activity to another.",
			example: `<flow>
  <links><link name="paid"/><link name="packed"/></links>
  <empty><sources><source linkName="paid"/><source linkName="packed"/></sources></empty>
  <empty><targets><target linkName="paid"/>{|</targets></empty>
  <empty><targets>}<target linkName="packed"/></targets></empty>
</flow>`,
		},
		{
			id: "SA00068", check: distinctSources, flags: fatal, tags: tags(uniqueness, onFlows),
			meaning: "The sources of an activity name different links.",
			example: `<flow>
  <links><link name="paid"/></links>
  <empty><sources><source linkName="paid"/>{<source linkName="paid"/>|}</sources></empty>
  <empty><targets><target linkName="paid"/></targets></empty>
</flow>`,
		},
		{
			id: "SA00069", check: distinctTargets, flags: fatal, tags: tags(uniqueness, onFlows),
			meaning: "The targets of an activity name different links.",
			example: `<flow>
  <links><link name="paid"/></links>
  <empty><sources><source linkName="paid"/></sources></empty>
  <empty><targets><target linkName="paid"/>{<target linkName="paid"/>|}</targets></empty>
</flow>`,
		},
		{
			id: "SA00070", check: linksStayInLoops, flags: fatal, tags: tags(location, onFlows, onLoops),
			meaning: "No link crosses the boundary of a loop, an event handler or a compensation handler.",
			example: `<flow>
  <links><link name="paid"/></links>
  <empty><sources><source linkName="paid"/></sources></empty>
  <{while|if}><condition>$n > 0</condition><empty><targets><target linkName="paid"/></targets></empty></{while|if}>
</flow>`,
		},
		{
			id: "SA00071", check: linksOnlyLeaveHandlers, flags: fatal, tags: tags(location, onFlows, onHandlers),
			meaning: "A link that crosses a fault or termination handler leads out of the handler's scope.",
			example: `<flow>
  <links><link name="failed"/></links>
  <empty>{<sources><source linkName="failed"/></sources>|<targets><target linkName="failed"/></targets>}</empty>
  <scope>
    <terminationHandler><empty>{<targets><target linkName="failed"/></targets>|<sources><source linkName="failed"/></sources>}</empty></terminationHandler>
    <empty/>
  </scope>
</flow>`,
		},
		{
			id: "SA00072", check: noLinkCycle, flags: fatal, tags: tags(cycles, onFlows),
			meaning: "No link leads to an activity that precedes its source.",
			example: `<flow>
  <links><link name="paid"/></links>
  <{sequence|flow}>
    <empty><targets><target linkName="paid"/></targets></empty>
    <empty><sources><source linkName="paid"/></sources></empty>
  </{sequence|flow}>
</flow>`,
		},
		{
			id: "SA00073", check: joinOfLinks, tags: tags(requirement, onFlows),
			meaning: "A join condition has only Boolean operators and the activity's incoming links.",
			example: `<flow>
  <links><link name="paid"/></links>
  <empty><sources><source linkName="paid"/></sources></empty>
  <empty><targets><joinCondition>{$paid and $n|$paid}</joinCondition><target linkName="paid"/></targets></empty>
</flow>`,
		},
		{
			id: "SA00074", check: unsignedCounters, flags: warning, tags: tags(requirement, onLoops),
			meaning: "The bounds of a forEach are unsigned integers.",
			checked: "Constant expressions. A warning, since it raises invalidExpressionValue at run time.",
			example: `<forEach counterName="i" parallel="no">
  <startCounterValue>{-1|1}</startCounterValue><finalCounterValue>3</finalCounterValue>
  <scope><empty/></scope>
</forEach>`,
		},
		{
			id: "SA00075", check: attainableBranches, flags: warning, tags: tags(requirement, onLoops),
			meaning: "A completion condition asks for no more branches than there are.",
			checked: "Constant expressions. A warning, since it raises invalidBranchCondition at run time.",
			example: `<forEach counterName="i" parallel="no">
  <startCounterValue>1</startCounterValue><finalCounterValue>3</finalCounterValue>
  <completionCondition><branches>{4|2}</branches></completionCondition>
  <scope><empty/></scope>
</forEach>`,
		},
		{
			id: "SA00076", check: counterNotRedeclared, tags: tags(uniqueness, onLoops, onVariables),
			meaning: "The scope of a forEach declares no variable named like the counter.",
			example: `<forEach counterName="i" parallel="no">
  <startCounterValue>1</startCounterValue><finalCounterValue>3</finalCounterValue>
  <scope><variables><variable name="{i|j}" type="xsd:int"/></variables><empty/></scope>
</forEach>`,
		},
		{
			id: "SA00077", check: targetIsChild, tags: tags(resolution, onHandlers),
			meaning: "The target of a compensation is immediately inside the scope whose handler asks for it.",
			example: `<faultHandlers><catchAll><compensateScope target="{pay|checkout}"/></catchAll></faultHandlers>
<scope name="checkout">
  <compensationHandler><empty/></compensationHandler>
  <scope name="pay"><compensationHandler><empty/></compensationHandler><empty/></scope>
</scope>`,
		},
		{
			id: "SA00078", check: targetHasHandler, flags: since20, tags: tags(requirement, onHandlers),
			meaning: "The target of a compensation is a scope or invoke with a fault or compensation handler.",
			checked: "A compensation handler further inside the target counts, since the default handler reaches it.",
			example: `<faultHandlers><catchAll><compensateScope target="pay"/></catchAll></faultHandlers>
<scope name="pay">{|<compensationHandler><empty/></compensationHandler>}<empty/></scope>`,
		},
		{
			id: "SA00079", check: noCompensationInRootScope, flags: since20, tags: tags(location, onHandlers),
			meaning: "The outermost scope in a fault, compensation or termination handler has no compensation handler.",
			example: `<faultHandlers><catchAll>
  <scope>{<compensationHandler><empty/></compensationHandler>|}<empty/></scope>
</catchAll></faultHandlers>`,
		},
		{
			id: "SA00080", check: faultHandlersNotEmpty, tags: tags(choice, onHandlers),
			meaning: "faultHandlers has a catch or catchAll.",
			example: `<faultHandlers>{|<catchAll><empty/></catchAll>}</faultHandlers>`,
		},
		{
			id: "SA00081", check: typedFaultVariable, flags: since20, tags: tags(choice, onHandlers),
			meaning: "A catch has a fault variable exactly if it has one of faultMessageType and faultElement.",
			example: `<faultHandlers>
  <catch faultName="tns:failed" faultVariable="reason"{| faultElement="tns:item"}><empty/></catch>
</faultHandlers>`,
		},
		{
			id: "SA00082", check: noPeerScopeCycle, flags: since20, tags: tags(cycles, onFlows, onScopes),
			meaning: "Peer scopes do not depend on each other in a cycle.",
			example: `<flow>
  <links><link name="asked"/><link name="answered"/></links>
  <{scope|flow}><sequence>
    <empty><sources><source linkName="asked"/></sources></empty>
    <empty><targets><target linkName="answered"/></targets></empty>
  </sequence></{scope|flow}>
  <scope><empty><targets><target linkName="asked"/></targets><sources><source linkName="answered"/></sources></empty></scope>
</flow>`,
		},
		{
			id: "SA00083", check: eventHandlersNotEmpty, tags: tags(choice, onEvents),
			meaning: "eventHandlers has an onEvent or onAlarm.",
			example: `<eventHandlers>{|<onAlarm><for>'PT1H'</for><scope><empty/></scope></onAlarm>}</eventHandlers>`,
		},
		{
			id: "SA00084", check: eventPartnerLink, tags: tags(instruction, onEvents, onPartners),
			meaning: "The partner link of an onEvent, sought first in its own scope, offers the operation.",
			example: `<eventHandlers>
  <onEvent partnerLink="{bank|client}" operation="notify" variable="note" messageType="tns:Order">
    <scope><empty/></scope>
  </onEvent>
</eventHandlers>`,
		},
		{
			id: "SA00085", check: variableOrParts("onEvent", "fromParts"), tags: tags(choice, onEvents, onParts),
			meaning: "An onEvent with fromParts has no variable, element or messageType.",
			example: `<eventHandlers>
  <onEvent partnerLink="client" operation="notify"{ messageType="tns:Order"|}>
    <fromParts><fromPart part="body" toVariable="item"/></fromParts>
    <scope><empty/></scope>
  </onEvent>
</eventHandlers>`,
		},
		{
			id: "SA00086", check: eventVariableNotRedeclared, tags: tags(uniqueness, onEvents, onVariables),
			meaning: "The scope of an onEvent does not declare the handler's variables again.",
			example: `<eventHandlers>
  <onEvent partnerLink="client" operation="notify" variable="note" messageType="tns:Order">
    <scope><variables><variable name="{note|copy}" messageType="tns:Order"/></variables><empty/></scope>
  </onEvent>
</eventHandlers>`,
		},
		{
			id: "SA00087", check: eventVariableFits, tags: tags(redundancy, onEvents, onVariables),
			meaning: "The variable of an onEvent has the operation's message type, or the element of its only part.",
			example: `<eventHandlers>
  <onEvent partnerLink="client" operation="notify" variable="note" messageType="tns:{Pair|Order}">
    <scope><empty/></scope>
  </onEvent>
</eventHandlers>`,
		},
		{
			id: "SA00088", check: eventCorrelations, tags: tags(instruction, onEvents, onCorrelation),
			meaning: "The correlation sets of an onEvent, sought first in its own scope, exist and fit the message.",
			example: `<eventHandlers>
  <onEvent partnerLink="client" operation="notify" variable="note" messageType="tns:Order">
    <correlations><correlation set="{bill|id}"/></correlations>
    <scope><empty/></scope>
  </onEvent>
</eventHandlers>`,
		},
		{
			id: "SA00089", check: eventExchangeResolves, tags: tags(instruction, onEvents, onMessages),
			meaning: "The message exchange of an onEvent is declared in its own scope or an enclosing one.",
			checked: "The reply that this leaves without its request also breaks SA00061.",
			example: `<eventHandlers>
  <onEvent partnerLink="client" operation="notify" variable="note" messageType="tns:Order" messageExchange="own">
    <scope>{|<messageExchanges><messageExchange name="own"/></messageExchanges>}<empty/></scope>
  </onEvent>
</eventHandlers>`,
		},
		{
			id: "SA00090", check: eventVariableTyped, tags: tags(choice, onEvents, onVariables),
			meaning: "An onEvent with a variable has exactly one of messageType and element.",
			example: `<eventHandlers>
  <onEvent partnerLink="client" operation="notify" variable="note"{| element="tns:item"}>
    <scope><empty/></scope>
  </onEvent>
</eventHandlers>`,
		},
		{
			id: "SA00091", check: noNestedIsolation, tags: tags(location, onScopes),
			meaning: "An isolated scope contains no other.",
			example: `<scope isolated="yes"><scope{ isolated="yes"|}><empty/></scope></scope>`,
		},
		{
			id: "SA00092", check: uniqueScopeNames, flags: since20, tags: tags(uniqueness, onScopes),
			meaning: "The scopes immediately inside a scope have different names.",
			example: `<scope name="pay"><empty/></scope>
<scope name="{pay|ship}"><empty/></scope>`,
		},
		{
			id: "SA00093", check: distinctCatches, tags: tags(uniqueness, onHandlers),
			meaning: "No two catches of a scope take the same faults.",
			example: `<faultHandlers>
  <catch faultName="tns:failed"><empty/></catch>
  <catch faultName="tns:{failed|late}"><empty/></catch>
</faultHandlers>`,
		},
		{
			id: "SA00094", check: keptNameSubstitutes, flags: warning | since20, tags: tags(redundancy, onAssignments, onXSD),
			meaning: "With keepSrcElementName, the source element is in the substitution group of a whole variable or part that it replaces.",
			checked: "Where declarations or a literal name both elements. A warning, since it raises mismatchedAssignmentFailure at run time.",
			example: `<assign><copy keepSrcElementName="yes">
  <from><literal><tns:{gift|item}/></literal></from>
  <to variable="item"/>
</copy></assign>`,
		},
		{
			id: "SA00095", check: eventVariableStaysInside, tags: tags(instruction, onEvents, onVariables),
			meaning: "The variable of an onEvent is used only inside the handler.",
			example: `<eventHandlers>
  <onEvent partnerLink="client" operation="notify" variable="note" messageType="tns:Order">
    <scope><empty/></scope>
  </onEvent>
</eventHandlers>
<invoke partnerLink="bank" operation="notify" inputVariable="{note|order}"/>`,
		},
	}
}
