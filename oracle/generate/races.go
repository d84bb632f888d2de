package generate

import (
	"context"
	"fmt"
	"slices"
)

// races returns trials in which the timers expire just before, and just after,
// the last message of another trial. They reach nothing new, but show that the
// winner of a race withdraws the loser.
func (s *search) races(ctx context.Context, trials []*trial) []*trial {
	moves := s.space.moves()
	longest := len(moves) - 1
	if longest < 0 || !moves[longest].waits {
		return nil
	}
	var races []*trial
	var done [][]int
	for _, t := range trials {
		if len(t.moves) < 2 || slices.ContainsFunc(t.moves, func(m int) bool { return moves[m].waits }) ||
			slices.ContainsFunc(done, func(other []int) bool { return slices.Equal(other, t.moves) }) {
			continue
		}
		done = append(done, t.moves)
		last := len(t.moves) - 1
		for i, p := range []plan{t.without(last).then(longest).then(t.moves[last]), t.then(longest)} {
			race := s.try(ctx, p)
			if race != nil && race.unanswered() <= t.unanswered() && !slices.Contains(trials, race) && !slices.Contains(races, race) {
				race.reason = fmt.Sprintf("race %d: the timers expire %s the last message", len(done), []string{"before", "after"}[i])
				races = append(races, race)
			}
		}
	}
	return races
}
