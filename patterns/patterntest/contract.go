// Package patterntest model-checks the fragment contract.
package patterntest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

// maxStates is the largest state space that [Check] explores.
const maxStates = 200_000

// A Harness surrounds a fragment. It starts it again whenever it has ended, and
// may stop it at any moment, by a fault or by an exit.
type Harness struct {
	// Outside is for places that the fragment may leave changed, such as those of its links.
	Outside patterns.Fragment
	// Exit is the outer of the two regions around the fragment.
	Exit *patterns.Region
	// Fault and Quit stop the inner and the outer region from inside the fragment.
	Fault, Quit patterns.Failure
	// MayFinish, if set, tells by their names the steps that may fire after a fault, such as those of handlers.
	MayFinish func(transition string) bool

	ports  patterns.Fragment
	result *patterns.Result
	graph  *nettest.Graph
}

// Check draws a pattern in a harness, explores all its states, and returns the
// first breach of the contract that it finds:
//
//   - no place ever holds two tokens;
//   - from every state, a token can still reach the final or the stopped port;
//   - there is then exactly one on these ports, on stopped only after a stop, and
//     the fragment's places are marked as they were at first;
//   - no transition that a witness would tell of fires after a stop.
func Check(options patterns.Options, pattern func(*Harness, patterns.Fragment)) error {
	d := patterns.New("contract", options)
	h := newHarness(d)
	pattern(h, h.ports.For(&petri.Element{Kind: "fragment"}))
	var err error
	if h.result, err = d.Build(); err != nil {
		return err
	}
	if h.graph = nettest.Explore(h.result.Net, maxStates); h.graph == nil {
		return errors.New("the state space is too large, or infinite")
	}
	canEnd := h.graph.CanReach(h.result.Predicate(patterns.Marked(h.ports.Final, h.ports.Stopped)))
	for state := range h.graph.Markings {
		breach := h.breach(state)
		if breach == "" && !canEnd[state] {
			breach = "the fragment cannot end"
		}
		if breach != "" {
			return fmt.Errorf("%s in the marking %s", breach, h.describe(state))
		}
	}
	return nil
}

func newHarness(d *patterns.Draft) *Harness {
	f := d.Root(&petri.Element{Kind: "harness"})
	h := &Harness{Outside: f, Exit: f.NewRegion(nil)}
	h.Fault = patterns.Failure{Label: patterns.Label{Step: "fails"}, Region: f.NewRegion(h.Exit)}
	h.Quit = patterns.Failure{Label: patterns.Label{Step: "exits"}, Region: h.Exit}
	fork, idle := f.Fork(), f.Place("idle")
	h.ports = f.In(h.Fault.Region).Branch(fork).Between(f.Place("initial"), f.Place("final")).StoppedAt(f.Place("stopped"))
	d.Mark(idle)
	f.Transition("start").Moves(idle, h.ports.Initial)
	f.Transition("end").Moves(h.ports.Final, idle)
	f.Transition("end").Moves(h.ports.Stopped, idle)
	for _, region := range []*patterns.Region{h.Fault.Region, h.Exit} {
		f.Branch(fork).Transition("stop").Stops(region)
		f.Transition("resume").Reads(idle).Resumes(region)
	}
	return h
}

func (h *Harness) breach(state int) string {
	net, m := h.result.Net, h.graph.Markings[state]
	marked := func(p patterns.Place) bool { return h.result.Predicate(patterns.Marked(p)).Holds(net, m) }
	final, stopped, exited := marked(h.ports.Final), marked(h.ports.Stopped), marked(h.Exit.Stop)
	stop := exited || marked(h.Fault.Region.Stop)
	switch {
	case slices.Max(m) > 1:
		return "a place is unsafe"
	case final && stopped, (final || stopped) && marked(h.ports.Initial):
		return "two ports are marked"
	case stopped && !stop:
		return "the fragment has stopped by itself"
	}
	for p := range petri.Place(len(m)) {
		if (final || stopped) && m[p] != h.graph.Markings[0][p] && net.PlaceOrigin(p).Element != h.Outside.Element() {
			return net.PlaceName(p) + " is not clean"
		}
	}
	for _, edge := range h.graph.Edges[state] {
		name := net.TransitionName(edge.Transition)
		if stop && net.TransitionOrigin(edge.Transition).Step != "" && (exited || h.MayFinish == nil || !h.MayFinish(name)) {
			return name + " fires after a stop"
		}
	}
	return ""
}

func (h *Harness) describe(state int) string {
	var names []string
	for p, tokens := range h.graph.Markings[state] {
		for range tokens {
			names = append(names, h.result.Net.PlaceName(petri.Place(p)))
		}
	}
	return "{" + strings.Join(names, ", ") + "}"
}
