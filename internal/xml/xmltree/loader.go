package xmltree

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/input"
	"github.com/petrel/petrel/petri"
)

// What a token and an attribute take in the tree, beside their text.
const (
	tokenBytes     = 128
	attributeBytes = 96
)

// A loader builds the tree from the raw tokens of encoding/xml, and checks what
// that leaves unchecked: nesting, prefixes and repeated attributes.
type loader struct {
	doc *Document
	// The current token stands in the text from start to end, at the position at.
	start, end int
	at         petri.Position

	open  *etree.Element
	depth int
	// pending collects adjacent text and CDATA sections, which XPath sees as one node.
	pending  []byte
	defaults map[string][]xml.Attr
}

func (l *loader) load() error {
	decoder := tokenise(l.doc.Text)
	for {
		l.start, l.at = l.end, l.positionOf(l.end)
		token, err := decoder.RawToken()
		l.end = int(decoder.InputOffset())
		if err == io.EOF {
			return l.finish()
		} else if err != nil {
			return l.explain(err)
		}
		start, _ := token.(xml.StartElement)
		if err := input.Charge(l.doc.FS, int64(tokenBytes+l.end-l.start)+attributeBytes*int64(len(start.Attr))); err != nil {
			return err
		}
		if err := l.add(token); err != nil {
			return err
		}
	}
}

// positionOf takes an offset that is not before the current token.
func (l *loader) positionOf(offset int) petri.Position {
	at, passed := l.at, l.doc.Text[l.start:offset]
	if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
		at.Line, at.Column, passed = at.Line+bytes.Count(passed, []byte("\n")), 1, passed[last+1:]
	}
	at.Column += utf8.RuneCount(passed)
	return at
}

func (l *loader) malformed(offset int, format string, args ...any) error {
	return diag.Errorf(l.positionOf(offset), "not well-formed XML: "+format, args...)
}

func (l *loader) finish() error {
	switch {
	case l.depth > 0:
		return l.malformed(l.end, "the file ends inside <%s>, opened at line %d", l.open.FullTag(), l.doc.starts[l.open].line)
	case l.doc.Root == nil:
		return l.malformed(l.end, "the file has no root element")
	}
	return nil
}

