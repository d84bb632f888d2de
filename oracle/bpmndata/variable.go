package bpmndata

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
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

// A memory holds the variables of one process instance.
type memory map[string]expr.Value

// set gives a variable a value, unless an extension may still change it.
func (d *data) set(i *compile.Instance, name string, v expr.Value) {
	if u, _ := d.memories[i.Index][name].(unknown); u.lasting {
		return
	}
	changed := memory{}
	maps.Copy(changed, d.memories[i.Index])
	changed[name], d.memories[i.Index] = v, changed
}

// An evaluator evaluates the expressions of one node in one state.
type evaluator struct {
	*data
	world *explore.World
	site  compile.Site
	node  *bpmn.Node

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
	if e.node.Scope.Process == e.site.Instance.Process || e.world.Assume(SharedVariables) {
		return nil
	}
	return unsupported(e.node.Position, "variables in a called process, which are not assumed to be its caller's")
}

func (e evaluator) lookup(name string) (expr.Value, error) {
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
	value, err := e.read(e.site.Instance, e.node, name)
	return value, cmp.Or(err, e.shares())
}

// evaluate applies use to the parsed expression. Its error quotes the expression.
func evaluate[T any](e evaluator, x *bpmn.Expression, use func(*expr.Expr, expr.Lookup) (T, error)) (T, error) {
	var result T
	if x.Blank() {
		return result, unsupported(cmp.Or(x, &bpmn.Expression{Position: e.node.Position}).Position, "a blank expression at %s", e.node.Element)
	}
	f := e.formulas[formulaKey{x.Text, x.Language}]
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
