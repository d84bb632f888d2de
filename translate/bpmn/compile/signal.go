package compile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	pattern "github.com/petrel/petrel/patterns/bpmn"
	"github.com/petrel/petrel/translate/bpmn"
)

// The net has a broadcast for each name of a signal that the file spells out,
// and one for all other names. Where a name is an expression, a throw picks one
// of these, and a listener is visited by all.

// OtherNames stands for the names of signals that the file does not spell out.
const OtherNames = "*"

// signalKey returns the key under which the analysis files a signal.
func signalKey(s *bpmn.Subject) string {
	if isComputed(s) {
		return OtherNames
	}
	return s.Key()
}

// meeting returns those among the throwers or hearers whose signal may be s.
func meeting(nodes map[string][]*bpmn.Node, s *bpmn.Subject) []*bpmn.Node {
	switch {
	case s == nil:
		return nil
	case !isComputed(s):
		return slices.Concat(nodes[s.Key()], nodes[OtherNames])
	}
	var all []*bpmn.Node
	for _, key := range slices.Sorted(maps.Keys(nodes)) {
		all = append(all, nodes[key]...)
	}
	return all
}

// signallers is [analysis.senders] for a signal. The environment makes up for a
// throw that only may be meant for n, unless n is not waited for and could repeat.
func (c *analysis) signallers(n *bpmn.Node, s *bpmn.Subject) (inside []*bpmn.Node, outside bool) {
	repeats := !n.Interrupting && (n.Host != nil || n.Type == bpmn.StartEvent && n.Scope.Owner != nil)
	outside = true
	for _, thrower := range meeting(c.throwers, s) {
		for _, e := range results(thrower) {
			sure := e.Subject.Key() == s.Key() && !isComputed(s)
			if e.Trigger != bpmn.Signal || !sure && !mayCoincide(e.Subject, s) || e.Subject.InstanceScope && thrower.Scope.Process != n.Scope.Process {
				continue
			}
			inside, outside = append(inside, thrower), outside && !sure && !(repeats && (!isComputed(s) || e.Subject.Key() == s.Key()))
		}
	}
	return slices.Compact(inside), outside
}

// signalNames returns the names that s may have.
func (c *analysis) signalNames(s *bpmn.Subject) []string {
	if !isComputed(s) {
		return []string{s.Key()}
	}
	names := slices.AppendSeq(slices.AppendSeq([]string{OtherNames}, maps.Keys(c.hearers)), maps.Keys(c.throwers))
	slices.Sort(names)
	return slices.Compact(names)
}

// private returns the name of the broadcast that stays within the process instance of n.
func private(name string, site Site, n *bpmn.Node) string {
	return fmt.Sprintf("%s in %s %d", name, n.Scope.Process.ID, site.Instance.Index+1)
}

// hear returns the broadcasts that can bring the signal of i to its node.
func (c *compiler) hear(l label, i Inscription) []pattern.Trigger {
	var triggers []pattern.Trigger
	var miss *label
	if isComputed(i.Event.Subject) {
		i := i
		i.Op = Miss
		miss = new(c.inscribe(label{Decision: true}, i))
	}
	l.Decision = miss != nil
	l, late := c.inscribe(l, i), c.late(i.Event.Subject)
	for _, name := range c.signalNames(i.Event.Subject) {
		name = cmp.Or(name, i.Node.Label())
		triggers = append(triggers, pattern.Trigger{Label: l, Signal: name, Miss: miss, Late: late})
		if i.Instance != nil && c.privateSignals {
			triggers = append(triggers, pattern.Trigger{Label: l, Signal: private(name, i.Site, i.Node), Miss: miss, Late: late})
		}
		if c.env.broadcasts() && !c.awaited[name] {
			c.awaited[name] = true
			c.net.Root().Part(name).Step("send", c.net.Signal(name)).Label(c.inscribe(label{}, Inscription{Op: Broadcast, Name: name}))
		}
	}
	return triggers
}

