package compile

import (
	"slices"

	pattern "github.com/petrel/petrel/patterns/bpmn"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/structure"
)

// subsetsUpTo is the number of inputs up to which an inclusive join is smaller
// and faster with one step for each subset of them.
const subsetsUpTo = 4

func (s *scope) drawGateway(n *bpmn.Node, inputs []*pattern.Place) {
	f := s.nodes[n.Vertex].frame
	switch {
	case n.Type == bpmn.ExclusiveGateway:
		pattern.Exclusive(f, inputs, s.routes(n)...)
	case n.Type == bpmn.EventBasedGateway && !n.Parallel:
		s.drawDeferredChoice(n, inputs)
	case len(inputs) == 1 || n.Type == bpmn.EventBasedGateway:
		var l label
		if n.Type == bpmn.ParallelGateway && len(n.Out) > 1 {
			l.Step = "forks"
		}
		pattern.Exclusive(f, inputs, option{Label: l, Arcs: s.exit(n)})
	case n.Type == bpmn.ParallelGateway:
		pattern.Parallel(f, inputs, label{Step: "joins"}, s.exit(n))
	case len(inputs) == len(n.In):
		s.drawNonLocalJoin(n, inputs)
	}
}

// put returns the arcs that send a token down f.
func (s *scope) put(f *bpmn.Flow) arcs {
	return pattern.Join(pattern.Put(s.flow(f)).Times(f.Source.CompletionQuantity), s.passing(f), s.approaching(f.Target))
}

// passing tags a step that takes f.
func (s *scope) passing(f *bpmn.Flow) arcs {
	return pattern.Join(s.onLeave[f.Vertex], s.visit(Visit{Element: f.Element, Extensions: f.Extensions, Site: s.Site}))
}

// routes returns the ways through an exclusive gateway (13.4.2). Its conditions
// are taken to leave no gap, unless data are tracked or every fault is asked for.
func (s *scope) routes(n *bpmn.Node) []option {
	if len(n.Out) == 0 || len(n.Out) == 1 && (n.Out[0].Condition == nil || n.Default != nil) {
		return []option{{Arcs: s.exit(n)}}
	}
	var options []option
	route := func(f *bpmn.Flow) {
		l := s.inscribe(decides("takes %s", f.Describe(n)), Inscription{Op: Route, Site: s.Site, Node: n, Flow: f})
		options = append(options, option{Label: l, Arcs: pattern.Join(s.put(f), s.occurring(n))})
	}
	for _, f := range n.Out {
		value, constant := decided(f, GatewayState{})
		if f == n.Default || constant && !value {
			continue
		}
		if route(f); constant && !s.without(FlowsInOrder) {
			return options
		}
	}
	if n.Default != nil {
		route(n.Default)
	} else if s.mayFindNoFlow(n) || len(options) == 0 {
		options = append(options, s.noFlow(n, Route))
	}
	return options
}

// mayFindNoFlow reports whether the net has that step at a split. The value classes decide if it can fire.
func (s *scope) mayFindNoFlow(n *bpmn.Node) bool {
	return s.everyFault() || s.tracksData() && slices.ContainsFunc(n.Out, func(f *bpmn.Flow) bool { return !f.Condition.Blank() })
}

func (s *scope) noFlow(n *bpmn.Node, op Op) option {
	return option{
		Label: s.inscribe(decides("finds no flow to take"), Inscription{Op: op, Site: s.Site, Node: n, Fails: NoFlow}),
		Arcs:  pattern.Join(s.fail(n.Element, "failed because "+n.String()+" found no flow to take"), s.forbidGap(n)),
	}
}

// exit returns the arcs by which a token leaves n, for every node but a choice.
func (s *scope) exit(n *bpmn.Node) arcs {
	drawn := &s.nodes[n.Vertex]
	if drawn.exit == nil {
		drawn.exit = new(pattern.Join(s.split(n, n.Out, GatewayState{Complex: n.Type == bpmn.ComplexGateway}), s.onLeave[n.Vertex]))
		if !n.Type.IsActivity() {
			*drawn.exit = pattern.Join(*drawn.exit, s.leaving(s.context, n))
		}
		// A throw may never come to its exit, and an interruption does so only once its activity has stopped.
		if !n.Type.Throws() && !(n.Host != nil && n.Interrupting) {
			*drawn.exit = pattern.Join(*drawn.exit, s.occurring(n))
		}
	}
	return *drawn.exit
}

