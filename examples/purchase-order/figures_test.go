package purchaseorder_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/translate"
)

// documented returns the rows of the manual's table by their first words, with the paper's column first.
func documented(t *testing.T) map[string][]int64 {
	t.Helper()
	page, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string][]int64{}
	for line := range strings.Lines(string(page)) {
		cells := strings.Split(strings.Trim(line, "| \r\n"), " | ")
		title, _, _ := strings.Cut(cells[0], " to ")
		for _, cell := range cells[1:] {
			if n, err := strconv.ParseInt(strings.ReplaceAll(cell, ",", ""), 10, 64); err == nil {
				rows[title] = append(rows[title], n)
			}
		}
	}
	return rows
}

func TestTheManualHasTheFigures(t *testing.T) {
	rows := documented(t)
	for i, options := range []translate.Options{
		{Faults: translate.AllFaults, NoPrune: true}, {Faults: translate.AllFaults}, {Faults: translate.DeclaredFaults}, {Faults: translate.NoFaults},
	} {
		options.Data = translate.IgnoreData
		model, err := translate.File("purchase-order.bpel", options)
		if err != nil {
			t.Fatal(err)
		}
		decide := func(p check.Property, reduce check.Reductions) check.Result {
			results, err := check.Properties(t.Context(), model, []check.Property{p}, check.Options{Reduce: reduce, Threads: 1})
			if err != nil {
				t.Fatal(err)
			}
			return results[0]
		}
		count, err := check.States(t.Context(), model, check.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for title, got := range map[string]int64{
			"Places":           int64(model.Net.NumPlaces()),
			"Transitions":      int64(model.Net.NumTransitions()),
			"Dead places":      int64(len(decide(check.NoDeadPlaces, check.Auto).Culprits)),
			"Dead transitions": int64(len(decide(check.NoDeadTransitions, check.Auto).Culprits)),
			"States":           count.States,
			"Terminal states":  count.TerminalStates,
		} {
			if want := rows[title][i+1]; got != want {
				t.Errorf("%s with %+v: got %d, and the manual says %d", title, options, got, want)
			}
		}
		// The choice of stubborn sets is a heuristic, so the manual gives an upper bound.
		proof := decide(check.Terminates, check.Stubborn|check.Sweep)
		if most := min(rows["States stored"][0], rows["States stored"][i+1]); proof.Verdict != check.Holds || proof.States > most {
			t.Errorf("termination with %+v: %s with %d states, want at most %d", options, proof.Verdict, proof.States, most)
		}
	}
}
