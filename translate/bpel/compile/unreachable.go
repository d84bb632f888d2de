package compile

import (
	"slices"

	"github.com/petrel/petrel/translate/bpel"
)

// isUnreachable reports whether a lies behind something that never completes. The net shows that too, but
// only within its bounds on instances: a stopped token leaves a loop by the same place as one that is done.
func (s *analysis) isUnreachable(a bpel.Activity) bool {
	unreachable, known := s.unreachable[a]
	if !known {
		if previous := s.previous[a]; previous != nil {
			unreachable = s.isUnreachable(previous) || s.neverCompletes(previous)
		} else if parent := a.Base().Parent; parent != nil {
			unreachable = s.isUnreachable(parent)
		}
		s.unreachable[a] = unreachable
	}
	return unreachable
}

// neverCompletes errs towards false.
func (s *analysis) neverCompletes(a bpel.Activity) bool {
	if len(a.Base().Targets) > 0 {
		return false // It may be skipped.
	}
	switch a := a.(type) {
	case *bpel.Throw, *bpel.Rethrow, *bpel.Exit:
		return true
	case *bpel.While:
		holds, constant := s.expression(a.Condition).boolean()
		return constant && holds
	case *bpel.RepeatUntil:
		holds, constant := s.expression(a.Condition).boolean()
		return constant && !holds
	case *bpel.Sequence, *bpel.Flow:
		return slices.ContainsFunc(a.Base().Children, s.neverCompletes)
	case *bpel.Scope:
		return len(a.Catches) == 0 && a.CatchAll == nil && s.neverCompletes(a.Body)
	}
	return false
}
