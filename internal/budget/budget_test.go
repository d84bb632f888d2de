package budget_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/petrel/petrel/internal/budget"
)

func TestSearchesShareTheMemory(t *testing.T) {
	const words = 1 << 17 // a mebibyte, off the heap
	b := budget.New(t.Context(), budget.Limits{Memory: 3 << 19})
	first, second := b.Open(), b.With(t.Context()).Open()
	defer second.Close()
	if _, err := first.Words(words); err != nil {
		t.Fatal(err)
	}
	if _, err := second.Words(words); !budget.IsExceeded(err, budget.Memory) {
		t.Fatalf("got %v while the first search held its memory", err)
	}
	first.Close()
	for range 3 {
		table, err := second.Words(words)
		if err != nil || table[words-1] != 0 {
			t.Fatalf("got %v after the memory was given back", err)
		}
		table[words-1] = 1
		second.Free(table)
	}
}

func TestReasonsSayWhatWasCovered(t *testing.T) {
	expired, cancel := context.WithDeadline(t.Context(), time.Unix(0, 0))
	defer cancel()
	for want, b := range map[string]*budget.Budget{
		"the time limit was reached after 1,234 states": budget.New(expired, budget.Limits{}),
		"the limit of 1,000 states was reached":         budget.New(t.Context(), budget.Limits{States: 1000}).Capped(5000),
	} {
		if err := b.Open().Tick(1234); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestReasonsTellWhyTheContextEnded(t *testing.T) {
	for want, cause := range map[string]error{
		"the run was interrupted":                 nil,
		"the server is shutting down":             errors.New("the server is shutting down"),
		"the time limit was reached":              context.DeadlineExceeded,
		"the memory limit of 1.0 MiB was reached": &budget.Exceeded{Resource: budget.Memory, Limit: 1 << 20},
	} {
		ctx, cancel := context.WithCancelCause(t.Context())
		meter := budget.New(ctx, budget.Limits{}).Open()
		if err := budget.Expired(ctx); err != nil {
			t.Fatal(err)
		}
		cancel(cause)
		if err := budget.Expired(ctx); !budget.IsExceeded(err, budget.Memory) && !errors.Is(err, context.Cause(ctx)) {
			t.Errorf("%v hides its cause", err)
		}
		if got := fmt.Sprint(meter.Step(), "; ", meter.Poll(12)); got != want+"; "+want+" after 12 states" {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
