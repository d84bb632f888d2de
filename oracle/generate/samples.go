package generate

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/petrel/petrel/translate/classes"
)

// maxVariations is the number of cases in which one value of an input is varied.
const maxVariations = 2

// A setting is the value of a variable, in whichever scope.
type setting struct {
	name  string
	value classes.Value
}

func (s setting) String() string { return s.name + " = " + s.value.String() }

// samples returns trials that differ from the given ones in one input and reach the
// same: with each end of a range, since coverage would not tell < from <=, and with
// each other class that no case has yet.
func (s *tourSearch) samples(ctx context.Context, trials []*trial) (added []*trial) {
	toured := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t.tour == nil })
	shown, varied := map[setting]bool{}, map[setting]int{}
	for _, t := range toured {
		for _, input := range t.tour.inputs {
			if input.Value.Kind != classes.NumberKind {
				shown[setting{input.Location.String(), input.Value}] = true
			}
		}
	}
	// The ends that the trials have already are known only after all have been varied.
	type candidate struct {
		setting
		*trial
		reason string
	}
	var candidates []candidate
	for _, t := range toured {
		for i, input := range t.tour.inputs {
			name := input.Location.String()
			if varied[setting{name, input.Value}]++; varied[setting{name, input.Value}] > maxVariations {
				continue
			}
			alike := func(v classes.Value) *trial { return s.alike(ctx, t, i, v) }
			var numbers []classes.Value
			for _, v := range t.tour.Classes.Samples(input.Location) {
				if v.Kind == classes.NumberKind {
					numbers = append(numbers, v)
				} else if at := (setting{name, v}); !shown[at] {
					candidates = append(candidates, candidate{at, alike(v), fmt.Sprint("with ", at)})
				}
			}
			for _, end := range ends(input.Value, numbers, func(v classes.Value) bool { return alike(v) != nil }) {
				if at := (setting{name, end}); end == input.Value {
					shown[at] = true
				} else {
					candidates = append(candidates, candidate{at, alike(end), fmt.Sprint("at the boundary ", at)})
				}
			}
		}
	}
	for _, c := range candidates {
		if c.trial != nil && !shown[c.setting] && !slices.Contains(trials, c.trial) && !slices.Contains(added, c.trial) {
			shown[c.setting], c.trial.reason, added = true, c.reason, append(added, c.trial)
		}
	}
	return added
}

// alike returns the trial that has another value for an input of t, or nil if that reaches something else.
func (s *tourSearch) alike(ctx context.Context, t *trial, input int, v classes.Value) *trial {
	if s.hasEffort(ctx) {
		if other := s.follow(ctx, t.tour.with(input, v)); other != nil && maps.Equal(t.goals, other.goals) {
			return other
		}
	}
	return nil
}

// ends goes down and up from a value through the numbers, and returns the last before one that does not fit.
func ends(from classes.Value, numbers []classes.Value, fits func(classes.Value) bool) (found []classes.Value) {
	if from.Kind != classes.NumberKind {
		return nil
	}
	for _, sign := range []int{-1, 1} {
		order := func(a, b classes.Value) int { return sign * a.Rat().Cmp(b.Rat()) }
		last := from
		for _, v := range slices.SortedFunc(slices.Values(numbers), order) {
			if order(v, last) <= 0 {
				continue
			}
			if !fits(v) {
				found = append(found, last)
				break
			}
			last = v
		}
	}
	return found
}
