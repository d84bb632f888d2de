package bpmn

// An AdHoc governs the activities of an ad-hoc sub-process (13.3.5).
type AdHoc struct {
	Sequential, CancelRemaining bool
	// Met and Unmet are as for [Multi].
	Met, Unmet *Label
}

// A Gate is what a scope adds to each of its activities.
type Gate struct {
	// Enter goes with the start of an activity, and Leave with any end of it.
	Enter, Leave Arcs
	// Closed, if not nil, is marked once tokens that wait for an activity are to be dropped.
	Closed *Place
}

// Draw adds the test that follows each activity, and returns the gate that leads to it.
func (a AdHoc) Draw(s *Scope) Gate {
	var gate Gate
	f := s.Body.Holding(AtMost(1))
	if a.Sequential {
		turn := f.Place("turn")
		gate = Gate{Enter: Put(turn), Leave: Take(turn)}
	}
	if a.Met == nil {
		return gate
	}
	testing := f.Place("testing")
	gate.Enter, gate.Leave = Join(gate.Enter, Empty(testing)), Join(gate.Leave, Put(testing))
	var open Arcs
	if a.CancelRemaining {
		f.Step("cancel-rest", Read(testing), s.Interrupt("condition-met", Arcs{})).Label(*a.Met)
	} else {
		gate.Closed = f.Status("closed", Exactly(1))
		open = Empty(gate.Closed)
		gate.Enter = Join(gate.Enter, open)
		f.Step("close", Take(testing), open, Put(gate.Closed)).Label(*a.Met)
		f.Step("stay-closed", Take(testing), Read(gate.Closed))
	}
	if a.Unmet != nil {
		f.Step("go-on", Take(testing), open).Label(*a.Unmet)
	}
	return gate
}
