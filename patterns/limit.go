package patterns

import (
	"fmt"
	"iter"

	"github.com/dustin/go-humanize"

	"github.com/petrel/petrel/petri"
)

// MaxSize limits the places, transitions and arcs of a net, counted together
// before pruning. Nested bounds multiply, so a small process can exceed it.
const MaxSize = 10_000_000

// ErrTooLarge is the error for a net beyond [MaxSize].
var ErrTooLarge = fmt.Errorf("the net would have more than %s places, transitions and arcs; "+
	"nested parallel branches, event handlers and compensable loops multiply, so try fewer instances or lower counter values",
	humanize.Comma(MaxSize))

// Estimates of the bytes that a node, an arc and a term of a predicate take in the
// draft, the builder and the net together.
const nodeBytes, arcBytes, termBytes = 900, 96, 48

// pollInterval is the work, in nodes and arcs, between two looks at the budget.
const pollInterval = 4096

// TooLarge reports whether the draft has outgrown [MaxSize] or [Options.Budget].
// [Draft.Build] then fails, so a translator should stop descending.
func (d *Draft) TooLarge() bool { return d.err != nil }

// Err returns the error with which [Draft.Build] is bound to fail, or nil.
func (d *Draft) Err() error { return d.err }

// Excess returns the element whose copies have made the draft too large, or nil.
func (d *Draft) Excess() *petri.Element { return d.excess }

// grow accounts for further nodes and arcs.
func (d *Draft) grow(nodes, arcs int) {
	d.size += nodes + arcs
	d.bytes += int64(nodes)*nodeBytes + int64(arcs)*arcBytes
	if d.size > MaxSize && d.err == nil {
		d.err = ErrTooLarge
	}
	d.Spend(nodes + arcs)
}

// Spend accounts for so many small steps of work, and reports whether the
// translation may go on. Adding nodes and arcs accounts for itself.
func (d *Draft) Spend(steps int) bool {
	if d.unpolled += steps; d.unpolled >= pollInterval && d.err == nil {
		d.unpolled, d.err = 0, d.Options.Afford(d.bytes)
	}
	return d.err == nil
}

// Afford returns an error that wraps a [*budget.Exceeded] if the time of the
// budget is up or it lacks so many bytes. They do not stay charged, so a draft
// can be dropped at any point.
func (o Options) Afford(bytes int64) error {
	if o.Budget == nil {
		return nil
	}
	meter := o.Budget.Open()
	defer meter.Close()
	err := meter.Poll(0)
	if err == nil {
		err = meter.Charge(bytes)
	}
	if err != nil {
		return fmt.Errorf("%w while the net was being built", err)
	}
	return nil
}

// Copies yields the numbers of n copies of a part. It gives up as soon as those
// drawn so far show that all would not fit, so that the refusal is quick.
func (f Fragment) Copies(n int) iter.Seq[int] {
	d := f.draft
	return func(yield func(int) bool) {
		before := d.size
		for i := 0; i < n && !d.TooLarge() && yield(i); i++ {
			if each := (d.size - before) / (i + 1); !d.TooLarge() && each > 0 && n-i-1 > (MaxSize-d.size)/each {
				d.excess, d.err = f.Element(), ErrTooLarge
			}
		}
	}
}
