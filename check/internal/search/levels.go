package search

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sourcegraph/conc"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/store"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// levels is the breadth-first loop. The set holds only keys, so the two levels
// in use are kept apart, in blocks that are used again and again.
type levels struct {
	workers []*worker
	// traced is set if the steps of all states are kept, for paths.
	traced bool

	// resizing is held for reading by those who insert into seen.
	resizing sync.RWMutex
	seen     *store.Set
	states   atomic.Int64

	// mutex guards the fields below.
	mutex              sync.Mutex
	meter              *budget.Meter
	level, next, spare []*store.Block
	// steps has those of each block that was taken.
	steps [][]store.Step
	err   error
}

// blocksPerWorker is the least work for which a goroutine is started.
const blocksPerWorker = 2

// run searches until there is no level left, or it is done after one.
func (l *levels) run(done func() bool) error {
	l.seen = store.NewSet(l.workers[0].KeyWords)
	for l.err = l.workers[0].Flush(); l.advance(); {
		if done() {
			return errAnswered
		}
		workers := l.workers[:max(1, min(len(l.workers), len(l.level)/blocksPerWorker))]
		for _, w := range workers {
			w.shared = len(workers) > 1
		}
		if len(workers) == 1 {
			workers[0].work()
			continue
		}
		var group conc.WaitGroup
		for _, w := range workers {
			group.Go(w.work)
		}
		group.Wait()
	}
	return l.err
}

// advance moves on to the next level, and reports whether there is one.
func (l *levels) advance() bool {
	for _, w := range l.workers {
		if w.out != nil && w.out.Count > 0 {
			l.next, w.out = append(l.next, w.out), nil
		}
	}
	l.level, l.next = l.next, nil
	return l.err == nil && len(l.level) > 0
}

// work expands blocks until the level is done.
func (w *worker) work() {
	for b := w.take(nil, nil); b != nil; {
		b = w.take(b, w.Expand(b))
	}
	w.take(nil, w.Flush())
}

// take returns a block of the level, or nil if there is none or the search has
// failed. It is given the previous block, if any, and how that went.
func (l *levels) take(done *store.Block, err error) *store.Block {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if done != nil {
		done.Count, l.spare = 0, append(l.spare, done)
	}
	if l.err = cmp.Or(l.err, err, l.meter.Poll(l.states.Load())); l.err != nil || len(l.level) == 0 {
		return nil
	}
	b := l.level[0]
	if l.level = l.level[1:]; l.traced {
		if len(l.steps) > math.MaxUint32/packed.BlockStates {
			l.err = l.meter.Exceeded(budget.States, l.states.Load())
			return nil
		}
		if l.err = cmp.Or(l.meter.Charge(8*int64(b.Count)), budget.Reserve(l.meter, &l.steps, 1)); l.err != nil {
			return nil
		}
		b.First, l.steps = uint32(len(l.steps))*packed.BlockStates, append(l.steps, slices.Clone(b.Steps[:b.Count]))
	}
	return b
}

// pathTo returns a shortest path to a state of a block that was taken.
func (l *levels) pathTo(at uint32) (path []petri.Transition) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for at != 0 {
		step := l.steps[at/packed.BlockStates][at%packed.BlockStates]
		at, path = step.Parent, append(path, step.Via)
	}
	slices.Reverse(path)
	return path
}

// Store passes the new states of a batch on to the next level.
func (w *worker) Store(batch *store.Batch) (err error) {
	defer func() { batch.Count = 0 }()
	for !w.insert(batch) {
		if err := w.grow(); err != nil {
			return err
		}
	}
	for done := 0; done < batch.Count; {
		if w.out == nil || w.out.Count == packed.BlockStates {
			if w.out, err = w.exchange(w.out, w.Words); err != nil {
				return err
			}
		}
		n := copy(w.out.Steps[w.out.Count:], batch.Steps[done:batch.Count])
		copy(w.out.Words[w.out.Count*w.Words:], batch.Words[done*w.Words:(done+n)*w.Words])
		w.out.Count, done = w.out.Count+n, done+n
	}
	return nil
}

// crowded reports whether the set lacks the room for a batch from every worker.
func (l *levels) crowded() bool {
	return l.seen == nil || l.states.Load()+int64(len(l.workers)*store.BatchStates) > l.seen.Capacity()
}

// insert returns false if the set has to grow first.
func (w *worker) insert(batch *store.Batch) bool {
	w.resizing.RLock()
	defer w.resizing.RUnlock()
	if w.crowded() {
		return false
	}
	w.seen.Insert(batch, w.shared)
	w.states.Add(int64(batch.Count))
	return true
}

func (l *levels) grow() error {
	l.resizing.Lock()
	defer l.resizing.Unlock()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.err == nil && l.crowded() {
		seen := l.seen
		l.seen = nil // for good, if it breaks
		if l.err = seen.Grow(l.meter, len(l.workers)); l.err == nil {
			l.seen = seen
		}
	}
	return l.err
}

// exchange adds a full block, if any, to the next level and returns an empty one.
func (l *levels) exchange(full *store.Block, words int) (*store.Block, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if full != nil {
		l.next = append(l.next, full)
	}
	if err := l.meter.Poll(l.states.Load()); err != nil { // one block can have millions of successors
		return nil, err
	}
	if last := len(l.spare) - 1; last >= 0 {
		b := l.spare[last]
		l.spare = l.spare[:last]
		return b, nil
	}
	if err := l.meter.Charge(packed.BlockStates * 8 * int64(words+1)); err != nil {
		return nil, err
	}
	return store.NewBlock(packed.BlockStates, words), nil
}
