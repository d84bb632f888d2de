// Package pnml reads and writes place/transition nets in PNML (ISO/IEC 15909-2).
//
// The reader also takes the dialects of ProM, pm4py, WoPeD, PIPE, TINA and
// TAPAAL. Most of them write no namespace, so elements go by local name.
package pnml

import (
	"slices"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/input"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
)

// Read returns the net in doc. Nodes are named by their ids; their labels are
// the names of their origins.
func Read(doc *xmltree.Document) (*petri.Model, error) {
	nets := doc.Root.SelectElements("net")
	if len(nets) != 1 {
		return nil, doc.Errorf(doc.Root, "the file holds %d nets; save exactly one in a file", len(nets))
	}
	// The net takes about twice the bytes of its text.
	if err := input.Charge(doc.FS, int64(2*len(doc.Text))); err != nil {
		return nil, err
	}
	r := &reader{
		doc: doc, model: &petri.Model{Language: petri.PNML}, noted: map[string]bool{},
		nodes: map[string]*node{}, consumed: map[link]int{}, tested: map[link]int{},
	}
	r.net.Name = xmltree.Attr(nets[0], "id")
	r.screen(doc.Root)
	r.page(nets[0], false)
	for _, e := range r.arcs {
		r.arc(e)
	}
	r.addReadArcs()
	r.model.Final = r.finalMarkings(nets[0])
	if r.err != nil {
		return nil, r.err
	}
	r.model.Net = withCapacities(r.net.Build(), r.capacities)
	return r.model, nil
}

// A reader keeps its first error and carries on harmlessly.
type reader struct {
	doc   *xmltree.Document
	err   error
	model *petri.Model
	net   petri.Builder

	nodes            map[string]*node
	arcs             []*etree.Element
	capacities       []petri.Arc
	consumed, tested map[link]int
	final            petri.Marking // as the places themselves declare it
	colour           string        // PIPE's name for the one kind of token seen so far
	priority         *string       // of the first transition
	noted            map[string]bool
}

type nodeKind uint8

const (
	placeNode nodeKind = iota
	transitionNode
	referenceNode
	refinedNode // a WoPeD transition that a page replaces
)

type node struct {
	kind   nodeKind
	index  int32
	source *etree.Element
}

func (r *reader) fail(e *etree.Element, format string, args ...any) {
	if r.err == nil {
		r.err = r.doc.Errorf(e, format, args...)
	}
}

// page reads the nodes of a net or page. WoPeD puts a subprocess into a net
// inside a page that has the id of the transition it refines, and repeats there
// the places around that transition.
func (r *reader) page(page *etree.Element, subprocess bool) {
	var inner []*etree.Element
	refined := map[string]bool{}
	for e := range page.ChildElementsSeq() {
		if e.Tag == "page" || e.Tag == "net" {
			inner = append(inner, e)
			if net := e.SelectElement("net"); net != nil && net.SelectElement("transition") != nil {
				refined[xmltree.Attr(e, "id")] = true
			}
		}
	}
	for e := range page.ChildElementsSeq() {
		id := xmltree.Attr(e, "id")
		switch e.Tag {
		case "place":
			if outer := r.nodes[id]; !subprocess || outer == nil || outer.kind != placeNode {
				r.place(e, id)
			}
		case "transition":
			if refined[id] {
				r.declare(e, refinedNode, 0)
			} else {
				r.declare(e, transitionNode, int32(r.net.AddTransition(id, r.origin(e))))
			}
		case "referencePlace", "referenceTransition":
			r.declare(e, referenceNode, 0)
		case "arc", "inputArc", "outputArc", "inhibitorArc":
			r.arcs = append(r.arcs, e)
		}
	}
	for _, e := range inner {
		r.page(e, e.Tag == "net")
	}
}

func (r *reader) origin(e *etree.Element) petri.Origin {
	name, _ := label(e, "name")
	return petri.Origin{Element: &petri.Element{Kind: e.Tag, Name: name, ID: xmltree.Attr(e, "id"), Position: r.doc.Position(e)}}
}

func (r *reader) declare(e *etree.Element, kind nodeKind, index int32) {
	id := xmltree.Attr(e, "id")
	if id == "" {
		r.fail(e, "<%s> has no id", e.Tag)
	} else if first := r.nodes[id]; first != nil {
		r.fail(e, "the id %q is already used at line %d", id, r.doc.Position(first.source).Line)
	}
	r.nodes[id] = &node{kind, index, e}
}

func (r *reader) place(e *etree.Element, id string) {
	p := r.net.AddPlace(id, r.origin(e))
	r.declare(e, placeNode, int32(p))
	r.net.Mark(p, r.count(e, "initialMarking", 0))
	r.final = append(r.final, r.count(e, "finalMarking", 0))
	if capacity := r.count(e, "capacity", 0); capacity > 0 {
		if r.count(e, "initialMarking", 0) > capacity {
			r.fail(e, "place %q starts with more tokens than its capacity of %d", id, capacity)
		}
		r.capacities = append(r.capacities, petri.Arc{Place: p, Weight: capacity})
	}
}

// resolve returns the node that an attribute of e names, or nil after an error.
func (r *reader) resolve(e *etree.Element, attribute string) *node {
	var followed []*node
	for {
		id := xmltree.Attr(e, attribute)
		n := r.nodes[id]
		switch {
		case n == nil:
			r.fail(e, "the %s of <%s>, %q, is no place or transition of the net", attribute, e.Tag, id)
			return nil
		case n.kind != referenceNode:
			for _, reference := range followed {
				*reference = *n // so that a long chain is walked once
			}
			return n
		case r.err != nil || len(followed) > len(r.nodes):
			r.fail(e, "the reference %q leads into a cycle", id)
			return nil
		}
		followed, e, attribute = append(followed, n), n.source, "ref"
	}
}

// finalMarkings reads the annotation of ProM and pm4py, which write a marking
// without tokens where they know none.
func (r *reader) finalMarkings(net *etree.Element) []petri.Marking {
	var markings []petri.Marking
	for _, e := range net.FindElements("finalmarkings/*") {
		marking, tokens := make(petri.Marking, r.net.NumPlaces()), 0
		for _, entry := range e.ChildElements() {
			n := r.resolve(entry, "idref")
			if n == nil || n.kind != placeNode {
				r.fail(entry, "the final marking names something that is no place")
				return nil
			}
			marking[n.index] += r.number(entry, r.understood(labelText(entry)))
			tokens += marking[n.index]
		}
		if tokens > 0 {
			markings = append(markings, marking)
		}
	}
	if markings == nil && slices.ContainsFunc(r.final, func(tokens int) bool { return tokens > 0 }) {
		return []petri.Marking{r.final}
	}
	return markings
}
