package values

import (
	"slices"
	"strings"
	"time"

	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
	"github.com/petrel/petrel/translate/classes"
)

// A delay bounds the seconds until a timer first fires. Months vary in length.
type delay struct{ least, most float64 }

func delayOf(w *compile.Watch) (delay, bool) {
	e := w.Event
	if e == nil || e.Trigger != bpmn.Timer || e.Value.Blank() || w.Copy == nil || w.Node.Parallel ||
		slices.ContainsFunc(w.Node.Extensions, func(x bpmn.Extension) bool { return x.Kind == bpmn.Unknown }) {
		return delay{}, false
	}
	text := e.Value.Text
	t := expr.Outline(text, e.Value.Dialect())
	if t != nil && t.Form == expr.Other && t.Name == "duration" && len(t.Operands) == 1 {
		t = t.Operands[0]
	}
	if t != nil && t.Form == expr.Literal {
		text = t.Value.String()
	} else if quoted, ok := strings.CutPrefix(strings.TrimLeft(text, "= "), "@"); ok { // FEEL's temporal literal
		text = strings.Trim(quoted, `" `)
	}
	s, err := bpmn.ParseSchedule(e.Timing, text)
	p := s.Period
	if err != nil || s.Start != nil || s.Times == 0 || p.Months < 0 || p.Seconds < 0 {
		return delay{}, false
	}
	const day = 24 * 60 * 60
	seconds := float64(p.Seconds) + time.Duration(p.Nanoseconds).Seconds()
	return delay{float64(p.Months)*28*day + seconds, float64(p.Months)*31*day + seconds}, true
}

// orderTimers makes each constant timer wait for the shorter ones that were set with it.
func (tr *translation) orderTimers() {
	net := tr.program.Model.Net
	steps, delays, together := map[*compile.Watch][]petri.Transition{}, map[*compile.Watch]delay{}, map[petri.Place][]*compile.Watch{}
	for t := range petri.Transition(len(tr.result)) {
		if i := tr.inscription(t); i.Op == compile.Occur {
			steps[i.Watch] = append(steps[i.Watch], t)
		}
	}
	for _, w := range tr.program.Watches {
		// A timer that does not read its anchor belongs to a handler that the net runs out of turn.
		armed := func(t petri.Transition) bool {
			return slices.ContainsFunc(net.Pre(t), func(arc petri.Arc) bool { return arc.Place == w.Anchor })
		}
		if d, constant := delayOf(w); constant && slices.ContainsFunc(steps[w], armed) {
			delays[w], together[w.Anchor] = d, append(together[w.Anchor], w)
		}
	}
	for _, early := range tr.program.Watches {
		if _, constant := delays[early]; !constant {
			continue
		}
		fired := classes.Location{Variable: &classes.Variable{Name: early.Node.Label() + " has fired", Initial: &classes.False}}
		condition := equal(fired, classes.True)
		if early.Node.Interrupting {
			condition = never
		}
		waits := false
		for _, late := range together[early.Anchor] {
			if delays[early].most < delays[late].least {
				for _, t := range steps[late] {
					earlier, _ := tr.result[t].Guard.(classes.And)
					tr.result[t].Guard, waits = append(earlier, condition), true
				}
			}
		}
		if !waits || early.Node.Interrupting {
			continue
		}
		for _, t := range net.Increasers(early.Anchor) {
			tr.write(t, fired.Variable, "", classes.False)
		}
		for _, t := range steps[early] {
			tr.write(t, fired.Variable, "", classes.True)
		}
	}
}
