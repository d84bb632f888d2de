package bpmndata

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/internal/oracle/explore"
	"github.com/petrel/petrel/internal/oracle/suite"
	"github.com/petrel/petrel/internal/translate/bpmn"
	"github.com/petrel/petrel/internal/translate/bpmn/compile"
)

// A variable has a scalar value, or is a list or an object. Expressions cannot
// look into those, but a multi-instance activity can range over a list.
type variable struct {
	value expr.Value
	list  bool
	items int
}

func variableOf(v suite.Value) variable {
	switch v.Kind {
	case suite.String:
		return variable{value: expr.String(v.Text)}
	case suite.Boolean:
		return variable{value: expr.Bool(v.Text == "true")}
	case suite.Null:
		return variable{value: expr.Null{}}
	case suite.Number:
		if n, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
			return variable{value: expr.Int(n)}
		}
		if f, err := strconv.ParseFloat(v.Text, 64); err == nil {
			return variable{value: expr.Float(f)}
		}
	}
	return variable{list: v.Kind == suite.List, items: len(v.Items)}
}

func (v variable) key() string { return fmt.Sprintf("%T %v %t %d", v.value, v.value, v.list, v.items) }

// A memory holds the variables of one process instance.
type memory map[string]variable

func (m memory) with(name string, v variable) memory {
	changed := make(memory, len(m)+1)
	maps.Copy(changed, m)
	changed[name] = v
	return changed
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
			return expr.Int(n), nil
		}
	}
	if e.site.Instance == nil {
		return nil, nil
	}
	v, set := e.memories[e.site.Instance.Index][name]
	switch {
	case set && v.value == nil:
		return nil, dataerr.Unsupportedf("%s, which is a list or an object", name)
	case !set && e.site.Iteration != nil && e.site.Iteration.Loop.Collection != "":
		return nil, dataerr.Unsupportedf("%s, which is not set and may stand for an element of a collection", name)
	}
	return v.value, e.shares()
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
