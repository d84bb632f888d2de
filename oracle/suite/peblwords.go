package suite

import (
	"strconv"
	"strings"
	"time"
)

// peblPartnerHost stands for the partners' host in the processes of a PEBL file.
const peblPartnerHost = "PARTNER_IP_AND_PORT"

// peblChildren lists the children of those elements whose reader would pass over others.
var peblChildren = map[string][]string{
	"test":                     {"process", "testCases", "files", "testPartners", "metrics"},
	"testCases":                {"testCase"},
	"testCase":                 {"testSteps"},
	"checkDeployment":          {"testAssertions"},
	"gatherTraces":             {"testAssertions"},
	"delayTesting":             {"testAssertions", "milliseconds"},
	"sendSoapMessage":          {"testAssertions", "operation", "service", "soapMessage"},
	"startProcess":             {"testAssertions", "variables", "processName"},
	"variables":                {"variable"},
	"ruleBasedWSDLTestPartner": {"url", "wsdl", "WSDLUrl", "publishedURL", "rules"},
	"rules":                    {"rule"},
}

// peblAssertions lists what can be judged on each kind of step.
var peblAssertions = map[string][]string{
	"checkDeployment": {"assertDeployed"},
	"sendSoapMessage": {"assertXpath", "assertSoapFault", "assertExit"},
	"gatherTraces":    {"assertTrace"},
}

// peblScripts says what the keywords in the script tasks of a PEBL file do.
func peblScripts() map[string]*Script {
	increment := []Assignment{{Name: "integerVariable", Expression: "integerVariable + 1"}}
	scripts := map[string]*Script{
		"CREATE_LOG_FILE":                    {},
		"INCREMENT_INTEGER_VARIABLE":         {Set: increment},
		"INCREMENT_INTEGER_VARIABLE_AND_LOG": {Set: increment, Log: "increment"},
		"SET_STRING_DATA":                    {Set: []Assignment{{Name: "data", Expression: `"String"`}}},
		"LOG_DATA":                           {Mark: []Assignment{{Name: "data", Expression: "data"}}},
		"CREATE_MARKER_FILE":                 {Mark: []Assignment{{Name: "marker", Expression: "true"}}},
		"THROW_ERROR":                        {Throw: "ERR_CODE"},
		"WAIT_TEN_SECONDS":                   {Duration: 10 * time.Second},
		"CREATE_TIMESTAMP_LOG_1":             {Duration: 10 * time.Second},
		"CREATE_TIMESTAMP_LOG_2":             {Duration: 10 * time.Second},
	}
	for i := 1; i <= 5; i++ {
		scripts["SCRIPT_task"+strconv.Itoa(i)] = &Script{Log: "task" + strconv.Itoa(i)}
	}
	return scripts
}

// peblTraceEntry adds what one expected trace entry stands for to e.
func peblTraceEntry(e *Expectation, entry string) {
	switch entry {
	case "INCREMENT_correct":
		e.Trace = append(e.Trace, "increment")
	case "MARKER_exists":
		e.Marks = append(e.Marks, Variable{"marker", Value{Kind: Boolean, Text: "true"}})
	case "DATA_correct":
		e.Marks = append(e.Marks, Variable{"data", Value{Text: "String"}})
	case "EXECUTION_parallel":
		e.Overlap = []string{"CREATE_TIMESTAMP_LOG_1", "CREATE_TIMESTAMP_LOG_2"}
	case "ERROR":
		e.Errors = append(e.Errors, AnyError)
	case "ERROR_runtime":
		e.Errors = append(e.Errors, RuntimeError)
	case "ERROR_deployment":
		e.Errors = append(e.Errors, DeploymentError)
	case "ERROR_thrownErrorEvent":
		e.Errors = append(e.Errors, UncaughtError)
	default:
		e.Trace = append(e.Trace, strings.TrimPrefix(entry, "SCRIPT_"))
	}
}

// peblPartnerScript makes rule do what the script does, if the script is known.
func peblPartnerScript(rule *Rule, script string) bool {
	zero := &Answer{Content: Content{{Text: "0"}}}
	switch script {
	case "ConcurrencyDetector.access()":
		rule.Count, rule.Delay = true, time.Second
		rule.Reply, rule.ReplyIfConcurrent = zero, &Answer{Content: Content{{Text: "100"}}}
	case "ConcurrencyDetector.getNumberOfConcurrentCalls()":
		rule.Reply = &Answer{Counter: ReadConcurrent}
	case "ConcurrencyDetector.getNumberOfCalls()":
		rule.Reply = &Answer{Counter: ReadCalls}
	case "ConcurrencyDetector.reset()":
		rule.Reset, rule.Reply = true, zero
	default:
		return false
	}
	return true
}
