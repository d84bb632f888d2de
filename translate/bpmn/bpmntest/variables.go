package bpmntest

import (
	"fmt"
	"strings"
)

// TestedTwice returns a process that tests each of so many independent variables
// at two gateways. With together, all first tests precede all second ones, so that
// every value is remembered at the same time.
func TestedTwice(variables int, together bool) string {
	return Single("start>" + Tests(variables, together) + ">end")
}

// Tests returns the gateways of [TestedTwice], as a piece of a path of [Graph].
func Tests(variables int, together bool) string {
	var blocks []string
	for i := range 2 * variables {
		variable := i / 2
		if together {
			variable = i % variables
		}
		blocks = append(blocks, fmt.Sprintf("xor%d>[${v%d > 5}]yes%[1]d>xorJoin%[1]d; xor%[1]d>[${v%[2]d <= 5}]no%[1]d>xorJoin%[1]d", i, variable))
	}
	return strings.Join(blocks, ">")
}
