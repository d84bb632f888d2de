package pnml

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/ident"
)

// Write writes the net of m as a standard ptnet, with the ids of [ident.For].
// Read arcs become loops. Inhibitor arcs, which the standard lacks, are marked
// as TAPAAL marks them, and final markings are written as ProM does.
func Write(w io.Writer, m *petri.Model) error {
	n, ids, out := m.Net, ident.For(m.Net), bufio.NewWriter(w)
	fmt.Fprintf(out, `%s<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml">
  <net id="%s" type="http://www.pnml.org/version-2009/grammar/ptnet">
`, xml.Header, ids.Fresh("net"))
	if n.Name() != "" {
		fmt.Fprintf(out, "    %s\n", labelled("name", n.Name()))
	}
	fmt.Fprintf(out, "    <page id=%q>\n", ids.Fresh("page"))
	for p, tokens := range n.Initial() {
		labels := labelled("name", m.PlaceLabel(petri.Place(p)))
		if tokens > 0 {
			labels += labelled("initialMarking", strconv.Itoa(tokens))
		}
		fmt.Fprintf(out, "      <place id=%q>%s</place>\n", ids.Places[p], labels)
	}
	for t, id := range ids.Transitions {
		fmt.Fprintf(out, "      <transition id=%q>%s</transition>\n", id, labelled("name", m.TransitionLabel(petri.Transition(t))))
	}
	writeArcs(out, n, ids)
	out.WriteString("    </page>\n")
	writeFinalMarkings(out, m.Final, ids)
	out.WriteString("  </net>\n</pnml>\n")
	return out.Flush()
}

func labelled(tag, text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder never fails
	return fmt.Sprintf("<%s><text>%s</text></%[1]s>", tag, &escaped)
}

func writeArcs(out *bufio.Writer, n *petri.Net, ids *ident.Table) {
	write := func(source, target, kind string, weight int) {
		end := "/>"
		if weight != 1 {
			end = ">" + labelled("inscription", strconv.Itoa(weight)) + "</arc>"
		}
		fmt.Fprintf(out, "      <arc id=%q source=%q target=%q%s%s\n", ids.Fresh("arc"), source, target, kind, end)
	}
	for t := range petri.Transition(n.NumTransitions()) {
		for _, a := range n.Pre(t) {
			write(ids.Places[a.Place], ids.Transitions[t], "", a.Weight)
		}
		for _, a := range n.Inhibitors(t) {
			write(ids.Places[a.Place], ids.Transitions[t], ` type="inhibitor"`, a.Weight)
		}
		for _, a := range n.Post(t) {
			write(ids.Transitions[t], ids.Places[a.Place], "", a.Weight)
		}
	}
}

func writeFinalMarkings(out *bufio.Writer, markings []petri.Marking, ids *ident.Table) {
	if len(markings) == 0 {
		return
	}
	out.WriteString("    <finalmarkings>\n")
	for _, m := range markings {
		out.WriteString("      <marking>\n")
		for p, tokens := range m {
			if tokens > 0 {
				fmt.Fprintf(out, "        <place idref=%q><text>%d</text></place>\n", ids.Places[p], tokens)
			}
		}
		out.WriteString("      </marking>\n")
	}
	out.WriteString("    </finalmarkings>\n")
}
