package schedule_test

import (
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
		ranks := schedule.Ranks(packed.Compile(nettest.Random(seed, nettest.Shape{})))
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
	method := search.Method{Stubborn: true, Ranks: schedule.Ranks(n)}
	f := search.Explore(budget.New(t.Context(), budget.Limits{States: 10_000}), n, search.Query{Exhaustive: true}, method)
	if f.Err != nil || f.States != 3*messages+1 {
		t.Errorf("got %d states, %v", f.States, f.Err)
	}
}
