package bpmn_test

import (
	"strings"
	"testing"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
)

func TestAssignments(t *testing.T) {
	for code, want := range map[string]string{
		"n = n + 1":                            "n: n + 1",
		"n++; m -= n\nprintln(n)":              "n: n + 1, m: m - ( n)",
		`s = "a;b"`:                            `s: "a;b"`,
		"n == 1":                               "",
		"${execution.setVariable('n', n + 1)}": "n: ${n + 1}",
		`execution.setVariable("n", execution.getVariable("m") + 1);`:                       `n: execution.getVariable("m") + 1`,
		`var sum = a + b; execution.setVariable("sum", sum)`:                                "sum: (a + b)",
		"def c = execution.getVariable('n') as Integer\nc++\nexecution.setVariable('n', c)": "n: ((execution.getVariable('n')) + 1)",
		"var c = n; execution.setVariable('n', 0); execution.setVariable('m', c)":           "m: ?, n: ?",
		"var c = 1; s = 'c' + o.c + c":                                                      "s: 'c' + o.c +(1)",
		"if (p) {\n n = 1\n}\nexecution.setVariable('m', 2)":                                "m: ?, n: ?",
		"if (p) n = 1; if (q) { m++ } else { k += 2 }; def own = n >= 2":                    "k: ?, m: ?, n: ?",
		"n = bean.next()": "n: ?",
	} {
		var got []string
		for _, a := range bpmn.Assignments(code, petri.Position{}) {
			source := "?"
			if a.Source != nil {
				source = a.Source.Text
			}
			got = append(got, a.Variable+": "+source)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q: got %q, want %s", code, got, want)
		}
	}
}
