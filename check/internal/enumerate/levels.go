package enumerate

import (
	"sync"
	"sync/atomic"

	"github.com/petrel/petrel/internal/budget"
)

// blockStates is the number of states that workers exchange at once.
const blockStates = 512

// A block holds whole states, each with the transition that discovered it.
type block struct {
	count int
	words []uint64
	via   []uint16
}

func newBlock(states, words int) *block {
	return &block{words: make([]uint64, states*words), via: make([]uint16, states)}
}

// A run is one breadth-first search. The set holds only keys, so the two levels
// in use are kept apart, in blocks that are used again and again.
type run struct {
	*program
	opts    Options
	workers []*worker

	// resizing is held for reading by those who insert into seen.
	resizing sync.RWMutex
	seen     set
	states   atomic.Int64

	// mutex guards the fields below.
	mutex              sync.Mutex
	meter              *budget.Meter
	level, next, spare []*block
	err                error
}

func (p *program) count(b *budget.Budget, opts Options) (Counts, error) {
	r := &run{program: p, opts: opts, meter: b.Open(), seen: set{words: p.keyWords}}
	defer r.meter.Close()
	for range max(1, opts.Threads) {
		r.workers = append(r.workers, newWorker(r))
	}
	first := r.workers[0]
	first.batch.count, first.batch.via[0] = 1, uint16(p.first)
	copy(first.batch.words, p.initial)
	r.err = first.flush()
	for r.advance() {
		r.searchLevel()
	}
	counts := Counts{States: min(r.states.Load(), b.MaxStates())}
	for _, w := range r.workers {
		counts.add(&w.counts)
	}
	return counts, r.err
}

// advance moves on to the next level, and reports whether there is one.
func (r *run) advance() bool {
	for _, w := range r.workers {
		if w.out != nil && w.out.count > 0 {
			r.next, w.out = append(r.next, w.out), nil
		}
	}
	r.level, r.next = r.next, r.level[:0]
	return r.err == nil && len(r.level) > 0
}

// blocksPerWorker is the least work for which a goroutine is started.
const blocksPerWorker = 2

func (r *run) searchLevel() {
	workers := r.workers[:max(1, min(len(r.workers), len(r.level)/blocksPerWorker))]
	for _, w := range workers {
		w.shared = len(workers) > 1
	}
	var group sync.WaitGroup
	for _, w := range workers[1:] {
		group.Go(w.work)
	}
	workers[0].work()
	group.Wait()
}

// take returns a block of the level, or nil if there is none or the search has
// failed. It is given the previous block, if any, and how that went.
func (r *run) take(done *block, err error) *block {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if done != nil {
		done.count, r.spare = 0, append(r.spare, done)
	}
	if err == nil {
		err = r.meter.Tick(r.states.Load())
	}
	if r.err == nil {
		r.err = err
	}
	if r.err != nil || len(r.level) == 0 {
		return nil
	}
	b := r.level[len(r.level)-1]
	r.level = r.level[:len(r.level)-1]
	return b
}

// exchange adds a full block, if any, to the next level and returns an empty one.
func (r *run) exchange(full *block) (*block, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if full != nil {
		r.next = append(r.next, full)
	}
	if last := len(r.spare) - 1; last >= 0 {
		b := r.spare[last]
		r.spare = r.spare[:last]
		return b, nil
	}
	if err := r.meter.Charge(blockStates * int64(8*r.words+2)); err != nil {
		return nil, err
	}
	return newBlock(blockStates, r.words), nil
}

// reserve locks the set for reading once it has room for a batch from every worker.
func (r *run) reserve() error {
	crowded := func() bool { return r.states.Load()+int64(len(r.workers)*batchStates) > r.seen.capacity() }
	for r.resizing.RLock(); crowded(); r.resizing.RLock() {
		r.resizing.RUnlock()
		var err error
		r.resizing.Lock()
		if crowded() {
			r.mutex.Lock()
			err = r.seen.grow(r.meter, len(r.workers))
			r.mutex.Unlock()
		}
		r.resizing.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}
