package bpmn

// A Host is one instance of an activity with boundary events (13.5.3).
type Host struct {
	// Active is marked while the boundary events are armed.
	Active *Place
	// Inside is the frame of the events and of the activity itself.
	Inside Frame

	region *Region
}

// NewHost starts a host. Draw its events first, and then call [Host.Run].
func NewHost(f Frame) *Host {
	h := &Host{}
	h.region, h.Inside = f.Holding(Exactly(1)).Forgetting().NewRegion()
	h.Active = h.Inside.Place("active")
	h.Active.arms = true
	return h
}

// Interrupt returns arcs that stop the activity and then lead to then.
func (h *Host) Interrupt(role string, then Arcs) Arcs { return h.region.Interrupt(role, then) }

// Run draws the activity, and returns the arcs that start it and arm the events.
func (h *Host) Run(activity Pattern, final Arcs) Arcs {
	final = Join(Take(h.Active), h.Inside.Forget(final, nil))
	return Join(Put(h.Active), activity(h.Inside, final))
}
