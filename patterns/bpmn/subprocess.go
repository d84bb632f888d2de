package bpmn

// A Scope is one instance of a process or sub-process (13.2, 13.3.4). It
// completes when no token is left in it.
type Scope struct {
	// Open is marked from its start to its completion.
	Open *Place
	// Body is the frame of its flows, and of the event sub-processes that run beside them.
	Body Frame
	// Handling is the frame of the event sub-process that follows an interruption of the body.
	Handling Frame
	// Beside is the frame of what outlasts both: compensation and its records.
	Beside Frame

	frame       Frame
	body, whole *Region
	tokens      Group
	interrupted *Place
}

// NewScope starts a scope. If it has event sub-processes, say so: they must be
// disarmed when it is interrupted.
func NewScope(f Frame, listens bool) *Scope {
	s := &Scope{frame: f.Holding(Exactly(1)).Forgetting()}
	s.Open = s.frame.Place("open")
	// Open stands for the whole scope in the groups around it.
	s.Beside = s.frame
	s.Beside.groups = []*Group{&s.tokens}
	s.whole, s.Handling = s.Beside.NewRegion()
	s.body, s.Body = s.whole, s.Handling
	if listens {
		s.interrupted = s.Handling.Status("interrupted", Exactly(1))
		s.body, s.Body = s.Handling.NewRegion()
	}
	return s
}

// Armed returns the arcs by which an event sub-process waits for its trigger (13.5.4).
func (s *Scope) Armed() Arcs { return Join(Read(s.Open), Empty(s.interrupted)) }

// Interrupt returns arcs that stop the body and then lead to then. It is the
// pattern of terminate end events and of interrupting event sub-processes.
func (s *Scope) Interrupt(role string, then Arcs) Arcs {
	return s.body.Interrupt(role, s.disarming(then))
}

// Cancel is [Scope.Interrupt] for a transaction (10.3.5). It also stops an
// interrupting event sub-process, which may be what cancels.
func (s *Scope) Cancel(then Arcs) Arcs { return s.whole.Interrupt("cancelled", s.disarming(then)) }

func (s *Scope) disarming(then Arcs) Arcs {
	if s.interrupted == nil {
		return then
	}
	return Join(then, Put(s.interrupted))
}

// Complete adds the completion, once the content is drawn. The facts that the
// scope has recorded are forgotten, or move to the places that handOn gives.
func (s *Scope) Complete(label Label, final Arcs, handOn map[*Place]*Place) {
	s.frame.Step("complete", Take(s.Open), Clear(&s.tokens), s.frame.Forget(final, handOn)).Label(label)
}
