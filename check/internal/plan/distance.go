package plan

import (
	"math"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/petri"
)

// distance estimates how far m is from meeting p, in tokens (Jensen and others,
// "TAPAAL and Reachability Analysis of P/T Nets", 2016).
func distance(p *packed.Predicate, m petri.Marking) int {
	total := 0
	switch p.Operator {
	case packed.AtMost:
		for _, term := range p.Sum {
			total += term.Weight * m[term.Place]
		}
		total = max(0, total-p.Bound)
	case packed.All:
		for i := range p.Operands {
			total += distance(&p.Operands[i], m)
		}
	case packed.Any:
		total = math.MaxInt32
		for i := 0; i < len(p.Operands) && total > 0; i++ {
			total = min(total, distance(&p.Operands[i], m))
		}
	}
	return min(total, math.MaxInt32)
}
