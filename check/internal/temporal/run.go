package temporal

import (
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// A Run starts in the initial marking. If it has no cycle, it either ends in a
// dead marking or shows the answer however it goes on.
type Run struct {
	Path, Cycle []petri.Transition
}

// After returns the marking that the path leads to, or nil if it cannot fire.
func (r *Run) After(net *petri.Net) petri.Marking {
	return linear.Replay(net, net.Initial(), r.Path...)
}
