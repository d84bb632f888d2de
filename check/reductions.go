package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/petrel/petrel/petri"
)

// A propertyRow says where a property applies and what is sound for it.
type propertyRow struct {
	property Property
	// languages is nil if the property applies to every net.
	languages []petri.Language
	sound     Reductions
}

// propertyTable is the one place that says which reduction is sound for which
// property. The reductions of a row are also sound together, except that the
// sweep line goes with stubborn sets only.
func propertyTable() []propertyRow {
	bpel, bpmn := []petri.Language{petri.BPEL}, []petri.Language{petri.BPMN}
	processes := slices.Concat(bpel, bpmn)
	const all = Stubborn | Sweep | Symmetry | Structural
	return []propertyRow{
		{Terminates, processes, all &^ Symmetry},
		{NoDeadActivities, processes, all},
		{Replies, bpel, all},
		{NoConflictingReceive, bpel, all},
		{ProperCompletion, bpmn, all},
		{Safe, nil, all},
		{DeadlockFree, nil, all},
		{NoDeadTransitions, nil, all},
		{NoDeadPlaces, nil, all},
		{Bounded, nil, all &^ Sweep},
		{Live, nil, Stubborn},
		{Reversible, nil, Stubborn},
		{Sound, nil, Stubborn},
	}
}

// admit returns an error unless p can be decided on m with these reductions.
func admit(m *petri.Model, p Property, asked Reductions) error {
	if _, err := ParseProperty(string(p)); err != nil {
		return err
	}
	table := propertyTable()
	row := table[slices.IndexFunc(table, func(row propertyRow) bool { return row.property == p })]
	if row.languages != nil && (m.Process == nil || !slices.Contains(row.languages, m.Language)) {
		var names []string
		for _, language := range row.languages {
			names = append(names, string(language))
		}
		return fmt.Errorf("the property %s applies only to %s processes", p, strings.Join(names, " and "))
	}
	return asked.within(row.sound, string(p))
}

// within returns an error if r has a reduction that is not sound for a question.
func (r Reductions) within(sound Reductions, question string) error {
	switch unsound := r &^ sound; {
	case unsound == 0 && r&Sweep != 0 && r&(Symmetry|Structural) != 0:
		return fmt.Errorf("the reduction sweep cannot be combined with %v", r&(Symmetry|Structural))
	case r == NoReduction || unsound == 0:
		return nil
	case r&NoReduction != 0:
		return errors.New("the reduction none cannot be combined with others")
	case sound == 0:
		return fmt.Errorf("the reduction %v is not sound for %s, which admits none", unsound, question)
	default:
		return fmt.Errorf("the reduction %v is not sound for %s, which admits %v", unsound, question, sound)
	}
}

// String returns "auto", "none" or names joined by commas, such as "stubborn,sweep".
func (r Reductions) String() string {
	if r == Auto {
		return "auto"
	}
	var names []string
	for bit, name := range []string{"stubborn", "sweep", "symmetry", "structural", 7: "none"} {
		if r&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}
