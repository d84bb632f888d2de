package petri_test

import (
	"reflect"
	"testing"

	"github.com/petrel/petrel/petri"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func TestArcsAddUpAndLoopsHaveNoEffect(t *testing.T) {
	var b petri.Builder
	p, q, r := b.AddPlace("p", petri.Origin{}), b.AddPlace("q", petri.Origin{}), b.AddPlace("r", petri.Origin{})
	move := b.AddTransition("move", petri.Origin{})
	b.Read(move, q, 1)
	b.Consume(move, p, 1)
	b.Read(move, p, 2)
	b.Produce(move, r, 0)
	b.Inhibit(move, r, 3)
	b.Inhibit(move, r, 2)
	n := b.Build()

	equal(t, "Pre", n.Pre(move), []petri.Arc{{Place: p, Weight: 3}, {Place: q, Weight: 1}})
	equal(t, "Post", n.Post(move), []petri.Arc{{Place: p, Weight: 2}, {Place: q, Weight: 1}})
	equal(t, "Effect", n.Effect(move), []petri.Arc{{Place: p, Weight: -1}})
	equal(t, "Postset(q)", n.Postset(q), []petri.Transition{move})
	equal(t, "Decreasers(q)", n.Decreasers(q), nil)
	equal(t, "enabled", n.Enabled(petri.Marking{3, 1, 1}, move), true)
	equal(t, "enabled with too few tokens", n.Enabled(petri.Marking{2, 1, 1}, move), false)
	equal(t, "enabled when inhibited", n.Enabled(petri.Marking{3, 1, 2}, move), false)
	equal(t, "Fire", n.Fire(petri.Marking{3, 1, 1}, move), petri.Marking{2, 1, 1})
}

func TestRepeatedNamesGiveWayToFirstBearers(t *testing.T) {
	var b petri.Builder
	for _, name := range []string{"a", "a", "a_2", "a"} {
		b.AddPlace(name, petri.Origin{})
	}
	n := b.Build()
	equal(t, "names", []string{n.PlaceName(0), n.PlaceName(1), n.PlaceName(2), n.PlaceName(3)}, []string{"a", "a_3", "a_2", "a_4"})
}

func TestEditingLeavesTheNetAlone(t *testing.T) {
	var b petri.Builder
	p, q := b.AddPlace("p", petri.Origin{}), b.AddPlace("q", petri.Origin{})
	step := b.AddTransition("step", petri.Origin{})
	b.Mark(p, 1)
	b.Consume(step, q, 1)
	b.Consume(step, q, 1)
	n := b.Build()

	edit := n.Edit()
	edit.Mark(p, 1)
	edit.Consume(step, p, 1)
	edited := edit.Build()

	equal(t, "original Pre", n.Pre(step), []petri.Arc{{Place: q, Weight: 2}})
	equal(t, "original marking", n.Initial(), petri.Marking{1, 0})
	equal(t, "edited Pre", edited.Pre(step), []petri.Arc{{Place: p, Weight: 1}, {Place: q, Weight: 2}})
	equal(t, "edited marking", edited.Initial(), petri.Marking{2, 0})
	equal(t, "edited Postset", edited.Postset(q), []petri.Transition{step})
}
