package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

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

// A propertyRow says where a property applies, which reductions are sound for it, and what it asks.
type propertyRow struct {
	property Property
	applies  func(*petri.Model, Property) bool
	// sound reductions are also sound together, except that the sweep line goes with stubborn sets only.
	sound Reductions
	ask   func(*checker) inquiry
}

func propertyTable() []propertyRow {
	const all = Stubborn | Sweep | Symmetry | Structural
	anyNet := func(*petri.Model, Property) bool { return true }
	process := func(m *petri.Model, _ Property) bool { return m.Process != nil }
	return []propertyRow{
		{Terminates, process, all &^ Symmetry, (*checker).terminates},
		{NoDeadActivities, process, all, (*checker).noDeadActivities},
		{Replies, declares, all, declared(Replies)},
		{NoConflictingReceive, declares, all, declared(NoConflictingReceive)},
		{ProperCompletion, declares, all, declared(ProperCompletion)},
		{Safe, anyNet, all, (*checker).safe},
		{DeadlockFree, anyNet, all, (*checker).deadlockFree},
		{NoDeadTransitions, anyNet, all, (*checker).noDeadTransitions},
		{NoDeadPlaces, anyNet, all, (*checker).noDeadPlaces},
		{Bounded, anyNet, all &^ Sweep, (*checker).bounded},
		{Live, anyNet, Stubborn, (*checker).live},
		{Reversible, anyNet, Stubborn, (*checker).reversible},
		{Sound, anyNet, Stubborn, (*checker).sound},
	}
}

// declares reports whether m is a process that defines p by its hazards.
func declares(m *petri.Model, p Property) bool {
	return m.Process != nil && slices.Contains(m.Language.Safety(), string(p))
}

// admit returns the row of p, or an error unless p can be decided on m with these reductions.
func admit(m *petri.Model, p Property, asked Reductions) (propertyRow, error) {
	if _, err := ParseProperty(string(p)); err != nil {
		return propertyRow{}, err
	}
	table := propertyTable()
	row := table[slices.IndexFunc(table, func(row propertyRow) bool { return row.property == p })]
	if row.applies(m, p) {
		return row, asked.within(row.sound, string(p))
	}
	var names []string
	for _, language := range petri.ProcessLanguages() {
		if row.applies(&petri.Model{Language: language, Process: &petri.Process{}}, p) {
			names = append(names, string(language))
		}
	}
	return row, fmt.Errorf("the property %s applies only to %s processes", p, strings.Join(names, " and "))
}

// Defaults returns the properties that are checked if a user names none.
func Defaults(m *petri.Model) []Property {
	if m.Process == nil {
		return []Property{Safe, DeadlockFree, NoDeadTransitions, NoDeadPlaces, Bounded}
	}
	defaults := []Property{Terminates, NoDeadActivities}
	for _, name := range m.Language.Safety() {
		defaults = append(defaults, Property(name))
	}
	return defaults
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
// sound for a property. A panic in any goroutine of the check reaches the caller.
func Properties(ctx context.Context, m *petri.Model, properties []Property, opts Options) ([]Result, error) {
	c, asked := newChecker(ctx, m, opts), distinct(slices.Clone(properties))
	inquiries := make([]inquiry, len(asked))
	for i, p := range asked {
		row, err := admit(m, p, opts.Reduce)
		if err != nil {
			return nil, err
		}
		inquiries[i] = row.ask(c)
	}
	decided := c.decide(inquiries...)
	results := make([]Result, len(properties))
	for i, p := range properties {
		results[i] = decided[slices.Index(asked, p)]
		results[i].Name = string(p)
	}
	return c.conclude(results)
}
