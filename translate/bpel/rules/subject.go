package rules

import (
	"encoding/xml"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/petrel/petrel/internal/lint"
	"github.com/petrel/petrel/internal/xml/xsd"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/wsdl"
)

type reporter = lint.Reporter

// A subject is a process, with what several rules need to know of it.
type subject struct {
	*bpel.Process
	schemas *xsd.Set
	imports coverage
	uses    []*use
	specs   []spec
	// expressions has the XPath expressions and queries that could be parsed.
	expressions []expression
}

func newSubject(p *bpel.Process) *subject {
	s := &subject{
		Process: p, schemas: p.Definitions.SchemaSet(), imports: coverageOf(p),
		uses: usesOf(p), specs: specsOf(p), expressions: expressionsOf(p),
	}
	s.imports.exhaustive = !s.imports.failed && (!s.imports.searched || len(s.dangling()) == 0)
	return s
}

// describe names a type as a variable or part has it.
func describe(t wsdl.Type) string {
	switch {
	case t.Message.Local != "":
		return "message type " + t.Message.Local
	case t.Element.Local != "":
		return "element " + t.Element.Local
	}
	return "type " + t.Schema.Local
}

// contrast describes two types, with their namespaces if only those differ.
func contrast(a, b wsdl.Type) (string, string) {
	if describe(a) != describe(b) {
		return describe(a), describe(b)
	}
	in := func(t wsdl.Type) string {
		return fmt.Sprintf("%s in %q", describe(t), t.Message.Space+t.Element.Space+t.Schema.Space)
	}
	return in(a), in(b)
}

// kinds counts the names that t has; one in a valid declaration.
func kinds(t wsdl.Type) int {
	return len(filter([]xml.Name{t.Message, t.Element, t.Schema}, func(n xml.Name) bool { return n.Local != "" }))
}

// typed reports whether v has one type and that is defined, so that a mismatch is not an echo of another finding.
func (s *subject) typed(v *bpel.Variable) bool {
	return v != nil && kinds(v.Type) == 1 &&
		(v.Message != nil || s.schemas.Type(v.Type.Schema) != nil || s.schemas.Lookup(xsd.KindElement, v.Type.Element) != nil)
}

func at(n bpel.Node) petri.Position { return n.Element.Position }
func line(n bpel.Node) int          { return n.Element.Position.Line }
func label(a bpel.Activity) string  { return a.Base().Element.String() }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// list quotes the names of the first few items.
func list[T any](items []T, name func(T) string) string {
	const most = 8
	if len(items) == 0 {
		return "none"
	}
	var names []string
	for _, item := range items[:min(most, len(items))] {
		names = append(names, strconv.Quote(name(item)))
	}
	if len(items) > most {
		names = append(names, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(names, ", ")
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// repeats yields each item whose key an earlier one has, with the first such one.
func repeats[T any, K comparable](items []T, key func(T) K) iter.Seq2[T, T] {
	return func(yield func(again, first T) bool) {
		seen := map[K]T{}
		for _, item := range items {
			if first, repeated := seen[key(item)]; !repeated {
				seen[key(item)] = item
			} else if !yield(item, first) {
				return
			}
		}
	}
}

type check = func(*subject, *reporter)
