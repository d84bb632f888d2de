package bpmn

import "github.com/petrel/petrel/petri"

// A Compensation undoes one activity.
type Compensation struct {
	// Record has a token for each completion that has not been compensated.
	Record *Place
	// Handler stands for Element, and Label tells its start.
	Handler Pattern
	Element *petri.Element
	Label   Label
	// After lists, by index, the compensations of the activities that followed
	// this one, which must be over first.
	After []int
}

// Compensate is the pattern that runs a handler for each record, in the reverse
// order of the activities (13.5.5). Those of unordered activities run side by side.
func Compensate(compensations []Compensation) Pattern {
	return func(f Frame, final Arcs) Arcs {
		compensating := f.Holding(AtMost(f.capacity.Max)).Place("compensating")
		f = f.Holding(Exactly(1))
		frames, busy, over := make([]Frame, len(compensations)), make([]*Place, len(compensations)), make([]Arcs, len(compensations))
		for i, c := range compensations {
			frames[i] = f.For(c.Element)
			busy[i] = frames[i].Holding(AtMost(1)).Place("compensates")
			over[i] = Empty(c.Record, busy[i])
		}
		for i, c := range compensations {
			arcs := []Arcs{Read(compensating), Take(c.Record), Put(busy[i]), c.Handler(frames[i], Take(busy[i]))}
			for _, later := range c.After {
				arcs = append(arcs, over[later])
			}
			frames[i].Step("start", arcs...).Label(c.Label)
		}
		f.Step("compensated", Take(compensating), Join(over...), final)
		return Put(compensating)
	}
}
