package bpmndata

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// valueOf returns nil if v has a number that is out of range.
func valueOf(v suite.Value) expr.Value {
	switch v.Kind {
	case suite.Boolean:
		return expr.Bool(v.Text == "true")
	case suite.Null:
		return expr.Null{}
	case suite.Number:
		return expr.ParseNumber(v.Text)
	case suite.List:
		list := &expr.List{}
		for _, item := range v.Items {
			list.Items = append(list.Items, valueOf(item))
		}
		if slices.Contains(list.Items, nil) {
			return nil
		}
		return list
	case suite.Object:
		object := &expr.Object{Fields: map[string]expr.Value{}}
		for _, field := range v.Fields {
			if object.Fields[field.Name] = valueOf(field.Value); object.Fields[field.Name] == nil {
				return nil
			}
		}
		return object
	}
	return expr.String(v.Text)
}

// observed returns a value as a suite writes it.
func observed(v expr.Value) suite.Value {
	switch v := v.(type) {
	case expr.String:
		return suite.Value{Text: string(v)}
	case expr.Bool:
		return suite.Value{Kind: suite.Boolean, Text: v.String()}
	case expr.Null:
		return suite.Value{Kind: suite.Null, Text: v.String()}
	case *expr.List:
		list := suite.Value{Kind: suite.List}
		for _, item := range v.Items {
			list.Items = append(list.Items, observed(item))
		}
		return list
	case *expr.Object:
		object := suite.Value{Kind: suite.Object}
		for _, name := range slices.Sorted(maps.Keys(v.Fields)) {
			object.Fields = append(object.Fields, suite.Variable{Name: name, Value: observed(v.Fields[name])})
		}
		return object
	}
	if !json.Valid([]byte(v.String())) { // such as NaN
		return suite.Value{Text: v.String()}
	}
	return suite.Value{Kind: suite.Number, Text: v.String()}
}

// A memory holds the variables of one scope.
type memory map[string]expr.Value

func memoryWith(variables []suite.Variable, at petri.Position) (memory, error) {
	m := memory{}
	for _, v := range variables {
		value := valueOf(v.Value)
		if value == nil || v.Name == everyVariable || v.Name[0] == broughtBy[0] {
			return m, unsupported(at, "the variable %q, which has a number that is out of range or no name", v.Name)
		}
		m[v.Name] = value
	}
	return m, nil
}

// home returns the scope that has the variable which a name stands for in c.
func home(c *compile.Copy, name string) *compile.Copy {
	for !isClosed(c) && declaring(c.Owner, name, bpmn.InputMapping, bpmn.InitialValue) == nil {
		c = c.Outer.Copy
	}
	return c
}

func (d *data) memoryOf(c *compile.Copy) memory {
	if index, kept := d.copies[c]; kept {
		return d.memories[index]
	}
	return nil
}

// set gives a variable of c a value, or removes it for nil.
func (d *data) set(c *compile.Copy, name string, v expr.Value) {
	changed := memory{}
	maps.Copy(changed, d.memoryOf(c))
	if changed[name] = v; v == nil {
		delete(changed, name)
	}
	d.memories[d.copies[c]] = changed
}

// read returns the value of a variable as c sees it, or nil if it has none.
func (d *data) read(c *compile.Copy, name string) (expr.Value, error) {
	return known(name, cmp.Or(d.memoryOf(d.roots[c.Outer.Instance.Index])[everyVariable], d.memoryOf(home(c, name))[name]))
}

func known(name string, value expr.Value) (expr.Value, error) {
	if u, hidden := value.(unknown); hidden {
		return nil, dataerr.Unsupportedf("%s, whose value depends on the %s in line %d", name, u.by.Name, u.by.Position.Line)
	}
	return value, nil
}

// store sets a variable on behalf of the node.
func (e evaluator) store(name string, v expr.Value) { e.set(home(e.site.Copy, name), name, v) }

// An evaluator evaluates the expressions of one node in one state.
type evaluator struct {
	*data
	world *explore.World
	site  compile.Site
	node  *bpmn.Node

	// locals are variables that only the node sees. If strict is set, it is an error to read one that has no value.
	locals memory
	strict bool

	gateway compile.GatewayState
	// completing counts the instance that has just ended as completed.
	completing bool
	// upcoming marks a test before an iteration, which sees the number of those so far however they are counted.
	upcoming bool
}

func (d *data) at(w *explore.World, site compile.Site, n *bpmn.Node) evaluator {
	return evaluator{data: d, world: w, site: site, node: n}
}

// shares returns an error if the node is in a called process, and may not use its caller's variables.
func (e evaluator) shares() error {
	c := e.site.Copy
	for !isClosed(c) && c.Owner.Call == nil {
		c = c.Outer.Copy
	}
	if isClosed(c) || e.world.Assume(SharedVariables) {
		return nil
	}
	return unsupported(e.node.Position, "variables in a called process, which are not assumed to be its caller's")
}

func (e evaluator) lookup(name string) (expr.Value, error) {
	e.use.note(name, 0)
	if value := e.locals[name]; value != nil {
		return known(name, value)
	}
	if value, ok := e.gateway.Lookup(name); ok {
		return value, nil
	}
	if it := e.site.Iteration; it != nil {
		c := e.counters[it.Counter]
		if e.completing {
			c.completed++
		}
		if n, ok := c.attribute(name, it); ok && n < 0 {
			return nil, dataerr.Unsupportedf("%s, where the instances cannot be told apart", name)
		} else if ok {
			if name == loopCounter && !e.upcoming && !e.world.Assume(LoopsCountFromOne) && e.fromZero {
				n--
			}
			return expr.Int(n), nil
		}
	}
	if it := binder(e.site, name); it != nil {
		return e.element(it)
	}
	if e.site.Instance == nil {
		return nil, nil
	}
	value, err := e.read(e.site.Copy, name)
	if value == nil && err == nil && e.strict {
		err = dataerr.Unsupportedf("%s, which has no value", name)
	}
	return value, cmp.Or(err, e.shares())
}

// evaluate applies use to the parsed expression. Its error quotes the expression.
func evaluate[T any](e evaluator, x *bpmn.Expression, use func(*expr.Expr, expr.Lookup) (T, error)) (T, error) {
	var result T
	if x.Blank() {
		return result, unsupported(cmp.Or(x, &bpmn.Expression{Position: e.node.Position}).Position, "a blank expression at %s", e.node.Element)
	}
	f := e.formula(x)
	err := f.err
	if err == nil {
		var unreadable error
		result, err = use(f.Expr, func(name string) (expr.Value, bool) {
			value, err := e.lookup(name)
			unreadable = cmp.Or(unreadable, err)
			return value, value != nil
		})
		err = cmp.Or(unreadable, err)
	}
	if err != nil {
		return result, fmt.Errorf("%s: cannot evaluate %q at %s: %w", x.Position, x.Text, e.node.Element, err)
	}
	return result, nil
}

func (e evaluator) condition(x *bpmn.Expression) (bool, error) {
	return evaluate(e, x, (*expr.Expr).Condition)
}

func (e evaluator) value(x *bpmn.Expression) (expr.Value, error) {
	return evaluate(e, x, (*expr.Expr).Eval)
}
