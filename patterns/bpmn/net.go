// Package bpmn has the patterns of BPMN 2.0, one file a construct. Sections refer
// to that standard.
//
// A process may put several tokens on one flow, and it asks whether tokens
// are absent: a sub-process ends when none is left, and an inclusive gateway
// waits until none can come. So every [Place] here has a capacity, and a step
// may require it to be empty. [Net.Build] turns both into arcs from a
// complement place, where they are needed, and the result is a plain net.
//
// Stopping is that of package patterns. Since nobody knows how many tokens a
// graph holds, a stopped [Region] drains its places and answers once they are
// all empty.
package bpmn

import (
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
)

// A Pattern draws a construct that fires the arcs final when it completes, and
// returns the arcs that start it. Passing arcs rather than places saves a
// silent step at each seam.
//
// It keeps the fragment contract: a start is answered by exactly one
// completion, unless a region around it stops, and then all its places are empty.
type Pattern func(f Frame, final Arcs) (initial Arcs)

// A Net is a draft with capacities and tests for emptiness.
type Net struct {
	// Draft takes the outcomes, waits and hazards.
	Draft *patterns.Draft

	root    Frame
	places  []*Place
	steps   []*Step
	limits  []limit
	signals *bus
	// interrupted lists the regions that can be.
	interrupted []*Region
	size        int
}

// New returns an empty net. Its root frame stands for the given element.
func New(name string, options patterns.Options, root *petri.Element) *Net {
	n := &Net{Draft: patterns.New(name, options)}
	n.root = Frame{fragment: n.Draft.Root(root).Concurrent(), net: n, capacity: Exactly(1)}
	return n
}

// Root returns the frame outside all regions.
func (n *Net) Root() Frame { return n.root }

// Spend accounts for work that takes about the time and memory of so many steps.
func (n *Net) Spend(steps int) {
	n.size += steps
	n.Draft.Spend(steps)
}

// TooLarge reports whether [Net.Build] will fail, so that a translator can stop descending.
func (n *Net) TooLarge() bool { return n.size > patterns.MaxSize/20 || n.Draft.TooLarge() }

// A Label is what the translator has to say about a step.
type Label = patterns.Label

// A Step is a transition. It cannot fire while a region around it is stopped.
type Step struct {
	Arcs
	transition *patterns.Transition
	label      Label
	// delivers marks the steps of a broadcast, for which others wait.
	delivers bool
}

// Label sets what witnesses and the oracle know about s.
func (s *Step) Label(l Label) *Step {
	s.label = l
	return s
}

// Says sets what a witness tells about s.
func (s *Step) Says(text string) *Step { return s.Label(Label{Step: text}) }
