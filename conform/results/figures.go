package results

// A Test is the results of the cases of one test.
type Test struct {
	Name, Group, Construct string
	Cases                  []*Case
	// Planned is the number of its cases, with or without a result.
	Planned int
}

// Tests groups the results by test, in the order of the plan. It leaves out the
// tests that have no result at all.
func (f *File) Tests() []*Test {
	planned := map[string]int{}
	for _, key := range f.Plan {
		planned[key.Test]++
	}
	var tests []*Test
	named := map[string]*Test{}
	for _, c := range f.Cases() {
		if named[c.Test] == nil {
			named[c.Test] = &Test{Name: c.Test, Group: c.Group, Construct: c.Construct, Planned: planned[c.Test]}
			tests = append(tests, named[c.Test])
		}
		named[c.Test].Cases = append(named[c.Test].Cases, c)
	}
	return tests
}

// Met reports whether every case has met its expectations, which is what
// passing a test means in the papers on betsy.
func (t *Test) Met() bool {
	for _, c := range t.Cases {
		if !c.Met {
			return false
		}
	}
	return len(t.Cases) == t.Planned
}
