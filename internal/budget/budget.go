// Package budget limits the time, states and memory of searches, and hands out
// the memory of their large tables.
package budget

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
)

// Limits are what a user allows. The zero value allows most of the machine.
type Limits struct {
	// States limits each search, and Memory, in bytes, all of them together.
	States, Memory int64
	// Progress, if not nil, is called about every [progressInterval].
	Progress func(states, bytes int64)
}

const progressInterval = 200 * time.Millisecond

// A Budget is shared by the searches that work on one input. It is safe for
// concurrent use.
type Budget struct {
	ctx    context.Context
	limits Limits
	used   *atomic.Int64
}

// New returns a budget that lasts until ctx is done.
func New(ctx context.Context, limits Limits) *Budget {
	if limits.States <= 0 {
		limits.States = math.MaxInt64
	}
	if limits.Memory <= 0 {
		limits.Memory = DefaultMemory()
	}
	return &Budget{ctx, limits, new(atomic.Int64)}
}

// With returns a budget that draws on the same memory as b but lasts until ctx
// is done, which should descend from the context of b.
func (b *Budget) With(ctx context.Context) *Budget { return &Budget{ctx, b.limits, b.used} }

// Capped returns a budget like b in which a search stores at most so many states.
func (b *Budget) Capped(states int64) *Budget {
	capped := *b
	capped.limits.States = min(states, b.limits.States)
	return &capped
}

// Context returns the context that ends the budget.
func (b *Budget) Context() context.Context { return b.ctx }

// MaxStates returns the number of states that one search may store.
func (b *Budget) MaxStates() int64 { return b.limits.States }

// LimitsStates reports whether there is a limit on states.
func (b *Budget) LimitsStates() bool { return b.limits.States < math.MaxInt64 }

// A Resource is something that a search can run out of.
type Resource uint8

// The resources.
const (
	Time     Resource = iota // the deadline has passed
	Patience                 // the context was cancelled
	States
	Memory
	Tokens // a place holds more than can be counted
)

// Exceeded is the error of a search that was cut short. Its text is fit to be
// the reason for an unknown verdict.
type Exceeded struct {
	Resource Resource
	// Limit is the number of states or bytes allowed.
	Limit int64
	// Covered is the number of states that the search had stored.
	Covered int64
}

func (e *Exceeded) Error() string {
	var cause string
	switch e.Resource {
	case Time:
		cause = "the time limit was reached"
	case Patience:
		cause = "the search was interrupted"
	case States:
		return fmt.Sprintf("the limit of %s states was reached", humanize.Comma(e.Limit))
	case Memory:
		cause = fmt.Sprintf("the memory limit of %s was reached", humanize.IBytes(uint64(e.Limit)))
	case Tokens:
		cause = "the tokens on a place became too many to count"
	}
	return fmt.Sprintf("%s after %s states", cause, humanize.Comma(e.Covered))
}

// IsExceeded reports whether err says that a search ran out of r.
func IsExceeded(err error, r Resource) bool {
	exceeded, ok := errors.AsType[*Exceeded](err)
	return ok && exceeded.Resource == r
}

// expired returns the error for a context that is done, or nil.
func (b *Budget) expired(covered int64) error {
	switch err := b.ctx.Err(); {
	case err == nil:
		return nil
	case errors.Is(err, context.DeadlineExceeded):
		return &Exceeded{Resource: Time, Covered: covered}
	}
	return &Exceeded{Resource: Patience, Covered: covered}
}
