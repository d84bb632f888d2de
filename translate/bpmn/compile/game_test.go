package compile_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/petrel/petrel/translate/bpmn"
)

// A game plays the token game of BPMN on a tree of instances, with no net, no
// bound and no analysis. It knows the constructs that bpmntest.Random writes.
type game struct {
	definitions *bpmn.Definitions
	tasksRaise  bool
	// endless is set once the environment could repeat a trigger without end.
	endless bool
	// judge, if not nil, is told of what violates the properties that have hazards.
	judge *referee
}

// An instance is a running process or activity. The root has processes as its children.
type instance struct {
	node     *bpmn.Node // nil for the root and for a process
	scope    *bpmn.Scope
	parent   *instance
	children []*instance
	// tokens counts those on flows, at start events and in catch events. In the
	// root it counts messages, and the processes that have not started.
	tokens map[any]int
	// reached counts arrivals at end events, and firings of timers.
	reached     map[*bpmn.Node]int
	interrupted bool
}

func (i *instance) spawn(n *bpmn.Node, s *bpmn.Scope) *instance {
	child := &instance{node: n, scope: s, parent: i, tokens: map[any]int{}, reached: map[*bpmn.Node]int{}}
	if i != nil {
		i.children = append(i.children, child)
	}
	if s != nil {
		child.tokens[s.StartEvents()[0]]++
	}
	return child
}

func (i *instance) clone(parent *instance, copies map[*instance]*instance) *instance {
	c := &instance{i.node, i.scope, parent, nil, maps.Clone(i.tokens), maps.Clone(i.reached), i.interrupted}
	for _, child := range i.children {
		c.children = append(c.children, child.clone(c, copies))
	}
	copies[i] = c
	return c
}

func (i *instance) key() string {
	var parts []string
	for at, n := range i.tokens {
		parts = append(parts, fmt.Sprintf("%p=%d", at, n))
	}
	for at, n := range i.reached {
		parts = append(parts, fmt.Sprintf("%p#%d", at, n))
	}
	for _, child := range i.children {
		parts = append(parts, child.key())
	}
	slices.Sort(parts)
	return fmt.Sprintf("(%p %p %t %s)", i.node, i.scope, i.interrupted, strings.Join(parts, " "))
}

func (i *instance) all() []*instance {
	all := []*instance{i}
	for _, child := range i.children {
		all = append(all, child.all()...)
	}
	return all
}

func (i *instance) take(at any) {
	if i.tokens[at]--; i.tokens[at] == 0 {
		delete(i.tokens, at)
	}
}

func (i *instance) put(flows []*bpmn.Flow) {
	for _, f := range flows {
		i.tokens[f]++
	}
}

func (i *instance) remove() {
	i.parent.children = slices.DeleteFunc(i.parent.children, func(c *instance) bool { return c == i })
}

func (i *instance) alive() bool {
	return i.parent == nil || slices.Contains(i.parent.children, i) && i.parent.alive()
}

func (i *instance) root() *instance {
	for i.parent != nil {
		i = i.parent
	}
	return i
}

func (i *instance) process() *instance {
	for i.parent.parent != nil {
		i = i.parent
	}
	return i
}

// A move is a step of the game. Its label names the activity that starts or completes, if any.
type move struct {
	label string
	to    *instance
	// prompt is the process that makes the move, unless it waits for the outside to do so.
	prompt *bpmn.Process
}

func (g *game) initial() *instance {
	root := (*instance)(nil).spawn(nil, nil)
	for _, p := range g.definitions.Processes {
		if len(p.StartEvents()[0].Receives) == 0 {
			root.tokens[p]++
		}
	}
	return root
}

// A player makes the moves of one instance, each on a copy of the state.
type player struct {
	*game
	*instance
	moves  *[]move
	prompt *bpmn.Process
}

// eventually returns p for moves that wait for the outside, if they do.
func (p player) eventually(waits bool) player {
	if waits {
		p.prompt = nil
	}
	return p
}

func (p player) play(label string, change func(*instance)) {
	copies := map[*instance]*instance{}
	root := p.root().clone(nil, copies)
	change(copies[p.instance])
	*p.moves = append(*p.moves, move{label, root, p.prompt})
}

func (g *game) moves(root *instance) []move {
	var moves []move
	for _, process := range g.definitions.Processes {
		triggers := []any{process}
		for _, m := range process.StartEvents()[0].Receives {
			triggers = append(triggers, m)
		}
		for _, trigger := range triggers {
			if root.tokens[trigger] > 0 {
				player{g, root, &moves, process}.play("", func(i *instance) { i.take(trigger); i.spawn(nil, &process.Scope) })
			}
		}
	}
	for _, i := range root.all()[1:] {
		p := player{g, i, &moves, i.process().scope.Process}
		p.eventually(i.scope == nil).finish()
		p.eventually(true).listen()
		if i.scope != nil {
			for _, n := range i.scope.Nodes {
				p.advance(n)
			}
		}
	}
	g.judge.look(root, moves)
	return moves
}

