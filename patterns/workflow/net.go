// Package workflow has the patterns for processes that are graphs rather than
// blocks, as those of BPMN 2.0 are. Sections refer to that standard.
//
// Such a process may put several tokens on one flow, and it asks whether tokens
// are absent: a sub-process ends when none is left, and an inclusive gateway
// waits until none can come. So every [Place] here has a capacity, and a step
// may require it to be empty. [Net.Build] turns both into arcs from a
// complement place, where they are needed, and the result is a plain net.
//
// Stopping is that of package patterns. Since nobody knows how many tokens a
// graph holds, a stopped [Region] drains its places and answers once they are
// all empty.
package workflow

import (
	"slices"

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

// TooLarge reports whether [Net.Build] will fail, so that a translator can stop descending.
func (n *Net) TooLarge() bool { return n.size > patterns.MaxSize/20 || n.Draft.TooLarge() }

// A Capacity is the most tokens that a place holds.
type Capacity struct {
	Max int
	// enforced makes steps wait for room. Otherwise the translator has shown that they never need to.
	enforced bool
	cut      *Cut
}

// Exactly returns the capacity of a place that cannot get more than n tokens.
func Exactly(n int) Capacity { return Capacity{Max: n} }

// AtMost returns a capacity for which steps wait, and lose nothing by waiting.
func AtMost(n int) Capacity { return Capacity{Max: n, enforced: true} }

// CutAt returns a capacity that withholds steps which the standard allows.
// A nil cut gives [Exactly].
func CutAt(n int, cut *Cut) Capacity { return Capacity{Max: n, enforced: cut != nil, cut: cut} }

// A Cut is a bound that the standard does not have.
type Cut struct {
	Element *petri.Element
	Kind    CutKind
	Bound   int
}

// A CutKind says what reaching a cut means for a verdict.
type CutKind uint8

const (
	// Instances is a bound that a verdict may assume, and then states.
	Instances CutKind = iota
	// Overflow is a bound on tokens that hides behaviour.
	Overflow
	// Harmless is a bound on tokens or instances that never meet each other, so
	// that two show all that more could do.
	Harmless
)

// A Place holds tokens of control, or records a fact.
type Place struct {
	id, room patterns.Place
	capacity Capacity
	fragment patterns.Fragment
	role     string
	control  bool
	initial  int
	// stops is the region that a token here stops.
	stops *Region
	// outlasts is set if a stopped region waits for the token instead of draining it.
	outlasts bool
	// observed places have an inscription on each step that changes them.
	observed petri.Inscription
	tested   bool
	use      use
}

// Mark puts a token on p in the initial marking.
func (p *Place) Mark() *Place {
	p.initial++
	return p
}

// Observe gives the inscription to every step that changes p and has none of its own.
func (p *Place) Observe(i petri.Inscription) { p.observed = i }

// AtLeast returns the predicate, over the draft, that p holds n tokens or more.
func (p *Place) AtLeast(n int) petri.Predicate {
	return petri.AtMost{Sum: []petri.Arc{{Place: petri.Place(p.id), Weight: -1}}, Bound: -n}
}

// Marked returns the predicate, over the draft, that one of the places holds a token.
func Marked(places ...*Place) petri.Predicate {
	ids := make([]patterns.Place, len(places))
	for i, p := range places {
		ids[i] = p.id
	}
	return patterns.Marked(ids...)
}

// A Group is a set of places that may grow until the net is built.
type Group struct{ Places []*Place }

// A Tag collects the steps whose arcs carry it.
type Tag struct{ transitions []*patterns.Transition }

// Arcs are a part of a step. A place that is listed twice has weight two.
type Arcs struct {
	Take, Put, Read []*Place
	// Empty and Clear name places that must hold nothing but what the step takes.
	Empty []*Place
	Clear []*Group
	Tags  []*Tag
}

// Take returns arcs that take a token from each place.
func Take(places ...*Place) Arcs { return Arcs{Take: places} }

// Put returns arcs that put a token on each place.
func Put(places ...*Place) Arcs { return Arcs{Put: places} }

// Read returns arcs that need a token on each place.
func Read(places ...*Place) Arcs { return Arcs{Read: places} }

// Empty returns arcs that need each place empty.
func Empty(places ...*Place) Arcs { return Arcs{Empty: places} }

// Clear returns arcs that need all places of the groups empty.
func Clear(groups ...*Group) Arcs { return Arcs{Clear: groups} }

// Tagged returns arcs that only enter their step under the tags.
func Tagged(tags ...*Tag) Arcs { return Arcs{Tags: tags} }

// Join returns all the arcs together.
func Join(parts ...Arcs) Arcs {
	var all Arcs
	for i := range parts {
		part := &parts[i]
		all.Take, all.Put, all.Read = extend(all.Take, part.Take), extend(all.Put, part.Put), extend(all.Read, part.Read)
		all.Empty, all.Clear, all.Tags = extend(all.Empty, part.Empty), extend(all.Clear, part.Clear), extend(all.Tags, part.Tags)
	}
	return all
}

// extend appends more to list. An empty list shares more instead, clipped so that a later append copies it.
func extend[T any](list, more []T) []T {
	if len(list) == 0 {
		return slices.Clip(more)
	}
	return append(list, more...)
}

// Times returns n copies of a together.
func (a Arcs) Times(n int) Arcs {
	if n == 1 {
		return a
	}
	return Join(slices.Repeat([]Arcs{a}, n)...)
}

// A Label is what the translator has to say about a step.
type Label = patterns.Label

// A Step is a transition. It cannot fire while a region around it is stopped.
type Step struct {
	Arcs
	fragment patterns.Fragment
	role     string
	label    Label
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
