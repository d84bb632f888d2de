package plan

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

const (
	// maxSum leaves room in a word to add or subtract a bound.
	maxSum = 1 << (bits.UintSize - 3)
	// maxRun is more steps than any search or walk takes: states have 32-bit numbers.
	maxRun = 1 << 33
	// overflowEffort is what the proof gets that steep sums stay small.
	overflowEffort = 50_000_000
)

var errOverflow = fmt.Errorf("a term may grow beyond 2^%d, which is too large to compute with", bits.UintSize-3)

// refuseOverflow closes the goals whose sums might overflow in some marking that a
// search may meet. Searches do not check that themselves.
func (t *team) refuseOverflow() {
	for _, g := range t.goals {
		sums := [][]petri.Arc{g.Sum}
		if g.Formula != nil {
			for _, atom := range g.Formula.Atoms() {
				if comparison, ok := atom.(petri.AtMost); ok {
					sums = append(sums, comparison.Sum)
				}
			}
		} else if g.Sum == nil {
			continue
		}
		if err := t.fits(sums); err != nil {
			t.accept(finding{goal: g.number, Answer: unknown(err, 0)})
		}
	}
}

func (t *team) fits(sums [][]petri.Arc) error {
	n := t.net.Net
	var tooMany petri.Or
	initial := n.Initial()
	for _, sum := range sums {
		weights, highest := extent(n, initial, sum)
		// The store of markings watches over a single place.
		for i := 0; i < len(sum) && weights > 1 && highest > maxSum; i++ {
			tooMany = append(tooMany, linear.AtLeast([]petri.Arc{{Place: sum[i].Place, Weight: 1}}, int(maxSum/weights)))
		}
	}
	if tooMany == nil {
		return nil
	}
	proof := ask.Automatic(t.Budget, t.Threads)
	proof.MaxEffort = overflowEffort
	switch a := Reach(t.net, ask.NoRun, proof, tooMany)[0]; {
	case a.Verdict == ask.No:
		return nil
	case a.Verdict == ask.Unknown && !errors.Is(a.Limit, ask.ErrEffort):
		return a.Limit
	}
	return errOverflow
}

// extent returns the total of the absolute weights of a sum, and a bound on its
// absolute value within [maxRun] steps.
func extent(n *petri.Net, initial petri.Marking, sum []petri.Arc) (weights, highest float64) {
	for _, a := range sum {
		gain := 0
		for _, t := range n.Increasers(a.Place) {
			gain = max(gain, n.EffectOn(t, a.Place))
		}
		weight := math.Abs(float64(a.Weight))
		weights, highest = weights+weight, highest+weight*(float64(initial[a.Place])+maxRun*float64(gain))
	}
	return weights, highest
}
