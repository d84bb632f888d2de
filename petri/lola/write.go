package lola

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/ident"
)

// LoLA wraps heavier weights silently, and its parser overflows on longer lists.
const (
	maxWeight = math.MaxUint16
	maxArcs   = 4990
)

// Write writes n under the names of [ident.For]. Read arcs become loops. It
// refuses, before writing anything, a net that LoLA would misread.
func Write(w io.Writer, n *petri.Net) error {
	if err := expressible(n); err != nil {
		return err
	}
	names := ident.For(n)
	places, never := names.Places, ""
	if n.NumPlaces() == 0 || n.NumTransitions() == 0 {
		// LoLA wants a node of each kind.
		never = names.Fresh("never")
		places = slices.Concat(places, []string{never})
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "PLACE\n  %s;\n\nMARKING %s;\n", strings.Join(places, ",\n  "), arcList(names, marked(n)))
	for t := range petri.Transition(n.NumTransitions()) {
		fmt.Fprintf(out, "\nTRANSITION %s%s\n  CONSUME %s;\n  PRODUCE %s;\n",
			names.Transitions[t], fairness(n.Fairness(t)), arcList(names, n.Pre(t)), arcList(names, n.Post(t)))
	}
	if never != "" {
		fmt.Fprintf(out, "\nTRANSITION %s\n  CONSUME %s:1;\n  PRODUCE ;\n", names.Fresh("dead"), never)
	}
	return out.Flush()
}

func expressible(n *petri.Net) error {
	if err := withinLimits("the initial marking", marked(n), math.MaxInt32); err != nil {
		return err
	}
	for t := range petri.Transition(n.NumTransitions()) {
		subject := fmt.Sprintf("transition %q", n.TransitionName(t))
		if len(n.Inhibitors(t)) > 0 {
			return fmt.Errorf("%s has an inhibitor arc or fills a place with a capacity, and LoLA has neither", subject)
		}
		for _, arcs := range [][]petri.Arc{n.Pre(t), n.Post(t)} {
			if err := withinLimits(subject, arcs, maxWeight); err != nil {
				return err
			}
		}
	}
	return nil
}

func withinLimits(subject string, arcs []petri.Arc, heaviest int) error {
	if len(arcs) > maxArcs {
		return fmt.Errorf("%s lists %d places, and LoLA reads at most %d", subject, len(arcs), maxArcs)
	}
	for _, a := range arcs {
		if a.Weight > heaviest {
			return fmt.Errorf("%s has the count %d, and LoLA reads at most %d", subject, a.Weight, heaviest)
		}
	}
	return nil
}

func marked(n *petri.Net) []petri.Arc {
	var arcs []petri.Arc
	for p, tokens := range n.Initial() {
		if tokens > 0 {
			arcs = append(arcs, petri.Arc{Place: petri.Place(p), Weight: tokens})
		}
	}
	return arcs
}

func arcList(names *ident.Table, arcs []petri.Arc) string {
	entries := make([]string, len(arcs))
	for i, a := range arcs {
		entries[i] = fmt.Sprintf("%s:%d", names.Places[a.Place], a.Weight)
	}
	return strings.Join(entries, ", ")
}

func fairness(f petri.Fairness) string {
	switch f {
	case petri.WeakFair:
		return " WEAK FAIR"
	case petri.StrongFair:
		return " STRONG FAIR"
	}
	return ""
}
