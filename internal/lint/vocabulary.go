package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
)

// Meant returns the name that word is a misspelling of, or "". A name may
// differ in case, and by one letter in four, but by no more than two.
func Meant(word string, names []string) string {
	best, least := "", 3
	for _, name := range names {
		if len(word) > len(name)+2 {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(name)); d < least && d <= len(name)/4 {
			best, least = name, d
		}
	}
	return best
}

// A Vocabulary says what the elements of an XML language may have: for each, its
// attributes, a bar, and its children. A child that ends in ? stands at most
// once, and so do alternatives with commas between them. What is in another
// namespace, or inside an element without an entry, is not checked.
type Vocabulary map[string]string

// A Stray is an attribute or child that the vocabulary does not allow.
type Stray struct {
	// In is the element that has it, and At that element or the child itself.
	In, At     *etree.Element
	Name, Text string
	// Fatal marks what is plainly meant to have an effect that it does not get: a
	// misspelling, a repetition, or an element of the language in the wrong place.
	Fatal bool
}

// Check returns the strays in e and below it.
func (v Vocabulary) Check(e *etree.Element) []Stray {
	entry, listed := v[e.Tag]
	if !listed {
		return nil
	}
	attributes, children, _ := strings.Cut(entry, "|")
	var strays []Stray
	for _, a := range e.Attr {
		if a.Space == "" && a.Key != "xmlns" && groupOf(attributes, a.Key) == "" {
			strays = append(strays, stray(e, e, a.Key, "attribute "+a.Key, attributes))
		}
	}
	seen := map[string]bool{}
	for child := range e.ChildElementsSeq() {
		if !xmltree.InParentSpace(child) {
			continue
		}
		switch group := groupOf(children, child.Tag); {
		case group == "":
			s := stray(e, child, child.Tag, "child <"+child.Tag+">", children)
			_, known := v[child.Tag]
			s.Fatal = s.Fatal || known
			strays = append(strays, s)
			continue
		case !strings.HasSuffix(group, "?") || isBlank(child):
		case seen[group]:
			names := strings.ReplaceAll(strings.TrimSuffix(group, "?"), ",", "> or <")
			strays = append(strays, Stray{e, child, child.Tag, fmt.Sprintf("<%s> takes only one <%s>; merge or remove this one", e.Tag, names), true})
		default:
			seen[group] = true
		}
		strays = append(strays, v.Check(child)...)
	}
	return strays
}

// isBlank reports whether e says nothing, as the placeholders that designers leave behind.
func isBlank(e *etree.Element) bool {
	return len(e.ChildElements()) == 0 && strings.TrimSpace(xmltree.Text(e)) == "" &&
		!slices.ContainsFunc(e.Attr, func(a etree.Attr) bool { return a.Space == "" && a.Key != "id" && a.Key != "language" })
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" ,?", c) })
}

// groupOf returns the item of a list that names word, or "".
func groupOf(list, word string) string {
	for group := range strings.FieldsSeq(list) {
		if strings.Contains(group, word) && slices.Contains(words(group), word) {
			return group
		}
	}
	return ""
}

func stray(in, at *etree.Element, name, what, allowed string) Stray {
	if meant := Meant(name, words(allowed)); meant != "" {
		return Stray{in, at, name, fmt.Sprintf("<%s> has no %s; did you mean %s?", in.Tag, what, meant), true}
	}
	return Stray{in, at, name, fmt.Sprintf("<%s> has no %s; move or remove it, or give a vendor's name its prefix", in.Tag, what), false}
}