// late returns the label with which a listener gets a signal after the others have gone on, or nil if it may not.
// The standard does not promise that all get it at once (10.5.1).
func (c *compiler) late(s *bpmn.Subject) *label {
	if !c.without(PromptSignals) || isComputed(s) {
		return nil
	}
	return new(c.unless(PromptSignals, label{}))
}

// isShared reports whether a check may have several listeners for s at once. It is only then that
// a signal from outside needs a broadcast, which ties their tokens together.
func (c *analysis) isShared(s *bpmn.Subject) bool {
	if s == nil || isComputed(s) || c.env.broadcasts() {
		return false
	}
	hearers := c.hearers[s.Key()]
	return len(hearers) > 1 || len(hearers) == 1 && c.hasCopies(hearers[0].Scope, map[*bpmn.Scope]bool{})
}

// hasCopies reports whether what lies around s can run it several times side by side.
func (c *analysis) hasCopies(s *bpmn.Scope, seen map[*bpmn.Scope]bool) bool {
	owners := c.callers[s.Process]
	if s.Owner != nil {
		owners = []*bpmn.Node{s.Owner}
	}
	if seen[s] || len(owners) > 1 {
		return true
	}
	seen[s] = true
	return slices.ContainsFunc(owners, func(n *bpmn.Node) bool {
		return n.Loop != nil && n.Loop.Multi && !n.Loop.Sequential || c.hasCopies(n.Scope, seen)
	})
}

// hearOutside returns the trigger by which the environment broadcasts the signal of i while its node waits.
// An engine takes that between two transactions, when all who are about to wait do so.
func (c *compiler) hearOutside(l label, i Inscription) *pattern.Trigger {
	t := &pattern.Trigger{Label: c.inscribe(l, i), Arcs: pattern.Clear(&c.arming), Signal: i.Event.Subject.Key() + " from outside", Late: c.late(i.Event.Subject)}
	i.Op, i.Name = Broadcast, i.Event.Subject.Key()
	t.Send = new(c.inscribe(label{}, i))
	return t
}

// broadcast delivers a signal before its thrower goes on, which the standard does not promise.
func (s *scope) broadcast(f pattern.Frame, then arcs, l label, i Inscription) []option {
	var throws []pattern.Throw
	names := s.signalNames(i.Event.Subject)
	i.Op, l.Decision = Signal, len(names) > 1
	for _, name := range names {
		i, l := i, l
		if l.Decision && name != OtherNames {
			i.Is, l.Step = &bpmn.Subject{Name: name}, fmt.Sprintf("%s, which is %q", l.Step, name)
		}
		for _, other := range names {
			if name == OtherNames && other != OtherNames {
				i.IsNot = append(i.IsNot, &bpmn.Subject{Name: other})
			}
		}
		if i.Event.Subject.InstanceScope {
			name = private(name, i.Site, i.Node)
		}
		throws = append(throws, pattern.Throw{Signal: name, Label: s.inscribe(l, i)})
	}
	options := []option{{Arcs: pattern.Broadcast(throws...)(f, then)}}
	if s.without(PromptSignals) && i.Node.Type.Throws() {
		options = append(options, option{Label: s.unless(PromptSignals, label{}), Arcs: pattern.Join(then, f.Delayed(throws...))})
	}
	return options
}

// elapsing returns the arcs by which a timer that takes time lets listeners get ready first. A
// signal behind a timer would otherwise be lost on a token that only has a gateway to pass.
func (c *compiler) elapsing(e *bpmn.Event) arcs {
	if e.Trigger != bpmn.Timer || e.Value.Blank() || len(c.throwers) == 0 {
		return arcs{}
	}
	if schedule, err := bpmn.ParseSchedule(e.Timing, e.Value.Text); err != nil || schedule.Start != nil || schedule.Period.Sign() <= 0 {
		return arcs{}
	}
	return pattern.Clear(&c.arming)
}
