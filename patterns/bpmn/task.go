package bpmn

// Task is the pattern of something that runs and then takes one of the options (13.3.3).
func Task(options func(running *Place) []Option) Pattern {
	return func(f Frame, final Arcs) Arcs {
		running := f.Place("running")
		for _, o := range options(running) {
			f.Step("complete", Take(running), o.Arcs, final).Label(o.Label)
		}
		return Put(running)
	}
}
