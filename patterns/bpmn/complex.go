package bpmn

import "strconv"

// A Complex is a complex gateway with several inputs (13.4.5).
type Complex struct {
	Inputs   []*Place
	Upstream []Upstream
	// Activates says whether the activation condition can hold when so many inputs are marked.
	Activates func(marked int) (Label, bool)
	// Activated and Reset fire at the end of the two phases.
	Activated, Reset Arcs
}

// Draw adds the gateway. While it waits for its start, it fires when the
// condition holds and takes a token from each marked input. It then absorbs one
// token from each other input, and resets when an inclusive join would fire.
func (c Complex) Draw(f Frame) {
	f = f.Holding(AtMost(1))
	fired := f.Place("waiting-for-reset")
	taken := make([]*Place, len(c.Inputs))
	for i, in := range c.Inputs {
		taken[i] = f.Place("taken" + strconv.Itoa(i+1))
		f.Step("absorb", Read(fired), Take(in), Put(taken[i])).Says("absorbs a late token")
	}
	all := uint(1)<<len(c.Inputs) - 1
	for set := uint(1); set <= all; set++ {
		marked, rest := subset(c.Inputs, set), subset(c.Inputs, all&^set)
		if label, possible := c.Activates(len(marked)); possible {
			f.Step("activate", Take(marked...), Empty(rest...), Put(subset(taken, set)...), Put(fired), c.Activated).Label(label)
		}
		f.Step("reset", Take(fired), Take(subset(taken, set)...), Empty(subset(taken, all&^set)...), quiet(c.Inputs, c.Upstream, set), c.Reset)
	}
}
