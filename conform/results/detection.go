package results

// A Detection says how much of static analysis an engine does, in the three
// measures of Harrer, Preißinger and Wirtz (SOCA 2014).
type Detection struct {
	// Tests counts the rejection tests, and Rules the rules that they name.
	Tests, Rules int
	// Classic counts every refusal. Pairwise counts one only if the valid twin
	// deploys, as the engine may else just lack the construct.
	Classic, Pairwise Detected
}

// Detected counts the tests that were refused, the rules with all their tests
// refused, and the rules with at least one.
type Detected struct{ Tests, Rules, RulesInPart int }

// Detect returns the figures for the rejection tests among cases.
func Detect(cases []*Case) Detection {
	var d Detection
	byRule := map[string][]*Case{}
	for _, c := range cases {
		if c.Rejection != nil {
			d.Tests++
			byRule[c.Rejection.Rule] = append(byRule[c.Rejection.Rule], c)
		}
	}
	for rule, tests := range byRule {
		if rule != "" {
			d.Rules++
		}
		d.Classic.add(rule, tests, (*Case).refused)
		d.Pairwise.add(rule, tests, func(c *Case) bool { return c.refused() && (c.Rejection.Twin == "" || c.Rejection.TwinDeployed) })
	}
	return d
}

func (c *Case) refused() bool { return !c.Deployed && c.Trouble == "" }

func (d *Detected) add(rule string, tests []*Case, counts func(*Case) bool) {
	n := 0
	for _, c := range tests {
		if counts(c) {
			n++
		}
	}
	if d.Tests += n; rule == "" || n == 0 {
		return
	}
	if d.RulesInPart++; n == len(tests) {
		d.Rules++
	}
}
