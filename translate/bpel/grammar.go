package bpel

import (
	"maps"
	"strings"
	"sync"
)

// A production says what an element may have. It is written as attributes, a
// bar, and children.
//
// An attribute ends in ! if it is required, and may have a type after a colon:
// bool, name, qname or qnames, or its values separated by commas.
//
// Children stand in their order. Each ends in ? (optional), * (any number), +
// (at least one) or nothing (exactly one); alternatives are separated by commas.
// "activity" is any activity, and "any" turns checking of the content off.
type production struct {
	attributes []attributeUse
	children   []childUse
	open       bool
}

type attributeUse struct {
	name, kind string
	required   bool
}

type childUse struct {
	names              []string
	required, repeated bool
}

func parseProduction(text string) *production {
	attributes, children, _ := strings.Cut(text, "|")
	p := &production{open: strings.TrimSpace(children) == "any"}
	for word := range strings.FieldsSeq(attributes) {
		word, required := strings.CutSuffix(word, "!")
		name, kind, _ := strings.Cut(word, ":")
		p.attributes = append(p.attributes, attributeUse{name, kind, required})
	}
	for word := range strings.FieldsSeq(children) {
		p.children = append(p.children, childUse{
			names:    strings.Split(strings.TrimRight(word, "?*+"), ","),
			required: !strings.ContainsAny(word, "?*"),
			repeated: strings.ContainsAny(word, "*+"),
		})
	}
	return p
}

// A grammar has productions by element name, or by "parent/name" where the parent matters.
type grammar map[string]*production

var grammars = sync.OnceValue(func() map[Dialect]grammar {
	all := map[Dialect]grammar{}
	for dialect, texts := range map[Dialect]map[string]string{BPEL20: productions20(), Draft: productionsDraft(), BPEL11: productions11()} {
		all[dialect] = grammar{}
		for name, text := range texts {
			all[dialect][name] = parseProduction(text)
		}
	}
	return all
})

// isStandardElement reports whether some dialect has an element of that name.
func isStandardElement(tag string) bool {
	return grammars()[BPEL20][tag] != nil || grammars()[Draft][tag] != nil || grammars()[BPEL11][tag] != nil
}

// Attributes and children that static analysis has a rule for are optional here.
func productions20() map[string]string {
	const (
		named    = "name:name suppressJoinFailure:bool "
		linked   = "| targets? sources? "
		endpoint = "partnerLink:name! portType:qname operation:name! "
		inbound  = endpoint + "variable:name messageExchange:name "
		declares = "partnerLinks? messageExchanges? variables? correlationSets? faultHandlers? "
		language = "expressionLanguage opaque:bool | any"
		spec     = "variable:name part:name property:qname partnerLink:name expressionLanguage opaque:bool "
	)
	return map[string]string{
		"process": "name:name! targetNamespace! queryLanguage expressionLanguage suppressJoinFailure:bool exitOnStandardFault:bool abstractProcessProfile" +
			"| extensions? import* " + declares + "eventHandlers? activity",
		"extensions": "| extension+", "extension": "namespace! mustUnderstand:bool!",
		"import":           "namespace location importType!",
		"partnerLinks":     "| partnerLink+",
		"partnerLink":      "name:name! partnerLinkType:qname! myRole:name partnerRole:name initializePartnerRole:bool",
		"messageExchanges": "| messageExchange+", "messageExchange": "name:name!",
		"variables": "| variable+", "variable": "name:name! messageType:qname type:qname element:qname | from?",
		"correlationSets": "| correlationSet+", "correlationSet": "name:name! properties:qnames!",
		"faultHandlers": "| catch* catchAll?", "catchAll": "| activity",
		"catch":               "faultName:qname faultVariable:name faultMessageType:qname faultElement:qname | activity",
		"compensationHandler": "| activity", "terminationHandler": "| activity",
		"eventHandlers":         "| onEvent* onAlarm*",
		"onEvent":               inbound + "messageType:qname element:qname | correlations? fromParts? scope",
		"eventHandlers/onAlarm": "| for,until? repeatEvery? scope",

		"targets": "| joinCondition? target+", "target": "linkName:name!",
		"sources": "| source+", "source": "linkName:name! | transitionCondition?",
		"correlations": "| correlation+", "correlation": "set:name! initiate:yes,join,no pattern:request,response,request-response",
		"fromParts": "| fromPart+", "fromPart": "part:name! toVariable:name!",
		"toParts": "| toPart+", "toPart": "part:name! fromVariable:name!",

		"receive": named + inbound + "createInstance:bool" + linked + "correlations? fromParts?",
		"reply":   named + inbound + "faultName:qname" + linked + "correlations? toParts?",
		"invoke":  named + endpoint + "inputVariable:name outputVariable:name" + linked + "correlations? catch* catchAll? compensationHandler? toParts? fromParts?",
		"assign":  named + "validate:bool" + linked + "copy,extensionAssignOperation+",
		"copy":    "keepSrcElementName:bool ignoreMissingFromData:bool | from,opaqueFrom to",
		"from":    spec + "endpointReference:myRole,partnerRole | any", "to": spec + "| any",
		"validate": named + "variables!" + linked,
		"wait":     named + linked + "for,until",
		"throw":    named + "faultName:qname! faultVariable:name" + linked,
		"empty":    named + linked, "exit": named + linked, "rethrow": named + linked, "compensate": named + linked,
		"compensateScope":   named + "target:name!" + linked,
		"extensionActivity": "name:name | any", "extensionAssignOperation": "| any", "opaqueActivity": named + linked, "opaqueFrom": "",

		"sequence": named + linked + "activity+",
		"flow":     named + linked + "links? activity+", "links": "| link+", "link": "name:name!",
		"if": named + linked + "condition activity elseif* else?", "elseif": "| condition activity", "else": "| activity",
		"while":       named + linked + "condition activity",
		"repeatUntil": named + linked + "activity condition",
		"pick":        named + "createInstance:bool" + linked + "onMessage+ onAlarm*",
		"onMessage":   inbound + "| correlations? fromParts? activity", "onAlarm": "| for,until activity",
		"forEach":             named + "counterName:name! parallel:bool!" + linked + "startCounterValue finalCounterValue completionCondition? scope",
		"completionCondition": "| branches?", "branches": "successfulBranchesOnly:bool " + language,
		"scope": named + "isolated:bool exitOnStandardFault:bool" + linked + declares + "compensationHandler? terminationHandler? eventHandlers? activity",

		"condition": language, "joinCondition": language, "transitionCondition": language, "for": language, "until": language,
		"repeatEvery": language, "startCounterValue": language, "finalCounterValue": language,
	}
}

