package check

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// A Property is a question that has a name.
type Property string

// The properties of processes.
const (
	// Terminates holds if the process can end, with no control token left, from
	// every reachable state.
	Terminates Property = "terminates"
	// NoDeadActivities holds if every activity can start.
	NoDeadActivities Property = "no-dead-activities"
	// Replies holds if no run of a BPEL process raises missingReply.
	Replies Property = "replies"
	// NoConflictingReceive holds if no run of a BPEL process enables two
	// receives for the same message.
	NoConflictingReceive Property = "no-conflicting-receive"
	// ProperCompletion holds if no end event of a BPMN process is reached twice
	// in one instance of its scope.
	ProperCompletion Property = "proper-completion"
)

// The properties of nets, including those that processes are translated to.
const (
	// Safe holds if no place, or in BPMN no sequence flow, ever holds two tokens.
	Safe Property = "safe"
	// DeadlockFree holds if every reachable marking enables a transition.
	DeadlockFree Property = "deadlock-free"
	// NoDeadTransitions holds if every transition can fire.
	NoDeadTransitions Property = "no-dead-transitions"
	// NoDeadPlaces holds if every place can hold a token.
	NoDeadPlaces Property = "no-dead-places"
	// Bounded holds if finitely many markings are reachable.
	Bounded Property = "bounded"
	// Live holds if every transition can still fire from every reachable marking.
	Live Property = "live"
	// Reversible holds if the initial marking is reachable from every reachable marking.
	Reversible Property = "reversible"
	// Sound holds if a workflow net can always complete, completes properly and
	// has no dead transition.
	Sound Property = "sound"
)

// Defaults returns the properties that are checked if a user names none.
func Defaults(m *petri.Model) []Property {
	switch {
	case m.Process == nil:
		return []Property{Safe, DeadlockFree, NoDeadTransitions, NoDeadPlaces, Bounded}
	case m.Language == petri.BPMN:
		return []Property{Terminates, NoDeadActivities, ProperCompletion, Safe}
	}
	return []Property{Terminates, NoDeadActivities, Replies, NoConflictingReceive}
}

// ParseProperty returns the property of a name. Its error lists the names that exist.
func ParseProperty(name string) (Property, error) {
	var names []string
	for _, row := range propertyTable() {
		if string(row.property) == name {
			return row.property, nil
		}
		names = append(names, string(row.property))
	}
	return "", fmt.Errorf("unknown property %q: the properties are %s", name, strings.Join(names, ", "))
}

// Properties decides properties of m, and returns their results in the same
// order. Reaching a limit is no error but makes verdicts unknown. It is an error
// to ask for a property that does not apply to m, or for a reduction that is not
// sound for a property.
func Properties(ctx context.Context, m *petri.Model, properties []Property, opts Options) ([]Result, error) {
	for _, p := range properties {
		if err := admit(m, p, opts.Reduce); err != nil {
			return nil, err
		}
	}
	c := newChecker(ctx, m, opts)
	decided := c.decide(slices.Compact(slices.Sorted(slices.Values(properties))))
	results := make([]Result, len(properties))
	for i, p := range properties {
		results[i] = decided[p]
		results[i].Name = string(p)
		if w := results[i].Witness; w != nil {
			if err := c.validate(w); err != nil {
				return nil, fmt.Errorf("internal error: the witness for %s %w", p, err)
			}
		}
	}
	return results, nil
}

// A checker holds what the searches on one model share.
type checker struct {
	model  *petri.Model
	net    *packed.Net
	opts   Options
	budget *budget.Budget
	// probe is the budget of a first search, which decides most models.
	probe *budget.Budget
	// fired, if not nil, has the transitions that [checker.walk] has seen fire.
	fired *bitset.BitSet
}

func newChecker(ctx context.Context, m *petri.Model, opts Options) *checker {
	if opts.Threads <= 0 {
		opts.Threads = runtime.GOMAXPROCS(0)
	}
	limits := budget.Limits{States: opts.MaxStates, Memory: opts.MaxMemory}
	if opts.Progress != nil {
		limits.Progress = func(states, bytes int64) { opts.Progress(Progress{states, bytes}) }
	}
	c := &checker{model: m, net: packed.Compile(m.Net), opts: opts, budget: budget.New(ctx, limits)}
	c.probe = c.stage(probeStates)
	return c
}

// decide sends each property to the technique for it.
func (c *checker) decide(properties []Property) map[Property]Result {
	own := map[Property]func() Result{Bounded: c.bounded, Live: c.live, Reversible: c.reversible, Sound: c.sound}
	decided := make([]Result, len(properties))
	var searched []Property
	var group sync.WaitGroup // lest one use up the time of all
	for i, p := range properties {
		if technique := own[p]; technique != nil {
			group.Go(func() { decided[i] = technique() })
		} else {
			searched = append(searched, p)
		}
	}
	results := map[Property]Result{}
	for i, result := range c.search(searched) {
		results[searched[i]] = result
	}
	group.Wait()
	for i, p := range properties {
		if own[p] != nil {
			results[p] = decided[i]
		}
	}
	return results
}
