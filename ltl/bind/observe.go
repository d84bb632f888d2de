package bind

import (
	"fmt"
	"slices"

	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
)

// MaxObserversOfTransition is the most observers that one transition may set.
// Each doubles the transition.
const MaxObserversOfTransition = 12

// An observer counts how often its events have fired, up to a limit, in two places
// that share so many tokens. To stay within plain place/transition nets each event
// is split: one copy moves a token, the other reads them all where they end up.
type observer struct {
	name   string
	events []petri.Transition // sorted
	limit  int
}

// unlimited is the limit of an observer that counts on. It needs no copies.
const unlimited = MaxWeight

// countUpTo raises the limit of the observer that p belongs to, if any.
func (b *Binder) countUpTo(p petri.Place, limit int) {
	if i := int(p) - b.model.Net.NumPlaces(); i >= 0 {
		b.observers[i/2].limit = max(b.observers[i/2].limit, min(limit, unlimited))
	}
}

// observerPlaces returns the places of the i-th observer.
func (b *Binder) observerPlaces(i int) (seen, unseen petri.Place) {
	seen = petri.Place(b.model.Net.NumPlaces() + 2*i)
	return seen, seen + 1
}

// observe returns the place that gets a token when one of the events fires.
func (w *walk) observe(n *ltl.Node, events []petri.Transition) petri.Place {
	slices.Sort(events)
	events = slices.Compact(events)
	i := slices.IndexFunc(w.observers, func(o observer) bool { return slices.Equal(o.events, events) })
	if i < 0 {
		for _, t := range events {
			if len(w.watching(t)) == MaxObserversOfTransition {
				w.fail(n, "more than %d of the atoms change in the same step, which is the limit", MaxObserversOfTransition)
			}
		}
		verb := map[ltl.Kind]string{ltl.Started: "started", ltl.Done: "done", ltl.Faulted: "faulted", ltl.Count: "count"}[n.Kind]
		i, w.observers = len(w.observers), append(w.observers, observer{verb + "." + n.Name, events, 1})
	}
	seen, _ := w.observerPlaces(i)
	return seen
}

// watching lists the observers of which t is an event.
func (b *Binder) watching(t petri.Transition) []int {
	var indices []int
	for i, o := range b.observers {
		if _, found := slices.BinarySearch(o.events, t); found {
			indices = append(indices, i)
		}
	}
	return indices
}

// Key is equal for binders of one scope whose observed nets behave alike.
func (b *Binder) Key() string {
	key := ""
	for _, o := range b.observers {
		key += fmt.Sprint(o.events, o.limit)
	}
	return key
}

// An Observed net has the runs of the model's net, and observers that follow
// them. The model's places and transitions keep their numbers.
type Observed struct {
	Net *petri.Net
	// Original gives, for each transition, the model's transition that it copies.
	Original []petri.Transition

	copies map[petri.Transition]petri.Or // the fireability of split transitions
	binder *Binder
}

// Copies returns the transitions that copy some of the model's.
func (o *Observed) Copies(transitions []petri.Transition) []petri.Transition {
	all := slices.Clone(transitions)
	for t := o.binder.model.Net.NumTransitions(); t < len(o.Original); t++ {
		if slices.Contains(transitions, o.Original[t]) {
			all = append(all, petri.Transition(t))
		}
	}
	return all
}

// Observed builds the net for the formulas bound so far. With fair set, all
// transitions of a process are weakly fair and the exits of its loops strongly fair.
func (b *Binder) Observed(fair bool) *Observed {
	net := b.model.Net
	o := &Observed{Net: net, copies: map[petri.Transition]petri.Or{}, binder: b}
	for t := range petri.Transition(net.NumTransitions()) {
		o.Original = append(o.Original, t)
	}
	if len(b.observers) == 0 && !fair {
		return o
	}
	builder := net.Edit()
	for _, observer := range b.observers {
		builder.AddPlace(observer.name, petri.Origin{Role: "observer"})
		if unseen := builder.AddPlace("not_"+observer.name, petri.Origin{Role: "observer"}); observer.limit != unlimited {
			builder.Mark(unseen, observer.limit)
		}
	}
	fairness := b.fairness(fair)
	for t := range petri.Transition(net.NumTransitions()) {
		var watching, counting []int
		for _, i := range b.watching(t) {
			if b.observers[i].limit == unlimited {
				counting = append(counting, i)
			} else {
				watching = append(watching, i)
			}
		}
		// Bit k of before tells whether observer watching[k] has already reached its limit.
		for before := range 1 << len(watching) {
			variant := t
			if before > 0 {
				variant = builder.AddTransitionLike(net.TransitionName(t)+".again", net, t)
				o.Original = append(o.Original, t)
			}
			builder.SetFairness(variant, fairness[t])
			for k, i := range watching {
				seen, from := b.observerPlaces(i)
				tokens := 1
				if before>>k&1 == 1 {
					from, tokens = seen, b.observers[i].limit
				}
				builder.Consume(variant, from, tokens)
				builder.Produce(variant, seen, tokens)
			}
			for _, i := range counting {
				seen, _ := b.observerPlaces(i)
				builder.Produce(variant, seen, 1)
			}
			if len(watching) > 0 {
				o.copies[t] = append(o.copies[t], petri.Fireable(variant))
			}
		}
	}
	o.Net = builder.Build()
	return o
}

// fairness returns that of each transition. Copies can have it one by one,
// because observers change only finitely often.
func (b *Binder) fairness(fair bool) []petri.Fairness {
	fairness := make([]petri.Fairness, b.model.Net.NumTransitions())
	for t := range fairness {
		if fairness[t] = b.model.Net.Fairness(petri.Transition(t)); fair {
			fairness[t] = max(fairness[t], petri.WeakFair)
		}
	}
	if fair && b.model.Process != nil {
		for _, loop := range b.model.Process.Loops {
			for _, t := range loop.Exits {
				fairness[t] = petri.StrongFair
			}
		}
	}
	return fairness
}

// Formula returns the formula of q with FIREABLE extended to the copies of
// split transitions.
func (o *Observed) Formula(q *Query) *logic.Formula {
	if len(o.copies) == 0 {
		return q.Formula
	}
	return q.Pool.Substitute(q.Formula, func(atom petri.Predicate) petri.Predicate {
		if t, ok := atom.(petri.Fireable); ok && o.copies[petri.Transition(t)] != nil {
			return o.copies[petri.Transition(t)]
		}
		return atom
	})
}
