package explore

import (
	"iter"
	"slices"
)

// A trail is a run as a list of segments, so that runs share their beginnings.
// The nil trail is empty.
type trail struct {
	before *trail
	moves  []move
	length int
}

func (t *trail) len() int {
	if t == nil {
		return 0
	}
	return t.length
}

// then returns t followed by a copy of moves.
func (t *trail) then(moves ...move) *trail {
	return &trail{t, slices.Clone(moves), t.len() + len(moves)}
}

// backTo yields the moves after an earlier trail of the same run, the last first.
func (t *trail) backTo(earlier *trail) iter.Seq[move] {
	return func(yield func(move) bool) {
		for segment := t; segment != earlier; segment = segment.before {
			for _, m := range slices.Backward(segment.moves) {
				if !yield(m) {
					return
				}
			}
		}
	}
}
