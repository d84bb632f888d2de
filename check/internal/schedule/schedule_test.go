package schedule_test

import (
	"context"
	"slices"
	"testing"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/schedule"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

func TestEveryTransitionGetsItsOwnRank(t *testing.T) {
	for seed := range uint64(500) {
		ranks := schedule.Order(t.Context(), packed.Compile(nettest.Random(seed, nettest.Shape{})))
		slices.Sort(ranks)
		for i, rank := range ranks {
			if int(rank) != i {
				t.Fatalf("seed %d: got ranks %v", seed, ranks)
			}
		}
	}
}

// messenger returns a net in which one branch sends yes or no so many times, and
// another reads the messages in turn.
func messenger(messages int) *packed.Net {
	var b petri.Builder
	place := func() petri.Place { return b.AddPlace("p", petri.Origin{}) }
	var mailboxes [][2]petri.Place
	for range messages {
		mailboxes = append(mailboxes, [2]petri.Place{place(), place()})
	}
	for _, connect := range []func(petri.Transition, petri.Place, int){b.Produce, b.Consume} {
		at := place()
		b.Mark(at, 1)
		for _, mailbox := range mailboxes {
			next := place()
			for _, value := range mailbox {
				t := b.AddTransition("t", petri.Origin{})
				b.Consume(t, at, 1)
				b.Produce(t, next, 1)
				connect(t, value, 1)
			}
			at = next
		}
	}
	return packed.Compile(b.Build())
}

func TestMessagesAreReadBeforeMoreAreSent(t *testing.T) {
	const messages = 40
	n := messenger(messages)
	method := search.Method{Stubborn: true, Ranks: schedule.Order(t.Context(), n)}
	f := search.Explore(budget.New(t.Context(), budget.Limits{States: 10_000}), n, search.Query{Exhaustive: true}, method)
	if f.Err != nil || f.States != 3*messages+1 {
		t.Errorf("got %d states, %v", f.States, f.Err)
	}
}

// Each branch competes for one place, so that every choice looks at all of them.
func TestThousandsOfRivalsGetRanksUnlessTheContextEnds(t *testing.T) {
	var b petri.Builder
	shared := b.AddPlace("shared", petri.Origin{})
	b.Mark(shared, 1)
	for range 3000 {
		from, to, u := b.AddPlace("from", petri.Origin{}), b.AddPlace("to", petri.Origin{}), b.AddTransition("t", petri.Origin{})
		b.Mark(from, 1)
		b.Consume(u, from, 1)
		b.Consume(u, shared, 1)
		b.Produce(u, to, 1)
		b.Consume(b.AddTransition("end", petri.Origin{}), to, 1)
	}
	n := packed.Compile(b.Build())
	if ranks := schedule.Order(t.Context(), n); len(slices.Compact(slices.Sorted(slices.Values(ranks)))) != n.NumTransitions() {
		t.Error("some transitions share a rank")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if schedule.Order(ctx, n) != nil {
		t.Error("the end of the context was not noticed")
	}
}
