package values

import (
	"math/big"
	"slices"

	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/compile"
	"github.com/petrel/petrel/translate/classes"
)

// A bound is the next or the final counter value of a forEach, which evaluates them once.
type bound struct {
	loop  *bpel.ForEach
	final bool
}

func (n *net) bound(f *compile.Frame, b bound) classes.Location {
	name := "the counter of " + b.loop.Element.String()
	if b.final {
		name = "the final value of " + b.loop.Element.String()
	}
	whole := func(string) classes.Type { return classes.Type{Numbers: classes.Integers} }
	return classes.Location{Variable: n.local(f, b, classes.Variable{Name: name, TypeOf: whole})}
}

// stated reports whether the bounds of a forEach are constants, so that the net counts for itself.
func (n *net) stated(loop *bpel.ForEach, f *compile.Frame) bool {
	_, start := n.result(loop.Start, f).(classes.Value)
	_, final := n.result(loop.Final, f).(classes.Value)
	return start && final
}

// fromZero reports whether a forEach counts from 0. It then has a round, since no final value is negative.
func (n *net) fromZero(loop *bpel.ForEach, f *compile.Frame) bool {
	start, _ := n.result(loop.Start, f).(classes.Value)
	return start == value("0")
}

func (n *net) begun(loop *bpel.ForEach, f *compile.Frame) classes.Location {
	return classes.Location{Variable: n.local(f, loop, classes.Variable{Name: loop.Element.String() + " has begun a round", Initial: &classes.False})}
}

// begin evaluates the bounds of a forEach, and returns when it has the branches that ins starts.
func (n *net) begin(a *classes.Action, ins compile.Inscription) classes.Condition {
	loop, f := ins.Activity.(*bpel.ForEach), ins.Frame
	a.Writes = []classes.Write{{To: n.bound(f, bound{loop, false}), From: n.result(loop.Start, f)}, {To: n.bound(f, bound{loop, true}), From: n.result(loop.Final, f)}}
	start, final := syntaxOf(loop.Start), syntaxOf(loop.Final)
	a.Writes = append(a.Writes, classes.Write{To: n.begun(loop, f), From: classes.False})
	if !loop.Parallel || n.stated(loop, f) || start == nil || final == nil {
		return nil
	}
	e := n.evaluator(loop.Final, f)
	first, last := n.evaluator(loop.Start, f).operand(start.Root), converted(e.operand(final.Root), true)
	// exceeds returns when there are more than so many counter values.
	exceeds := func(branches int) classes.Condition {
		if first.constant == nil {
			return nil
		}
		return e.compare(last, xpath.GreaterOrEqual, operand{constant: xpath.Number(first.constant.Number() + float64(branches))})
	}
	if exceeds(0) == nil {
		return &classes.Opaque{Text: "the number of branches of " + loop.Element.String()}
	}
	// A sibling also stands for the numbers below its own that have none, and the last for all above.
	var guard classes.And
	siblings := n.branches[address{f, loop}]
	i := slices.Index(siblings, ins.Choice)
	switch zero := n.fromZero(loop, f); {
	case i == 0 && zero:
		return constant(false)
	case i > 1 || i > 0 && !zero:
		guard = append(guard, exceeds(siblings[i-1]))
	}
	if i < len(siblings)-1 {
		guard = append(guard, not(exceeds(ins.Choice)))
	}
	return guard
}

// next returns when a sequential forEach takes the course of ins.
func (n *net) next(ins compile.Inscription) classes.Condition {
	loop, f := ins.Activity.(*bpel.ForEach), ins.Frame
	final, first := n.bound(f, bound{loop, true}), equals(n.begun(loop, f), classes.False)
	more := classes.Condition(classes.Relate{Left: n.bound(f, bound{loop, false}), Relation: classes.AtMost, Right: final})
	// The classes of the final value, which other conditions may share, tell whether there is a first round.
	if start, _ := n.result(loop.Start, f).(classes.Value); n.fromZero(loop, f) {
		more = classes.Or{more, first}
	} else if start.Kind == classes.NumberKind {
		more = classes.Or{classes.And{not(first), more}, classes.And{first, classes.Compare{Location: final, Relation: classes.AtLeast, Value: start}}}
	}
	switch {
	case n.stated(loop, f):
	case ins.Choice == 1:
		return more
	case loop.Branches == nil:
		return not(more)
	}
	return nil
}

// count gives the counter its value in the frame of a round or branch.
func (n *net) count(f *compile.Frame) (all []classes.Write) {
	loop := f.ForEach
	next := n.bound(f.Parent, bound{loop, false})
	from := classes.Source(classes.Copy{From: next})
	if siblings := n.branches[address{f.Parent, loop}]; loop.Parallel {
		from = classes.Copy{From: next, Add: big.NewRat(int64(f.Branch), 1)}
		if start, constant := n.result(loop.Start, f.Parent).(classes.Value); constant && start.Rat() != nil {
			from = numberValue(new(big.Rat).Add(start.Rat(), big.NewRat(int64(f.Branch), 1)))
		}
		if !n.stated(loop, f.Parent) && f.Branch == slices.Max(siblings)-1 { // it stands for the branches that the net lacks
			from = classes.Computed{Text: next.Variable.Name}
		}
	}
	if n.relevant[loop.Counter] {
		all = append(all, classes.Write{To: classes.Location{Variable: n.value(f, loop.Counter)}, From: from})
	}
	if !loop.Parallel {
		all = append(all, classes.Write{To: next, From: classes.Copy{From: next, Add: big.NewRat(1, 1)}}, classes.Write{To: n.begun(loop, f.Parent), From: classes.True})
	}
	return all
}

// cutRounds lets a loop that has a copy of its body for each round leave after the last
// copy whatever the data. That step stands for the rounds which the net lacks.
func (n *net) cutRounds(actions []classes.Action) {
	net := n.program.Model.Net
	for _, o := range n.program.Overflows {
		reached, ok := o.Reached.(petri.AtMost)
		if !ok || o.Inscription.Op != compile.Test && o.Inscription.Op != compile.Next {
			continue
		}
		for _, t := range net.Postset(reached.Sum[0].Place) {
			ins := n.program.Inscriptions[net.Inscription(t)]
			if ins.Op != o.Inscription.Op || ins.Raise != nil {
				continue
			}
			actions[t] = classes.Action{Guard: classes.Or{actions[t].Guard, &classes.Opaque{Text: "the further rounds of " + o.Element.String()}}}
			for _, v := range n.visits {
				for _, a := range v.accesses {
					if a.mode >= writes && n.relevant[a.variable] && bpel.Encloses(ins.Activity, v.activity) && !bpel.Encloses(ins.Activity, a.variable.Scope) {
						actions[t].Writes = append(actions[t].Writes, n.forget(ins.Frame, a.variable, "the value of "+a.variable.Name+" after further rounds"))
					}
				}
			}
		}
	}
}
