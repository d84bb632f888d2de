package workflow

// A Scope is one instance of a process or sub-process (13.2, 13.3.4). It
// completes when no token is left in it.
type Scope struct {
	// Open is marked from its start to its completion.
	Open *Place
	// Body is the frame of its flows, and of the event sub-processes that run beside them.
	Body Frame
	// Beside is the frame of what outlasts an interruption of the body: the
	// handler that follows it, and the compensation records.
	Beside Frame

	frame       Frame
	region      *Region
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
	if listens {
		s.interrupted = s.Beside.Status("interrupted", Exactly(1))
	}
	s.region, s.Body = s.Beside.NewRegion()
	return s
}

// Armed returns the arcs by which an event sub-process waits for its trigger (13.5.4).
func (s *Scope) Armed() Arcs { return Join(Read(s.Open), Empty(s.interrupted)) }

// Interrupt returns arcs that stop the body and then lead to then. It is the
// pattern of terminate end events and of interrupting event sub-processes.
func (s *Scope) Interrupt(role string, then Arcs) Arcs {
	if s.interrupted != nil {
		then = Join(then, Put(s.interrupted))
	}
	return s.region.Interrupt(role, then)
}

// Complete adds the completion, once the content is drawn. The facts that the
// scope has recorded are forgotten, or move to their heirs.
func (s *Scope) Complete(label Label, final Arcs, heirs map[*Place]*Place) {
	s.frame.Step("complete", Take(s.Open), Clear(&s.tokens), s.frame.Forget(final, heirs)).Label(label)
}
