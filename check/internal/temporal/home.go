package temporal

import (
	"iter"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// A homeSpace says where the runs of a net can end up.
type homeSpace struct {
	// markings has one that can be reached from every reachable marking. It is nil
	// if there are too many to keep.
	markings []petri.Marking
	// mayTerminate is set if a dead marking can always be reached, and mustTerminate
	// if every run reaches one.
	mayTerminate, mustTerminate bool
}

// maxHomeTokens limits the size of a home space, in markings times places.
const maxHomeTokens = 1 << 20

// findHome explores the graph that basic stubborn sets leave, which is often tiny.
// Every run of the net can be continued into one of its terminal components, and it
// has a cycle if the net has an infinite run (Valmari and Hansen, "Stubborn set
// intuition explained"). It returns nil if the budget runs out.
func findHome(b *budget.Budget, n *packed.Net) *homeSpace {
	home, crowded := &homeSpace{mayTerminate: true}, false
	bottom := func(_ func() []petri.Transition, members iter.Seq[petri.Marking], _ bool) bool {
		for m := range members {
			home.mayTerminate = home.mayTerminate && isDead(n, m)
			if crowded = len(home.markings)*len(m) > maxHomeTokens; !crowded {
				home.markings = append(home.markings, slices.Clone(m))
			}
			break
		}
		return false
	}
	f := search.Explore(b, n, search.Query{Bottom: bottom, Exhaustive: true}, search.Method{Stubborn: true})
	if f.Err != nil {
		return nil
	}
	if home.mustTerminate = !f.Cyclic; crowded {
		home.markings = nil
	}
	return home
}

func isDead(net *packed.Net, m petri.Marking) bool { return petri.Deadlock{}.Holds(net.Net, m) }
