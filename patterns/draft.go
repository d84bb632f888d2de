package patterns

import (
	"github.com/petrel/petrel/petri"
)

// A Draft is a net under construction. Its nodes get their final numbers from
// [Draft.Build], which also renumbers the predicates given to the draft: those
// must be made from [Marked], [Fires] and petri's connectives.
type Draft struct {
	Options Options

	name        string
	places      []place
	transitions []*Transition
	sites       []*site
	facts       facts

	// What the draft has cost so far, and why it cannot be built, if so.
	size, unpolled int
	bytes          int64
	err            error
	excess         *petri.Element
}

// A Place is a place of a [Draft]. Zero stands for no place, and arcs to it are ignored.
type Place int32

type place struct {
	site    *site
	role    string
	tokens  int
	status  bool   // it records a fact, and its token is no thread of control
	aliasOf Place  // see [Fragment.Alias]
	watch   *watch // set for the ports of activities
}

// New returns an empty draft of a net with the given name.
func New(name string, options Options) *Draft {
	return &Draft{Options: options, name: name, places: make([]place, 1)}
}

// Mark adds a token to the initial marking of p.
func (d *Draft) Mark(p Place) { d.places[d.resolve(p)].tokens++ }

func (d *Draft) addPlace(p place) Place {
	d.grow(1, 0)
	d.places = append(d.places, p)
	return Place(len(d.places) - 1)
}

func (d *Draft) resolve(p Place) Place {
	for d.places[p].aliasOf != 0 {
		p = d.places[p].aliasOf
	}
	return p
}

// A Transition is a transition of a [Draft]. Its methods return it, so that a
// pattern reads as one sentence per transition. Naming a place twice adds up
// the weights.
type Transition struct {
	draft  *Draft
	index  int
	site   *site
	region *Region
	// strand is where others can interrupt t, and source from where t interrupts others.
	strand, source *strand

	role, step  string
	decision    bool
	fairness    petri.Fairness
	inscription petri.Inscription

	from, to, reads []Place
	guarded         bool      // see [Fragment.Step]
	onStop          bool      // see [Fragment.OnStop]
	stops           []*Region // see [Transition.Stops]
}

// From makes t take a token from each place.
func (t *Transition) From(places ...Place) *Transition {
	for _, p := range places {
		if w := t.draft.places[p].watch; w != nil && !t.onStop {
			w.takers = append(w.takers, t)
		}
	}
	return t.connect(&t.from, places)
}

// To makes t put a token on each place.
func (t *Transition) To(places ...Place) *Transition {
	for _, p := range places {
		if w := t.draft.places[p].watch; w != nil && !t.onStop {
			w.givers = append(w.givers, t)
		}
	}
	return t.connect(&t.to, places)
}

// Reads makes t need a token on each place without taking it.
func (t *Transition) Reads(places ...Place) *Transition { return t.connect(&t.reads, places) }

// Moves makes t take a token from one place and put it on another.
func (t *Transition) Moves(from, to Place) *Transition { return t.From(from).To(to) }

func (t *Transition) connect(arcs *[]Place, places []Place) *Transition {
	t.draft.grow(0, len(places))
	if t.draft.TooLarge() {
		return t
	}
	for _, p := range places {
		if p != 0 {
			*arcs = append(*arcs, p)
		}
	}
	return t
}

// Says sets what a witness tells about t, as a clause whose subject is the
// element of t's fragment: "throws cannotCompleteOrder".
func (t *Transition) Says(step string) *Transition {
	t.step = step
	return t
}

// Inscribe attaches the translator's reference to a guard or effect.
func (t *Transition) Inscribe(i petri.Inscription) *Transition {
	t.inscription = i
	return t
}

// Fair declares the fairness of t.
func (t *Transition) Fair(f petri.Fairness) *Transition {
	t.fairness = f
	return t
}

// A Label is what a translator has to say about a transition that a pattern makes.
type Label struct {
	Step        string
	Decision    bool
	Inscription petri.Inscription
}

// Label sets all three parts of l at once.
func (t *Transition) Label(l Label) *Transition {
	t.step, t.decision, t.inscription = l.Step, l.Decision, l.Inscription
	return t
}

// Marked returns the predicate, over a draft, that one of the places holds a token.
func Marked(places ...Place) petri.Predicate {
	sum := make([]petri.Arc, len(places))
	for i, p := range places {
		sum[i] = petri.Arc{Place: petri.Place(p), Weight: -1}
	}
	return petri.AtMost{Sum: sum, Bound: -1}
}

// Fires returns the predicate, over a draft, that one of the transitions is enabled.
func Fires(transitions ...*Transition) petri.Predicate {
	enabled := make(petri.Or, len(transitions))
	for i, t := range transitions {
		enabled[i] = petri.Fireable(t.index)
	}
	return enabled
}