// split takes each of the flows whose condition holds, and the default if none
// does (13.3.1, 13.4.3). A diagram without any condition on an inclusive
// gateway means that some are to be filled in, so there all flows are optional.
func (s *scope) split(n *bpmn.Node, flows []*bpmn.Flow, state GatewayState) arcs {
	inclusive := n.Type == bpmn.InclusiveGateway || n.Type == bpmn.ComplexGateway
	sketched := inclusive && len(flows) > 1 && !slices.ContainsFunc(flows, func(f *bpmn.Flow) bool { return f.Condition != nil })
	var always []arcs
	var branches []pattern.Branch
	fallback, tested := n.Default, &Split{Index: s.program.Splits}
	for _, f := range flows {
		value, constant := decided(f, state)
		switch {
		case f == n.Default:
		case f.Condition == nil && !sketched, n.Type == bpmn.ParallelGateway, n.Type == bpmn.EventBasedGateway, constant && value:
			always = append(always, s.put(f))
			if inclusive || f.Condition != nil {
				fallback = nil
			}
		case !constant:
			tested.Flows, s.program.Splits = append(tested.Flows, f), tested.Index+1
			test := Inscription{Op: Test, Site: s.Site, Node: n, Flow: f, Split: tested, Condition: f.Condition, Gateway: state}
			skip := s.inscribe(decides("does not take %s", f.Describe(n)), test)
			test.Value = true
			branches = append(branches, pattern.Branch{Arcs: s.put(f), Take: s.inscribe(decides("takes %s", f.Describe(n)), test), Skip: skip})
		}
	}
	var otherwise *option
	switch {
	case state.Resetting, fallback == nil && (len(always) > 0 || len(flows) == 0):
		otherwise = &option{}
	case fallback != nil && len(branches) == 0:
		otherwise = &option{Arcs: s.put(fallback)}
	case fallback != nil:
		otherwise = &option{Label: says("takes its default, %s", fallback.Describe(n)), Arcs: s.put(fallback)}
	case s.mayFindNoFlow(n) || len(branches) == 0:
		otherwise = new(s.noFlow(n, Pass))
	}
	drawn := &s.nodes[n.Vertex]
	several, monitored := s.onSeveral[n.Vertex]
	readsData := len(branches) > 0 && len(branches)+len(always) > 1 && !sketched && (s.tracksData() || s.env.observesAll())
	switch {
	case readsData, monitored && !state.Resetting:
		return pattern.HeldSplit{
			Always: always, Branches: branches, Otherwise: otherwise, Several: several, Deciding: &drawn.deciding, Testing: s.testers.add(n),
			Spills: !s.env.observesAll(), Queued: readsData && n.Type.IsActivity(),
		}.Draw(drawn.frame)
	case len(branches) == 0 && otherwise.Label == (label{}):
		return pattern.Join(append(always, otherwise.Arcs)...)
	}
	return pattern.Join(append(always, pattern.Split(drawn.frame, branches, otherwise, &drawn.deciding))...)
}

// drawNonLocalJoin draws an inclusive or complex gateway with several inputs.
func (s *scope) drawNonLocalJoin(n *bpmn.Node, inputs []*pattern.Place) {
	upstream, separate := s.upstream(n)
	f := s.nodes[n.Vertex].frame
	switch {
	case n.Type == bpmn.InclusiveGateway && separate && len(inputs) > subsetsUpTo:
		pattern.SeparateJoin(f, inputs, upstream, label{Step: "joins"}, s.exit(n))
	case len(inputs) > pattern.MaxJoinInputs:
		s.refuse(n.Element, "%s has %d incoming flows, and the limit for a join that is not the end of separate branches is %d; join them in stages",
			n.Element, len(inputs), pattern.MaxJoinInputs)
	case n.Type == bpmn.InclusiveGateway:
		pattern.InclusiveJoin(f, inputs, upstream, label{Step: "joins"}, pattern.Join(s.exit(n), s.drawLiteralJoin(n, inputs, upstream)))
	default:
		s.drawComplex(n, inputs, upstream)
	}
	s.explainNonLocalJoin(n, inputs)
}

