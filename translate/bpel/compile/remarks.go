package compile

import (
	"slices"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
)

// abstractions adds to the reader's remarks what the net leaves out.
func (c *compiler) abstractions() []petri.Remark {
	remarks := slices.Clone(c.source.Abstractions)
	if h := c.source.Scope.CompensationHandler; h != nil {
		remarks = append(remarks, petri.Remark{Element: h.Element,
			Text: "the compensation handler of the process is left out, since nothing within the process can call it"})
	}
	if text := c.omission(); text != "" {
		remarks = append(remarks, petri.Remark{Text: text})
	}
	for _, a := range c.source.Activities {
		remark := func(text string) {
			remarks = append(remarks, petri.Remark{Element: a.Base().Element, Text: a.Base().Element.String() + " " + text})
		}
		if slices.ContainsFunc(bpel.Inbounds(a), func(in *bpel.Inbound) bool { return isHidden(in.Endpoint) }) {
			remark("does not name its operation or partner link, so it needs no reply and conflicts with nothing")
		}
		switch a := a.(type) {
		case *bpel.Scope:
			if c.unordered[a] {
				remark("compensates independent scopes concurrently, rather than in reverse order of completion")
			}
			if c.delayed[a] {
				remark("is isolated, and starts only when the links that enter it are determined")
			}
		case *bpel.ForEach:
			if text := c.uncounted(a); text != "" {
				remark(text)
			}
		}
	}
	return remarks
}

// omission tells of the faults that the fault model leaves out if they could
// start a handler. Otherwise they would merely end the process.
func (c *compiler) omission() string {
	if !c.omitsFaults {
		return ""
	}
	for scope := range bpel.All[*bpel.Scope](c.source) {
		undoes := scope != c.source.Scope && (scope.CompensationHandler != nil || c.terminator(scope) != nil)
		switch {
		case c.options.Faults == patterns.NoFaults && (undoes || len(scope.FaultHandlers()) > 0):
			return "faults of data and partners are left out, although they could start a handler; --faults all has them"
		case undoes:
			return "faults that nothing catches are left out unless WSDL declares them, although they could start a compensation or termination handler; --faults all has them"
		}
	}
	return ""
}
