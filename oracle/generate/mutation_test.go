package generate_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/testenv"
	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/explore"
)

// A mutation plants one defect in an element, if it applies to it.
type mutation func(e *etree.Element) (applies bool)

var mutations = map[string]mutation{
	"skip": func(e *etree.Element) bool {
		if !slices.Contains([]string{"invoke", "reply", "assign"}, e.Tag) {
			return false
		}
		e.Tag = "empty"
		e.Attr = slices.DeleteFunc(e.Attr, func(a etree.Attr) bool { return a.Key != "name" })
		for _, child := range e.ChildElements() {
			if child.Tag != "sources" && child.Tag != "targets" {
				e.RemoveChild(child)
			}
		}
		return true
	},
	"choose":       retag("parallelGateway", "exclusiveGateway"),
	"fork":         retag("exclusiveGateway", "parallelGateway"),
	"await all":    retag("eventBasedGateway", "parallelGateway"),
	"admit equal":  replace("> ", ">= "),
	"reverse":      replace("> ", "< "),
	"move":         replace("1000", "1001"),
	"wait a while": replace("P14D", "P15D"),
}

func retag(from, to string) mutation {
	return func(e *etree.Element) bool {
		if e.Tag != from {
			return false
		}
		e.Tag = to
		e.RemoveAttr("default")
		return true
	}
}

func replace(old, replacement string) mutation {
	return func(e *etree.Element) bool {
		text := e.Text()
		e.SetText(strings.Replace(text, old, replacement, 1))
		return strings.Contains(text, old)
	}
}

// mutants returns the paths of all copies of a process with one mutation, by their descriptions.
func mutants(t *testing.T, path string) map[string]string {
	original := etree.NewDocument()
	if err := original.ReadFromFile(path); err != nil {
		t.Fatal(err)
	}
	paths := map[string]string{}
	for name, mutate := range mutations {
		for i := range original.FindElements("//*") {
			doc := original.Copy()
			e := doc.FindElements("//*")[i]
			description := fmt.Sprintf("%s %s", name, e.SelectAttrValue("id", e.SelectAttrValue("name", fmt.Sprint(e.Tag, i))))
			if mutate(e) {
				paths[description] = filepath.Join(t.TempDir(), filepath.Base(path))
				if err := doc.WriteToFile(paths[description]); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	return paths
}

func TestSuitesCatchMutations(t *testing.T) {
	for _, file := range []string{"examples/purchase-order/purchase-order.bpel", "examples/bpmn/order.bpmn", "oracle/generate/testdata/loan.bpel"} {
		path := testenv.Path(t, file)
		s, j := saved(t, generated(t, path).Suite), newJudge(t, filepath.Dir(path))
		all := mutants(t, path)
		if len(all) < 8 {
			t.Errorf("%s has only %d mutants", file, len(all))
		}
		for description, mutant := range all {
			for _, test := range s.Tests {
				test.Process = mutant
			}
			// A mutant that cannot be run would prove nothing about the expectations.
			failing := func(r *oracle.Judgement) bool { return r.Verdict == explore.Refuted || r.Verdict == explore.Racy }
			// Behind that join there is only an end event, which no trace shows.
			invisible := description == "choose join"
			if caught := slices.ContainsFunc(unconfirmed(t, j, s), failing); caught == invisible {
				t.Errorf("%s: mutation %q: caught is %v", file, description, caught)
			}
		}
	}
}
