package bpmntest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/petrel/petrel/translate/bpmn"
)

// Parallel returns a sound file with one task on each of n parallel branches.
func Parallel(n int) string {
	var paths strings.Builder
	for i := range n {
		fmt.Fprintf(&paths, "andSplit>task%d>andJoin; ", i)
	}
	return withLists(Single("start>andSplit; " + paths.String() + "andJoin>end"))
}

// Blocks returns a sound file with at least the given number of nodes and
// flows: a row of sequences, choices and parallel blocks in turn.
func Blocks(elements int) string {
	var paths strings.Builder
	paths.WriteString("start")
	for i, count := 0, 3; count < elements; i++ {
		if i%3 == 0 {
			fmt.Fprintf(&paths, ">a%d>b%[1]d>c%[1]d", i)
			count += 6
			continue
		}
		fmt.Fprintf(&paths, ">%sSplit%d>a%[2]d>%[1]sJoin%[2]d; %[1]sSplit%[2]d>b%[2]d>%[1]sJoin%[2]d", []string{"xor", "and"}[i%3-1], i)
		count += 9
	}
	return withLists(Single(paths.String() + ">end"))
}

// withLists gives each node of a file from [Graph] its incoming and outgoing
// children, as modellers do and other tools need.
func withLists(text string) string {
	d, err := Read(text)
	if err != nil {
		panic(err)
	}
	var content []string
	for n := range d.Nodes() {
		var lists []string
		for _, f := range n.In {
			lists = append(lists, Text("incoming", f.ID))
		}
		for _, f := range n.Out {
			lists = append(lists, Text("outgoing", f.ID))
			content = append(content, fmt.Sprintf("<sequenceFlow id=%q sourceRef=%q targetRef=%q/>", f.ID, n.ID, f.Target.ID))
		}
		content = append(content, Element(tagOf(n.ID), n.ID, "", lists...))
	}
	return File(Element("process", "p", "", content...))
}

// Random returns a small file that depends only on the seed. It starts from
// blocks, and spoils them with mismatched gateways and stray flows, so that
// many are unsound, unsafe or unbounded.
func Random(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), budget: 3 + int(seed%5)}
	roots := []string{Process("p", g.scope(0, "start"), g.take()...)}
	if g.chance(4) {
		g.budget, g.second = 2, true
		start := "startSecond"
		if len(g.senders) > 0 && g.chance(2) {
			g.receivers = append(g.receivers, start)
		}
		roots = append(roots, Process("q", g.scope(0, start), g.take()...))
		var flows []string
		for i := range min(len(g.senders), len(g.receivers)) {
			flows = append(flows, g.senders[i]+">"+g.receivers[i])
		}
		roots = append(roots, Messages(flows...))
	}
	return File(roots...)
}

type generator struct {
	*rand.Rand
	budget, names int
	// The first pool sends, and the second receives.
	second             bool
	senders, receivers []string

	// elements, nodes and extra belong to the scope being written.
	elements, nodes, extra []string
}

func (g *generator) chance(n int) bool { return g.IntN(n) == 0 }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// node returns a new node that stray flows may touch.
func (g *generator) node(prefix string) string {
	g.nodes = append(g.nodes, g.name(prefix))
	return g.nodes[len(g.nodes)-1]
}

func (g *generator) declare(element string) { g.elements = append(g.elements, element) }

func (g *generator) take() []string {
	elements := g.elements
	g.elements = nil
	return elements
}

// scope returns the paths of a scope, and leaves its elements to be taken.
func (g *generator) scope(depth int, start string) string {
	g.elements, g.nodes, g.extra = nil, nil, nil
	paths := start + ">" + g.block(depth) + ">" + g.end()
	if g.chance(6) {
		id, interrupting := g.name("handler"), g.chance(2)
		g.declare(Handler(id, interrupting, g.trigger(interrupting), g.name("task")+">"+g.name("end")))
	}
	for len(g.nodes) > 1 && g.chance(4) {
		g.extra = append(g.extra, g.pick()+[]string{">", ">[x]"}[g.IntN(2)]+g.pick())
	}
	return strings.Join(append(g.extra, paths), "; ")
}

