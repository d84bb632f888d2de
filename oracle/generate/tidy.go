package generate

import (
	"context"
	"slices"
)

// needed returns the trials without those that add nothing.
func needed(trials []*trial) []*trial {
	trials = slices.Clone(trials)
	reachers := map[goal]int{}
	for _, t := range trials {
		for g := range t.goals {
			reachers[g]++
		}
	}
	// Of trials that cover each other, drop first those that crash or leave
	// requests open, and then the later ones, which are the more contrived.
	for _, onlyFlawed := range []bool{true, false} {
		for i := len(trials) - 1; i >= 0; i-- {
			t := trials[i]
			adds := t.reason != "" || slices.ContainsFunc(t.ordered, func(g goal) bool { return reachers[g] == 1 }) ||
				t.survives() && !slices.ContainsFunc(trials, func(other *trial) bool { return other != t && other.survives() })
			if adds || onlyFlawed && t.survives() && t.unanswered() == 0 {
				continue
			}
			for g := range t.goals {
				reachers[g]--
			}
			trials = slices.Delete(trials, i, i+1)
		}
	}
	return trials
}

// tidy returns the kept trials that are needed, simplified.
func (s *search) tidy(ctx context.Context) []*trial {
	var tidied []*trial
	for _, t := range needed(s.kept) {
		if t = s.simplify(ctx, t); !slices.Contains(tidied, t) {
			tidied = append(tidied, t)
		}
	}
	return tidied
}

// simplify takes from t whatever it can lose without reaching less.
func (s *search) simplify(ctx context.Context, t *trial) *trial {
	reason := t.reason
	attempt := func(p plan) {
		if simpler := s.try(ctx, p); simpler != nil && t.goals.beyond(simpler.goals) == 0 && simpler.unanswered() <= t.unanswered() &&
			(simpler.survives() || !t.survives()) {
			t = simpler
		}
	}
	for i := len(t.moves) - 1; i > 0; i-- {
		attempt(t.without(i))
	}
	for k := range t.settings {
		if reason == "" && t.settings[k] != 0 {
			attempt(t.set(k, 0))
		}
	}
	patient := t.plan
	patient.patient = true
	attempt(patient)
	if reason != "" {
		t.reason = reason
	}
	return t
}
