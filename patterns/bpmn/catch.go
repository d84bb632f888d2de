package bpmn

import (
	"strconv"

	"github.com/petrel/petrel/petri"
)

// A Trigger is one way in which an event can occur. With neither a channel nor
// a signal, it may occur at any time.
type Trigger struct {
	Label Label
	// Arcs take the message, or count the occurrence.
	Arcs Arcs
	// Signal names a broadcast of this net.
	Signal string
	// Miss, if not nil, labels the step in which that broadcast is not the awaited one after all.
	Miss *Label
	// Send, if not nil, labels the step in which the environment starts that broadcast, as it may while the event is armed.
	Send *Label
	// Late, if not nil, labels the step in which that broadcast goes on to the other listeners, and leaves this one for later.
	Late *Label
}

// A Reaction is what a catching event does.
type Reaction struct {
	// Armed are the arcs by which the event is waited for.
	Armed Arcs
	// Ways are alternatives, such as the free slots of a handler.
	Ways       []Arcs
	Interrupts bool
	// Host is the activity of a boundary event, and Parent that of an event sub-process. Either may be nil.
	Host, Parent *petri.Element
}

// waiting returns arcs that need the event armed, and leave it so.
func (r Reaction) waiting() Arcs {
	return Join(Read(r.Armed.Take...), Read(r.Armed.Read...), Empty(r.Armed.Empty...))
}

// On reacts to any of the triggers (10.5.1).
func (f Frame) On(triggers []Trigger, r Reaction) {
	for _, t := range triggers {
		if t.Send != nil {
			f.hearOutside(t, r)
			continue
		}
		if t.Signal != "" {
			f.net.bus().listen(t.Signal, listener{f, t, r})
			continue
		}
		for _, way := range r.Ways {
			f.Step("catch", r.Armed, t.Arcs, way).Label(t.Label)
		}
	}
}

// OnAll reacts once one trigger of each list has occurred, as a parallel
// multiple event does. It remembers those that have.
func (f Frame) OnAll(lists [][]Trigger, r Reaction) {
	var all Arcs
	for i, triggers := range lists {
		occurred := f.Status("occurred"+strconv.Itoa(i+1), Exactly(1))
		f.On(triggers, Reaction{Armed: Join(r.waiting(), Empty(occurred)), Ways: []Arcs{Put(occurred)}})
		all.Take = append(all.Take, occurred)
	}
	f.On([]Trigger{{Label: Label{Step: "has all its triggers"}, Arcs: all}}, r)
}
