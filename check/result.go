package check

import "github.com/petrel/petrel/petri"

// A Verdict is the answer to a property or formula.
type Verdict string

// The verdicts. A limit never yields Holds or Violated.
const (
	Holds    Verdict = "holds"
	Violated Verdict = "violated"
	Unknown  Verdict = "unknown"
)

// A Result is a verdict with its evidence.
type Result struct {
	// Name is the property's name, or the formula's name or text.
	Name    string
	Verdict Verdict
	// Reason names the limit or construct behind an unknown verdict, and what
	// was covered.
	Reason string
	// Technique names the search and the reductions that decided.
	Technique string
	// States is the number of states stored.
	States int64
	// Value is the answer to a query for an upper bound, and nil otherwise.
	Value *int
	// Culprits names what violates the property, such as the dead activities.
	Culprits []petri.Remark
	// CulpritsCut names the limit that kept the search from ruling out further
	// culprits. It is empty if Culprits has them all.
	CulpritsCut string
	// Exhausted is set if a limit on states or memory is behind Reason or CulpritsCut,
	// so that a smaller net might get further.
	Exhausted bool
	// Witness is a run that shows the verdict, or nil if no run can.
	Witness *Witness
	// Runs, unless empty, has a witness for each culprit, or nil where there is none.
	Runs []*Witness
	// Endings lists the ways in which a process can end.
	Endings []Ending
	// Assumptions lists the loops taken to exit and the instance bounds that
	// the verdict depends on.
	Assumptions []petri.Remark
}

// A Witness is a firing sequence of the unreduced net from its initial marking.
type Witness struct {
	Path []petri.Transition
	// Cycle, if not empty, can be repeated for ever after Path.
	Cycle []petri.Transition
}

// An Ending is a group of terminal states in which the same outcomes hold.
type Ending struct {
	Outcomes []petri.Remark
	// States is the number of terminal states in the group.
	States int64
}

// A StateCount is the size of a reachability graph.
type StateCount struct {
	States, Edges, TerminalStates int64
	// Complete is false if a limit cut the search, and Reason then names it.
	Complete bool
	Reason   string
	// Endings groups the terminal states of a process by how it ended.
	Endings []Ending
}
