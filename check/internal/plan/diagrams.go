package plan

import (
	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/symbolic"
)

// byDiagrams computes the reachable markings as a decision diagram, which answers all goals or none.
func byDiagrams(t *team, v *view, o ask.Options) {
	const technique = "decision diagrams"
	if g := v.goals[0]; g.Kind == ask.Blame {
		if causes, entries, err := symbolic.Blame(o.Budget, v.net, g.End.Judge(v.net)); err == nil {
			f := v.found(g, ask.Yes, int(entries), technique)
			f.Causes = causes
			t.accept(f)
		}
		return
	}
	q := newQuery(v, t.open)
	if f, err := symbolic.Explore(o.Budget, v.net, q.Query); err == nil {
		t.accept(t.certify(q.read(f, technique))...)
	}
}