func (g *generator) pick() string { return g.nodes[g.IntN(len(g.nodes))] }

func (g *generator) end() string {
	id := g.name("end")
	if g.chance(3) {
		kind := []bpmn.Trigger{bpmn.Terminate, bpmn.Error, bpmn.Escalation, bpmn.Signal}[g.IntN(4)]
		g.declare(End(id, Event(kind, map[bpmn.Trigger]string{bpmn.Signal: "s"}[kind])))
	}
	return id
}

func (g *generator) trigger(interrupting bool) string {
	switch n := g.IntN(5); {
	case n == 0 && interrupting:
		return Event(bpmn.Error, "")
	case n == 1:
		return Event(bpmn.Escalation, "")
	case n == 2:
		return Event(bpmn.Signal, "s")
	}
	return Timer("PT1S")
}

// block returns a path that starts at the entry of a block and ends at its exit.
func (g *generator) block(depth int) string {
	if g.budget--; g.budget < 0 {
		return g.node("task")
	}
	switch g.IntN(9) {
	case 0, 1:
		return g.block(depth) + ">" + g.block(depth)
	case 2, 3, 4:
		return g.branches(depth)
	case 5:
		merge, split := g.node("xor"), g.node("xor")
		g.extra = append(g.extra, split+">"+merge)
		return merge + ">" + g.block(depth) + ">" + split
	case 6:
		return g.event()
	}
	return g.activity(depth)
}

func (g *generator) branches(depth int) string {
	kinds := []string{"xor", "and", "or"}
	kind := kinds[g.IntN(3)]
	split := g.node(kind)
	if g.chance(4) {
		kind = kinds[g.IntN(3)]
	}
	join, width := g.node(kind), 2
	if g.chance(12) {
		width, g.budget = 5, 0
	}
	for range width - 1 {
		branch := split + ">" + g.block(depth) + ">"
		if g.chance(6) {
			g.extra = append(g.extra, branch+g.end())
		} else {
			g.extra = append(g.extra, branch+join)
		}
	}
	return split + ">" + g.block(depth) + ">" + join
}

func (g *generator) event() string {
	id := g.node("event")
	switch n := g.IntN(5); {
	case n == 0:
		g.declare(Throw(id, Event(bpmn.Signal, "s")))
	case n == 1:
		g.declare(Catch(id, Event(bpmn.Signal, "s")))
	case n == 2:
		g.declare(Throw(id, Event(bpmn.Escalation, "")))
	case g.second:
		g.declare(Catch(id, Event(bpmn.Message, "")))
		g.receivers = append(g.receivers, id)
	default:
		g.declare(Throw(id, Event(bpmn.Message, "")))
		g.senders = append(g.senders, id)
	}
	return id
}

func (g *generator) activity(depth int) string {
	id := g.node("activity")
	if depth < 2 && !g.chance(3) {
		elements, nodes, extra := g.elements, g.nodes, g.extra
		paths := g.scope(depth+1, g.name("start"))
		g.elements, g.nodes, g.extra = append(elements, Sub(id, paths, g.take()...)), nodes, extra
	} else {
		g.declare(Element("task", id, ""))
	}
	if g.chance(3) {
		return id
	}
	event, interrupting := g.name("boundary"), !g.chance(3)
	g.declare(Boundary(event, id, interrupting, g.trigger(interrupting)))
	if g.chance(2) {
		g.extra = append(g.extra, event+">"+g.node("task")+">"+g.end())
		return id
	}
	merge := g.node([]string{"xor", "or"}[g.IntN(2)])
	g.extra = append(g.extra, event+">"+merge)
	return id + ">" + merge
}
