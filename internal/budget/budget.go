// Package budget limits the time and memory of the work on an input and the
// states of its searches, and hands out the memory of large tables.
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

// A Budget is shared by all that works on one input. It is safe for
// concurrent use.
type Budget struct {
	ctx    context.Context
	limits Limits
	*account
}

// An account holds the bytes that are charged, and those that the heap kept when it was last released.
type account struct{ used, released atomic.Int64 }

// New returns a budget that lasts until ctx is done.
func New(ctx context.Context, limits Limits) *Budget {
	if limits.States <= 0 {
		limits.States = math.MaxInt64
	}
	if limits.Memory <= 0 {
		limits.Memory = DefaultMemory()
	}
	return &Budget{ctx, limits, new(account)}
}

// With returns a budget that draws on the same memory as b but lasts until ctx
// is done, which should descend from the context of b.
func (b *Budget) With(ctx context.Context) *Budget { return &Budget{ctx, b.limits, b.account} }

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

// A Resource is something that work can run out of.
type Resource uint8

// The resources.
const (
	Time      Resource = iota // the deadline has passed
	Cancelled                 // the context was cancelled
	States
	Memory
	Tokens // a place holds more than can be counted
)

// Exceeded is the error of work that was cut short. Its text is fit to be the
// reason for an unknown verdict.
type Exceeded struct {
	Resource Resource
	// Limit is the number of states or bytes allowed.
	Limit int64
	// Covered is the number of states that were stored, and 0 outside a search.
	Covered int64
	// Cause, if not nil, is the reason that the context was ended with.
	Cause error
}

func (e *Exceeded) Error() string {
	var text string
	switch {
	case e.Cause != nil:
		text = e.Cause.Error()
	case e.Resource == Time:
		text = "the time limit was reached"
	case e.Resource == Cancelled:
		text = "the run was interrupted"
	case e.Resource == States:
		return fmt.Sprintf("the limit of %s states was reached", humanize.Comma(e.Limit))
	case e.Resource == Memory:
		text = fmt.Sprintf("the memory limit of %s was reached", humanize.IBytes(uint64(e.Limit)))
	case e.Resource == Tokens:
		text = "the tokens on a place became too many to count"
	}
	if e.Covered > 1 { // a search holds the initial state before it has begun
		text += fmt.Sprintf(" after %s states", humanize.Comma(e.Covered))
	}
	return text
}

// Unwrap returns the cause.
func (e *Exceeded) Unwrap() error { return e.Cause }

// Is lets e stand for the error of the context that has ended.
func (e *Exceeded) Is(target error) bool {
	return e.Resource == Time && target == context.DeadlineExceeded || e.Resource == Cancelled && target == context.Canceled
}

// IsExceeded reports whether err says that work ran out of r.
func IsExceeded(err error, r Resource) bool {
	exceeded, ok := errors.AsType[*Exceeded](err)
	return ok && exceeded.Resource == r
}

// Expired returns an [*Exceeded] if ctx is done, and otherwise nil. It tells the
// [context.Cause], which may itself be an Exceeded, in words for the user.
func Expired(ctx context.Context) error { return expired(ctx, 0) }

func expired(ctx context.Context, covered int64) error {
	if ctx.Err() == nil {
		return nil
	}
	cause, e := context.Cause(ctx), Exceeded{Resource: Cancelled}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) || errors.Is(cause, context.DeadlineExceeded) {
		e.Resource = Time
	}
	if given, ok := errors.AsType[*Exceeded](cause); ok {
		e = *given
	} else if !errors.Is(cause, context.Canceled) && !errors.Is(cause, context.DeadlineExceeded) {
		e.Cause = cause
	}
	e.Covered = covered
	return &e
}