func (l *loader) add(token xml.Token) (err error) {
	if text, ok := token.(xml.CharData); ok {
		if l.depth > 0 {
			l.pending = append(l.pending, text...)
		} else if len(bytes.TrimSpace(text)) > 0 {
			return l.malformed(l.start, "text outside the root element")
		}
		return nil
	}
	if len(l.pending) > 0 {
		l.open.AddChild(&etree.CharData{Data: string(l.pending)})
		l.pending = l.pending[:0]
	}
	switch t := token.(type) {
	case xml.StartElement:
		return l.enter(t)
	case xml.EndElement:
		return l.leave(qualified(t.Name))
	case xml.Comment:
		l.open.CreateComment(string(t))
	case xml.ProcInst:
		if t.Target != "xml" {
			l.open.CreateProcInst(t.Target, string(t.Inst))
		}
	case xml.Directive:
		if l.doc.Root != nil {
			return l.misplaced()
		}
		if l.defaults, err = attributeDefaults(t); err != nil {
			return l.malformed(l.start, "%v", err)
		}
	}
	return nil
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

func (l *loader) enter(tag xml.StartElement) error {
	e := &etree.Element{Space: tag.Name.Space, Tag: tag.Name.Local}
	switch {
	case l.depth == 0 && l.doc.Root != nil:
		return l.malformed(l.start, "a second root element, <%s>", e.FullTag())
	case l.depth == MaxDepth:
		return diag.Errorf(l.at, "elements nest deeper than the limit of %d", MaxDepth)
	case l.depth == 0:
		l.doc.Root = e
	}
	l.doc.starts[e] = lineColumn{int32(l.at.Line), int32(l.at.Column)}
	l.open.AddChild(e)
	l.open, l.depth = e, l.depth+1
	if err := l.addAttributes(e, tag.Attr); err != nil {
		return err
	}
	if !isDeclared(e, e.Space, e.Tag) {
		return l.malformed(l.start, "the prefix of <%s> is not declared", e.FullTag())
	}
	for _, a := range e.Attr {
		if a.Space != "xmlns" && !isDeclared(e, a.Space, a.Key) {
			return l.malformed(l.start, "the prefix of the attribute %s is not declared", a.FullKey())
		}
	}
	return nil
}

func isDeclared(e *etree.Element, prefix, local string) bool {
	if prefix == "" {
		return !strings.Contains(local, ":")
	}
	_, bound := Namespace(e, prefix)
	return bound
}

func (l *loader) addAttributes(e *etree.Element, written []xml.Attr) (err error) {
	if slices.ContainsFunc(written, func(a xml.Attr) bool { return strings.ContainsAny(a.Value, "\n\t") }) {
		if written, err = normalisedAttributes(l.doc.Text[l.start:l.end]); err != nil {
			return l.explain(err)
		}
	}
	defaults := l.defaults[e.FullTag()]
	if len(written)+len(defaults) > MaxAttributes {
		return diag.Errorf(l.at, "<%s> has more attributes than the limit of %d", e.FullTag(), MaxAttributes)
	}
	e.Attr = make([]etree.Attr, 0, len(written))
	for i, a := range written {
		if e.CreateAttr(qualified(a.Name), a.Value); len(e.Attr) == i {
			return l.malformed(l.start, "<%s> has the attribute %s twice", e.FullTag(), qualified(a.Name))
		}
	}
	for _, a := range defaults {
		if !slices.ContainsFunc(e.Attr, func(b etree.Attr) bool { return b.FullKey() == qualified(a.Name) }) {
			e.CreateAttr(qualified(a.Name), a.Value)
		}
	}
	return input.Charge(l.doc.FS, attributeBytes*int64(len(defaults)))
}

func (l *loader) leave(name string) error {
	if l.depth == 0 {
		return l.malformed(l.start, "</%s> closes nothing", name)
	}
	if name != l.open.FullTag() {
		return l.malformed(l.start, "</%s> does not close <%s>, opened at line %d", name, l.open.FullTag(), l.doc.starts[l.open].line)
	}
	l.open, l.depth = l.open.Parent(), l.depth-1
	return nil
}

// explain adds to the tokeniser's error what an author can do about it.
func (l *loader) explain(err error) error {
	syntax, ok := errors.AsType[*xml.SyntaxError](err)
	if !ok {
		return l.malformed(l.start, "%s", strings.TrimPrefix(err.Error(), "xml: "))
	}
	read, last := l.doc.Text[l.start:l.end], max(l.start, l.end-1)
	says := func(start string) bool { return strings.HasPrefix(syntax.Msg, start) }
	switch ampersand := l.start + max(0, bytes.LastIndexByte(read, '&')); {
	case says("invalid UTF-8"):
		return l.malformed(l.start+max(0, bytes.IndexRune(read, utf8.RuneError)),
			"invalid UTF-8; save the file as UTF-8, or name its encoding in the XML declaration")
	case says("unexpected EOF"):
		return l.malformed(l.start, "the file ends inside %s", l.excerpt(l.start))
	case says("invalid character entity"):
		return l.malformed(ampersand, "%s starts with no entity that XML predefines, and others are not read; write an ampersand as &amp;", l.excerpt(ampersand))
	case says("expected element name after <") && !says("expected element name after </"):
		return l.misplaced()
	case says("unescaped < inside"):
		return l.malformed(last, "an attribute value contains <; write it as &lt;, or close the value's quotation marks")
	}
	return l.malformed(last, "%s", syntax.Msg)
}

func (l *loader) misplaced() error {
	return l.malformed(l.start, "%s starts neither a tag nor a comment; write a less-than sign as &lt;", l.excerpt(l.start))
}

// excerpt quotes the text at an offset for a message.
func (l *loader) excerpt(offset int) string {
	line, _, _ := bytes.Cut(l.doc.Text[offset:], []byte("\n"))
	return fmt.Sprintf("%.20q", line)
}
