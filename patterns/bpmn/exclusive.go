package bpmn

// An Option is one way in which a choice can go.
type Option struct {
	Label Label
	Arcs  Arcs
}

// Choose returns arcs that lead to one of the options.
func Choose(f Frame, role string, options ...Option) Arcs {
	choosing := f.Place(role)
	for _, o := range options {
		f.Step("choose", Take(choosing), o.Arcs).Label(o.Label)
	}
	return Put(choosing)
}

// Exclusive is the exclusive gateway (13.4.2), and any other node that passes
// each token on at once: one token from any input takes one option.
func Exclusive(f Frame, inputs []*Place, options ...Option) {
	if len(inputs) > 1 && len(options) > 1 {
		options = []Option{{Arcs: Choose(f, "merged", options...)}}
	}
	for _, in := range inputs {
		for _, o := range options {
			f.Step("pass", Take(in), o.Arcs).Label(o.Label)
		}
	}
}
