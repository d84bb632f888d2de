package values

import (
	"cmp"
	"slices"

	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/internal/scc"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/structure"
)

// A phase is a point in the life of a node.
type phase int

const (
	reached   phase = iota
	begun           // an instance of it has its locals
	done            // an instance has had its effect
	repeating       // its loop condition is tested
	leaving         // the conditions of its flows are tested
	phases
)

// A vertex is a phase of a node. Vertex 0 is the start of the process.
type vertex = int

// A graph is the control flow of a process with all its sub-processes.
type graph struct {
	nodes      []*bpmn.Node
	first      map[*bpmn.Node]vertex
	succ, pred [][]vertex
}

func newGraph(p *bpmn.Process) *graph {
	g := &graph{nodes: slices.Collect(p.All()), first: map[*bpmn.Node]vertex{}}
	for i, n := range g.nodes {
		g.first[n] = 1 + i*int(phases)
	}
	size := 1 + len(g.nodes)*int(phases)
	g.succ, g.pred = make([][]vertex, size), make([][]vertex, size)
	g.enter(0, &p.Scope)
	for _, n := range g.nodes {
		at := func(ph phase) vertex { return g.at(n, ph) }
		if n.Loop != nil && n.Loop.TestBefore {
			g.connect(at(reached), at(repeating))
		} else {
			g.connect(at(reached), at(begun))
		}
		if n.Content != nil && len(n.Content.Nodes) > 0 {
			g.enter(at(begun), n.Content)
		} else {
			g.connect(at(begun), at(done))
		}
		g.connect(at(done), at(repeating))
		g.connect(at(repeating), at(leaving))
		if n.Loop != nil && (!isParallel(n) || n.Loop.Condition != nil) || n.Type == bpmn.AdHocSubProcess && !n.Condition.Blank() {
			g.connect(at(repeating), at(begun))
		}
		for _, next := range successors(n) {
			g.connect(at(leaving), g.at(next, reached))
		}
		for _, b := range n.Boundaries {
			g.connect(at(begun), g.at(b, reached))
		}
		if n.Handler != nil {
			g.connect(at(leaving), g.at(n.Handler, reached))
		}
		if owner := n.Scope.Owner; owner != nil && len(successors(n)) == 0 && !n.ForCompensation && !(n.Host != nil && n.Has(bpmn.Compensate)) {
			g.leave(n, owner)
		}
	}
	return g
}

func (g *graph) at(n *bpmn.Node, ph phase) vertex { return g.first[n] + int(ph) }

// node returns nil for the start.
func (g *graph) node(v vertex) (*bpmn.Node, phase) {
	if v == 0 {
		return nil, reached
	}
	return g.nodes[(v-1)/int(phases)], phase(v-1) % phases
}

func (g *graph) connect(from, to vertex) {
	g.succ[from], g.pred[to] = append(g.succ[from], to), append(g.pred[to], from)
}

func (g *graph) enter(from vertex, s *bpmn.Scope) {
	entries, _ := structure.Entries(s)
	for _, n := range slices.Concat(entries, structure.Strays(s)) {
		g.connect(from, g.at(n, reached))
	}
	for _, n := range s.Nodes {
		if n.Type == bpmn.EventSubProcess {
			g.connect(from, g.at(n, reached))
		}
	}
}

// leave connects a last node of a sub-process to what follows.
func (g *graph) leave(n, owner *bpmn.Node) {
	for _, trigger := range []bpmn.Trigger{bpmn.Error, bpmn.Escalation, bpmn.Cancel} {
		for host := owner; host != nil && n.Type.Throws() && n.Has(trigger); host = host.Scope.Owner {
			for _, b := range host.Boundaries {
				if b.Has(trigger) {
					g.connect(g.at(n, leaving), g.at(b, reached))
				}
			}
		}
	}
	if n.Type != bpmn.EventSubProcess && !n.Has(bpmn.Error) {
		g.connect(g.at(n, leaving), g.at(owner, done))
	}
}

// A usage is what a process does with one variable.
type usage struct {
	// reads has the vertices that test it or pass it on, and writes those that set it.
	reads  []vertex
	writes map[vertex]bool
	// declared is set if the model names a writer.
	declared bool
	// bounds is set if it is compared with a counter, which is what its loop changes.
	bounds bool
}

