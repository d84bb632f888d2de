package bind

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
)

// A mention is an atom or a count about one activity.
type mention struct {
	element *petri.Element
	kind    ltl.Kind
	formula *logic.Formula
	counter petri.Place
}

func (w *walk) mention(m mention) {
	if !slices.Contains(w.mentions, m) {
		w.mentions = append(w.mentions, m)
	}
}

// Describe says how the activities of q stand after a run of the observed net
// that has led to m, and that repeats a cycle from there if endless is set. The
// step that sets an atom is often one that the story of a run leaves out.
func (o *Observed) Describe(q *Query, m petri.Marking, endless bool) []petri.Remark {
	phrases := [...][2]string{
		{"has started", "has not started"}, {"has completed", "has not completed"},
		{"is running", "is not running"}, {"has taken a fault", "has taken no fault"},
	}
	var remarks []petri.Remark
	for _, atom := range q.mentions {
		var phrase string
		switch {
		case endless && (atom.kind == ltl.Running || atom.kind == ltl.Count):
			continue // it may change along the cycle
		case atom.kind == ltl.Count:
			if phrase = "has started "; m[atom.counter] > 0 && m[atom.counter] == o.Net.Initial()[atom.counter+1] {
				phrase += "at least "
			}
			phrase += english.Plural(m[atom.counter], "time", "")
		case atom.formula.Predicate().Holds(o.Net, m):
			phrase = phrases[atom.kind-ltl.Started][0]
		default:
			phrase = phrases[atom.kind-ltl.Started][1]
		}
		remarks = append(remarks, petri.Remark{Element: atom.element, Text: fmt.Sprintf("by the end of the run, %v %s", atom.element, phrase)})
	}
	return remarks
}
