package bpmndata

import (
	"cmp"
	"slices"
	"strings"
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
	*program
	*script
	use         Use
	cache       *Cache
	steps       []*suite.Step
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
	transfers map[petri.Transition][]transfer
	scopes    scopes
	// fallible is set if a file is for an engine, so that a step can have an incident.
	fallible bool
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

func (s *semantics) prepare(p *program) {
	s.program, s.formulas, s.variables = p, map[formulaKey]formula{}, map[string]int{}
	s.watchers, s.slots, s.awaited = map[petri.Place][]*compile.Watch{}, map[petri.Place]*compile.Instance{}, map[suite.StepKind][]string{}
	s.awaitsAny = map[suite.StepKind]bool{}
	s.scopes, s.fallible = newScopes(p.Program), slices.ContainsFunc(s.definitions.Files(), func(d *bpmn.Definitions) bool { return d.Engine != bpmn.NoEngine })
	s.prepareEffects()
	s.prepareTransfers()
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
		if ins.Op == compile.Perform || ins.Op == compile.Opaque {
			names := s.assigned(ins.Node)
			if ins.Node.Decides() {
				names = slices.Concat(names, ins.Node.Decision.Reads(), ins.Node.Decision.Writes())
			}
			for _, name := range names {
				s.number(name)
			}
		}
	}
	for _, v := range p.Visits {
		for i := range v.Extensions {
			for _, source := range v.Extensions[i].Sources() {
				s.parse(source)
			}
			for _, name := range v.Extensions[i].Writes {
				s.number(name)
			}
		}
	}
}

// isTracked reports whether the tokens on the anchor of w have ticks. Most tasks need none.
func (s *semantics) isTracked(w *compile.Watch) bool {
	if w.Event != nil {
		return true
	}
	script := s.scriptOf(w.Node)
	return script != nil && script.Duration > 0 || s.entries[w.Node.Element] != nil || isMulti(w.Node) ||
		extension(w.Node, bpmn.InputMapping, bpmn.OutputMapping, bpmn.Result) != nil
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
		s.awaitsAny[suite.Message] = s.awaitsAny[suite.Message] || ins.Watch != nil && isNamed(ins.Watch)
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
	if s.formulas[key] = s.formula(e); s.formulas[key].err == nil {
		for _, name := range s.formulas[key].Variables() {
			s.number(name)
		}
	}
}

// formula returns e as parsed.
func (s *semantics) formula(e *bpmn.Expression) formula {
	key := formulaKey{e.Text, e.Language}
	f, known := s.formulas[key]
	if known {
		return f
	}
	if kept, known := s.cache.formulas.Load(key); known {
		return kept.(formula)
	}
	f.Expr, f.err = expr.Parse(e.Text, e.Dialect())
	s.cache.formulas.Store(key, f)
	return f
}

// reads returns the variables that the expressions of x may read.
func (s *semantics) reads(x *bpmn.Extension) (names []string) {
	if x.ByName {
		return []string{x.Variable()}
	}
	for _, source := range x.Sources() {
		if f := s.formula(source); f.err == nil {
			names = append(names, f.Variables()...)
		}
	}
	return names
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
	case compile.Test:
		for _, f := range testedAlong(ins) {
			all = append(all, f.Condition)
		}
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

// collection returns what the instances of n range over. Camunda 7 and Flowable also take the name of a variable.
func collection(n *bpmn.Node) *bpmn.Expression {
	text := n.Loop.Collection
	if engine := engineOf(n); (engine == bpmn.Camunda7 || engine == bpmn.Flowable) && text != "" && !strings.ContainsAny(text, "{=") {
		text = "${" + text + "}"
	}
	return &bpmn.Expression{Text: text, Position: n.Position}
}

func (s *semantics) performed(ins *compile.Inscription) *suite.Script {
	if ins.Op != compile.Perform && ins.Op != compile.Opaque {
		return nil
	}
	return s.scriptOf(ins.Node)
}

// assigned returns the variables that the suite lets the work of n set.
func (s *semantics) assigned(n *bpmn.Node) (names []string) {
	if script := s.scriptOf(n); script != nil {
		for _, a := range script.Set {
			names = append(names, a.Name)
		}
	}
	return append(names, returnedBy(s.entries[n.Element])...)
}

// returnedBy returns the variables that some run of an entry returns. The entry may be nil.
func returnedBy(entry *suite.Task) (names []string) {
	for _, run := range cmp.Or(entry, &suite.Task{}).Runs {
		for _, v := range run.Returns {
			names = append(names, v.Name)
		}
	}
	return names
}

func (s *semantics) Start(c *suite.Case) (explore.Data, error) {
	for _, step := range c.Steps {
		if err := s.fits(step); err != nil {
			return nil, err
		}
	}
	return &data{
		semantics: s, memories: make([]memory, len(s.scopes.all)), instances: make([]instance, len(s.Instances)), taken: make([]int, len(s.lengths)),
		counters: make([]counter, s.Counters), ticks: make([][]tick, len(s.Watches)), queues: make([][]memory, len(s.Channels)),
		tested: make([]string, s.Splits),
	}, nil
}
