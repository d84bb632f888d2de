package bpmn

import (
	"cmp"
	"slices"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
)

type limit struct {
	cut     *Cut
	reached petri.Predicate
}

// A Result is a finished net.
type Result struct {
	*patterns.Result
	// Cuts has one entry for each element and kind of cut that pruning has left.
	Cuts []ReachedCut
}

// A ReachedCut is a cut with the markings in which it withholds something.
type ReachedCut struct {
	Cut
	Reached petri.Predicate
}

// Find returns the place of the net for p, unless it is nil or was pruned.
func (r *Result) Find(p *Place) (petri.Place, bool) {
	if p == nil {
		return 0, false
	}
	return r.Place(p.id)
}

// Tagged returns the transitions of the steps that carry the tag.
func (r *Result) Tagged(tag *Tag) []petri.Transition {
	return slices.Compact(r.Transitions(tag.transitions...))
}

// Build adds the broadcasts, complement places and drains, and builds the
// draft. The process has ended when no token of control is left and none can arise.
func (n *Net) Build() (*Result, error) {
	n.signals.draw()
	for _, r := range n.interrupted {
		r.drain()
	}
	if n.TooLarge() {
		return nil, cmp.Or(n.Draft.Err(), patterns.ErrTooLarge)
	}
	n.findTests()
	var control []*Place
	for _, p := range n.places {
		n.complete(p)
		if p.control {
			control = append(control, p)
		}
	}
	var spontaneous []*patterns.Transition
	for _, s := range n.steps {
		t := n.lower(s)
		if n.Draft.TooLarge() {
			return nil, n.Draft.Err()
		}
		if !slices.ContainsFunc(s.Take, isControl) && !slices.ContainsFunc(s.Read, isControl) {
			spontaneous = append(spontaneous, t)
		}
	}
	n.Draft.Ended(petri.And{petri.Not{Operand: Marked(control...)}, petri.Not{Operand: patterns.Fires(spontaneous...)}})
	built, err := n.Draft.Build()
	if err != nil {
		return nil, err
	}
	return &Result{built, n.cuts(built)}, nil
}

func isControl(p *Place) bool { return p.control }

func (n *Net) findTests() {
	seen := map[*Group]bool{}
	test := func(places []*Place) {
		for _, p := range places {
			p.tested = true
		}
	}
	for _, s := range n.steps {
		test(s.Empty)
		for _, g := range s.Clear {
			if !seen[g] {
				seen[g] = true
				test(g.Places)
			}
		}
	}
}

// complete gives p its tokens, and its complement if it needs one.
func (n *Net) complete(p *Place) {
	for range p.initial {
		n.Draft.Mark(p.id)
	}
	if p.room == 0 && (p.tested || p.capacity.enforced) {
		p.room = p.fragment.Status(p.role+"-room", false)
		for range p.capacity.Max - p.initial {
			n.Draft.Mark(p.room)
		}
	}
}

// A use is what the step being lowered does with a place.
type use struct {
	take, put, read int
	empty, listed   bool
}

func (u use) needs() int { return max(u.take, u.read) }

// tally fills in the uses of the places of s, and appends those to places.
func (s *Step) tally(places []*Place) []*Place {
	each := func(list []*Place, count func(*use)) {
		for _, p := range list {
			if !p.use.listed {
				p.use.listed = true
				places = append(places, p)
			}
			count(&p.use)
		}
	}
	each(s.Take, func(u *use) { u.take++ })
	each(s.Put, func(u *use) { u.put++ })
	each(s.Read, func(u *use) { u.read++ })
	each(s.Empty, func(u *use) { u.empty = true })
	for _, g := range s.Clear {
		each(g.Places, func(u *use) { u.empty = true })
	}
	return places
}

func (n *Net) lower(s *Step) *patterns.Transition {
	t := s.transition.Label(s.label)
	for _, tag := range s.Tags {
		if tag.Inscription != 0 && s.label.Inscription == 0 {
			t.Inscribe(tag.Inscription)
		}
		tag.transitions = append(tag.transitions, t)
	}
	places := s.tally(make([]*Place, 0, 16))
	for _, p := range places {
		connect(t, p)
		if p.observed != 0 && p.use.put != p.use.take && s.label.Inscription == 0 {
			t.Inscribe(p.observed)
		}
		if gain := p.use.put - p.use.take; p.capacity.cut != nil && gain > 0 {
			n.limits = append(n.limits, limit{p.capacity.cut, append(wants(places), p.AtLeast(p.capacity.Max-gain+1))})
		}
	}
	for _, p := range places {
		p.use = use{}
	}
	return t
}

// connect adds the arcs for the use of p. A place and its room always hold the capacity together.
func connect(t *patterns.Transition, p *Place) {
	u := p.use
	gain := u.put - u.take
	if p.stops != nil && gain > 0 {
		t.Stops(p.stops.core)
		return
	}
	exchange := func(id patterns.Place, before, after int) {
		for range before {
			t.From(id)
		}
		for range after {
			t.To(id)
		}
	}
	exchange(p.id, u.needs(), u.needs()+gain)
	if p.room != 0 {
		room := max(gain, 0)
		if u.empty {
			room = max(room, p.capacity.Max-u.needs())
		}
		exchange(p.room, room, room-gain)
	}
}

// wants returns the predicate that the step being lowered could fire if there were room.
func wants(places []*Place) petri.And {
	var all petri.And
	for _, p := range places {
		if needs := p.use.needs(); needs > 0 {
			all = append(all, p.AtLeast(needs))
		} else if p.use.empty {
			all = append(all, petri.Not{Operand: p.AtLeast(1)})
		}
	}
	return all
}

func (n *Net) cuts(built *patterns.Result) []ReachedCut {
	var order []Cut
	reached := map[Cut]petri.Or{}
	for _, l := range n.limits {
		if reached[*l.cut] == nil {
			order = append(order, *l.cut)
		}
		reached[*l.cut] = append(reached[*l.cut], l.reached)
	}
	var cuts []ReachedCut
	for _, cut := range order {
		when := built.Predicate(reached[cut])
		if constant, ok := when.(petri.Const); !ok || bool(constant) {
			cuts = append(cuts, ReachedCut{cut, when})
		}
	}
	return cuts
}
