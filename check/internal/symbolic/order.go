package symbolic

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/petri"
)

// An order lists the places from the lowest level to the highest. It affects only the cost.
type order []petri.Place

func (o order) reversed() order {
	o = slices.Clone(o)
	slices.Reverse(o)
	return o
}

func (o order) positions() []int {
	at := make([]int, len(o))
	for i, p := range o {
		at[p] = i
	}
	return at
}

const (
	// Clustering and [width] take quadratic time, and sifting that of a width for each pair of places.
	maxClustered = 4_000
	maxSifted    = 40
)

// layouts returns some that are worth a try, the most promising first.
func layouts(ctx context.Context, n *petri.Net, blocks bool) (all []layout) {
	sequential := components(ctx, n, nil)
	if blocks {
		for _, o := range hubOrders(ctx, n) {
			all = append(all, o.gather(sequential))
		}
		return all
	}
	units := blockOrder(n).gather(sequential)
	for _, o := range orders(ctx, quotient(n, units)) {
		ordered := make(layout, len(o))
		for k, unit := range o {
			ordered[k] = units[unit]
		}
		all = append(all, ordered)
	}
	return all
}

// orders returns several, since no heuristic suits all nets, and none tells which end belongs on top.
func orders(ctx context.Context, n *petri.Net) []order {
	h, given := newHypergraph(n, func(t petri.Transition) []petri.Place { return placesOf(n.Pre(t), n.Post(t), n.Inhibitors(t)) }), blockOrder(n)
	candidates := []order{given, h.force(ctx, given)}
	if n.NumPlaces() <= maxClustered {
		candidates = append(candidates, h.cluster(ctx, byShare), h.cluster(ctx, byDensity))
		type ranked struct {
			order
			cost float64
		}
		var all []ranked
		for _, o := range candidates {
			if len(o) <= maxSifted {
				o = sift(n, o)
			}
			// Where few invariants are left, the length of the edges tells more.
			all = append(all, ranked{o, width(n, o) * float64(1+h.length(o))})
		}
		slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(a.cost, b.cost) })
		all = slices.CompactFunc(all, func(a, b ranked) bool { return slices.Equal(a.order, b.order) })
		candidates = []order{all[0].order, all[min(1, len(all)-1)].order}
	}
	return []order{candidates[0], candidates[0].reversed(), candidates[1], candidates[1].reversed()}
}

// width estimates the nodes of a diagram by the number of independent invariants that tie the places
// below each level to those above (Amparore, Ciardo, Donatelli and Miner, "iRank", 2019).
func width(n *petri.Net, o order) (nodes float64) {
	below, above := ranks(n, o), ranks(n, o.reversed())
	for k := range below {
		nodes += math.Exp2(float64(below[k] + above[len(o)-k] - below[len(o)]))
	}
	return nodes
}

// ranks returns for each k the rank, modulo 2, of the pattern of the incidence matrix in the first k places.
func ranks(n *petri.Net, o order) []int {
	pivots, ranks := make([]*bitset.BitSet, n.NumTransitions()), make([]int, len(o)+1)
	for k, p := range o {
		row := bitset.New(uint(n.NumTransitions()))
		for _, t := range slices.Concat(n.Increasers(p), n.Decreasers(p)) {
			row.Set(uint(t))
		}
		first, left := row.NextSet(0)
		for ; left && pivots[first] != nil; first, left = row.NextSet(first) {
			row.InPlaceSymmetricDifference(pivots[first])
		}
		if ranks[k+1] = ranks[k]; left {
			pivots[first] = row
			ranks[k+1]++
		}
	}
	return ranks
}

// sift moves each place to where the width is least. A small net is hard only by its many
// tokens, whose number each invariant across a level then multiplies the nodes by.
func sift(n *petri.Net, o order) order {
	least := width(n, o)
	for _, p := range o {
		rest := slices.DeleteFunc(slices.Clone(o), func(other petri.Place) bool { return other == p })
		for i := range len(o) {
			moved := slices.Insert(slices.Clone(rest), i, p)
			if w := width(n, moved); w < least {
				o, least = moved, w
			}
		}
	}
	return o
}
