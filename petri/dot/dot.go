// Package dot writes nets in Graphviz's language.
package dot

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/internal/picture"
)

// Write draws the net of m, with a cluster for each element of a process. Read
// arcs are dashed lines, and inhibitor arcs end in a circle.
func Write(w io.Writer, m *petri.Model) error {
	pic := picture.Of(m)
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "digraph %s {\n  graph [fontname=Helvetica];\n  node [fontname=Helvetica, fontsize=10];\n", quote(m.Net.Name()))
	writeGroup(out, pic.Root, "  ")
	for _, e := range pic.Edges {
		attributes := map[picture.EdgeKind][]string{
			picture.ReadArc:      {"style=dashed", "dir=none"},
			picture.InhibitorArc: {"arrowhead=odot"},
		}[e.Kind]
		if e.Weight != 1 {
			attributes = append(attributes, fmt.Sprintf("label=%d", e.Weight))
		}
		fmt.Fprintf(out, "  %s -> %s", e.From.ID, e.To.ID)
		if attributes != nil {
			fmt.Fprintf(out, " [%s]", strings.Join(attributes, ", "))
		}
		out.WriteString(";\n")
	}
	out.WriteString("}\n")
	return out.Flush()
}

func writeGroup(out *bufio.Writer, g *picture.Group, indent string) {
	for _, n := range g.Nodes {
		if n.IsPlace {
			fmt.Fprintf(out, "%s%s [shape=circle, width=0.3, label=%s, xlabel=%s, tooltip=%s];\n", indent, n.ID, quote(n.Tokens), quote(n.Label), quote(n.Name))
		} else {
			fmt.Fprintf(out, "%s%s [shape=box, height=0.3, label=%s, tooltip=%s];\n", indent, n.ID, quote(n.Label), quote(n.Name))
		}
	}
	for _, inner := range g.Groups {
		fmt.Fprintf(out, "%ssubgraph cluster_%s {\n%[1]s  label=%[3]s;\n", indent, inner.ID, quote(inner.Label))
		writeGroup(out, inner, indent+"  ")
		fmt.Fprintf(out, "%s}\n", indent)
	}
}

// quote also escapes ampersands, since Graphviz expands entities in labels.
func quote(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace(text) + `"`
}
