package classes_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
	. "github.com/petrel/petrel/translate/classes"
)

func compile(t testing.TB, m *petri.Model, actions []Action, options Options) *Net {
	t.Helper()
	n, err := Compile(m, actions, options)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func compileBlock(t testing.TB, b block, options Options) *Net {
	t.Helper()
	m, actions := build(b)
	return compile(t, m, actions, options)
}

func TestCounters(t *testing.T) {
	n, limit := variable("n"), variable("limit")
	below := func(bound int) Condition { return Compare{n, Less, integer(bound)} }
	for name, c := range map[string]struct {
		loop         block
		ends, proved bool
	}{
		"to three":        {while(below(3), do(add(n, 1))), true, true},
		"to a million":    {while(below(1e6), do(add(n, 1))), true, true},
		"until equal":     {while(Not{Compare{n, Equal, integer(1e6)}}, do(add(n, 1))), true, true},
		"past its goal":   {while(Not{Compare{n, Equal, integer(5)}}, do(add(n, 2))), false, false},
		"to an input":     {while(Relate{Left: n, Relation: Less, Right: limit}, do(add(n, 1))), true, true},
		"bound runs away": {while(Relate{Left: n, Relation: Less, Right: limit}, do(add(n, 1), add(limit, 1))), false, false},
		"never":           {while(below(3), do()), false, false},
		"away":            {while(below(3), do(add(n, -1))), false, false},
		"on one branch":   {while(below(1e6), sequence(do(Write{limit, Input{}}), branch(Compare{limit, Less, integer(0)}, do(add(n, 1)), do()))), true, false},
		"in parallel":     {while(below(1e6), parallel(do(add(n, 1)), do())), true, true},
		"reset beside it": {parallel(while(below(1e6), do(add(n, 1))), do(Write{n, integer(0)})), true, false},
	} {
		net := compileBlock(t, sequence(do(Write{n, integer(0)}, Write{limit, Input{}}), c.loop), Options{})
		ends, proved := alwaysEnds(nettest.Explore(net.Model.Net, 1000), net.Model), net.Model.Process.Loops[0].Proved
		if ends != c.ends || proved != c.proved {
			t.Errorf("%s: can always end: %v, proved: %v", name, ends, proved)
		}
	}
}

func TestTheInputOfAnEndlessLoopKeepsItGoing(t *testing.T) {
	n, goal := variable("n"), variable("goal")
	net := compileBlock(t, sequence(do(Write{n, integer(1)}, Write{goal, Input{}}), while(Not{Relate{Left: n, Relation: Equal, Right: goal}}, do(add(n, 1)))), Options{})
	g := nettest.Explore(net.Model.Net, 100)
	ends, state := g.CanReach(net.Model.Process.Ended), 0
	var run []petri.Transition
	for len(run) < 7 { // into the trap, and twice round it
		edge := slices.MinFunc(g.Edges[state], func(a, b nettest.Edge) int { return plain(Boolean(ends[a.To])) - plain(Boolean(ends[b.To])) })
		run, state = append(run, edge.Transition), edge.To
	}
	if inputs := net.Solve(run[:5], run[5:]...).Inputs; ends[state] || len(inputs) != 1 || plain(inputs[0].Value) >= 1 {
		t.Errorf("a counter from 1 is said to miss %v", inputs)
	}
}

func TestOnlyWhatIsTestedAgainIsStored(t *testing.T) {
	message := variable("message")
	program := func(fields, tests int) block {
		blocks := []block{do(Write{message, Input{}})}
		for i := range fields * tests {
			field := Location{message.Variable, fmt.Sprint("/f", i/tests)}
			blocks = append(blocks, branch(Compare{field, Less, integer(10)}, do(), do()))
		}
		return sequence(blocks...)
	}
	if compileBlock(t, program(100, 1), Options{}).Stores() {
		t.Error("values that are tested once have places")
	}
	states := func(fields int) int {
		return len(nettest.Explore(compileBlock(t, program(fields, 2), Options{}).Model.Net, 100_000).Markings)
	}
	if few, many := states(10), states(100); many > 11*few {
		t.Errorf("10 values need %d states, and 100 need %d", few, many)
	}
}

func TestInputsKeepToKnownValues(t *testing.T) {
	status := variable("status")
	is := func(word string) Condition { return Compare{status, Equal, Word(word)} }
	split := func(words ...string) block {
		return func(p *program, from, to petri.Place) {
			var some Or
			for _, word := range words {
				some = append(some, is(word))
				p.pass(Action{Guard: is(word), Exhaustive: []Location{status}}, from, to)
			}
			p.pass(Action{Guard: Not{some}, Exhaustive: []Location{status}}, from, p.place())
		}
	}
	input := do(Write{status, Input{}})
	for name, c := range map[string]struct {
		program block
		gap     bool
	}{
		"one split":             {sequence(input, split("a", "b")), false},
		"after another test":    {sequence(input, branch(is("a"), do(), do()), split("a", "b")), false},
		"written anew":          {sequence(input, split("a", "b"), input, split("c", "d")), false},
		"a value that is named": {sequence(input, split("a", "b", "c"), split("a", "b")), true},
		"a constant":            {sequence(do(Write{status, Word("c")}), split("a", "b")), true},
	} {
		n := compileBlock(t, c.program, Options{})
		if gap := !alwaysEnds(nettest.Explore(n.Model.Net, 1000), n.Model); gap != c.gap {
			t.Errorf("%s: gap: %v", name, gap)
		}
	}
}

func TestTheGapBetweenTwoConditions(t *testing.T) {
	for _, c := range []struct {
		numbers   Numbers
		anyInput  bool
		low, high int
		want      []string
	}{
		{AsCompared, false, 999, 1001, []string{"1000"}},
		{AsCompared, false, 999, 1000, nil},
		{Reals, false, 999, 1000, []string{"999.5"}},
		{Integers, true, 1000, 1000, []string{`"other"`}},
	} {
		amount := Location{Variable: &Variable{Name: "amount", TypeOf: func(string) Type { return Type{Numbers: c.numbers} }}}
		covered := Or{Compare{amount, AtMost, integer(c.low)}, Compare{amount, AtLeast, integer(c.high)}}
		n := compileBlock(t, sequence(do(Write{amount, Input{}}), branch(covered, do(), do())), Options{AnyInput: c.anyInput})
		var got []string
		for _, gap := range n.Copies(2) {
			got = append(got, n.Solve([]petri.Transition{0, gap}).Inputs[0].Value.String())
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestObservedValuesAreKept(t *testing.T) {
	amount := Location{Variable: &Variable{Name: "amount", Initial: &Null}}
	large := Compare{amount, Greater, integer(100)}
	n := compileBlock(t, sequence(do(Write{amount, Input{}}), branch(Compare{amount, Less, integer(50)}, do(), do())), Options{Observed: []Condition{large}})
	g := nettest.Explore(n.Model.Net, 1000)
	for _, e := range g.Edges[0] {
		input := n.Solve([]petri.Transition{e.Transition}).Inputs[0].Value
		if seen := n.Observed[0].Holds(n.Model.Net, g.Markings[e.To]); seen != (plain(input) > 100) {
			t.Errorf("the input %v is given for a run in which the amount is large: %v", input, seen)
		}
	}
	const cheap, end = 3, 1
	if reaches := func(p petri.Place) bool { return len(g.Where(petri.And{n.Observed[0], petri.Marked(p)})) > 0 }; reaches(0) || reaches(cheap) || !reaches(end) {
		t.Errorf("large at first: %v, on the cheap branch: %v, at the end: %v", reaches(0), reaches(cheap), reaches(end))
	}
}

func TestRefinementAddsWhatARunNeeds(t *testing.T) {
	x, y := variable("x"), variable("y")
	test := func(l Location) block { return branch(Compare{l, Equal, True}, do(), do()) }
	full := compileBlock(t, sequence(do(Write{x, Input{}}, Write{y, Input{}}), test(x), test(y), test(x), test(y)), Options{})
	coarse, _ := full.Coarse(false)
	// x is true and then false; y is true both times.
	conflicts := coarse.Solve([]petri.Transition{0, 1, 3, 5, 7, 10, 12, 13, 15}).Conflicts
	if coarse.Stores() || !slices.Equal(conflicts, []Location{x}) {
		t.Fatalf("stores: %v, conflicts: %v", coarse.Stores(), conflicts)
	}
	finer, _ := coarse.Refine(conflicts)
	if again, _ := finer.Refine(conflicts); !slices.Equal(finer.Untracked, []string{"y"}) || again != nil {
		t.Errorf("untracked: %v, refined again: %v", finer.Untracked, again != nil)
	}
}