func (u *usage) isReadTwice() bool {
	return slices.ContainsFunc(u.reads, func(v vertex) bool { return v != u.reads[0] })
}

// writers says who writes the relevant variables of one process, where the model does not.
type writers struct {
	*graph
	net     *net
	usages  map[string]*usage
	implied map[*bpmn.Node]names
	// needs has the variables that may be read as they were at the start, and writes those that may change.
	needs, writes names
	// overlooks is set if a task that is not taken to write a variable could affect a test by doing so.
	overlooks bool
}

// writersOf returns what is known so far if p calls itself.
func (n *net) writersOf(p *bpmn.Process) *writers {
	if w := n.writers[p]; w != nil {
		return w
	}
	w := &writers{net: n, usages: map[string]*usage{}, implied: map[*bpmn.Node]names{}, needs: names{}, writes: names{}}
	if n.writers[p] = w; len(n.relevant) == 0 {
		return w
	}
	w.graph = newGraph(p)
	for _, node := range w.nodes {
		w.note(node)
	}
	for name, u := range w.usages {
		if n.err = cmp.Or(n.err, n.options.Afford(0)); n.err != nil {
			break
		}
		u.declared = u.declared || n.isPassed(p, name)
		w.complete(name, u)
		if len(u.writes) > 0 {
			w.writes[name] = true
		}
	}
	return w
}

// isPassed reports whether a call of p gives the variable a value that the caller declares.
func (n *net) isPassed(p *bpmn.Process, name string) bool {
	return slices.ContainsFunc(n.callers[p], func(call *bpmn.Node) bool {
		e := n.effects[call]
		return sets(e.arguments, name) || (e.allIn || e.shares) && n.assigned[name]
	})
}

func (w *writers) usage(name string) *usage {
	if w.usages[name] == nil {
		w.usages[name] = &usage{writes: map[vertex]bool{}}
	}
	return w.usages[name]
}

func (w *writers) read(name string, v vertex) {
	if !w.net.relevant[name] {
		return
	}
	if u := w.usage(name); len(u.reads) == 0 || u.reads[len(u.reads)-1] != v {
		u.reads = append(u.reads, v)
	}
}

func (w *writers) declare(name string, v vertex) {
	if w.net.relevant[name] {
		w.usage(name).writes[v], w.usage(name).declared = true, true
	}
}

func (w *writers) test(t *expr.Term, v vertex) {
	paths := t.Paths()
	if t.Form == expr.Binary && t.Operator.IsComparison() && slices.ContainsFunc(paths, func(p *expr.Term) bool { return w.net.counters[p.Name] || p.Name == loopCounter }) {
		for _, p := range paths {
			if w.net.relevant[p.Name] {
				w.usage(p.Name).bounds = true
			}
		}
	}
	if t.Form == expr.Path {
		w.read(t.Name, v)
	}
	for _, operand := range t.Operands {
		w.test(operand, v)
	}
}

func (w *writers) note(n *bpmn.Node) {
	e, inner := w.net.effects[n], content(n)
	for _, t := range w.net.flowConditions(n) {
		w.test(t, w.at(n, leaving))
	}
	for _, t := range w.net.loopConditions(n) {
		w.test(t, w.at(n, repeating))
	}
	passes := func(assignments []assignment, ph phase) {
		for _, a := range assignments {
			for _, name := range a.reads() {
				if w.net.relevant[a.name] && !slices.Contains(e.returned, name) && (n.Content != nil || !sets(e.locals, name) || a.name == name) {
					w.read(name, w.at(n, ph))
				}
			}
		}
	}
	declares := func(assignments []assignment, v vertex) {
		for _, a := range assignments {
			w.declare(a.name, v)
		}
	}
	if inner != nil || slices.ContainsFunc(slices.Concat(e.results, e.mappings), func(a assignment) bool { return a.from != nil }) {
		passes(e.locals, begun)
	}
	passes(e.arguments, begun)
	passes(e.results, done)
	if n.Call == nil {
		passes(e.mappings, done)
	}
	if n.Content != nil {
		declares(e.locals, w.at(n, begun))
	}
	declares(slices.Concat(e.results, e.mappings, e.listeners), w.at(n, done))
	for _, f := range n.Out {
		declares(w.net.listeners[f], w.at(f.Target, reached))
	}
	for _, a := range e.results {
		if a.input && startsProcess(n) {
			w.needs[a.name] = true
		}
	}
	if n.Call == nil || inner == nil {
		return
	}
	called := w.net.writersOf(n.Call.Process)
	for name := range called.needs {
		if (e.allIn || e.shares) && !sets(e.arguments, name) && !sets(e.locals, name) {
			w.read(name, w.at(n, begun))
		}
	}
	for name := range called.writes {
		if w.net.relevant[name] && (e.allOut || e.shares) {
			u := w.usage(name)
			w.overlooks = true // the tasks of the called process
			u.writes[w.at(n, done)], u.declared = true, u.declared || called.usages[name].declared
		}
	}
}

