package pnml

import (
	"path"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
)

func (r *reader) refuse(e *etree.Element, class, evidence string) {
	r.fail(e, "this is %s (%s); only place/transition nets are read", class, evidence)
}

// refuseExtensions looks below e for whatever restricts or changes firing in a
// way that a place/transition net cannot express. Dropping it would change verdicts.
func (r *reader) refuseExtensions(e *etree.Element) {
	switch e.Tag {
	case "graphics":
		return
	case "toolspecific":
		if xmltree.Attr(e, "tool") == "StochasticPetriNet" {
			r.noteRates()
		}
		return
	case "net":
		switch kind := path.Base(xmltree.Attr(e, "type")); strings.ToLower(kind) {
		case "symmetricnet", "highlevelnet", "pt-hlpng", "hlcorestructure":
			r.refuse(e, "a coloured net", "its type is "+kind)
		}
	case "hlinitialMarking", "hlinscription", "condition":
		r.refuse(e, "a coloured net", "it has <"+e.Tag+">")
	case "readVariable", "writeVariable":
		r.refuse(e, "a data net", "it has <"+e.Tag+">")
	case "delay", "transportArc":
		r.refuse(e, "a timed net", "it has <"+e.Tag+">")
	case "rate", "priority":
		r.noteRates()
	case "transition":
		if guard := xmltree.Attr(e, "guard"); guard != "" && guard != "true" {
			r.refuse(e, "a data net", "the transition has a guard")
		}
		if xmltree.Attr(e, "urgent") == "true" {
			r.refuse(e, "a timed net", "the transition is urgent")
		}
	case "place":
		if age := strings.ReplaceAll(xmltree.Attr(e, "invariant"), " ", ""); age != "" && age != "<inf" {
			r.refuse(e, "a timed net", "the place has an age invariant")
		}
	case "arc", "inputArc", "inhibitorArc":
		if ages := interval(e); ages != "" && ages != "[0,inf)" {
			r.refuse(e, "a timed net", "the arc has the interval "+ages)
		}
	}
	for child := range e.ChildElementsSeq() {
		r.refuseExtensions(child)
	}
}

// noteRates records that a stochastic net is read as its underlying net. PIPE
// gives rates and priorities to every net, so they cannot be a reason to refuse.
func (r *reader) noteRates() {
	r.model.Abstractions = []petri.Remark{{Text: "rates and priorities are ignored: any enabled transition may fire"}}
}
