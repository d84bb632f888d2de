package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/sourcegraph/conc/panics"

	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/internal/detach"
	"github.com/petrel/petrel/internal/report"
)

// withTimeout is [context.WithTimeout], but 0 means no limit.
func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, timeout)
}

// limitHeap has the collector keep garbage from carrying the process past limit.
// Below that it runs less often, since a tree or net mostly grows and leaves little to collect.
func limitHeap(limit int64) {
	const (
		least   = 32 << 20 // below this, it would do nothing but collect
		program = 16 << 20 // the mapped code, which the runtime does not count
	)
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(max(limit-program, least))
	}
}

// bounded returns what work returns, and a panic as an error. Once ctx is done,
// work has a moment to hand in what it has found, and is then left behind. So it
// must write no output.
func bounded[T any](ctx context.Context, work func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = internalError(cause)
		}
	}()
	late, abandon := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abandon(nil)
	start := time.Now()
	defer context.AfterFunc(ctx, func() {
		// A long search has more memory to give back.
		time.AfterFunc(time.Second+time.Since(start)/20, func() { abandon(budget.Expired(ctx)) })
	})()
	return detach.Run(budget.New(late, budget.Limits{}), work)
}

// internalError reports a panic without the stacks of the goroutines that it came through.
func internalError(cause any) error {
	if passedOn, ok := cause.(*panics.Recovered); ok {
		return internalError(passedOn.Value)
	}
	return fmt.Errorf("internal error, please report it: %v", cause)
}

// limitMet returns the reason for an unknown result if err says that work was
// cut short, and else "".
func limitMet(err error) string {
	exceeded, ok := errors.AsType[*budget.Exceeded](err)
	switch {
	case ok:
		return exceeded.Error()
	case errors.Is(err, context.DeadlineExceeded):
		return (&budget.Exceeded{Resource: budget.Time}).Error()
	case errors.Is(err, context.Canceled):
		return (&budget.Exceeded{Resource: budget.Cancelled}).Error()
	}
	return ""
}

// gaveUp reports whether err says that the work on a file was cut short. If so,
// it tells the user and sets the exit status.
func (a *app) gaveUp(file string, err error) bool {
	reason := limitMet(err)
	if reason != "" {
		a.status = max(a.status, report.Undecided)
		terminal(a.stderr).Line(0, "%s: %s %s", file, report.Paint(report.Undecided, "unknown:"), reason)
	}
	return reason != ""
}
