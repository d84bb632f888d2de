package reach

import (
	"context"
	"errors"
	"math"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

const (
	// maxSum leaves room in 64 bits to add or subtract a bound.
	maxSum = 1 << 61
	// maxRun is more steps than any search or walk takes: states have 32-bit numbers.
	maxRun = 1 << 33
	// overflowEffort is what the proof gets that steep sums stay small.
	overflowEffort = 50_000_000
)

var errOverflow = errors.New("a term may grow beyond 2^61, which is too large to compute with")

// Fits returns an error unless the sums can be evaluated without overflow in
// every marking that a search may meet. Searches do not check that themselves.
func Fits(ctx context.Context, n *petri.Net, sums [][]petri.Arc, o Options) error {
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
	proof := All()
	proof.Budget, proof.Threads, proof.SkipPaths, proof.maxEffort = o.Budget, o.Threads, true, overflowEffort
	switch a := FindAll(ctx, n, []petri.Predicate{tooMany}, proof)[0]; {
	case a.Verdict == No:
		return nil
	case a.Verdict == Unknown && !errors.Is(a.Limit, errEffort):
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
