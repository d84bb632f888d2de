package check

import (
	"maps"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/petri"
)

// notEnded is the class of a terminal marking that is no end of a process.
const notEnded = "-"

// classifier returns a function that gives ended markings the same class if
// they have the same outcomes. The class lists their positions as runes.
func (c *checker) classifier() func(petri.Marking) string {
	if c.model.Process == nil {
		return func(petri.Marking) string { return notEnded }
	}
	ended := c.net.Predicate(c.model.Process.Ended)
	var outcomes []*packed.Predicate
	var first []rune // the position of the first outcome with the same remark
	positions := map[petri.Remark]rune{}
	for i, outcome := range c.model.Process.Outcomes {
		if _, seen := positions[outcome.Remark]; !seen {
			positions[outcome.Remark] = firstOutcome + rune(i)
		}
		outcomes, first = append(outcomes, c.net.Predicate(outcome.When)), append(first, positions[outcome.Remark])
	}
	return func(m petri.Marking) string {
		if !ended.Holds(m) {
			return notEnded
		}
		var class []rune
		for i, outcome := range outcomes {
			if outcome.Holds(m) {
				class = append(class, first[i])
			}
		}
		slices.Sort(class)
		return string(slices.Compact(class))
	}
}

// firstOutcome starts a run of a million valid runes.
const firstOutcome = 0xe000

// endings turns the classes of terminal markings into groups, in the order of their outcomes.
func (c *checker) endings(classes map[string]int64) []Ending {
	var endings []Ending
	for _, class := range slices.Sorted(maps.Keys(classes)) {
		if class == notEnded {
			continue
		}
		ending := Ending{States: classes[class]}
		for _, position := range class {
			ending.Outcomes = append(ending.Outcomes, c.model.Process.Outcomes[position-firstOutcome].Remark)
		}
		endings = append(endings, ending)
	}
	return endings
}