// exits returns the sets of flows by which a token may leave n.
func exits(n *bpmn.Node) [][]*bpmn.Flow {
	if n.Type == bpmn.ExclusiveGateway && len(n.Out) > 0 {
		return slices.Collect(slices.Chunk(n.Out, 1))
	}
	sketch := n.Type == bpmn.InclusiveGateway && !slices.ContainsFunc(n.Out, func(f *bpmn.Flow) bool { return f.Condition != nil })
	sets := [][]*bpmn.Flow{nil}
	for _, f := range n.Out {
		var next [][]*bpmn.Flow
		for _, set := range sets {
			next = append(next, append(slices.Clone(set), f))
			if sketch || f.Condition != nil && n.Type != bpmn.ParallelGateway {
				next = append(next, set)
			}
		}
		sets = next
	}
	return slices.DeleteFunc(sets, func(set []*bpmn.Flow) bool { return len(set) == 0 && len(n.Out) > 0 })
}

func (p player) finish() {
	switch {
	case len(p.tokens)+len(p.children) > 0:
	case p.node == nil:
		p.play("", (*instance).remove)
	default:
		for _, flows := range exits(p.node) {
			p.play("done "+p.node.ID, func(i *instance) { i.remove(); i.parent.put(flows) })
		}
	}
	if p.scope != nil || !p.tasksRaise {
		return
	}
	for _, kind := range []bpmn.Trigger{bpmn.Error, bpmn.Escalation} {
		if _, catcher := p.handler(kind); catcher != nil && catcher.Interrupting && (kind == bpmn.Error || !escalates(catcher)) {
			p.play("", func(i *instance) { i.raise(kind) })
		}
	}
}

// escalates reports whether an event within the reach of catcher throws an escalation.
func escalates(catcher *bpmn.Node) bool {
	reach := catcher.Scope
	if catcher.Host != nil {
		reach = catcher.Host.Content
	} else {
		reach = reach.Owner.Scope
	}
	return reach != nil && slices.ContainsFunc(slices.Collect(reach.All()), func(n *bpmn.Node) bool { return n.Type.Throws() && n.Has(bpmn.Escalation) })
}

// listeners returns the starts of the event sub-processes of i, and then its boundary events.
func (i *instance) listeners() []*bpmn.Node {
	var all []*bpmn.Node
	if i.scope != nil && !i.interrupted {
		for _, n := range i.scope.Nodes {
			if n.Type == bpmn.EventSubProcess {
				all = append(all, n.Content.StartEvents()...)
			}
		}
	}
	if i.node != nil {
		all = append(all, i.node.Boundaries...)
	}
	return all
}

func (g *game) signalsItself() bool {
	return slices.ContainsFunc(slices.Collect(g.definitions.Nodes()), func(n *bpmn.Node) bool { return n.Type.Throws() && n.Has(bpmn.Signal) })
}

func (p player) listen() {
	for _, n := range p.listeners() {
		if n.Has(bpmn.Signal) && !p.signalsItself() {
			// Two rounds of an endless trigger stand for all.
			if p.game.endless = p.game.endless || !n.Interrupting; p.reached[n] < 2 {
				p.signal()
			}
		}
		fromOutside := n.Has(bpmn.Message) || n.Has(bpmn.Escalation) && !n.Interrupting && p.tasksRaise && !escalates(n)
		if fromOutside && !n.Interrupting {
			p.game.endless = true
		}
		if n.Has(bpmn.Timer) && p.reached[n] == 0 || fromOutside && p.reached[n] < 2 {
			p.play("", func(i *instance) { i.reached[n]++; i.react(n) })
		}
	}
}

// signal broadcasts from outside.
func (p player) signal() {
	p.eventually(true).play("", func(i *instance) {
		for _, at := range i.root().all() {
			for _, n := range at.listeners() {
				if n.Has(bpmn.Signal) {
					at.reached[n] = min(at.reached[n]+1, 2)
				}
			}
		}
		i.root().broadcast()
	})
}

func (i *instance) react(catcher *bpmn.Node) {
	if catcher.Host != nil {
		if i.parent.put(catcher.Out); catcher.Interrupting {
			i.remove()
		}
		return
	}
	if catcher.Interrupting {
		i.interrupt()
	}
	i.spawn(catcher.Scope.Owner, catcher.Scope)
}

func (i *instance) interrupt() {
	i.tokens, i.children, i.interrupted = map[any]int{}, nil, true
	maps.DeleteFunc(i.reached, func(n *bpmn.Node, _ int) bool { return n.Host == nil })
}

// handler finds the nearest catcher. The interrupting event sub-process of a scope has disarmed its others.
func (i *instance) handler(kind bpmn.Trigger) (*instance, *bpmn.Node) {
	for ; i.parent != nil; i = i.parent {
		for _, n := range i.listeners() {
			if n.Has(kind) {
				return i, n
			}
		}
	}
	return nil, nil
}

