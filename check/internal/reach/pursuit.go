package reach

import "slices"

// maxPursuits limits the goals that have techniques of their own at a time, and
// maxPursuedSize the nodes and arcs of the nets that they then hold.
const (
	maxPursuits    = 32
	maxPursuedSize = 2_000_000
)

// A pursuit holds the workers that one goal has to itself.
type pursuit struct {
	// workers starts with that of the simplifier.
	workers    []*worker
	simplifier *simplifier
}

// hirePursuers gives open goals a pursuit, and starts anew on those that have
// become simpler.
func (p *portfolio) hirePursuers() {
	most := int(min(maxPursuits, 2+maxPursuedSize/(1+p.size)))
	for _, g := range p.whole.goals {
		switch own, hired := p.pursuits[g.number]; {
		case hired && own.simplifier.changed:
			own.simplifier.changed = false
			stop(own.workers[1:])
			simple := &view{net: p.whole.net, goals: []goal{own.simplifier.goal}, preparation: ", goal simplified by the state equation"}
			own.workers = append(own.workers[:1], p.pursuers(simple)...)
			p.pursuits[g.number] = own
		case !hired && p.Shortcuts && p.open[g.number] && len(p.pursuits) < most:
			s := newSimplifier(p.ctx, p.whole.net.Net, g)
			first := &worker{technique: s}
			if g.needsDeadlock() { // Its other atoms are only looked at in dead markings.
				first.err = errSpent
			}
			p.pursuits[g.number] = pursuit{slices.Insert(p.pursuers(&view{net: p.whole.net, goals: []goal{g}}), 0, first), s}
		}
	}
}

func (p *portfolio) pursuers(whole *view) []*worker {
	v, o := p.focus(whole), p.Options
	o.SkipPaths = false // They are leads for the other goals.
	return []*worker{
		{complete: true, start: func() technique { return newSearch(v(), bestFirst, o) }},
		{start: func() technique { return newEquation(p.ctx, v(), false) }},
		{start: func() technique { return newWalker(p.ctx, v(), 2, false) }},
	}
}

func stop(workers []*worker) {
	for _, w := range workers {
		w.stop()
	}
}
