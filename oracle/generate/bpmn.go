package generate

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/bpmn"
)

// A bpmnSpace has a move for each process, message, signal and pause, and a
// knob for each variable, or property of one, that an expression reads.
type bpmnSpace struct {
	steps     []stepMove
	variables []knob
	// values has the typed values of each variable's knob.
	values [][]suite.Value
}

// pathSeparator joins a variable and its properties into the name of a knob. No name contains it.
const pathSeparator = "\x00"

type stepMove struct {
	step *suite.Step
	move
}

func newBPMNSpace(d *bpmn.Definitions) *bpmnSpace {
	s := &bpmnSpace{}
	for _, p := range d.Processes {
		if len(p.Nodes) > 0 {
			s.addMove(suite.Step{Kind: suite.Start, Name: p.ID}, move{opens: true, continues: len(d.Processes) > 1})
		}
	}
	var timers []string
	candidates := map[string][]suite.Value{}
	for _, n := range allNodes(d) {
		s.addTriggers(n)
		addCandidates(candidates, n)
		for _, e := range n.Events {
			if e.Trigger == bpmn.Timer && e.Value != nil {
				timers = append(timers, path.Base(e.Value.Text)) // the period, if it is a cycle
			}
		}
	}
	for _, wait := range waitsFor(timers) {
		s.addMove(suite.Step{Kind: suite.Wait, Duration: wait}, move{continues: true, waits: true})
	}
	names := slices.Sorted(maps.Keys(candidates))
	for i, name := range names {
		// What has properties is an object, and they follow it in this order.
		if i+1 == len(names) || !strings.HasPrefix(names[i+1], name+pathSeparator) {
			s.addVariable(name, candidates[name])
		}
	}
	return s
}

func allNodes(d *bpmn.Definitions) []*bpmn.Node {
	nodes := slices.Collect(d.Nodes())
	for _, called := range d.Called {
		nodes = slices.AppendSeq(nodes, called.Nodes())
	}
	return nodes
}

func (s *bpmnSpace) addMove(step suite.Step, m move) {
	if !slices.ContainsFunc(s.steps, func(known stepMove) bool { return known.step.String() == step.String() }) {
		s.steps = append(s.steps, stepMove{&step, m})
	}
}

// addTriggers adds the messages and signals that n awaits.
func (s *bpmnSpace) addTriggers(n *bpmn.Node) {
	add := func(kind suite.StepKind, name string) {
		opens := n.Type == bpmn.StartEvent && n.Scope.Owner == nil
		s.addMove(suite.Step{Kind: kind, Name: name}, move{opens: opens, continues: true})
	}
	messageName := func(m *bpmn.Subject) string {
		m = cmp.Or(m, &bpmn.Subject{})
		return cmp.Or(m.Name, m.ID, n.ID)
	}
	if n.Type == bpmn.ReceiveTask {
		add(suite.Message, messageName(n.Message))
	}
	for _, e := range n.Events {
		switch {
		case !n.Type.Catches():
		case e.Trigger == bpmn.Message:
			add(suite.Message, messageName(e.Subject))
		case e.Trigger == bpmn.Signal && e.Subject != nil:
			add(suite.Signal, e.Subject.Key())
		}
	}
}

// addCandidates adds values worth trying for the variables that n reads.
func addCandidates(candidates map[string][]suite.Value, n *bpmn.Node) {
	for _, e := range n.Expressions() {
		parsed, err := e.Parse()
		if err != nil {
			continue
		}
		for _, name := range parsed.Variables() {
			candidates[name] = append(candidates[name], nil...)
			if n.Loop != nil && e == n.Loop.Cardinality {
				candidates[name] = append(candidates[name], typed(suite.Number, "2", "0")...)
			}
		}
		for _, c := range parsed.Comparisons() {
			name := strings.Join(append([]string{c.Variable}, c.Path...), pathSeparator)
			candidates[name] = append(candidates[name], near(c.Constant)...)
		}
	}
	if n.Loop != nil && n.Loop.Collection != "" {
		name := strings.ReplaceAll(strings.Trim(n.Loop.Collection, "=$#{} "), ".", pathSeparator)
		candidates[name] = append(candidates[name], suite.Value{Kind: suite.List, Items: typed(suite.Number, "1", "2")}, suite.Value{Kind: suite.List})
	}
}

// near returns values that make a comparison with a constant come out either way.
func near(constant expr.Value) []suite.Value {
	switch constant.(type) {
	case expr.String:
		return typed(suite.String, constant.String(), "")
	case expr.Null:
		return append(typed(suite.String, "x"), typed(suite.Null, "null")...)
	}
	if numbers := around(constant.String()); numbers != nil {
		return typed(suite.Number, numbers...)
	}
	return typed(suite.Boolean, "true", "false")
}

func typed(kind suite.ValueKind, texts ...string) []suite.Value {
	values := make([]suite.Value, len(texts))
	for i, text := range texts {
		values[i] = suite.Value{Kind: kind, Text: text}
	}
	return values
}

// addVariable passes over the attributes that loops and gateways define themselves.
func (s *bpmnSpace) addVariable(name string, candidates []suite.Value) {
	if name == "loopCounter" || name == "activationCount" || name == "waitingForStart" ||
		strings.HasSuffix(name, "Instances") && (strings.HasPrefix(name, "nrOf") || strings.HasPrefix(name, "numberOf")) {
		return
	}
	if len(candidates) == 0 {
		candidates = slices.Concat(typed(suite.Boolean, "true", "false"), typed(suite.Number, "1", "2"))
	}
	k, values := knob{name: name}, []suite.Value{}
	for _, v := range candidates {
		if text := v.Text + strings.Repeat("[]", len(v.Items)); !slices.Contains(k.values, text) && len(values) < maxValues {
			k.values, values = append(k.values, text), append(values, v)
		}
	}
	s.variables, s.values = append(s.variables, k), append(s.values, values)
}

func (s *bpmnSpace) knobs() []knob { return s.variables }

func (s *bpmnSpace) moves() []move {
	moves := make([]move, len(s.steps))
	for i, step := range s.steps {
		moves[i] = step.move
	}
	return moves
}

func (s *bpmnSpace) script(p plan) script {
	var steps []*suite.Step
	for i, m := range p.moves {
		step := *s.steps[m].step
		for k, variable := range s.variables {
			if i == 0 || step.Kind == suite.Start {
				step.Variables = withValue(step.Variables, variable.name, s.values[k][p.settings[k]])
			}
		}
		steps = append(steps, &step)
	}
	return script{steps: append(steps, &suite.Step{Kind: suite.Observe})}
}

// withValue adds a variable or a property of one. Those of one object must come in a row.
func withValue(variables []suite.Variable, path string, v suite.Value) []suite.Variable {
	name, rest, nested := strings.Cut(path, pathSeparator)
	if !nested {
		return append(variables, suite.Variable{Name: name, Value: v})
	}
	if len(variables) == 0 || variables[len(variables)-1].Name != name {
		variables = append(variables, suite.Variable{Name: name, Value: suite.Value{Kind: suite.Object}})
	}
	object := &variables[len(variables)-1].Value
	object.Fields = withValue(object.Fields, rest, v)
	return variables
}

// loggingScripts makes every task log its id, which is what a case can see of it.
func loggingScripts(d *bpmn.Definitions) map[string]*suite.Script {
	scripts := map[string]*suite.Script{}
	for _, n := range allNodes(d) {
		if n.ID != "" && (n.Type == bpmn.Task || n.Type == bpmn.SendTask || n.Script != "") {
			scripts[n.ID] = &suite.Script{Log: n.ID}
		}
	}
	return scripts
}
