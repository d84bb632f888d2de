package bpmn

// Parallel is the parallel gateway (13.4.1): it takes one token from each input.
func Parallel(f Frame, inputs []*Place, label Label, final Arcs) {
	if len(inputs) > 0 {
		f.Step("pass", Take(inputs...), final).Label(label)
	}
}
