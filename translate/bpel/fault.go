package bpel

import "encoding/xml"

// StandardFault returns the name of a fault of the standard, such as
// "joinFailure". The reader gives that namespace to the standard faults of
// every dialect, so the names can be compared directly.
func StandardFault(local string) xml.Name { return xml.Name{Space: Namespace20, Local: local} }

// IsStandardFault reports whether some dialect defines the fault. It goes by
// the list, since processes also invent names in the standard's namespace.
func IsStandardFault(name xml.Name) bool {
	switch name.Local {
	case "joinFailure", "forcedTermination", "repeatedCompensation", "invalidReply":
		return name.Space == Namespace20
	}
	return Exits(name)
}

// Exits reports whether exitOnStandardFault applies to a fault: to those of
// WS-BPEL 2.0, appendix A, other than joinFailure.
func Exits(fault xml.Name) bool {
	switch fault.Local {
	case "ambiguousReceive", "completionConditionFailure", "conflictingReceive", "conflictingRequest", "correlationViolation",
		"invalidBranchCondition", "invalidExpressionValue", "invalidVariables", "mismatchedAssignmentFailure", "missingReply",
		"missingRequest", "scopeInitializationFailure", "selectionFailure", "subLanguageExecutionFault", "uninitializedPartnerRole",
		"uninitializedVariable", "unsupportedReference", "xsltInvalidSource", "xsltStylesheetNotFound":
		return fault.Space == Namespace20
	}
	return false
}
