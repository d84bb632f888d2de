package reach

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/petrel/petrel/check/internal/cover"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/stateeq"
)

// An interval holds the maximum of a sum.
type interval struct {
	sum []petri.Arc
	// reached has a value that the sum takes, and the path there.
	reached Answer
	// high is a value that the sum never exceeds, by the proof, or noHigh.
	high  int
	proof Answer
	// limit is the last answer that a limit made unknown.
	limit    Answer
	reported bool
}

const noHigh = math.MaxInt

// Maxima finds the greatest value of each sum over the reachable markings, and
// reports as [Find] does. A Yes comes with that value and a path to it. A No
// means that there is none.
//
// It narrows an interval for each sum: the state equation gives its upper end,
// and goals for values inside it move either end.
func Maxima(ctx context.Context, n *petri.Net, sums [][]petri.Arc, o Options, report func(sum int, a Answer)) {
	o = o.within(ctx)
	o.SkipPaths = false
	m := maximiser{Options: o, net: packed.Compile(n), report: report}
	solver := stateeq.New(n)
	for _, sum := range sums {
		v := interval{sum: linear.Collect(sum), reached: Answer{Value: linear.Weigh(sum, n.Initial())}, high: noHigh}
		if err := Fits(ctx, n, [][]petri.Arc{v.sum}, o); err != nil {
			v.limit = unknown(err, 0)
		} else if o.Shortcuts {
			if high, ok := solver.Bound(ctx, v.sum, v.reached.Value, boundEffort(n)); ok {
				v.high, v.proof = high, Answer{Technique: "state equation"}
			}
		}
		m.intervals = append(m.intervals, v)
	}
	for m.maxEffort = glanceEffort; m.settle() && ctx.Err() == nil; {
		m.cover()
		if !m.narrow() {
			m.maxEffort = min(8*m.maxEffort, math.MaxInt64/8)
		}
	}
	for i, v := range m.intervals {
		if !v.reported {
			report(i, unknown(interruption(o, v.limit.States), v.limit.States))
		}
	}
}

type maximiser struct {
	Options
	net       *packed.Net
	intervals []interval
	report    func(int, Answer)
	// covered is the effort last spent on the coverability graph.
	covered int64
}

func (m *maximiser) answer(i int, a Answer) {
	m.intervals[i].reported = true
	m.report(i, a)
}

// settle reports the intervals that are points or stuck, and whether others remain.
func (m *maximiser) settle() (open bool) {
	for i, v := range m.intervals {
		switch {
		case v.reported:
		case v.reached.Value == v.high:
			v.proof.Verdict, v.proof.Value, v.proof.Path = Yes, v.high, v.reached.Path
			m.answer(i, v.proof)
		case v.limit.Limit != nil && !errors.Is(v.limit.Limit, errEffort):
			m.answer(i, v.limit)
		default:
			open = true
		}
	}
	return open
}

// narrow asks for the next value, the highest and one between, and reports
// whether any was decided.
func (m *maximiser) narrow() (narrowed bool) {
	type probe struct{ interval, value int }
	var probes []probe
	var goals []petri.Predicate
	for i, v := range m.intervals {
		low := v.reached.Value
		values := []int{low + 1, low + (v.high-low+1)/2, v.high}
		if v.high == noHigh {
			values = []int{low + 1, low + 2 + max(low, -low)}
		}
		for _, value := range slices.Compact(values) {
			if !v.reported && value > low {
				probes, goals = append(probes, probe{i, value}), append(goals, linear.AtLeast(v.sum, value))
			}
		}
	}
	// Small steps alone must not keep the effort from growing.
	before := slices.Clone(m.intervals)
	for k, a := range FindAll(m.Budget.Context(), m.net.Net, goals, m.Options) {
		v, value := &m.intervals[probes[k].interval], probes[k].value
		next := value == before[probes[k].interval].reached.Value+1
		switch a.Verdict {
		case Yes:
			if a.Value = linear.Weigh(v.sum, replay(m.net, a.Path)); a.Value > v.reached.Value {
				v.reached = a
			}
			narrowed = narrowed || !next && v.high != noHigh
			m.judgeGrowth(probes[k].interval)
		case No:
			if narrowed = true; value <= v.high {
				v.high, v.proof = value-1, a
			}
		case Unknown:
			if next {
				v.limit = a
			}
		}
	}
	return narrowed
}

// judgeGrowth answers a sum without a known bound if its witness pumps it up,
// and gives it up if it keeps growing where the coverability graph cannot tell.
func (m *maximiser) judgeGrowth(i int) {
	v := &m.intervals[i]
	if v.high != noHigh || v.reported {
		return
	}
	path, cycle := firstPump(m.net, v.reached.Path)
	if linear.Weigh(v.sum, replay(m.net, slices.Concat(path, cycle))) > linear.Weigh(v.sum, replay(m.net, path)) {
		m.answer(i, Answer{Verdict: No, Technique: v.reached.Technique, States: v.reached.States})
	} else if len(v.reached.Path) > maxPumpless && (m.net.HasInhibitors() || !nonNegative(v.sum)) {
		v.limit = unknown(errors.New("the sum keeps growing, but no run found shows that it does so for ever"), v.reached.States)
	}
}

func nonNegative(sum []petri.Arc) bool {
	return !slices.ContainsFunc(sum, func(a petri.Arc) bool { return a.Weight < 0 })
}

// cover looks in the coverability graph for sums that have no maximum.
func (m *maximiser) cover() {
	var suspects []int
	for i, v := range m.intervals {
		if !v.reported && v.high == noHigh && nonNegative(v.sum) {
			suspects = append(suspects, i)
		}
	}
	if len(suspects) == 0 || m.covered == m.maxEffort {
		return
	}
	m.covered = m.maxEffort
	meter := m.Budget.Open()
	defer meter.Close()
	for graph := cover.New(m.net, meter); !graph.Complete() && graph.Work < m.maxEffort && len(suspects) > 0; {
		node, err := graph.Expand()
		if err != nil {
			return // The searches will hit the same limit and name it.
		}
		suspects = slices.DeleteFunc(suspects, func(i int) bool {
			unbounded := slices.ContainsFunc(m.intervals[i].sum, func(a petri.Arc) bool { return node[a.Place] == cover.Omega })
			if unbounded {
				m.answer(i, Answer{Verdict: No, Technique: "coverability graph", States: int64(graph.Len())})
			}
			return unbounded
		})
	}
}
