package check

import (
	"errors"
	"fmt"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// shortening returns the budget for finding a shorter witness than a search did:
// about what that search cost, and enough for small nets in any case.
func (c *checker) shortening(f *search.Findings) *budget.Budget {
	return c.budget.Capped(max(20_000, 2*f.Peak))
}

// witnessTo returns a shortest run to goal if that is cheap to find, and else the given one.
func (c *checker) witnessTo(goal *packed.Predicate, run *search.Run, f *search.Findings) *Witness {
	if path, ok := search.ShortestTo(c.shortening(f), c.net, goal); ok {
		return &Witness{Path: path}
	}
	return &Witness{Path: run.Path}
}

// maxPumpStates bounds the search for a loop that explains an overflow.
const maxPumpStates = 2_000

// addPump gives a witness of an overflow the loop that makes it grow for ever,
// if one is near.
func (c *checker) addPump(w *Witness, overflow *packed.Predicate) {
	if overflow.Operator != packed.AtMost || len(overflow.Sum) != 1 {
		return
	}
	// With two more tokens on the place, the path has been round such a loop in full.
	more := &packed.Predicate{Sum: overflow.Sum, Bound: overflow.Bound - 2}
	path, ok := search.ShortestTo(c.budget.Capped(maxPumpStates+4*int64(len(w.Path))), c.net, more)
	if !ok {
		return
	}
	m := c.net.Initial()
	for end, t := range path {
		for _, a := range c.net.Effect(t) {
			m[a.Place] += a.Weight
		}
		if !overflow.Holds(m) || !slices.Contains(c.net.Increasers(overflow.Sum[0].Place), t) {
			continue
		}
		if cycle, _ := search.Pump(c.net, path[:end+1]); cycle != nil {
			w.Path, w.Cycle = path[:end+1], cycle
			return
		}
	}
}

// after returns the marking that a path leads to.
func (c *checker) after(path []petri.Transition) petri.Marking {
	m := c.model.Net.Initial()
	_ = c.replay(m, path) // validate reports it
	return m
}

// replay fires a path in m, by the plain rules of the unreduced net.
func (c *checker) replay(m petri.Marking, path []petri.Transition) error {
	n := c.model.Net
	for i, t := range path {
		if !n.Enabled(m, t) {
			return fmt.Errorf("cannot fire %s in step %d", n.TransitionName(t), i+1)
		}
		for _, a := range n.Effect(t) {
			m[a.Place] += a.Weight
		}
	}
	return nil
}

// validate returns an error unless w is a run of the unreduced net.
func (c *checker) validate(w *Witness) error {
	m := c.model.Net.Initial()
	if err := c.replay(m, w.Path); err != nil {
		return err
	}
	before := slices.Clone(m)
	if err := c.replay(m, slices.Concat(w.Cycle, w.Cycle)); err != nil {
		return err
	}
	for p := range m {
		if m[p] < before[p] {
			return errors.New("has a cycle that loses tokens")
		}
	}
	return nil
}
