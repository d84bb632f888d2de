package classes

import (
	"math/big"
	"slices"
)

// A partition has the classes of a group of cells that are copied to each other.
//
// A cell is in one of the partition's states. The first states are the classes
// themselves. The others are open: the environment has brought a value, and which
// of several classes it is in is chosen only when a condition asks. That spares
// the product of all that a message brings, and changes no verdict.
type partition struct {
	cells   []*cell
	classes []class
	// states has the classes that each state stands for.
	states []set
	// all has every class, and natural those of the kinds that conditions expect.
	all, natural set
	numeric      bool
	// crowded is set if some constants that conditions name have no class.
	crowded bool
	// comparisons remembers [partition.compare], since each flow of a gateway repeats the conditions before it.
	comparisons map[Compare]comparison
}

// A class is one value, the numbers between two, or all that is left.
type class struct {
	sample Value
	// low and high bound a class of numbers, and are nil where it has no end.
	low, high *big.Rat
	closed    bool
}

const (
	// maxConstants is the number of constants that one partition can tell apart.
	maxConstants = (setSize - 16) / 2
	// maxCounted is the number of steps that a counter makes exactly. One with
	// more is known only to move in its direction.
	maxCounted = 24
)

// usage is what the actions do with the cells of one partition.
type usage struct {
	compared, assigned []Value
	addends            []*big.Rat
	ordered            bool
	// types has one entry for each way in which an unknown value comes in.
	types []Type
}

func (u *usage) merge(other usage) {
	u.compared, u.assigned = append(u.compared, other.compared...), append(u.assigned, other.assigned...)
	u.addends, u.types = append(u.addends, other.addends...), append(u.types, other.types...)
	u.ordered = u.ordered || other.ordered
}

// divide works out the classes. With anyKind, a value from outside may be of a kind that no condition expects.
func (p *partition) divide(u usage, anyKind bool) {
	p.numeric = u.ordered || len(u.addends) > 0 || slices.ContainsFunc(u.compared, func(v Value) bool { return v.Kind == NumberKind })
	p.comparisons = map[Compare]comparison{}
	words := false
	var cuts []*big.Rat
	for _, v := range u.compared {
		switch v = p.canonical(v); v.Kind {
		case NumberKind:
			cuts = append(cuts, v.Rat())
		case BooleanKind:
			p.name(False)
			p.name(True)
		default:
			p.name(v)
			words = words || v.Kind == WordKind
		}
	}
	if p.numeric {
		p.cut(u.moreCuts(cuts), !anyKind && u.whole(cuts))
	}
	open := words || anyKind || !p.numeric && !slices.ContainsFunc(p.classes, func(c class) bool { return c.sample == True })
	for i := range p.classes {
		p.natural = p.natural.or(only(i))
	}
	rest := Word("other")
	for p.find(rest) >= 0 {
		rest.Text += "_"
	}
	p.name(rest)
	if p.all = p.natural.or(only(len(p.classes) - 1)); open {
		p.natural = p.all
	}
	for i := range p.classes {
		p.states = append(p.states, only(i))
	}
	p.state(p.all)
}

func (p *partition) canonical(v Value) Value {
	if n, ok := Number(v.Text); ok && p.numeric {
		return n
	}
	return v
}

func (p *partition) find(v Value) int {
	return slices.IndexFunc(p.classes, func(c class) bool { return c.sample == v })
}

func (p *partition) name(v Value) {
	if p.find(v) < 0 {
		p.classes = append(p.classes, class{sample: v})
	}
}

// whole reports whether the cells only ever hold integers.
func (u *usage) whole(cuts []*big.Rat) bool {
	fraction := func(r *big.Rat) bool { return r != nil && !r.IsInt() }
	return !slices.ContainsFunc(u.addends, fraction) &&
		!slices.ContainsFunc(u.assigned, func(v Value) bool { return fraction(v.Rat()) }) &&
		!slices.ContainsFunc(u.types, func(t Type) bool {
			return t.Numbers == Reals || t.Numbers == AsCompared && slices.ContainsFunc(cuts, fraction)
		})
}

// moreCuts adds the bounds of types, and the values of a counter, as far as there is room.
func (u *usage) moreCuts(compared []*big.Rat) []*big.Rat {
	cuts := sorted(compared)
	extend := func(more []*big.Rat) {
		more = slices.DeleteFunc(more, func(r *big.Rat) bool { return r == nil })
		if all := sorted(append(more, cuts...)); len(all)+len(u.compared)-len(compared) <= maxConstants {
			cuts = all
		}
	}
	var counted []*big.Rat
	if len(u.addends) > 0 {
		for _, v := range u.assigned {
			if r := v.Rat(); r != nil {
				counted = append(counted, r)
			}
		}
		counted = sorted(counted)
		extend(slices.Clone(counted))
	}
	starts := len(counted)
	for i := 0; i < len(counted) && len(counted) <= starts+maxCounted && len(cuts) > 0; i++ {
		for _, add := range u.addends {
			next := sum(counted[i], add)
			if next.Cmp(cuts[0]) >= 0 && next.Cmp(cuts[len(cuts)-1]) <= 0 && !slices.ContainsFunc(counted, func(r *big.Rat) bool { return r.Cmp(next) == 0 }) {
				counted = append(counted, next)
			}
		}
	}
	if len(counted) <= starts+maxCounted {
		extend(counted)
	}
	for _, t := range u.types {
		more := []*big.Rat{t.Min, t.Max}
		for _, v := range t.Enumeration {
			more = append(more, v.Rat())
		}
		// A bound beyond all that is compared tells nothing apart.
		extend(slices.DeleteFunc(more, func(r *big.Rat) bool {
			return r == nil || len(cuts) == 0 || r.Cmp(cuts[0]) < 0 || r.Cmp(cuts[len(cuts)-1]) > 0
		}))
	}
	return cuts
}

