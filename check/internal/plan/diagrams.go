package plan

import (
	"cmp"
	"errors"
	"slices"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/symbolic"
	"github.com/petrel/petrel/check/internal/temporal"
	"github.com/petrel/petrel/check/internal/tuning"
)

const byDiagrams = "decision diagrams"

// diagrams computes the reachable markings as a decision diagram, and reads the answers off that.
type diagrams struct {
	*view
	race     symbolic.Race
	open     []bool
	findings []finding
}

func newDiagrams(t *team, v *view, o ask.Options) worker {
	fair := temporal.HasFairness(v.net.Net, o.Pairs)
	d := &diagrams{view: new(*v)}
	d.goals = slices.DeleteFunc(slices.Clone(v.goals), func(g goal) bool {
		return g.Kind == ask.Formula && (!g.Formula.IsCTL() || fair && g.Formula.DependsOnFairness())
	})
	d.race = symbolic.Race{Budget: o.Budget, Net: v.net, Blocks: o.Blocks, Threads: o.Threads, Use: d.answer}
	if v.net == t.net {
		d.race.Known = o.Reachable
	}
	return d
}

func (d *diagrams) close() { d.race.Close() }

func (d *diagrams) advance(open []bool, effort int64) ([]finding, error) {
	if !slices.ContainsFunc(d.goals, func(g goal) bool { return open[g.number] }) {
		return nil, errSpent
	}
	d.open, d.findings = open, nil
	err := d.race.Advance(max(1, effort/tuning.DiagramCost))
	if errors.Is(err, symbolic.ErrFinished) {
		err = errSpent
	}
	return d.findings, err
}

// answer takes the goals one by one, so that a limit keeps what has been found. Those of a property go together.
func (d *diagrams) answer(space *symbolic.Space) {
	goals, shown := slices.Clone(d.goals), shown{}
	slices.SortStableFunc(goals, func(a, b goal) int { return cmp.Compare(a.Group, b.Group) })
	for len(goals) > 0 {
		g, count := goals[0], 1
		for g.Group > 0 && g.Kind == ask.Reach && count < len(goals) && goals[count].Group == g.Group && goals[count].Kind == ask.Reach {
			count++
		}
		findings, err := d.decide(space, goals[:count], shown)
		if err != nil {
			return
		}
		d.findings, goals = append(d.findings, findings...), goals[count:]
	}
}

func (d *diagrams) decide(space *symbolic.Space, goals []goal, shown shown) (_ []finding, err error) {
	g := goals[0]
	if g.Kind&(ask.Reach|ask.Terminate) != 0 {
		q := newQuery(&view{d.net, goals, d.reduction, d.preparation}, d.open)
		found, err := space.Answer(q.Query)
		if err != nil {
			return nil, err
		}
		findings := q.read(found, byDiagrams)
		if g.Kind == ask.Terminate && found.Stuck != nil && d.reduction == nil {
			findings[0].Reachable = space.Export() // for the search for its causes
		}
		return findings, nil
	} else if !d.open[g.number] {
		return nil, nil
	}
	f, holds := d.found(g, ask.Yes, 0, byDiagrams), true
	switch g.Kind {
	case ask.Blame:
		f.Causes, f.Deadlocks, err = space.Blame(g.End.Judge(d.net))
	case ask.Recur:
		if holds, f.Run, err = space.Recurs(d.net.Predicate(g.predicate), g.Runs != ask.NoRun && !shown[g.Group]); f.Run != nil {
			shown.wants(g)
			f.Run = d.lift(f.Run.Path, nil)
		}
	case ask.Finite, ask.Maximum:
		f.Value, f.Run, err = space.Maximum(g.Sum, g.Kind == ask.Maximum && g.Runs != ask.NoRun)
	case ask.Formula:
		holds, f.Run, err = space.Holds(g.Formula, g.Runs != ask.NoRun)
	}
	f.Verdict, f.States = ask.VerdictOf(holds), space.States()
	return []finding{f}, err
}
