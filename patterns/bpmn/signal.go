package bpmn

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// A bus carries the signals of a net, one at a time (10.5.1). A signal reaches
// those who are waiting when it is thrown, and is not kept. One step for each
// set of listeners would be exponential, so a token visits them in turn, and
// meanwhile nobody may start or stop waiting, or interrupt the thrower.
type bus struct {
	frame   Frame
	busy    *Place
	names   []string
	signals map[string]*signal
}

type signal struct {
	first     *Place // nil if it is never thrown
	listeners []listener
}

type listener struct {
	frame Frame
	Trigger
	Reaction
}

func (n *Net) bus() *bus {
	if n.signals == nil {
		f := n.root.Part("signals")
		n.signals = &bus{frame: f, busy: f.Holding(AtMost(1)).Place("busy"), signals: map[string]*signal{}}
	}
	return n.signals
}

func (b *bus) signal(name string) *signal {
	if b.signals[name] == nil {
		b.signals[name] = &signal{}
		b.names = append(b.names, name)
	}
	return b.signals[name]
}

func (b *bus) listen(name string, l listener) {
	s := b.signal(name)
	s.listeners = append(s.listeners, l)
	b.frame.net.Spend(1)
}

// Signal returns the arcs that start a broadcast.
func (n *Net) Signal(name string) Arcs {
	b := n.bus()
	s := b.signal(name)
	if s.first == nil {
		s.first = b.frame.Part(name).Place("thrown")
	}
	return Put(b.busy, s.first)
}

// hearOutside lets the environment broadcast while r is armed. What the trigger takes or counts
// is due whenever the event occurs, also in a broadcast that was sent for another listener.
func (f Frame) hearOutside(t Trigger, r Reaction) {
	r.Armed, r.Ways = Join(r.Armed, Take(t.Arcs.Take...)), slices.Clone(r.Ways)
	for i := range r.Ways {
		r.Ways[i] = Join(r.Ways[i], Put(t.Arcs.Put...))
	}
	f.Step("send", r.waiting(), Clear(t.Arcs.Clear...), f.net.Signal(t.Signal)).Label(*t.Send)
	f.net.signals.listen(t.Signal, listener{f, t, r})
}

// A Throw is one signal that an event may throw.
type Throw struct {
	Signal string
	Label  Label
}

// Broadcast is the pattern that throws one of the signals. It goes on when all listeners have it.
func Broadcast(throws ...Throw) Pattern {
	return func(f Frame, final Arcs) Arcs {
		throwing, thrown := f.Place("throwing"), f.Place("thrown")
		for _, t := range throws {
			f.Step("throw", Take(throwing), Put(thrown), f.net.Signal(t.Signal)).Label(t.Label)
		}
		f.Step("go-on", Take(thrown), Empty(f.net.signals.busy), final)
		return Put(throwing)
	}
}

// Delayed returns the arcs that broadcast one of the signals at some later time. A signal
// on its way is no token (13.2), so the scope of its thrower may end or be stopped meanwhile.
func (f Frame) Delayed(throws ...Throw) Arcs {
	return Broadcast(throws...)(f.Part("delayed").global().Holding(AtMost(1)), Arcs{})
}

func (b *bus) draw() {
	if b == nil {
		return
	}
	watched := map[*Place]bool{}
	for i := 0; i < len(b.names); i++ { // which grow by the late ones
		name := b.names[i]
		s := b.signals[name]
		if s.first == nil || b.frame.net.TooLarge() {
			continue
		}
		b.deliver(name, s)
		for _, l := range s.listeners {
			for _, p := range slices.Concat(l.Armed.Take, l.Armed.Read, l.Armed.Empty) {
				watched[p] = true
			}
		}
	}
	isWatched := func(p *Place) bool { return watched[p] || p.stops != nil }
	for _, s := range b.frame.net.steps {
		if !s.delivers && (slices.ContainsFunc(s.Take, isWatched) || slices.ContainsFunc(s.Put, isWatched)) {
			s.Empty = append(s.Empty, b.busy)
		}
	}
}

// deliver visits outer interruptions first, so that nothing inside them reacts but what
// absorbs the signal, and all of them before any other listener goes on.
func (b *bus) deliver(name string, s *signal) {
	f := b.frame.Part(name)
	slices.SortStableFunc(s.listeners, func(x, y listener) int { return cmp.Compare(x.rank(), y.rank()) })
	at := s.first
	for i, l := range s.listeners {
		next := f.Place("after" + strconv.Itoa(i+1))
		for k, inner := range s.listeners {
			if inner.absorbs(l) {
				at = inner.shield(f.Part("shield"+strconv.Itoa(i+1)+"-"+strconv.Itoa(k+1)), at, next)
			}
		}
		onward := Put(next)
		if len(l.Armed.Take) > 0 {
			onward = Put(at) // another token may be waiting at the same event
		}
		for _, way := range l.Ways {
			l.frame.Step("catch", Take(at), l.Armed, way, onward).Label(l.Label).delivers = true
		}
		if l.Miss != nil {
			l.frame.Step("miss", Take(at), l.waiting(), Put(next)).Label(*l.Miss).delivers = true
		}
		if l.Late != nil && len(s.listeners) > 1 {
			alone := name + " late " + strconv.Itoa(i+1)
			b.listen(alone, l)
			l.frame.Step("put-off", Take(at), l.waiting(), Put(next), f.Part(alone).Delayed(Throw{Signal: alone})).Label(*l.Late).delivers = true
		}
		for _, reason := range l.absences() {
			f.Step("pass-over", Take(at), reason, Put(next)).delivers = true
		}
		at = next
	}
	f.Step("done", Take(at, b.busy)).delivers = true
}

// absorbs reports whether l starts an interrupting event sub-process of the activity that outer would interrupt. It
// then takes the signal in place of that boundary event, to which it may throw it again (13.5.4).
func (l listener) absorbs(outer listener) bool {
	if !l.Interrupts || !outer.Interrupts || l.Parent == nil || l.Parent != outer.Host {
		return false
	}
	r := l.frame.region
	for r != nil && r != outer.frame.region {
		r = r.owner.region
	}
	return r != nil
}

// shield leads the token of a broadcast past a boundary event while l waits, and else to the place that it returns.
func (l listener) shield(f Frame, at, past *Place) *Place {
	open := f.Place("unshielded")
	f.Step("shield", Take(at), l.waiting(), Empty(l.frame.stops()...), Put(past)).delivers = true
	for _, reason := range l.absences() {
		f.Step("pass-on", Take(at), reason, Put(open)).delivers = true
	}
	if l.Late != nil {
		f.Step("overtake", Take(at), l.waiting(), Put(open)).Label(*l.Late).delivers = true
	}
	return open
}

func (l listener) rank() int {
	if !l.Interrupts {
		return math.MaxInt
	}
	depth := 0
	for r := l.frame.region; r != nil; r = r.owner.region {
		depth++
	}
	return depth
}

// absences returns the reasons for which l may not be waiting.
func (l listener) absences() []Arcs {
	var reasons []Arcs
	for _, p := range slices.Concat(l.Armed.Take, l.Armed.Read) {
		reasons = append(reasons, Empty(p))
	}
	for _, p := range slices.Concat(l.Armed.Empty, l.frame.stops()) {
		reasons = append(reasons, Read(p))
	}
	return reasons
}
