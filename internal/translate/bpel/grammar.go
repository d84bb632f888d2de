package bpel

import (
	"slices"
	"strings"
)

func isStandardElement(tag string) bool {
	return slices.Contains(strings.Fields("import extensions partnerLinks partners variables correlationSets messageExchanges faultHandlers eventHandlers compensationHandler terminationHandler catch catchAll links source target sources targets condition case otherwise else elseif then correlations fromParts for until repeatEvery startCounterValue finalCounterValue completionCondition"), tag)
}