func startsProcess(n *bpmn.Node) bool { return n.Type == bpmn.StartEvent && n.Scope.Owner == nil }

// mayWrite reports whether n is a task or an event with a step to which a write can be added.
func (n *net) mayWrite(node *bpmn.Node) bool {
	return len(n.endings[node]) > 0 && !startsProcess(node) && (node.Content == nil || len(node.Content.Nodes) == 0)
}

// delivers reports whether n can bring any variable in an engine, and in a test.
func (n *net) delivers(node *bpmn.Node) bool {
	return n.mayWrite(node) && works(node) && !node.Type.Throws() && content(node) == nil && !n.effects[node].sealed
}

// complete adds the writers that the model leaves unsaid.
func (w *writers) complete(name string, u *usage) {
	if (!u.declared || w.isPlaceholder(name, u)) && !u.bounds && !w.isObservedFromStart(name, u) {
		w.imply(name, u, w.last(w.firstReads(u), u, w.net.delivers, nil))
	}
	if !u.bounds {
		w.saveLoops(name, u, w.net.delivers)
		w.saveLoops(name, u, w.net.mayWrite)
	}
	if w.before(u.reads, u, nobody, nil)[0] || w.net.observed[name] && len(u.writes) == 0 {
		w.needs[name] = true
	}
	w.overlooks = w.overlooks || u.isReadTwice() || len(w.last(u.reads, u, w.net.mayWrite, nil)) > 0
}

// isPlaceholder reports whether the model only ever gives the variable one constant, for
// which a split that tests it has no flow. Its author counts on a task to replace that.
func (w *writers) isPlaceholder(name string, u *usage) bool {
	value := w.net.constants[name]
	if value == nil {
		return false
	}
	lookup := func(other string) (expr.Value, bool) { return Value(*value), other == name }
	return slices.ContainsFunc(u.reads, func(v vertex) bool {
		n, ph := w.node(v)
		return ph == leaving && n.Default == nil && !slices.ContainsFunc(n.Out, func(f *bpmn.Flow) bool {
			t := w.net.terms[f.Condition]
			if t == nil || slices.ContainsFunc(t.Paths(), func(p *expr.Term) bool { return p.Name != name }) {
				return true
			}
			holds, _ := t.Condition(lookup)
			return holds
		})
	})
}

// isObservedFromStart reports whether a formula is the first test, as it is where the process can end without another.
func (w *writers) isObservedFromStart(name string, u *usage) bool {
	if !w.net.observed[name] {
		return false
	}
	untested := w.untested(u)
	return slices.ContainsFunc(w.nodes, func(n *bpmn.Node) bool {
		v := w.at(n, leaving)
		return n.Scope.Owner == nil && n.Type != bpmn.EventSubProcess && len(w.succ[v]) == 0 && untested[v]
	})
}

func (w *writers) imply(name string, u *usage, nodes []*bpmn.Node) {
	for _, n := range nodes {
		if w.implied[n] == nil {
			w.implied[n] = names{}
		}
		w.implied[n][name], u.writes[w.at(n, done)] = true, true
	}
}

