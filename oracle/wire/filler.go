package wire

import (
	"slices"
	"strings"

	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/translate/bpel"
)

const maxFillers = 4

// Fillers returns texts that p may need in fields which no condition tests: the
// keys that it makes up for its correlation sets, and values for its timers.
func Fillers(p *bpel.Process) []string {
	initiators := map[string]bool{}
	sends := func(payload bpel.Payload, correlations []*bpel.Correlation) {
		if !slices.ContainsFunc(correlations, func(c *bpel.Correlation) bool { return c.Initiate != bpel.InitiateNo }) {
			return
		}
		if payload.Variable != nil {
			initiators[payload.Variable.Name] = true
		}
		for _, part := range payload.Parts {
			initiators[part.Variable.Name] = true
		}
	}
	for invoke := range bpel.All[*bpel.Invoke](p) {
		sends(invoke.Input, invoke.Correlations)
	}
	for reply := range bpel.All[*bpel.Reply](p) {
		sends(reply.Payload, reply.Correlations)
	}
	var texts []string
	add := func(text string) {
		if text != "" && len(texts) < maxFillers && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	for _, e := range p.Expressions {
		if _, known := Constant(e); !known {
			// A date in the past means the same on whatever day an engine is tested.
			add(map[bpel.Use]string{bpel.UseDuration: "PT5S", bpel.UseDeadline: "2000-01-01T00:00:00Z"}[e.Use])
		}
	}
	for assign := range bpel.All[*bpel.Assign](p) {
		for _, c := range assign.Copies {
			if !initiators[target(c.To)] {
				continue
			}
			text, _ := Constant(c.From.Expression)
			if c.From.Literal != nil {
				text = strings.TrimSpace(xpath.NodeOf(c.From.Literal).String())
			}
			add(text)
		}
	}
	return texts
}

// target returns the name of the variable that a copy writes, or "".
func target(to *bpel.Spec) string {
	if to.Variable != nil {
		return to.Variable.Name
	}
	if syntax, _ := to.Expression.Parse(); syntax != nil && len(syntax.Variables()) > 0 {
		name, _, _ := strings.Cut(syntax.Variables()[0].Local, ".")
		return name
	}
	return ""
}

// Constant returns the text that e, which may be nil, gives whatever the data.
func Constant(e *bpel.Expression) (text string, ok bool) {
	syntax, err := e.Parse()
	if syntax == nil || err != nil {
		return "", false
	}
	value, err := syntax.Eval(&xpath.Env{})
	if err != nil {
		return "", false
	}
	return strings.TrimSpace(value.String()), true
}
