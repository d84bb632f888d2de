package classes

import (
	"math/big"
	"slices"

	"github.com/petrel/petrel/internal/distinct"
)

// A Hint has values that are worth trying for an input at a location.
type Hint struct {
	Location Location
	Values   []Value
}

// Hints is [Net.Samples] for the conditions that make no classes of a value: the
// opaque ones, and those that relate two values. It follows copies back to their sources.
func (n *Net) Hints() (all []Hint) {
	s, positions := n.analysis.cells, map[Location]int{}
	var add func(l Location, values []Value)
	add = func(l Location, values []Value) {
		i, known := positions[l]
		if !known {
			i, positions[l], all = len(all), len(all), append(all, Hint{Location: l})
		}
		typ, before := s.typeOf(l), len(all[i].Values)
		values = slices.DeleteFunc(slices.Clone(values), func(v Value) bool { return !typ.admits(v) })
		if all[i].Values = distinct.Of(append(all[i].Values, values...)); len(all[i].Values) == before {
			return
		}
		for _, writer := range s.writers[l.Variable] {
			if from, ok := origin(l, s.actions[writer].Writes).(Copy); ok {
				add(from.From, values)
			}
		}
	}
	small := []Value{number(big.NewRat(0, 1)), number(big.NewRat(1, 1)), number(big.NewRat(2, 1)), number(big.NewRat(5, 1))}
	for _, action := range s.actions {
		atoms(action.Guard, func(atom Condition) {
			switch atom := atom.(type) {
			case *Opaque:
				for _, l := range atom.Reads {
					add(l, atom.Hints)
				}
			case Relate:
				add(atom.Left, small)
				add(atom.Right, small)
			}
		})
	}
	return all
}
