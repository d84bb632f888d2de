package symbolic

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"github.com/sourcegraph/conc/pool"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/tuning"
	"github.com/petrel/petrel/internal/budget"
)

// ErrFinished is what a [Race] ends with if all has gone well.
var ErrFinished = errors.New("the decision diagram has answered what it can")

// A Race computes the reachable markings of a net in several orders side by side, since one may take a
// thousand times as long as another. It can be paused. Which order wins depends on work and not on time.
type Race struct {
	Budget *budget.Budget
	Net    *packed.Net
	// Blocks says that the net was built block by block, as that of a process is.
	Blocks  bool
	Threads int
	// Known, if not nil, is from [Space.Export] on the same net. There is then nothing to race for.
	Known *ask.Diagram
	// Use is given the markings. What it computes from them is paused like the rest.
	Use func(*Space)

	lanes []*lane
	// allowed is the work that the callers have granted, and spent how much of it is used.
	allowed, spent int64
	// err is what the last lane to end has ended with.
	err error
}

// A lane is the coroutine for one order.
type lane struct {
	*forest
	share          int64
	resume         func() (struct{}, bool)
	stop           func()
	reached, ended bool
}

func (r *Race) add(o layout, share int64) {
	l := &lane{forest: newForest(r.Budget.Open(), r.Net.Net, o), share: share}
	l.resume, l.stop = iter.Pull(func(yield func(struct{}) bool) {
		l.pause = func() bool { return yield(struct{}{}) }
		if space := newSpace(l.forest, r.Net, r.Known); l.err == nil {
			if l.reached = true; l.pause() {
				r.Use(space)
			}
		}
		l.ended = true
	})
	r.lanes = append(r.lanes, l)
}

// Advance does about so much more work. It returns nil if there is more to do.
func (r *Race) Advance(work int64) error {
	if r.Net.NumPlaces() > maxPlaces {
		return errTooLarge
	}
	for r.allowed += work; r.spent < r.allowed; {
		if r.spent == 0 && r.Known != nil {
			r.add(r.Known.Units, 1)
		} else if r.spent == 0 {
			if r.allowed < tuning.OrderingWork(int64(r.Net.NumPlaces()+r.Net.NumTransitions())) {
				break
			}
			for i, o := range layouts(r.Budget.Context(), r.Net.Net, r.Blocks) {
				r.add(o, tuning.OrderShares()[i])
			}
		}
		if r.step(min(r.allowed-r.spent, tuning.DiagramSlice+r.spent/4)); len(r.lanes) == 0 {
			return cmp.Or(r.err, ErrFinished)
		}
	}
	return nil
}

// step shares some work out among the lanes.
func (r *Race) step(work int64) {
	var shares int64
	for _, l := range r.lanes {
		shares += l.share
	}
	workers := pool.New().WithMaxGoroutines(max(1, r.Threads))
	for _, l := range r.lanes {
		l.until = l.work + work*l.share/shares
		workers.Go(func() { l.resume() })
	}
	workers.Wait()
	r.spent += work
	var winner *lane
	if i := slices.IndexFunc(r.lanes, func(l *lane) bool { return l.reached }); i >= 0 {
		winner = r.lanes[i]
	}
	r.drop(func(l *lane) bool {
		if l.ended {
			r.err = l.err
		}
		return l.ended || winner != nil && l != winner
	})
}

func (r *Race) drop(unwanted func(*lane) bool) {
	r.lanes = slices.DeleteFunc(r.lanes, func(l *lane) bool {
		if !unwanted(l) {
			return false
		}
		l.stop()
		l.meter.Close()
		return true
	})
}

// Close frees the diagrams.
func (r *Race) Close() { r.drop(func(*lane) bool { return true }) }