// The draft changed over two years under one namespace, so both its early and its late forms pass.
func productionsDraft() map[string]string {
	p := productions20()
	maps.Copy(p, map[string]string{
		"process":               "abstractProcess:bool enableInstanceCompensation:bool " + strings.Replace(p["process"], "eventHandlers?", "compensationHandler? eventHandlers?", 1),
		"if":                    strings.Replace(p["if"], "activity", "then,activity", 1),
		"elseif":                "| condition then,activity",
		"then":                  "| activity",
		"terminate":             p["exit"],
		"compensate":            "scope:name " + p["compensate"],
		"switch":                p["empty"] + "case+ otherwise?",
		"case":                  p["elseif"],
		"otherwise":             p["else"],
		"onEvent":               strings.Replace(p["onEvent"], " scope", " activity", 1),
		"eventHandlers/onAlarm": "| for,until? repeatEvery? activity",
		"correlation":           "set:name! initiate:yes,join,rendezvous,no pattern:request,response,request-response,in,out,out-in",
	})
	return p
}

func productions11() map[string]string {
	const (
		named    = "name:name joinCondition suppressJoinFailure:bool "
		linked   = "| target* source* "
		endpoint = "partnerLink:name! portType:qname! operation:name! "
		declares = "variables? correlationSets? faultHandlers? compensationHandler? eventHandlers? activity"
		spec     = "variable:name part:name query property:qname partnerLink:name "
	)
	p, shared := map[string]string{}, productions20()
	for name := range strings.FieldsSeq("partnerLinks variables correlationSets correlationSet faultHandlers catchAll compensationHandler correlations links link target") {
		p[name] = shared[name]
	}
	maps.Copy(p, map[string]string{
		"process": "name:name! targetNamespace! queryLanguage expressionLanguage suppressJoinFailure:bool enableInstanceCompensation:bool " +
			"abstractProcess:bool variableAccessSerializable:bool | partnerLinks? partners? " + declares,
		"partnerLink": "name:name! partnerLinkType:qname! myRole:name partnerRole:name",
		"partners":    "| partner+", "partner": "name:name! | any",
		"variable":      "name:name! messageType:qname type:qname element:qname",
		"catch":         "faultName:qname faultVariable:name | activity",
		"eventHandlers": "| onMessage* onAlarm*",
		"source":        "linkName:name! transitionCondition",
		"correlation":   "set:name! initiate:bool pattern:in,out,out-in",

		"receive": named + endpoint + "variable:name createInstance:bool" + linked + "correlations?",
		"reply":   named + endpoint + "variable:name faultName:qname" + linked + "correlations?",
		"invoke":  named + endpoint + "inputVariable:name outputVariable:name" + linked + "correlations? catch* catchAll? compensationHandler?",
		"assign":  named + linked + "copy+", "copy": "| from to",
		"from": spec + "endpointReference:myRole,partnerRole expression opaque:bool | any", "to": spec,
		"wait":  named + "for until" + linked,
		"throw": named + "faultName:qname! faultVariable:name" + linked,
		"empty": named + linked, "terminate": named + linked, "compensate": named + "scope:name" + linked,

		"sequence": named + linked + "activity+",
		"flow":     named + linked + "links? activity+",
		"switch":   named + linked + "case+ otherwise?", "case": "condition! | activity", "otherwise": "| activity",
		"while":     named + "condition!" + linked + "activity",
		"pick":      named + "createInstance:bool" + linked + "onMessage+ onAlarm*",
		"onMessage": endpoint + "variable:name | correlations? activity", "onAlarm": "for until | activity",
		"scope": named + "variableAccessSerializable:bool" + linked + declares,
	})
	return p
}
