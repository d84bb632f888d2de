package bpeltest

// A Shape describes a process for [Large].
type Shape struct {
	// Activities is the least number of activities.
	Activities int
	// Branches is the number of concurrent branches; 0 means 20.
	Branches int
	// Escapes is the number of branches that may throw a fault which no scope of
	// theirs catches, and which therefore stops all the others. Each may do so after
	// about every fourth block, from within a scope, and at its end.
	Escapes int
	// Undo makes the handler of that fault compensate what the branches have completed.
	Undo bool
}

// Large returns a process that takes a request, runs long concurrent branches
// and replies. It terminates, answers and has no dead activity.
//
// Each branch is a sequence of blocks: assignments, calls, choices, loops,
// picks, and scopes nested up to three deep that throw, catch and compensate.
// About every fourth block is the target of a link from an earlier block of
// another branch, and a third of these links have a transition condition.
func Large(seed uint64, shape Shape) string {
	g := newGenerator(seed)
	if shape.Branches == 0 {
		shape.Branches = 20
	}
	flow := g.activity("flow", ` suppressJoinFailure="yes"`)
	for range shape.Branches {
		flow.children = append(flow.children, g.activity("sequence", ""))
	}
	for stage := 0; stage == 0 || g.activities < shape.Activities; stage++ {
		for i, branch := range flow.children {
			block := g.block(3)
			if i < shape.Escapes && g.oneIn(4) {
				block = g.activity("scope", "", g.activity("sequence", "", block, g.mayThrow("t:fatal")))
			}
			branch.children = append(branch.children, block)
			if other := g.IntN(shape.Branches); stage > 0 && other != i && g.oneIn(4) {
				g.link(flow, flow.children[other].children[stage-1], block, []string{"", "", "$x > 0"}[g.IntN(3)])
			}
		}
	}
	for _, branch := range flow.children[:min(shape.Escapes, shape.Branches)] {
		branch.children = append(branch.children, g.mayThrow("t:fatal"))
	}
	const request = ` partnerLink="p" operation="start"`
	main := g.activity("sequence", "", g.activity("receive", request+` variable="x" createInstance="yes"`), flow, g.activity("reply", request))
	if shape.Escapes == 0 {
		return process(main)
	}
	handler := g.activity("reply", request)
	if shape.Undo {
		handler = g.activity("sequence", "", g.activity("compensate", ""), handler)
	}
	return process(part("faultHandlers", "", part("catch", ` faultName="t:fatal"`, handler)), main)
}

func (g *generator) assign() *node {
	return g.activity("assign", "").with(`<copy><from>$x + 1</from><to variable="x"/></copy>`)
}

func (g *generator) call() *node {
	return g.activity("invoke", g.message()+` inputVariable="x" outputVariable="y"`)
}

func (g *generator) mayThrow(fault string) *node {
	return g.activity("if", "", g.activity("throw", ` faultName="`+fault+`"`)).with(condition)
}

func (g *generator) block(depth int) *node {
	switch n := g.IntN(12); {
	case n < 3:
		return g.assign()
	case n < 5:
		return g.call()
	case n < 6:
		return g.activity("receive", g.message()+` variable="y"`)
	case n < 7:
		return g.activity("if", "", g.call(), part("else", "", g.assign())).with(condition)
	case n < 8:
		return g.activity("while", "", g.activity("sequence", "", g.call(), g.activity("assign", "").with(`<copy><from>$y</from><to variable="x"/></copy>`))).with(condition)
	case n < 9 || depth == 0:
		alarm := part("onAlarm", "", g.assign()).with("<for>" + duration + "</for>")
		return g.activity("pick", "", part("onMessage", g.message(), g.call()), alarm)
	}
	return g.transaction(depth)
}

// transaction returns a scope that does something, may fail, and then undoes it.
func (g *generator) transaction(depth int) *node {
	booking := g.activity("scope", "", part("compensationHandler", "", g.activity("invoke", g.message())), g.call())
	body := g.activity("sequence", "", booking, g.block(depth-1), g.mayThrow("t:refused"))
	handler := g.activity("sequence", "", g.activity("compensate", ""), g.activity("empty", ""))
	catch := part("catch", ` faultName="t:refused"`, handler)
	if g.oneIn(3) {
		catch = part("catchAll", "", handler)
	}
	return g.activity("scope", "", part("faultHandlers", "", catch), body)
}
