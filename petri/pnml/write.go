package pnml

import (
	"io"
	"strconv"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/ident"
)

// Write writes the net of m as a standard ptnet, with the ids of [ident.For].
// Read arcs become loops. Inhibitor arcs, which the standard lacks, are marked
// as TAPAAL marks them, and final markings are written as ProM does.
func Write(w io.Writer, m *petri.Model) error {
	n, ids := m.Net, ident.For(m.Net)
	doc := etree.NewDocument()
	doc.CreateProcInst("xml", `version="1.0" encoding="UTF-8"`)
	root := doc.CreateElement("pnml")
	root.CreateAttr("xmlns", "http://www.pnml.org/version-2009/grammar/pnml")
	net := identified(root, "net", ids.Fresh("net"))
	net.CreateAttr("type", "http://www.pnml.org/version-2009/grammar/ptnet")
	if n.Name() != "" {
		addLabel(net, "name", n.Name())
	}
	page := identified(net, "page", ids.Fresh("page"))
	for p, tokens := range n.Initial() {
		place := identified(page, "place", ids.Places[p])
		addLabel(place, "name", m.PlaceLabel(petri.Place(p)))
		if tokens > 0 {
			addLabel(place, "initialMarking", strconv.Itoa(tokens))
		}
	}
	for t, id := range ids.Transitions {
		addLabel(identified(page, "transition", id), "name", m.TransitionLabel(petri.Transition(t)))
	}
	addArcs(page, n, ids)
	addFinalMarkings(net, m.Final, ids)
	doc.Indent(2)
	_, err := doc.WriteTo(w)
	return err
}

func identified(parent *etree.Element, tag, id string) *etree.Element {
	e := parent.CreateElement(tag)
	e.CreateAttr("id", id)
	return e
}

func addLabel(parent *etree.Element, tag, text string) {
	parent.CreateElement(tag).CreateElement("text").SetText(text)
}

func addArcs(page *etree.Element, n *petri.Net, ids *ident.Table) {
	add := func(source, target string, weight int) *etree.Element {
		arc := identified(page, "arc", ids.Fresh("arc"))
		arc.CreateAttr("source", source)
		arc.CreateAttr("target", target)
		if weight != 1 {
			addLabel(arc, "inscription", strconv.Itoa(weight))
		}
		return arc
	}
	for t := range petri.Transition(n.NumTransitions()) {
		for _, a := range n.Pre(t) {
			add(ids.Places[a.Place], ids.Transitions[t], a.Weight)
		}
		for _, a := range n.Inhibitors(t) {
			add(ids.Places[a.Place], ids.Transitions[t], a.Weight).CreateAttr("type", "inhibitor")
		}
		for _, a := range n.Post(t) {
			add(ids.Transitions[t], ids.Places[a.Place], a.Weight)
		}
	}
}

func addFinalMarkings(net *etree.Element, markings []petri.Marking, ids *ident.Table) {
	if len(markings) == 0 {
		return
	}
	list := net.CreateElement("finalmarkings")
	for _, m := range markings {
		marking := list.CreateElement("marking")
		for p, tokens := range m {
			if tokens > 0 {
				place := marking.CreateElement("place")
				place.CreateAttr("idref", ids.Places[p])
				place.CreateElement("text").SetText(strconv.Itoa(tokens))
			}
		}
	}
}
