// Package detach keeps work that cannot be interrupted to a time limit.
package detach

import (
	"github.com/sourcegraph/conc/panics"

	"github.com/petrel/petrel/internal/budget"
)

// Run returns the result of work, or a [*budget.Exceeded] as soon as the time of b
// is over. The work is then left to end by itself, so it must change nothing that
// the caller goes on to use. If work panics in time, so does Run.
func Run[T any](b *budget.Budget, work func() (T, error)) (T, error) {
	var (
		none, result T
		err          error
		catcher      panics.Catcher
	)
	if ctx := b.Context(); ctx.Err() == nil {
		done := make(chan struct{})
		go func() {
			defer close(done)
			catcher.Try(func() { result, err = work() })
		}()
		select {
		case <-done:
			catcher.Repanic()
			return result, err
		case <-ctx.Done():
		}
	}
	return none, budget.Expired(b.Context())
}
