package rules

import (
	"slices"

	"github.com/petrel/petrel/internal/scc"
	"github.com/petrel/petrel/translate/bpel"
)

// A precedence graph has two nodes for each activity, its start and its end,
// and an edge where one cannot happen before the other.
type precedence struct {
	index map[bpel.Activity]int
	after [][]int
}

func (g *precedence) start(a bpel.Activity) int { return 2 * g.index[a] }
func (g *precedence) end(a bpel.Activity) int   { return 2*g.index[a] + 1 }
func (g *precedence) add(from, to int)          { g.after[from] = append(g.after[from], to) }

// structuralOrder returns the graph without links.
func structuralOrder(p *bpel.Process) *precedence {
	g := &precedence{make(map[bpel.Activity]int, len(p.Activities)), make([][]int, 2*len(p.Activities))}
	for i, a := range p.Activities {
		g.index[a] = i
	}
	for _, a := range p.Activities {
		g.add(g.start(a), g.end(a))
		_, sequential := a.(*bpel.Sequence)
		for i, child := range a.Base().Children {
			g.add(g.start(a), g.start(child))
			if child.Base().Handler == nil || child.Base().Handler.Kind != bpel.CompensationHandler {
				g.add(g.end(child), g.end(a))
			}
			if faultOrTermination(child.Base()) != nil {
				g.add(g.end(child.Base().Handler.Scope.Body), g.start(child))
			}
			if sequential && i > 0 {
				g.add(g.end(a.Base().Children[i-1]), g.start(child))
			}
		}
	}
	return g
}

// reached marks the nodes that follow from the given ones.
func (g *precedence) reached(from ...int) []bool {
	seen := make([]bool, len(g.after))
	for stack := slices.Clone(from); len(stack) > 0; {
		node := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; !seen[node] {
			seen[node], stack = true, append(stack, g.after[node]...)
		}
	}
	return seen
}

func (s *subject) controlOrder() *precedence {
	g := structuralOrder(s.Process)
	for _, link := range s.connectedLinks() {
		g.add(g.end(link.Source()), g.start(link.Target()))
	}
	return g
}

// linkCycles groups the links that lie on common cycles, when each is taken to
// connect the given activities. It leaves out links that other rules reject.
func (s *subject) linkCycles(ends func(*bpel.Link) (source, target bpel.Activity)) [][]*bpel.Link {
	links := filter(s.connectedLinks(), func(l *bpel.Link) bool {
		return handlerCrossing(l) == "" && boundary(l.Source(), l.Flow, repeatable) == nil && boundary(l.Target(), l.Flow, repeatable) == nil
	})
	if len(links) == 0 {
		return nil
	}
	g := structuralOrder(s.Process)
	for _, link := range links {
		source, target := ends(link)
		g.add(g.end(source), g.start(target))
	}
	component := make([]int, len(g.after))
	for nodes := range scc.Components(len(g.after), func(n int) []int { return g.after[n] }, func(n int) int { return n }) {
		for _, n := range nodes {
			component[n] = nodes[0]
		}
	}
	cycles := make([][]*bpel.Link, len(g.after))
	for _, link := range links {
		source, target := ends(link)
		if c := component[g.end(source)]; c == component[g.start(target)] {
			cycles[c] = append(cycles[c], link)
		}
	}
	return filter(cycles, func(cycle []*bpel.Link) bool { return cycle != nil })
}

func linkEnds(l *bpel.Link) (source, target bpel.Activity) { return l.Source(), l.Target() }

func linkNames(links []*bpel.Link) string {
	return list(links, func(l *bpel.Link) string { return l.Name })
}

func noLinkCycle(s *subject, r *reporter) {
	for _, cycle := range s.linkCycles(linkEnds) {
		r.Report(at(cycle[0].Node), "%s waits for itself through a cycle of links (%s); remove or reverse one", label(cycle[0].Target()), linkNames(cycle))
	}
}

// peerEnds moves each end of a link out to the outermost scope that the link leaves or enters.
func peerEnds(l *bpel.Link) (source, target bpel.Activity) {
	lift := func(end, other bpel.Activity) bpel.Activity {
		around := map[*bpel.Scope]bool{}
		for scope := other.Base().Enclosing; scope != nil; scope = scope.Enclosing {
			around[scope] = true
		}
		for scope := end.Base().Enclosing; scope != nil && !around[scope]; scope = scope.Enclosing {
			end = scope
		}
		return end
	}
	return lift(l.Source(), l.Target()), lift(l.Target(), l.Source())
}

func noPeerScopeCycle(s *subject, r *reporter) {
	if len(s.linkCycles(linkEnds)) > 0 {
		return
	}
	for _, cycle := range s.linkCycles(peerEnds) {
		first := map[*bpel.Scope]*bpel.Scope{} // by enclosing scope
	search:
		for _, link := range cycle {
			source, target := peerEnds(link)
			for _, end := range []bpel.Activity{source, target} {
				scope, ok := end.(*bpel.Scope)
				if !ok {
					continue
				}
				if peer := first[scope.Enclosing]; peer != nil && peer != scope {
					r.Report(at(cycle[0].Node), "%s and %s depend on each other (links %s), so they have no order of compensation; let the links run one way", peer.Element, scope.Element, linkNames(cycle))
					break search
				}
				first[scope.Enclosing] = scope
			}
		}
	}
}