// upstream returns the places that a join looks at. They are separate if each token is bound for one input.
func (s *scope) upstream(join *bpmn.Node) (upstream []pattern.Upstream, separate bool) {
	parts, splitting := s.Upstream(join)
	separate = true
	for _, part := range parts {
		separate = separate && len(part.Inputs) == 1
		flows := &pattern.Group{}
		for _, f := range part.Flows {
			flows.Places = append(flows.Places, s.flow(f))
		}
		upstream = append(upstream, pattern.Upstream{Places: flows, Inputs: part.Inputs})
		for _, n := range part.Nodes {
			upstream = append(upstream, pattern.Upstream{Places: &s.nodes[n.Vertex].tokens, Inputs: part.Inputs})
		}
	}
	for _, n := range splitting {
		if _, held := s.onSeveral[n.Vertex]; held || n.Type != bpmn.ExclusiveGateway && len(n.Out) > 1 && slices.ContainsFunc(n.Out, structure.Chooses) {
			upstream = append(upstream, pattern.Upstream{Places: &s.nodes[n.Vertex].deciding})
		}
	}
	return upstream, separate
}

// drawComplex draws the join of a complex gateway (13.4.5). Read to the letter,
// the standard takes every unconditional flow a second time on reset. Here the
// reset evaluates only the conditions that ask for the phase.
func (s *scope) drawComplex(n *bpmn.Node, inputs []*pattern.Place, upstream []pattern.Upstream) {
	onReset := slices.DeleteFunc(slices.Clone(n.Out), func(f *bpmn.Flow) bool { return !slices.Contains(variablesOf(f.Condition), "waitingForStart") })
	pattern.Complex{
		Inputs: inputs, Upstream: upstream,
		Activated: s.exit(n), Reset: s.split(n, onReset, GatewayState{Complex: true, Resetting: true}),
		Activates: func(marked int) (label, bool) {
			state := GatewayState{Complex: true, Marked: marked}
			value, constant := truth(n.Condition, state)
			if n.Condition.Blank() || constant {
				return label{Step: "fires"}, value || !constant
			}
			return s.inscribe(decides("fires"), Inscription{Op: Test, Site: s.Site, Node: n, Condition: n.Condition, Gateway: state, Value: true}), true
		},
	}.Draw(s.nodes[n.Vertex].frame)
}

// defers reports whether the source of f waits for the trigger of its target.
func defers(f *bpmn.Flow) bool {
	return f.Source.Type == bpmn.EventBasedGateway && !f.Source.Parallel && hasTrigger(f.Target)
}

func hasTrigger(n *bpmn.Node) bool {
	return (n.Type == bpmn.CatchEvent || n.Type.IsActivity() && n.Loop == nil && n.Type != bpmn.EventSubProcess) && len(awaits(n)) > 0
}

// drawDeferredChoice draws an event-based gateway (13.4.4): the first trigger to occur decides.
func (s *scope) drawDeferredChoice(n *bpmn.Node, inputs []*pattern.Place) {
	f := s.nodes[n.Vertex].frame
	if len(n.Out) == 0 {
		pattern.Exclusive(f, inputs, option{})
		return
	}
	waiting := f.Place("waiting")
	pattern.Exclusive(f, inputs, option{Arcs: pattern.Put(waiting)})
	for _, flow := range n.Out {
		if !defers(flow) {
			f.Step("pass", pattern.Take(waiting), s.put(flow), s.occurring(n)).Label(decides("takes %s", flow.Describe(n)))
			continue
		}
		r := pattern.Reaction{Armed: pattern.Take(waiting), Ways: []arcs{s.triggered(flow)}}
		s.catch(s.nodes[flow.Target.Vertex].frame, s.Site, flow.Target, waiting, r, nil)
		s.explainWait(n, flow.Target, waiting)
		s.noteReceiver(f, s.Copy, flow.Target, n, r.Armed)
	}
}

// triggered returns what follows when the trigger behind a flow out of an
// event-based gateway has occurred. A parallel one then awaits the others.
func (s *scope) triggered(f *bpmn.Flow) arcs {
	var then arcs
	switch {
	case !hasTrigger(f.Target):
		then = s.put(f)
	case f.Target.Type == bpmn.CatchEvent:
		then = pattern.Join(s.exit(f.Target), s.passing(f))
	default:
		then = pattern.Join(s.received(f.Target), s.passing(f))
	}
	then = pattern.Join(then, s.occurring(f.Source))
	for _, other := range f.Source.Out {
		if f.Source.Parallel && other != f {
			then = pattern.Join(then, s.put(other))
		}
	}
	return then
}