func sorted(numbers []*big.Rat) []*big.Rat {
	return slices.CompactFunc(slices.SortedFunc(slices.Values(numbers), (*big.Rat).Cmp), func(a, b *big.Rat) bool { return a.Cmp(b) == 0 })
}

// cut adds a class for each of the sorted numbers, and one for each range between them.
func (p *partition) cut(cuts []*big.Rat, whole bool) {
	var low *big.Rat
	for _, high := range append(cuts, nil) {
		c, sample := class{low: low, high: high, closed: whole}, new(big.Rat)
		if high != nil {
			if sample = below(high); whole {
				c.high = sample
			}
		}
		if low != nil {
			if sample = above(low); whole {
				c.low = sample
			}
		}
		crowded := high != nil && sample.Cmp(high) >= 0
		if crowded {
			sample = midpoint(low, high)
		}
		if c.sample = number(sample); !crowded || !whole {
			p.classes = append(p.classes, c)
		}
		if high != nil && (!whole || high.IsInt()) {
			p.classes = append(p.classes, class{number(high), high, high, true})
		}
		low = high
	}
}

// meets reports whether two classes of numbers have one in common.
func (c class) meets(d class) bool {
	reaches := func(low, high *big.Rat) bool {
		return low == nil || high == nil || low.Cmp(high) < 0 || low.Cmp(high) == 0 && c.closed && d.closed
	}
	return c.sample.Kind == NumberKind && d.sample.Kind == NumberKind && reaches(c.low, d.high) && reaches(d.low, c.high)
}

func (p *partition) where(test func(class) bool) (classes set) {
	for i, c := range p.classes {
		if test(c) {
			classes = classes.or(only(i))
		}
	}
	return classes
}

// classOf returns the class of a constant.
func (p *partition) classOf(v Value) set {
	found := p.where(func(c class) bool { return c.sample == v })
	if v = p.canonical(v); v.Kind == NumberKind {
		found = p.where(class{v, v.Rat(), v.Rat(), true}.meets)
	}
	if found.empty() {
		return only(len(p.classes) - 1)
	}
	return found
}

// A comparison has the classes for which one holds. It is exact unless its
// constant was one too many to get a class.
type comparison struct {
	classes set
	exact   bool
}

func (p *partition) compare(r Relation, v Value) comparison {
	key := Compare{Relation: r, Value: v}
	found, known := p.comparisons[key]
	if !known {
		v = p.canonical(v)
		// A fraction has no class among integers, and needs none.
		between := v.Kind == NumberKind && p.where(class{v, v.Rat(), v.Rat(), true}.meets).empty()
		found = comparison{p.where(func(c class) bool { return r.holds(c.sample, v) }), between || p.find(v) >= 0}
		p.comparisons[key] = found
	}
	return found
}

// ofType returns the classes in which an input of the type can be.
func (p *partition) ofType(t Type) set {
	var listed set
	for _, v := range t.Enumeration {
		listed = listed.or(p.classOf(v))
	}
	if !listed.empty() {
		return listed
	}
	bounds := class{Value{Kind: NumberKind}, t.Min, t.Max, true}
	return p.natural.and(p.where(func(c class) bool { return c.sample.Kind != NumberKind || c.meets(bounds) }))
}

// shifted returns the classes to which adding a number, which may be nil, can lead.
func (p *partition) shifted(classes set, add *big.Rat) (after set) {
	if add == nil {
		return classes
	}
	for i := range classes.members() {
		c := p.classes[i]
		if c.sample.Kind != NumberKind {
			after = after.or(only(len(p.classes) - 1)).or(only(i))
			continue
		}
		if c.low != nil {
			c.low = sum(c.low, add)
		}
		if c.high != nil {
			c.high = sum(c.high, add)
		}
		after = after.or(p.where(c.meets))
	}
	return after
}

// state returns the state for a value in any of the classes.
func (p *partition) state(classes set) int {
	i := slices.Index(p.states, classes)
	switch {
	case i >= 0:
		return i
	case len(p.states) == setSize:
		return p.state(p.all)
	}
	p.states = append(p.states, classes)
	return len(p.states) - 1
}

func (p *partition) isOpen(state int) bool { return state >= len(p.classes) }

// meaning returns the classes that some of the states stand for.
func (p *partition) meaning(states set) (classes set) {
	for s := range states.members() {
		classes = classes.or(p.states[s])
	}
	return classes
}

// admitted returns those of the states that can be in one of the classes.
func (p *partition) admitted(states, classes set) set {
	found := states.and(classes).and(p.all)
	for s := range states.and(p.all.not()).members() {
		if !p.states[s].and(classes).empty() {
			found = found.or(only(s))
		}
	}
	return found
}

// describe names a state, for the name of its place.
func (p *partition) describe(state int) string {
	if p.isOpen(state) {
		return "any"
	}
	switch c := p.classes[state]; {
	case c.sample.Kind != NumberKind, c.low != nil && c.high != nil && c.low.Cmp(c.high) == 0:
		return "is_" + c.sample.Text
	case c.low == nil && c.high == nil:
		return "number"
	case c.low == nil:
		return "up_to_" + number(c.high).Text
	case c.high == nil:
		return "from_" + number(c.low).Text
	default:
		return number(c.low).Text + "_to_" + number(c.high).Text
	}
}
