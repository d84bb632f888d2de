package instrument

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/oracle/bpmndata"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
)

// A Model is what is left to an adapter once the files have been rewritten.
type Model struct {
	// XML has the element that is sent for each process, node and flow.
	XML map[*petri.Element]*etree.Element
	// Tasks have become plain task elements.
	Tasks []*Task
	// Returns has what processes return when they start, and flows when they are taken.
	Returns map[*petri.Element][]suite.Variable
	// Turns lists the gateways whose conditions read [Turn].
	Turns []*bpmn.Node
}

// Turn is a variable that counts the earlier visits to a gateway.
const Turn = "petrelTurn"

// A Task is one whose work the case gives, or that computes its result by an expression.
type Task struct {
	*bpmn.Node
	Runs []Run
	// Key is that of its entry in the scripts table, or empty.
	Key string

	script *etree.Element
}

// Script returns the text for Key. Unless a run throws, it comes between Returns and Set.
func (t *Task) Script() string { return t.script.Text() }

// A Run is what a task does once. Unless it throws, Set applies after Returns.
type Run struct {
	suite.Run
	Set []Assignment

	computes []suite.Assignment
}

// Named returns the nodes and flows that a step means by a name. Engines report
// ids, so it is an error if another element has one of theirs.
func Named(d *bpmn.Definitions, name string, step *suite.Step) ([]*petri.Element, error) {
	var all []*petri.Element
	for _, n := range d.AllNodes() {
		all = append(all, n.Element)
		for _, f := range n.Out {
			all = append(all, f.Element)
		}
	}
	named, err := explore.Named(all, func(e *petri.Element) *petri.Element { return e }, name, step.Position)
	for _, other := range all {
		if !slices.Contains(named, other) && slices.ContainsFunc(named, func(e *petri.Element) bool { return e.ID == other.ID }) {
			return nil, unsupported(step.Position, "telling %q from %s, which has the same id", name, other)
		}
	}
	return named, err
}

func unsupported(at petri.Position, format string, args ...any) error {
	return dataerr.At(at, dataerr.Unsupportedf(format, args...))
}

// entries returns the entry under tasks of each element that has one.
func (t *translation) entries() (map[*petri.Element]*suite.Task, error) {
	entries := map[*petri.Element]*suite.Task{}
	for _, entry := range t.Package.Tasks() {
		meant, err := bpmndata.Meant(t.BPMN, entry)
		if err != nil {
			return nil, err
		}
		for _, e := range meant {
			entries[e] = cmp.Or(entries[e], entry)
		}
		for _, run := range entry.Runs {
			for _, v := range run.Returns {
				t.domain.Allow(v.Name, JSON(v.Value))
			}
		}
	}
	return entries, nil
}

