package rest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/translate/bpmn"
)

// A clock is ahead of the engine's own, which is left alone as others may rely on it.
type clock struct {
	ahead time.Duration
	// due has the time at which each timer job fires on this clock, or zero once it has.
	due map[string]time.Time
}

// skip lets time pass by firing the timers that become due in it, in their order.
func (d *deployment) skip(ctx context.Context, span time.Duration) error {
	for _, n := range d.model.AllNodes() {
		if slices.ContainsFunc(n.Events, isDated) {
			return dataerr.Unsupportedf(`a "wait" beyond --timeout with %s, which may name a date`, n.Element)
		}
	}
	if d.journal.holding() > 0 {
		return dataerr.Unsupportedf(`a "wait" beyond --timeout while a script takes time`)
	}
	for target := d.clock.ahead + span; ; {
		id, err := d.nextTimer(ctx)
		if err != nil {
			return err
		}
		left := time.Until(d.clock.due[id])
		if id == "" || left > target {
			d.clock.ahead = target
			return nil
		}
		d.clock.ahead, d.clock.due[id] = max(d.clock.ahead, left), time.Time{}
		d.journal.step()
		// The job may have run by itself meanwhile. If the process fails, the job tells.
		if err := d.api.fire(ctx, id); err != nil {
			if _, refused := errors.AsType[*failure](err); !refused {
				return err
			}
		}
	}
}

// isDated reports whether e is a timer that need not count from the moment at which it is set.
func isDated(e *bpmn.Event) bool {
	if e.Trigger != bpmn.Timer || e.Timing == bpmn.Duration || e.Value.Blank() {
		return false
	}
	_, period, _ := strings.Cut(e.Value.Text, "/")
	return e.Timing == bpmn.Date || !strings.HasPrefix(period, "P") || strings.Contains(period, "/")
}

// nextTimer waits for the engine to come to rest, and returns the job that is due first, if any.
func (d *deployment) nextTimer(ctx context.Context) (first string, err error) {
	ctx = engine.Quietly(ctx)
	if err := engine.Poll(ctx, func() (bool, error) {
		busy, err := d.Busy(ctx)
		return !busy, err
	}); err != nil {
		return "", err
	}
	for _, definition := range d.definitions {
		jobs, err := d.api.timers(ctx, definition.ID)
		if err != nil {
			return "", err
		}
		for _, job := range jobs {
			if _, known := d.clock.due[job.ID]; !known {
				due, err := time.Parse(d.api.dateLayout(), job.DueDate)
				if err != nil {
					return "", err
				}
				d.clock.due[job.ID] = due.Add(d.clock.ahead)
			}
			if due := d.clock.due[job.ID]; !due.IsZero() && job.ExceptionMessage == "" && (first == "" || due.Before(d.clock.due[first])) {
				first = job.ID
			}
		}
	}
	return first, nil
}
