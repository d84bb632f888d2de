package search_test

import (
	"slices"
	"testing"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

// Package check compares all answers on bounded nets with the naive explorer.

func TestTheSweepLineFitsWhereTheFullGraphDoesNot(t *testing.T) {
	n := packed.Compile(nettest.Forks(100, 3, 9))
	b := budget.New(t.Context(), budget.Limits{Memory: 1 << 20})
	if f := search.Explore(b, n, search.Query{Livelock: true}, search.Method{}); !budget.IsExceeded(f.Err, budget.Memory) {
		t.Fatalf("without the sweep line: got %v", f.Err)
	}
	f := search.Explore(b, n, search.Query{Livelock: true}, search.Method{Sweep: true})
	if f.Err != nil || f.States != 100*(10*10*10+1)+1 || f.Peak > f.States/50 {
		t.Errorf("got %d states, %d at once, %v", f.States, f.Peak, f.Err)
	}
}

func TestWhatIsFoundOnUnboundedNetsIsTrue(t *testing.T) {
	pumps, stuck := 0, 0
	for seed := range uint64(400) {
		n := nettest.Random(seed, nettest.Shape{})
		if nettest.Explore(n, 300) != nil {
			continue
		}
		for _, method := range []search.Method{{}, {Stubborn: true}, {Stubborn: true, Sweep: true}} {
			b := budget.New(t.Context(), budget.Limits{States: 1000})
			f := search.Explore(b, packed.Compile(n), search.Query{Bad: func(petri.Marking) bool { return true }}, method)
			if f.Stuck != nil {
				if stuck++; !(petri.Deadlock{}).Holds(n, nettest.Replay(n, n.Initial(), f.Stuck.Path)) {
					t.Fatalf("seed %d, %+v: %v is no deadlock", seed, method, f.Stuck)
				}
			}
			if f.Pump != nil {
				before := nettest.Replay(n, n.Initial(), f.Pump.Path)
				after := nettest.Replay(n, before, slices.Repeat(f.Pump.Cycle, 50))
				if pumps++; after == nil || slices.Max(after) < 50 {
					t.Fatalf("seed %d, %+v: %v does not pump", seed, method, f.Pump)
				}
			}
		}
	}
	if pumps < 20 || stuck == 0 {
		t.Errorf("only %d pumps and %d deadlocks were found", pumps, stuck)
	}
}