// enter applies the entries under tasks to a file, and notes the tasks that compute their results.
func (r rewriter) enter() error {
	for _, p := range r.definitions.Processes {
		if err := r.silence(p.Element, p.Extensions, true); err != nil {
			return err
		}
	}
	for n := range r.definitions.Nodes() {
		works := bpmndata.IsTask(n) && n.Type != bpmn.ReceiveTask
		if works {
			if err := r.addTask(n); err != nil {
				return err
			}
		} else if entry := r.given[n.Element]; entry != nil && slices.ContainsFunc(entry.Runs, acts) {
			return unsupported(entry.Position, `"tasks" on an engine for %s, which does no work of its own`, n.Element)
		}
		for _, x := range n.Extensions {
			if r.definitions.Engine == bpmn.Camunda8 && r.Conditions != "" && x.Kind == bpmn.OutputMapping && slices.ContainsFunc(x.Writes, r.isExpected) {
				return unsupported(x.Position, `"variables" that %s sets, on an engine other than Camunda 8`, x.Name)
			}
		}
		if err := r.silence(n.Element, n.Extensions, false); err != nil {
			return err
		}
		for _, f := range n.Out {
			if err := r.silence(f.Element, f.Extensions, true); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *translation) isExpected(variable string) bool {
	return slices.ContainsFunc(t.Case.Expectations(), func(e *suite.Expectation) bool {
		return slices.ContainsFunc(e.Variables, func(v suite.Variable) bool { return v.Name == variable })
	})
}

func acts(run suite.Run) bool {
	return run.Returns != nil || run.Waits || run.Duration > 0 || run.Throw+run.Escalate != ""
}

// silence removes the listeners of an element with an entry, which stands for all its code.
func (r rewriter) silence(element *petri.Element, extensions []bpmn.Extension, returns bool) error {
	entry, e := r.given[element], r.model.XML[element]
	if entry == nil {
		return nil
	}
	var given []suite.Variable
	for _, run := range entry.Runs {
		given = append(given, run.Returns...)
	}
	for _, step := range r.Case.Steps {
		if step.Kind == suite.Complete {
			given = append(given, step.Variables...)
		}
	}
	for _, x := range extensions {
		// Other engines pass over the mappings of Camunda 8, and none lets a given variable stand in for a mapping.
		differs := slices.ContainsFunc(given, func(v suite.Variable) bool {
			return r.definitions.Engine == bpmn.Camunda8 || slices.Contains(x.Writes, v.Name)
		})
		// The oracle applies these around the entry, in a way that no engine would, or passes over what an engine would run.
		if x.Kind == bpmn.OutputMapping && differs || x.Kind == bpmn.CallOutput && r.isTask(element) || x.Kind == bpmn.Unknown && !r.isTask(element) ||
			x.Kind == bpmn.Listener && (x.Code != "" || x.Source != nil || x.Constant != nil) {
			return unsupported(x.Position, `"tasks" on an engine for %s, which also has %s`, element, x.Name)
		}
	}
	if e == nil || returns && len(entry.Runs) > 1 {
		return unsupported(entry.Position, `"tasks" on an engine for %s, which has no id or several runs`, element)
	}
	if returns && entry.Runs[0].Returns != nil {
		r.model.Returns[element] = entry.Runs[0].Returns
	}
	for _, x := range e.FindElements("extensionElements/*") {
		if strings.HasSuffix(x.Tag, "Listener") {
			x.Parent().RemoveChild(x)
		}
	}
	return nil
}

func (t *translation) isTask(e *petri.Element) bool {
	return slices.ContainsFunc(t.model.Tasks, func(task *Task) bool { return task.Element == e })
}

func (r rewriter) addTask(n *bpmn.Node) error {
	entry, e := r.given[n.Element], r.model.XML[n.Element]
	key, computes := bpmndata.ScriptKey(r.Suite, n.Script, n.ID, n.Name), computed(n)
	script := cmp.Or(r.Suite.Scripts[key], &suite.Script{})
	if decides, err := r.decides(n, entry, key); decides || err != nil {
		return err
	}
	modelled := slices.ContainsFunc(n.Extensions, func(x bpmn.Extension) bool { return x.Script })
	switch {
	case e == nil, entry == nil && (len(computes) == 0 || key != "" && !modelled || key == "" && n.Script != ""):
		return nil
	case entry == nil && key == "" && r.evaluates(computes):
		r.untouched = append(r.untouched, e)
		return nil
	case entry == nil:
		entry = &suite.Task{Position: n.Position, Runs: []suite.Run{{}}}
	}
	switch {
	case key != "" && (script.Duration > 0 || script.Throw != "" || slices.ContainsFunc(entry.Runs, func(run suite.Run) bool { return run.Duration > 0 })):
		return unsupported(entry.Position, `"tasks" on an engine for %s, which is in the scripts table too, with a duration or a script that throws`, n.Element)
	case n.Type == bpmn.SendTask && r.isHeard(n.ID):
		return unsupported(n.Position, `"tasks" on an engine for %s, whose message the file awaits`, n.Element)
	}
	task := &Task{Node: n, Key: key, script: etree.NewElement("script")}
	if key != "" {
		r.scripts = append(r.scripts, scriptSite{task.script, key, r.definitions, n.ID})
	}
	for _, run := range entry.Runs {
		task.Runs = append(task.Runs, Run{Run: run, computes: slices.DeleteFunc(slices.Clone(computes), func(a suite.Assignment) bool {
			return run.Throw != "" || slices.ContainsFunc(run.Returns, func(v suite.Variable) bool { return v.Name == a.Name }) ||
				slices.ContainsFunc(script.Set, func(other suite.Assignment) bool { return other.Name == a.Name })
		})})
	}
	r.model.Tasks = append(r.model.Tasks, task)
	strip(e)
	e.Tag = "task"
	e.Attr = slices.DeleteFunc(e.Attr, isResult)
	e.RemoveAttr("calledElement")
	e.RemoveAttr("triggeredByEvent")
	return nil
}

// decides reports whether the decision of a task has to run, and leaves that to the engine.
func (r rewriter) decides(n *bpmn.Node, entry *suite.Task, key string) (bool, error) {
	if n.Decision == nil || !n.Decides() && n.Decision.Computed == nil {
		return false, nil
	}
	replaces := func(run suite.Run) bool {
		return run.Throw != "" || slices.ContainsFunc(run.Returns, func(v suite.Variable) bool { return slices.Contains(n.Decision.Writes(), v.Name) })
	}
	switch {
	case entry != nil && !slices.ContainsFunc(entry.Runs, func(run suite.Run) bool { return !replaces(run) }):
		return false, nil
	case r.Family != bpmn.Camunda7 || r.definitions.Engine != bpmn.Camunda7 || !n.Decides():
		return true, unsupported(n.Position, `the decision of %s on this engine, unless "tasks" returns its result`, n.Element)
	case key != "" || entry != nil && slices.ContainsFunc(entry.Runs, acts):
		return true, unsupported(n.Position, `"tasks" or "scripts" on an engine for %s, whose decision has to run too`, n.Element)
	}
	r.untouched, r.decisions = append(r.untouched, r.model.XML[n.Element]), append(r.decisions, n.Decision.Decision.Position.File)
	return true, nil
}

// evaluates reports whether the engine is the file's own, and the assignments use no bean, which it would lack.
func (r rewriter) evaluates(assignments []suite.Assignment) bool {
	isBean := func(path *expr.Term) bool {
		_, given := r.domain[path.Name]
		return len(path.Properties) > 0 && !given && !slices.ContainsFunc(r.BPMN.AllNodes(), func(n *bpmn.Node) bool { return n.Loop != nil && n.Loop.Item == path.Name })
	}
	return r.Family != bpmn.NoEngine && r.Family == r.definitions.Engine && !slices.ContainsFunc(assignments, func(a suite.Assignment) bool {
		parsed, _ := parse(a) // only those that parse are listed
		return parsed.Dialect != expr.JUEL || slices.ContainsFunc(parsed.Term().Paths(), isBean)
	})
}

// computed returns the assignments that the oracle takes from a task itself.
func computed(n *bpmn.Node) (all []suite.Assignment) {
	add := func(name string, source *bpmn.Expression) {
		if source == nil {
			return
		}
		a := suite.Assignment{Position: source.Position, Name: name, Expression: source.Text}
		if source.Dialect() == expr.FEEL {
			a.Expression = "=" + strings.TrimPrefix(source.Text, "=")
		}
		if _, err := parse(a); err == nil {
			all = append(all, a)
		}
	}
	for _, a := range bpmn.Assignments(n.Script, n.Position) {
		add(a.Variable, a.Source)
	}
	for _, x := range n.Extensions {
		switch {
		case x.Kind != bpmn.Result:
		case x.Code != "":
			for _, a := range bpmn.Assignments(x.Code, x.Position) {
				add(a.Variable, a.Source)
			}
		case len(x.Writes) == 1 && x.Source != nil:
			add(x.Writes[0], x.Source)
		case len(x.Writes) == 1 && n.Script != "" && x.Name != "dataOutputAssociation":
			add(x.Writes[0], &bpmn.Expression{Text: n.Script, Position: n.Position})
		}
	}
	return all
}

// isOpaque reports whether an expression reads only what nothing sets, such as a bean.
// In FEEL that is null, and otherwise beyond the oracle.
func (t *translation) isOpaque(parsed *expr.Expr, dialect expr.Dialect) bool {
	names := slices.DeleteFunc(slices.Clone(parsed.Variables()), func(name string) bool { return name == "execution" })
	return dialect != expr.FEEL && len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool {
		_, set := t.domain[name]
		return set
	})
}

// A choiceSite is a flow that a choice decides, unless its condition does.
type choiceSite struct {
	*bpmn.Flow
	at petri.Position
	// taken has an item for each visit, and the last repeats.
	taken []bool
}

func (t *translation) choiceSites() (map[*etree.Element]choiceSite, error) {
	sites := map[*etree.Element]choiceSite{}
	for _, c := range t.Case.Choices {
		if c.Holds != nil || c.Instances != nil {
			return nil, unsupported(c.Position, `"choices" other than of flows on an engine`)
		}
		named, err := explore.Named(t.BPMN.AllNodes(), func(n *bpmn.Node) *petri.Element { return n.Element }, c.Name, c.Position)
		if err != nil {
			return nil, err
		}
		for _, n := range named {
			splits := len(n.Out) > 1 && (n.Type == bpmn.ExclusiveGateway || n.Type == bpmn.InclusiveGateway || n.Type == bpmn.ComplexGateway)
			// Only then is a gateway entered as often as it decides.
			if len(c.Flows) > 1 && n.Type != bpmn.ExclusiveGateway && (!n.Type.IsGateway() || len(n.In) > 1) {
				return nil, unsupported(c.Position, `"choices" on an engine that vary between the visits to %s`, n.Element)
			} else if len(c.Flows) > 1 {
				t.model.Turns = append(t.model.Turns, n)
			}
			for _, f := range n.Out {
				if f == n.Default || f.Condition == nil && !splits || t.model.XML[f.Element] == nil {
					continue
				}
				site := choiceSite{Flow: f, at: c.Position}
				for _, names := range c.Flows {
					site.taken = append(site.taken, slices.ContainsFunc(names, func(name string) bool {
						flows, _ := explore.Named(n.Out, func(f *bpmn.Flow) *petri.Element { return f.Element }, name, c.Position)
						return slices.Contains(flows, f)
					}))
				}
				sites[t.model.XML[f.Element]] = site
			}
		}
	}
	return sites, nil
}

// choose gives a flow the condition that its choice amounts to, unless its own can be evaluated.
func (t *translation) choose(e *etree.Element, site choiceSite) error {
	if !site.Condition.Blank() {
		if parsed, err := site.Condition.Parse(); err == nil && !t.isOpaque(parsed, site.Condition.Dialect()) {
			if _, err := parsed.Translate(t.Conditions, t.domain); err != nil {
				return unsupported(site.at, `"choices" on an engine for the condition %.80q, which may or may not decide by itself`, site.Condition.Text)
			}
			return nil
		}
	}
	last := len(site.taken) - 1
	text := fmt.Sprint(site.taken[last])
	for turn, taken := range slices.Backward(site.taken[:last]) {
		text = fmt.Sprintf("%s == %d ? %t : (%s)", Turn, turn, taken, text)
	}
	if old := e.SelectElement("conditionExpression"); old != nil {
		e.RemoveChild(old)
	}
	Condition(e, "${"+text+"}")
	return nil
}

// Add appends a BPMN element with attributes, each given as a name and a value.
func Add(parent *etree.Element, tag string, attributes ...string) *etree.Element {
	e := parent.CreateElement(tag)
	e.Space = parent.Space
	for pair := range slices.Chunk(attributes, 2) {
		e.CreateAttr(pair[0], pair[1])
	}
	return e
}

// Condition gives a flow one.
func Condition(flow *etree.Element, text string) {
	formal := strings.TrimPrefix(flow.Space+":tFormalExpression", ":")
	Add(flow, "conditionExpression", "xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance", "xsi:type", formal).SetText(text)
}
