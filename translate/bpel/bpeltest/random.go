package bpeltest

import (
	"fmt"
	"slices"
	"strings"
)

// Random returns a small valid process that mixes all constructs of control
// flow. Its basic activities are empty, and every activity has a name of its own.
func Random(seed uint64, size int) string {
	g := newGenerator(seed)
	// An even mix rarely puts the parts of a subtle case together, so two in three processes have a theme.
	switch g.theme = theme(g.IntN(3)); g.theme {
	case linking:
		return process(g.flow(size, situation{}))
	case undoing:
		return process(g.activity("sequence", "", g.random(size/2+1, situation{}), g.activity("throw", g.faultName())))
	}
	handlers, body := g.handlers(size, situation{}, true)
	return process(append(handlers, body)...)
}

// Conversation returns a process like [Random]'s in which most basic activities
// receive or answer one of two requests, in any order, or can fail on data. It
// may therefore break the rules on message exchanges.
func Conversation(seed uint64, size int) string {
	g := newGenerator(seed)
	g.converses = true
	handlers, body := g.handlers(size, situation{}, true)
	return process(append(handlers, body)...)
}

func (g *generator) turn() *node {
	request := ` partnerLink="p" operation="` + []string{"a", "a", "b"}[g.IntN(3)] + `"`
	receive, reply := g.activity("receive", request), g.activity("reply", request)
	return []*node{receive, reply, g.assign(), g.activity("sequence", "", receive, reply), g.activity("sequence", "", receive, g.assign(), reply)}[g.IntN(5)]
}

// A theme is what a random process has much of.
type theme int

const (
	mixed theme = iota
	linking
	undoing
)

// constructs lists the structured activities of a theme, each as often as it should occur.
func (t theme) constructs() []string {
	return strings.Fields(map[theme]string{
		mixed:   "sequence sequence sequence flow flow flow flow scope scope scope scope if pick while repeatUntil forEach",
		linking: "sequence sequence flow scope if if if pick",
		undoing: "sequence flow flow flow scope while forEach",
	}[t])
}

// A situation says what may stand at some point of a random process.
type situation struct {
	// replicated is set where instances run concurrently, so that receives would conflict.
	replicated bool
	// inCatch allows rethrow and inHandler compensate, of the scopes in peers.
	inCatch, inHandler bool
	peers              []string
	// outermost is set where a scope would be the outermost of a handler.
	outermost bool
}

func (g *generator) faultName() string { return fmt.Sprintf(` faultName="t:f%d"`, g.IntN(2)) }

func (g *generator) basic(s situation) *node {
	switch n := g.IntN(20); {
	case g.converses && !g.oneIn(4):
		return g.turn()
	case g.theme != mixed && !s.inHandler && !g.oneIn(4):
	case n < 5:
		return g.activity("throw", g.faultName())
	case n < 7 && s.inCatch:
		return g.activity("rethrow", "")
	case n < 10 && len(s.peers) > 0:
		return g.activity("compensateScope", ` target="`+s.peers[g.IntN(len(s.peers))]+`"`)
	case n < 13 && s.inHandler:
		return g.activity("compensate", "")
	case n == 19 && g.oneIn(2):
		return g.activity("exit", "")
	}
	return g.activity("empty", "")
}

// several returns two or three activities of the given size in all.
func (g *generator) several(size int, s situation) []*node {
	first := 1 + g.IntN(max(size-1, 1))
	if rest := size - first; rest > 1 && g.oneIn(2) {
		return []*node{g.random(first, s), g.random(rest/2, s), g.random(rest-rest/2, s)}
	}
	return []*node{g.random(first, s), g.random(size-first, s)}
}

func (g *generator) random(size int, s situation) *node {
	if size <= 1 {
		if !s.outermost && (g.theme == undoing || g.theme == mixed && g.oneIn(4)) {
			return g.activity("scope", "", part("compensationHandler", "", g.activity("empty", "")), g.activity("empty", ""))
		}
		return g.basic(s)
	}
	constructs := g.theme.constructs()
	switch constructs[g.IntN(len(constructs))] {
	case "sequence":
		return g.activity("sequence", "", g.several(size, s)...)
	case "flow":
		return g.flow(size, s)
	case "scope":
		return g.scope(size-1, s)
	case "if":
		branches := g.several(size, s)
		choice := g.activity("if", "", branches[0], part("elseif", "", branches[1]).with(condition)).with(condition)
		if len(branches) > 2 {
			choice.children = append(choice.children, part("else", "", branches[2]))
		}
		return choice
	case "pick":
		return g.pick(size, s)
	case "while":
		return g.activity("while", "", g.random(size-1, s)).with(condition)
	case "repeatUntil":
		loop := g.activity("repeatUntil", "", g.random(size-1, s))
		loop.tail = condition
		return loop
	}
	return g.forEach(size, s)
}

func (g *generator) pick(size int, s situation) *node {
	if s.replicated {
		return g.flow(size, s)
	}
	pick := g.activity("pick", "")
	for i, branch := range g.several(size, s) {
		if i == 0 {
			pick.children = append(pick.children, part("onMessage", g.message(), branch))
		} else {
			pick.children = append(pick.children, part("onAlarm", "", branch).with("<for>"+duration+"</for>"))
		}
	}
	return pick
}

