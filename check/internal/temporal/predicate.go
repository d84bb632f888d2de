package temporal

import (
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
)

// A test evaluates a predicate at the cursor of a space. It asks the cursor for
// DEADLOCK, which would otherwise cost a look at every transition.
type test struct {
	live *packed.Predicate
	dead *packed.Predicate // nil if DEADLOCK does not occur
}

func newTest(net *packed.Net, f *logic.Formula) *test {
	pool := logic.NewPool()
	given := func(dead bool) *logic.Formula {
		return pool.Substitute(f, func(atom petri.Predicate) petri.Predicate {
			if _, ok := atom.(petri.Deadlock); ok {
				return petri.Const(dead)
			}
			return atom
		})
	}
	live, dead := given(false), given(true)
	t := &test{live: net.Predicate(live.Predicate())}
	if dead != live {
		t.dead = net.Predicate(dead.Predicate())
	}
	return t
}

func (t *test) holds(space *packed.Space) bool {
	if t.dead != nil && len(space.Enabled()) == 0 {
		return t.dead.Holds(space.Marking())
	}
	return t.live.Holds(space.Marking())
}
