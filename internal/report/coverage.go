package report

import "github.com/petrel/petrel/oracle/generate"

// WriteCoverage says what the suite generated for a process reaches, and what it does not.
func WriteCoverage(t *Terminal, file string, r *generate.Result) {
	cases := 0
	for _, test := range r.Suite.Tests {
		cases += len(test.Cases)
	}
	t.Line(0, "%s: %s, reaching %d of %s", Bold(file), Count(cases, "case"), r.Reached, Count(r.Activities, "activity"))
	if r.Crash != "" {
		t.Line(1, "%s %s", Paint(Warned, "every case can crash, the main run too:"), r.Crash)
	}
	for _, missed := range newRemarks(r.Unreached) {
		t.Line(1, "%s: %s %s", missed.position(file), Paint(Warned, "not reached:"), missed.Message)
	}
	for _, obstacle := range r.Obstacles {
		t.Line(1, "%s %s", Paint(Warned, "some cases were left out:"), obstacle)
	}
}
