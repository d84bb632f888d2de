package bpmn

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/petrel/petrel/petri"
)

// Diagrams show names and hide ids, which modelling tools make up. So what has
// no name goes by its neighbours in everything that is told to a user.

// isNameless reports whether e has no name, and an id like Gateway_0x2nbu7 or a UUID.
func isNameless(e *petri.Element) bool {
	if e.Name != "" {
		return false
	}
	separator, digit := false, false
	for _, c := range []byte(e.ID) {
		separator, digit = separator || c == '_' || c == '-', digit || '0' <= c && c <= '9'
	}
	return e.ID == "" || separator && digit
}

// locate gives nameless elements their whereabouts: the first description that
// fits no other element of the kind, if there is one.
func (d *Definitions) locate() {
	type description struct{ kind, text string }
	fitting := map[description]int{}
	var nameless []*Node
	for n := range d.Nodes() {
		if !isNameless(n.Element) {
			continue
		}
		nameless = append(nameless, n)
		for text := range n.surroundings() {
			fitting[description{n.Kind, text}]++
		}
	}
	for _, n := range nameless {
		for text := range n.surroundings() {
			if fitting[description{n.Kind, text}] == 1 {
				n.Whereabouts = text
				break
			}
		}
	}
	for _, p := range d.Processes {
		if p.Name == "" && strings.Count(p.ID, "-") >= 4 { // users know a process by its id, unless that is a UUID
			p.Whereabouts = atLine(p.Element)
		}
	}
	for _, m := range d.MessageFlows {
		if isNameless(m.Element) {
			m.Whereabouts = between(m.Source, m.Target)
		}
	}
	for n := range d.Nodes() {
		for _, f := range n.Out {
			if isNameless(f.Element) {
				f.Whereabouts = between(f.Source, f.Target)
			}
		}
	}
}

// between describes a flow by its ends, unless one is the edge of a pool.
func between(source, target *Node) string {
	if source == nil || target == nil {
		return ""
	}
	return "from " + source.Mention() + " to " + target.Mention()
}

func atLine(e *petri.Element) string { return "at line " + strconv.Itoa(e.Position.Line) }

// surroundings yields descriptions of where n is, the most telling first.
func (n *Node) surroundings() iter.Seq[string] {
	return func(yield func(string) bool) {
		offer := func(relation string, other *Node) bool {
			return other == nil || other.Name == "" || yield(relation+" "+strconv.Quote(other.Name))
		}
		var before, after *Node
		if len(n.In) == 1 {
			before = n.In[0].Source
		}
		if len(n.Out) == 1 {
			after = n.Out[0].Target
		}
		_ = offer("on", n.Host) && offer("after", before) && offer("before", after) && yield(atLine(n.Element))
	}
}

// Mention names n in a sentence where its kind does not matter.
func (n *Node) Mention() string {
	if n.Whereabouts != "" {
		return "the " + n.String()
	}
	return strconv.Quote(n.Label())
}

// Describe names f as a modeller sees it. Ids of flows are rarely on display,
// so an unnamed flow goes by its ends. The end that a sentence is about can be left out.
func (f *Flow) Describe(about *Node) string {
	text := "the flow"
	if f.Name != "" {
		text += fmt.Sprintf(" %q", f.Name)
	}
	if f.Source != about {
		text += " from " + f.Source.Mention()
	}
	if f.Target != about || f.Source == about {
		text += " to " + f.Target.Mention()
	}
	return text
}
