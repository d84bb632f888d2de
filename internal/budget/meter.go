package budget

import (
	"math"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"time"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// A Meter is the account of one search, translation or drawing. It is not safe for concurrent use.
type Meter struct {
	budget   *Budget
	states   int64
	bytes    int64
	ticks    uint32
	reported time.Time
	mapped   map[*uint64]mmap.MMap
}

// Open starts the account of a search, which must be closed.
func (b *Budget) Open() *Meter { return &Meter{budget: b, reported: time.Now()} }

// Budget returns the budget that m draws on.
func (m *Meter) Budget() *Budget { return m.budget }

// Close gives back all that m was charged. Slices from [Meter.Words] must not
// be used afterwards.
func (m *Meter) Close() {
	for _, region := range m.mapped {
		unmap(region)
	}
	m.mapped = nil
	m.Refund(m.bytes)
}

// pollInterval is the number of ticks between two looks at the clock.
const pollInterval = 256

// Tick records that the search holds so many states, and returns an
// [*Exceeded] if it must stop. It is cheap enough to be called for every edge.
func (m *Meter) Tick(states int64) error {
	m.states = states
	m.ticks++
	if m.ticks%pollInterval != 1 && states <= m.budget.limits.States {
		return nil
	}
	return m.Poll(states)
}

// Step is [Meter.Tick] for work that stores no states.
func (m *Meter) Step() error { return m.Tick(m.states) }

// Check is [Meter.Poll] for work that stores no states.
func (m *Meter) Check() error { return m.Poll(m.states) }

// Poll is like [Meter.Tick] but always looks at the clock.
func (m *Meter) Poll(states int64) error {
	m.states = states
	limits := &m.budget.limits
	if states > limits.States {
		return m.Exceeded(States, limits.States)
	}
	if limits.Progress != nil && time.Since(m.reported) >= progressInterval {
		m.reported = time.Now()
		limits.Progress(states, m.budget.used.Load())
	}
	return expired(m.budget.ctx, states)
}

// Exceeded returns the error for running out of a resource now.
func (m *Meter) Exceeded(r Resource, limit int64) error {
	return &Exceeded{Resource: r, Limit: limit, Covered: m.states}
}

// Charge accounts for memory that the search is about to allocate. If that is
// too much, it charges nothing and returns an [*Exceeded].
func (m *Meter) Charge(bytes int64) error {
	if m.budget.used.Add(bytes) > m.budget.limits.Memory {
		m.budget.used.Add(-bytes)
		return m.Exceeded(Memory, m.budget.limits.Memory)
	}
	m.bytes += bytes
	return nil
}

// Refund accounts for memory that the search has dropped.
func (m *Meter) Refund(bytes int64) {
	m.bytes -= bytes
	m.budget.used.Add(-bytes)
}

// Reserve makes room for n more elements in *s, at the expense of m.
func Reserve[S ~[]E, E any](m *Meter, s *S, n int) error {
	if cap(*s)-len(*s) >= n {
		return nil
	}
	return grow(m, s, n)
}

func grow[S ~[]E, E any](m *Meter, s *S, n int) error {
	var element E
	n = max(n, len(*s)/2, 16)
	// The arrays that a slice has outgrown linger until they are collected.
	const withGarbage = 2
	if err := m.Charge(withGarbage * int64(n) * int64(unsafe.Sizeof(element))); err != nil {
		return err
	}
	*s = slices.Grow(*s, n)[: len(*s) : len(*s)+n]
	return nil
}

// mapWords is the size from which a slice lies outside the Go heap, where it
// neither raises the collector's target nor waits for a collection to be freed.
const mapWords = 1 << 15

// Words returns n zero words that stay valid until [Meter.Free] or [Meter.Close].
func (m *Meter) Words(n int) ([]uint64, error) {
	if n > math.MaxInt/8 {
		return nil, m.Exceeded(Memory, math.MaxInt)
	}
	if err := m.Charge(8 * int64(n)); err != nil {
		return nil, err
	}
	if n < mapWords || raceDetector {
		return make([]uint64, n), nil
	}
	m.budget.releaseHeap()
	region, err := mmap.MapRegion(nil, 8*n, mmap.COPY, mmap.ANON, 0)
	if err != nil {
		m.Refund(8 * int64(n))
		return nil, m.Exceeded(Memory, m.budget.used.Load())
	}
	adviseHugePages(region)
	words := unsafe.Slice((*uint64)(unsafe.Pointer(&region[0])), n)
	if m.mapped == nil {
		m.mapped = map[*uint64]mmap.MMap{}
	}
	m.mapped[&words[0]] = region
	return words, nil
}

// releaseHeap hands garbage back to the system if the limit has no room for it.
// The collector would keep it, since it does not see what is mapped.
func (b *Budget) releaseHeap() {
	if heap := retainedHeap(); heap+b.used.Load() > b.limits.Memory && heap > b.released.Load()+b.limits.Memory/8 {
		debug.FreeOSMemory()
		b.released.Store(retainedHeap())
	}
}

func retainedHeap() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}

// Free gives back a slice from [Meter.Words].
func (m *Meter) Free(words []uint64) {
	m.Refund(8 * int64(cap(words)))
	if region, ok := m.mapped[unsafe.SliceData(words)]; ok {
		delete(m.mapped, unsafe.SliceData(words))
		unmap(region)
	}
}

// unmap ignores the error, which only a region that is not mapped can cause.
func unmap(region mmap.MMap) { _ = region.Unmap() }