func (g *generator) forEach(size int, s situation) *node {
	parallel, head := "no", "<startCounterValue>1</startCounterValue><finalCounterValue>2</finalCounterValue>"
	if g.oneIn(2) {
		parallel, s.replicated = "yes", true
	}
	switch {
	case g.converses && g.oneIn(2):
		head += `<completionCondition><branches successfulBranchesOnly="yes">1</branches></completionCondition>`
	case g.oneIn(2):
		head += "<completionCondition><branches>1</branches></completionCondition>"
	}
	return g.activity("forEach", ` counterName="i" parallel="`+parallel+`"`, g.scope(size/2, s)).with(head)
}

func (g *generator) scope(size int, s situation) *node {
	handlers, body := g.handlers(size, s, false)
	scope := g.activity("scope", "", append(handlers, body)...)
	if g.converses && g.oneIn(3) {
		scope.with(`<partnerLinks>` + partnerLink + `</partnerLinks>`)
	}
	if g.converses && g.oneIn(3) {
		scope.attributes += ` exitOnStandardFault="` + []string{"yes", "no"}[g.IntN(2)] + `"`
	}
	return scope
}

// handlers returns the handlers and the activity of a scope or process.
func (g *generator) handlers(size int, s situation, isProcess bool) (handlers []*node, body *node) {
	inner := s
	inner.outermost = false
	body = g.random(size, inner)
	in := situation{replicated: s.replicated, inHandler: true, peers: scopesIn(body), outermost: true}
	small := func() *node { return g.random(1+g.IntN(5)/3*g.IntN(3), in) }
	var termination, compensation []*node
	if !isProcess && g.oneIn(3) {
		termination = []*node{part("terminationHandler", "", small())}
	}
	if !isProcess && !s.outermost && g.oneIn(2) {
		compensation = []*node{part("compensationHandler", "", small())}
	}
	in.inCatch = true
	faults := part("faultHandlers", "")
	if g.oneIn(3) {
		faults.children = append(faults.children, part("catch", g.faultName(), small()))
	}
	if g.oneIn(3) {
		faults.children = append(faults.children, part("catchAll", "", small()))
	}
	if len(faults.children) > 0 {
		handlers = append(handlers, faults)
	}
	handlers = slices.Concat(handlers, compensation, termination)
	if g.oneIn(7) {
		handlers = append(handlers, part("eventHandlers", "", g.event(s.replicated)))
	}
	return handlers, body
}

func (g *generator) event(replicated bool) *node {
	body := g.scope(1, situation{replicated: true})
	switch {
	case g.oneIn(2):
		return part("onAlarm", "", body).with("<for>" + duration + "</for>")
	case replicated:
		return part("onAlarm", "", body).with("<repeatEvery>" + duration + "</repeatEvery>")
	}
	return part("onEvent", g.message(), body)
}

// scopesIn returns the names of the outermost scopes in n that have a handler
// by which they may be the target of compensateScope.
func scopesIn(n *node) []string {
	if n.tag == "scope" {
		if first := n.children[0].tag; first != "faultHandlers" && first != "compensationHandler" {
			return nil
		}
		return []string{strings.Split(n.attributes, `"`)[1]}
	}
	var names []string
	for _, child := range n.children {
		names = append(names, scopesIn(child)...)
	}
	return names
}

// An end is an activity at which a link may begin or end.
type end struct {
	*node
	// The activity is numbered first, and next is the first number that a link from it may reach.
	first, next int
	// inHandler is set if links may only leave it.
	inHandler bool
}

// ends appends the activities in n that links from outside may reach, in document order.
func ends(n *node, inHandler bool, list []*end) []*end {
	e := &end{node: n, first: len(list), inHandler: inHandler}
	if strings.HasPrefix(n.attributes, " name=") {
		list = append(list, e)
	}
	for _, child := range n.children {
		switch n.tag {
		case "while", "repeatUntil", "forEach", "eventHandlers", "compensationHandler":
		default:
			list = ends(child, inHandler || n.tag == "faultHandlers" || n.tag == "terminationHandler", list)
		}
	}
	e.next = len(list)
	if n.tag == "scope" {
		// The handlers come first, and their links must leave the scope.
		body := slices.IndexFunc(list, func(e *end) bool { return e.node == n.children[len(n.children)-1] })
		for _, inner := range list[e.first+1 : body] {
			inner.next = e.next
		}
	}
	return list
}

// flow returns a flow whose links all point forward in the document, and so form no cycle.
func (g *generator) flow(size int, s situation) *node {
	suppress := ` suppressJoinFailure="yes"`
	if g.oneIn(4) {
		suppress = ` suppressJoinFailure="no"`
	}
	flow := g.activity("flow", suppress, g.several(size, s)...)
	candidates := ends(flow, false, nil)
	linked := map[[2]*node]bool{}
	for range g.IntN(3 * len(candidates)) {
		source, target := candidates[g.IntN(len(candidates))], candidates[g.IntN(len(candidates))]
		pair := [2]*node{source.node, target.node}
		if target.first < source.next || target.inHandler || linked[pair] || len(linked) == 4 {
			continue
		}
		linked[pair] = true
		g.link(flow, source.node, target.node, []string{"", "", "$x > 0", "false()"}[g.IntN(4)])
		if names := target.targets; len(names) > 1 {
			operator := []string{"and", "or", "=", "and not"}[g.IntN(4)]
			target.join = fmt.Sprintf("<joinCondition>$%s %s($%s)</joinCondition>", names[0], operator, names[len(names)-1])
		}
	}
	return flow
}