// untested returns the vertices that a token can reach before the variable has been read.
func (w *writers) untested(u *usage) map[vertex]bool {
	arrivals := map[vertex]int{}
	return closure([]vertex{0}, func(v vertex) (next []vertex) {
		if slices.Contains(u.reads, v) {
			return nil
		}
		for _, to := range w.succ[v] {
			n, ph := w.node(to)
			if arrivals[to]++; n.Type != bpmn.ParallelGateway || ph != reached || arrivals[to] == len(w.pred[to]) {
				next = append(next, to)
			}
		}
		return next
	})
}

func (w *writers) firstReads(u *usage) []vertex {
	if !u.isReadTwice() {
		return u.reads
	}
	untested := w.untested(u)
	return slices.DeleteFunc(slices.Clone(u.reads), func(v vertex) bool { return !untested[v] })
}

// before returns the vertices from which a path leads to one of the reads without
// passing a write or a node that stops it. It keeps within a set, unless that is nil.
func (w *writers) before(reads []vertex, u *usage, stops func(*bpmn.Node) bool, within map[vertex]bool) map[vertex]bool {
	preceding := func(v vertex) []vertex {
		return slices.DeleteFunc(slices.Clone(w.pred[v]), func(from vertex) bool { return u.writes[from] || within != nil && !within[from] })
	}
	var seeds []vertex
	for _, v := range reads {
		seeds = append(seeds, preceding(v)...)
	}
	return closure(seeds, func(v vertex) []vertex {
		if n, ph := w.node(v); ph == done && stops(n) {
			return nil
		}
		return preceding(v)
	})
}

// last returns the nodes of a kind that are the last before one of the reads.
func (w *writers) last(reads []vertex, u *usage, kind func(*bpmn.Node) bool, within map[vertex]bool) (nodes []*bpmn.Node) {
	for v := range w.before(reads, u, kind, within) {
		if n, ph := w.node(v); ph == done && kind(n) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// saveLoops finds the cycles on which nothing writes the variable although it has
// a say in leaving them, and lets the last nodes of a kind before its tests write it.
func (w *writers) saveLoops(name string, u *usage, kind func(*bpmn.Node) bool) {
	unwritten := w.before(u.reads, u, nobody, nil)
	if !slices.ContainsFunc(u.reads, func(v vertex) bool { return unwritten[v] }) {
		return
	}
	var loops [][]vertex
	for members := range scc.Components(len(w.succ), func(v vertex) []vertex {
		if !unwritten[v] {
			return nil
		}
		return w.succ[v]
	}, func(v vertex) int { return v }) {
		if len(members) > 1 {
			loops = append(loops, slices.Clone(members))
		}
	}
	for _, members := range loops {
		loop := map[vertex]bool{}
		for _, v := range members {
			loop[v] = true
		}
		tests := slices.DeleteFunc(slices.Clone(u.reads), func(v vertex) bool { return !loop[v] || !w.decidesExit(v, loop) })
		if len(tests) > 0 && !w.branchesToWrite(loop, u) {
			w.imply(name, u, w.last(tests, u, kind, loop))
		}
	}
}

func nobody(*bpmn.Node) bool { return false }

// decidesExit reports whether the read at v is at an exit of the loop, can lead past one, or feeds another variable.
func (w *writers) decidesExit(v vertex, loop map[vertex]bool) bool {
	if _, ph := w.node(v); ph < repeating {
		return true
	}
	for exit := range loop {
		if !slices.ContainsFunc(w.succ[exit], func(to vertex) bool { return !loop[to] }) {
			continue
		}
		if exit == v || closure(w.succ[v], func(from vertex) []vertex {
			if from == exit || !loop[from] {
				return nil
			}
			return w.succ[from]
		})[v] {
			return true
		}
	}
	return false
}

// branchesToWrite reports whether the loop has a branch with a write, which the variable does not keep it from taking.
func (w *writers) branchesToWrite(loop map[vertex]bool, u *usage) bool {
	var branches []vertex
	for v := range loop {
		if _, ph := w.node(v); ph == leaving && !slices.Contains(u.reads, v) {
			branches = append(branches, slices.DeleteFunc(slices.Clone(w.succ[v]), func(to vertex) bool { return loop[to] })...)
		}
	}
	for v := range closure(branches, func(v vertex) []vertex { return w.succ[v] }) {
		if loop[v] {
			return true
		}
	}
	return false
}
