package bpmndata

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// semantics is a program with everything about it that no run changes.
type semantics struct {
	*compile.Program
	*script
	use         Use
	asked       asked
	definitions *bpmn.Definitions
	suite       *suite.Suite
	epoch       time.Time

	formulas map[formulaKey]formula
	// watchers lists the watches on each place, without those of tasks that take no time.
	watchers map[petri.Place][]*compile.Watch
	slots    map[petri.Place]*compile.Instance
	// awaited lists the names that a message or signal step may have.
	awaited map[suite.StepKind][]string
	// awaitsAny is set for the kinds of step of which some awaited name is an expression.
	awaitsAny map[suite.StepKind]bool
	effects   map[petri.Transition]*effects
	// copies numbers the scopes that can have variables, and roots has that of each instance.
	copies map[*compile.Copy]int
	roots  []*compile.Copy
	places func() map[role][]petri.Place
	// variables numbers the names that some expression reads or some script writes.
	variables map[string]int
}

type formulaKey struct{ text, language string }

// A formula is an expression as parsed. Its error matters only if a run needs its value.
type formula struct {
	*expr.Expr
	err error
}

func (s *semantics) Model() *petri.Model { return s.Program.Model }

func (s *semantics) inscription(t petri.Transition) *compile.Inscription {
	return &s.Inscriptions[s.Model().Net.Inscription(t)]
}

// ScriptKey returns the entry of the scripts table for a task: its script, else its id or name.
func ScriptKey(s *suite.Suite, script, id, name string) string {
	for _, key := range []string{script, id, name} {
		if key != "" && s.Scripts[key] != nil {
			return key
		}
	}
	return ""
}

func (s *semantics) scriptKey(task *bpmn.Node) string {
	return ScriptKey(s.suite, task.Script, task.ID, task.Name)
}

func (s *semantics) scriptOf(task *bpmn.Node) *suite.Script {
	if key := s.scriptKey(task); key != "" && task.Type != bpmn.ReceiveTask {
		return s.suite.Scripts[key]
	}
	return nil
}

func (s *semantics) prepare(p *compile.Program) {
	s.Program, s.formulas, s.variables = p, map[formulaKey]formula{}, map[string]int{}
	s.watchers, s.slots, s.awaited = map[petri.Place][]*compile.Watch{}, map[petri.Place]*compile.Instance{}, map[suite.StepKind][]string{}
	s.awaitsAny = map[suite.StepKind]bool{}
	s.places = sync.OnceValue(s.findPlaces)
	s.prepareExtensions()
	for _, instance := range p.Instances {
		s.slots[instance.Occupied] = instance
	}
	for _, w := range p.Watches {
		if s.isTracked(w) && w.Anchor != compile.NoPlace {
			s.watchers[w.Anchor] = append(s.watchers[w.Anchor], w)
		}
	}
	for i := range p.Inscriptions {
		ins := &p.Inscriptions[i]
		s.noteAwaited(ins)
		for _, e := range s.expressions(ins) {
			s.parse(e)
		}
		for _, name := range s.assigned(ins) {
			s.number(name)
		}
	}
	for _, v := range p.Visits {
		for _, x := range v.Extensions {
			if x.Source != nil {
				s.parse(x.Source)
			}
		}
	}
}

func (s *semantics) isTracked(w *compile.Watch) bool {
	if w.Event != nil {
		return true
	}
	script := s.scriptOf(w.Node)
	return script != nil && script.Duration > 0 || s.entries[w.Node.Element] != nil || keepsLocals(w.Node, script)
}

// keepsLocals reports whether the input mappings of a task can matter when it ends.
func keepsLocals(task *bpmn.Node, script *suite.Script) bool {
	return extension(task, bpmn.InputMapping) != nil && (extension(task, bpmn.OutputMapping, bpmn.Result) != nil || task.Script != "" || script != nil && len(script.Set)+len(script.Mark) > 0)
}

