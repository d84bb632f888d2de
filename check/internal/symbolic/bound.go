package symbolic

import (
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// fewTokens on a place end an approximation, which may be unbounded where the net is not. The value of a unit is no more.
const fewTokens = maxSpan

// Overapproximate answers q on the net without its links, which errs only towards more
// behaviour. Its runs are empty. Stuck is nil only if every run that has changed a flag can
// go on to a terminal marking and none of those is bad, and Classes then includes theirs.
// Observed must mark the places that q.Bad and q.Classify look at. Flag may mark any.
//
// Leaving out places only takes guards away, so each run of the net is one of the
// abstraction. The way back from the terminal markings uses only transitions
// that the net is [abstraction.sure] to match, so the net can follow it. At its end only
// silent transitions are left, which stop. And a terminal marking of the net can follow
// no step, so it is itself at the end of such a way.
func Overapproximate(b *budget.Budget, n *packed.Net, q search.Query, flag, observed []bool) (*search.Findings, error) {
	if n.NumPlaces() > maxPlaces {
		return nil, errTooLarge
	}
	meter := b.Open()
	defer meter.Close()
	kept := slices.Clone(observed)
	for _, goal := range q.Goals {
		goal.Terms(func(term petri.Arc) { kept[term.Place] = true })
	}
	for p := range kept {
		kept[p] = kept[p] || flag[p]
	}
	a := hideLinks(n, kept)
	// With the flags on top, the steps that read them stay local.
	places := slices.DeleteFunc(blockOrder(n.Net), a.hides)
	flags := slices.DeleteFunc(slices.Clone(places), func(p petri.Place) bool { return !flag[p] })
	f := newForest(meter, n.Net, append(slices.DeleteFunc(places, func(p petri.Place) bool { return flag[p] }), flags...).gather(components(b.Context(), n.Net, a.hides)))
	f.mostTokens = fewTokens
	visible := func(d direction, wanted func(petri.Transition) bool) relation {
		return f.relationOf(n.Net, d, transitionsWhere(n.Net, func(t petri.Transition) bool { return !a.isSilent(t) && wanted(t) })...)
	}
	changes := func(t petri.Transition) bool {
		return slices.ContainsFunc(n.Effect(t), func(arc petri.Arc) bool { return flag[arc.Place] })
	}
	changing, keeping := visible(forwards, changes), visible(forwards, func(t petri.Transition) bool { return !changes(t) })
	all := f.either(changing, keeping)
	before := f.closure(f.singleton(a.initial), keeping, everything)
	after := f.closure(f.image(before, changing), all, everything)
	reached := f.layersOf(f.union(before, after))

	o := &search.Findings{Goals: make([]*search.Run, len(q.Goals)), Classes: map[string]int64{}}
	for g, goal := range q.Goals {
		if f.meets(reached, goal.Predicate) {
			o.Goals[g] = new(search.Run)
		}
	}
	o.Groups = f.firing(reached, n.Net, q.Groups)
	ends := q.Livelock && a.fallsSilent() && transitionsWhere(n.Net, func(t petri.Transition) bool { return len(n.Effect(t)) == 0 }) == nil
	terminal := f.disabling(after, all)
	for end := range f.markings(terminal) {
		if ends = ends && !q.Bad(end); !ends {
			break
		}
		o.Classes[q.Classify(end)]++
	}
	if ends {
		sure := a.sure()
		ends = f.closure(terminal, visible(backwards, func(t petri.Transition) bool { return sure[t] }), after) == after
	}
	if !ends {
		o.Stuck = new(search.Run)
	}
	if o.States = f.States(); f.err != nil {
		return nil, f.err
	}
	return o, nil
}
