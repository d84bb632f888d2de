package generate

import (
	"context"
	"slices"
)

// tidy drops the kept trials that add nothing, and simplifies the others.
func (s *search) tidy(ctx context.Context) []*trial {
	trials := slices.Clone(s.kept)
	// Of trials that cover each other, drop first those that leave requests
	// open, and then the later ones, which are the more contrived.
	for _, onlyOpen := range []bool{true, false} {
		for i := len(trials) - 1; i >= 0; i-- {
			others := goals{}
			for _, other := range slices.Concat(trials[:i], trials[i+1:]) {
				others.add(other.goals)
			}
			if t := trials[i]; t.reason == "" && t.goals.beyond(others) == 0 && (!onlyOpen || t.unanswered() > 0) {
				trials = slices.Delete(trials, i, i+1)
			}
		}
	}
	var tidied []*trial
	for _, t := range trials {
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
		if simpler := s.try(ctx, p); simpler != nil && t.goals.beyond(simpler.goals) == 0 && simpler.unanswered() <= t.unanswered() {
			t = simpler
		}
	}
	for i := len(t.moves) - 1; i > 0; i-- {
		attempt(t.without(i))
	}
	for k := range t.settings {
		if reason == "" {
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