func (s *semantics) noteAwaited(ins *compile.Inscription) {
	add := func(kind suite.StepKind, names ...string) {
		for _, name := range names {
			if name != "" && name != compile.OtherNames && !slices.Contains(s.awaited[kind], name) {
				s.awaited[kind] = append(s.awaited[kind], name)
			}
		}
	}
	switch ins.Op {
	case compile.Receive:
		add(suite.Message, messageNames(ins)...)
		s.awaitsAny[suite.Message] = s.awaitsAny[suite.Message] || ins.Watch != nil
	case compile.Broadcast:
		add(suite.Signal, ins.Name)
		s.awaitsAny[suite.Signal] = s.awaitsAny[suite.Signal] || ins.Name == compile.OtherNames
	}
}

// messageNames returns the names by which a test can address a receiver.
func messageNames(ins *compile.Inscription) []string {
	subject := cmp.Or(ins.Event.Subject, &bpmn.Subject{})
	return []string{subject.Name, subject.ID, ins.Node.Name, ins.Node.ID}
}

func (s *semantics) parse(e *bpmn.Expression) {
	key := formulaKey{e.Text, e.Language}
	if _, known := s.formulas[key]; known {
		return
	}
	parsed, err := expr.Parse(e.Text, e.Dialect())
	if s.formulas[key] = (formula{parsed, err}); err == nil {
		for _, name := range parsed.Variables() {
			s.number(name)
		}
	}
}

// formula returns e as parsed. Those within scripts are not kept.
func (s *semantics) formula(e *bpmn.Expression) formula {
	f, known := s.formulas[formulaKey{e.Text, e.Language}]
	if !known {
		f.Expr, f.err = expr.Parse(e.Text, e.Dialect())
	}
	return f
}

func (s *semantics) number(variable string) {
	if _, known := s.variables[variable]; !known {
		s.variables[variable] = len(s.variables)
	}
}

// expressions returns all that the guard or the effect of an inscription may evaluate.
func (s *semantics) expressions(ins *compile.Inscription) []*bpmn.Expression {
	all := []*bpmn.Expression{ins.Condition}
	switch ins.Op {
	case compile.Route:
		all = ins.Node.Expressions()
	case compile.Begin, compile.Repeat:
		all = []*bpmn.Expression{ins.Node.Loop.Condition, ins.Node.Loop.Cardinality, collection(ins.Node)}
	case compile.Occur:
		all = []*bpmn.Expression{ins.Event.Value}
	}
	if ins.Event != nil {
		for _, subject := range append([]*bpmn.Subject{ins.Event.Subject, ins.Is}, ins.IsNot...) {
			if subject != nil {
				all = append(all, subject.Computed)
			}
		}
	}
	if script := s.performed(ins); script != nil {
		for _, a := range slices.Concat(script.Set, script.Mark) {
			all = append(all, expressionOf(a))
		}
	}
	return slices.DeleteFunc(all, (*bpmn.Expression).Blank)
}

func expressionOf(a suite.Assignment) *bpmn.Expression {
	return &bpmn.Expression{Text: a.Expression, Position: a.Position}
}

func collection(n *bpmn.Node) *bpmn.Expression {
	return &bpmn.Expression{Text: n.Loop.Collection, Position: n.Position}
}

func (s *semantics) performed(ins *compile.Inscription) *suite.Script {
	if ins.Op != compile.Perform && ins.Op != compile.Opaque {
		return nil
	}
	return s.scriptOf(ins.Node)
}

func (s *semantics) assigned(ins *compile.Inscription) []string {
	var names []string
	if script := s.performed(ins); script != nil {
		for _, a := range script.Set {
			names = append(names, a.Name)
		}
	}
	if ins.Op != compile.Perform && ins.Op != compile.Opaque || s.entries[ins.Node.Element] == nil {
		return names
	}
	for _, run := range s.entries[ins.Node.Element].Runs {
		for _, v := range run.Returns {
			names = append(names, v.Name)
		}
	}
	return names
}

func (s *semantics) Start(c *suite.Case) (explore.Data, error) {
	starts := 0
	for _, step := range c.Steps {
		if err := s.fits(step); err != nil {
			return nil, err
		}
		if s.mayStart(step) {
			starts++
		}
	}
	return &data{
		semantics: s, manyInstances: starts > 1, memories: make([]memory, len(s.copies)), taken: make([]int, len(s.lengths)),
		counters: make([]counter, s.Counters), ticks: make([][]tick, len(s.Watches)),
	}, nil
}
