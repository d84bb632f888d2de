// Package patterns builds nets from fragments, after
// Schmidt and Stahl, "A Petri net semantic for BPEL4WS". The patterns of
// each language lie in a package below this one.
//
// A pattern is a function that fills a [Fragment]. It keeps the fragment
// contract: one token on Initial is answered by exactly one on Final or, once
// an enclosing [Region] has stopped, on Stopped. The fragment is then clean
// and can start again, and its places are safe. While a region is stopped, no
// [Fragment.Step] inside it fires.
//
// Patterns describe everything that could happen to their construct.
// [Draft.Build] then leaves out what this process cannot use.
package patterns

import (
	"cmp"

	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// A FaultModel says which faults the activities of a net may raise.
type FaultModel uint8

const (
	// DeclaredFaults adds to [NoFaults] the faults that an invoked operation
	// declares and those that a handler awaits.
	DeclaredFaults FaultModel = iota
	// NoFaults has only the faults that control flow raises.
	NoFaults
	// AllFaults lets every activity raise whatever the standard allows.
	AllFaults
)

// DefaultInstances is the bound that applies when [Options.Instances] is zero.
const DefaultInstances = 2

// Options configure a translation. The zero value gives the defaults.
type Options struct {
	Faults FaultModel
	// Instances bounds what neither the standard nor the process does: handler
	// instances, parallel branches and compensation records.
	Instances int
	// InstancesOf overrides Instances for single elements.
	InstancesOf map[*petri.Element]int
	// NoPrune keeps the parts of patterns that the process cannot use.
	NoPrune bool
	// Observe lists activities, by name or id, whose start and completion get
	// transitions of their own. Otherwise an atomic activity does both in one
	// step, and is never seen running.
	Observe []string
	// Without names the assumptions to drop, so that the net also has the steps
	// that they rule out.
	Without []string
	// Properties names those, beside the defaults, whose hazards are wanted.
	Properties []string
	// DefaultsOnly leaves out the places that no default property needs.
	DefaultsOnly bool
	// Budget limits the time and memory of the translation. Nil sets no limit.
	Budget *budget.Budget
}

// Bound returns the number of instances of e for which a net has room.
func (o Options) Bound(e *petri.Element) int {
	return cmp.Or(o.InstancesOf[e], o.Instances, DefaultInstances)
}