func (i *instance) raise(kind bpmn.Trigger) {
	if at, catcher := i.handler(kind); catcher != nil {
		at.react(catcher)
	} else if kind == bpmn.Error {
		i.process().remove()
	}
}

func (p player) advance(n *bpmn.Node) {
	if p.tokens[n] > 0 {
		p.wake(n)
	}
	marked := slices.DeleteFunc(slices.Clone(n.In), func(f *bpmn.Flow) bool { return p.tokens[f] == 0 })
	takes := slices.Collect(slices.Chunk(marked, 1))
	if len(marked) > 0 && (n.Type == bpmn.ParallelGateway || n.Type == bpmn.InclusiveGateway) {
		if takes = nil; len(marked) == len(n.In) || n.Type == bpmn.InclusiveGateway && !p.expects(n, marked) {
			takes = append(takes, marked)
		}
	}
	for _, taken := range takes {
		enter := func(label string, then func(*instance)) {
			p.play(label, func(i *instance) {
				for _, f := range taken {
					i.take(f)
				}
				then(i)
			})
		}
		switch {
		case n.Type.IsActivity():
			enter("start "+n.ID, func(i *instance) { i.spawn(n, n.Content); p.judge.start(i, n) })
		case n.Type == bpmn.CatchEvent:
			enter("", func(i *instance) { i.tokens[n]++ })
		default:
			p.judge.pass(p.instance, n)
			for _, flows := range exits(n) {
				enter("", func(i *instance) { i.put(flows); i.throw(n) })
			}
		}
	}
}

// wake moves a token out of a start or catch event.
func (p player) wake(n *bpmn.Node) {
	if n.Type == bpmn.CatchEvent && n.Has(bpmn.Signal) && !p.signalsItself() {
		p.signal()
	}
	for _, flows := range exits(n) {
		if n.Type == bpmn.StartEvent || len(n.Receives) == 0 && !n.Has(bpmn.Signal) {
			p.eventually(n.Type != bpmn.StartEvent).play("", func(i *instance) { i.take(n); i.put(flows) })
		} else if len(n.Receives) > 0 && p.root().tokens[n.Receives[0]] > 0 {
			p.play("", func(i *instance) { i.root().take(n.Receives[0]); i.take(n); i.put(flows) })
		}
	}
}

// expects reports whether some token can reach an empty input of the join but no marked one.
func (p player) expects(join *bpmn.Node, marked []*bpmn.Flow) bool {
	positions := slices.Collect(maps.Keys(p.tokens))
	for _, child := range p.children {
		positions = append(positions, child.node)
	}
	return slices.ContainsFunc(positions, func(at any) bool {
		seen := map[any]bool{join: true}
		var visit func(any)
		visit = func(at any) {
			if seen[at] {
				return
			}
			seen[at] = true
			if f, ok := at.(*bpmn.Flow); ok {
				visit(f.Target)
				return
			}
			for _, f := range at.(*bpmn.Node).Out {
				visit(f)
			}
			for _, b := range at.(*bpmn.Node).Boundaries {
				visit(b)
			}
		}
		visit(at)
		reaches := func(f *bpmn.Flow) bool { return seen[f] }
		return slices.ContainsFunc(join.In, reaches) && !slices.ContainsFunc(marked, reaches)
	})
}

func (i *instance) throw(n *bpmn.Node) {
	for _, m := range n.Sends {
		i.root().tokens[m]++
	}
	switch {
	case n.Has(bpmn.Terminate):
		i.interrupt()
		return
	case n.Has(bpmn.Error):
		i.raise(bpmn.Error)
		return
	case n.Type == bpmn.EndEvent:
		i.reached[n] = min(i.reached[n]+1, 2)
	}
	if n.Has(bpmn.Escalation) {
		i.raise(bpmn.Escalation)
	} else if n.Has(bpmn.Signal) {
		i.root().broadcast()
	}
}

// broadcast reaches those who wait now, outer interruptions first. One inside an activity keeps it from those on its boundary.
func (i *instance) broadcast() {
	listeners := slices.DeleteFunc(i.listeners(), func(n *bpmn.Node) bool { return !n.Has(bpmn.Signal) })
	if slices.ContainsFunc(listeners, func(n *bpmn.Node) bool { return n.Host == nil && n.Interrupting }) {
		listeners = slices.DeleteFunc(listeners, func(n *bpmn.Node) bool { return n.Host != nil && n.Interrupting })
	}
	slices.Reverse(listeners)
	children := slices.Clone(i.children)
	for _, n := range listeners {
		if i.alive() {
			i.react(n)
		}
	}
	for at, count := range maps.Clone(i.tokens) {
		if n, ok := at.(*bpmn.Node); ok && n.Type == bpmn.CatchEvent && n.Has(bpmn.Signal) {
			for range count {
				i.take(n)
				i.put(n.Out)
			}
		}
	}
	for _, child := range children {
		if child.alive() {
			child.broadcast()
		}
	}
}
