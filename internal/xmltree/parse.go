// Package xmltree loads XML into an etree that remembers where each element
// stands, and adds the namespace-aware look-ups that etree lacks.
//
// The loader expands no entities beyond XML's own and opens no other file.
package xmltree

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/beevik/etree"
	"golang.org/x/net/html/charset"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/petri"
)

const (
	// MaxDepth is the deepest nesting of elements that is read.
	MaxDepth = 2000
	// MaxAttributes is the most that one element may have. They are searched linearly.
	MaxAttributes = 1000
)

// A Document is a well-formed XML file. It is safe for concurrent reading.
type Document struct {
	File string
	Root *etree.Element
	// Text is the file's content in UTF-8.
	Text []byte

	positions map[*etree.Element]lineColumn
}

// Position returns where the start tag of e begins.
func (d *Document) Position(e *etree.Element) petri.Position {
	return d.positions[e].in(d.File)
}

// Errorf returns a [*diag.Error] at the position of e.
func (d *Document) Errorf(e *etree.Element, format string, args ...any) error {
	return diag.Errorf(d.Position(e), format, args...)
}

// Read loads the file at path.
func Read(path string) (*Document, error) {
	data, err := diag.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse loads data, naming it file in positions. Its errors are [*diag.Error].
func Parse(file string, data []byte) (*Document, error) {
	doc := &Document{
		File:      file,
		Text:      bytes.TrimPrefix(data, []byte("\uFEFF")),
		positions: make(map[*etree.Element]lineColumn, min(bytes.Count(data, []byte("<"))/2, 1<<16)),
	}
	l := &loader{doc: doc, top: etree.NewDocument(), cursor: newCursor(), decoder: xml.NewDecoder(bytes.NewReader(doc.Text))}
	l.open = &l.top.Element
	l.decoder.CharsetReader = l.transcode
	if err := l.load(); err != nil {
		return nil, err
	}
	return doc, nil
}

type loader struct {
	doc     *Document
	decoder *xml.Decoder
	cursor  cursor
	top     *etree.Document
	open    *etree.Element
	depth   int
	// pending collects adjacent text and CDATA sections, which XPath sees as one node.
	pending []byte
}

// transcode keeps the converted text, which the decoder's offsets refer to.
func (l *loader) transcode(label string, rest io.Reader) (io.Reader, error) {
	converted, err := charset.NewReaderLabel(label, rest)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(converted)
	declared := l.decoder.InputOffset()
	l.doc.Text = append(l.doc.Text[:declared:declared], text...)
	return bytes.NewReader(text), err
}

func (l *loader) advance() { l.cursor.advance(l.doc.Text, int(l.decoder.InputOffset())) }

func (l *loader) errorf(format string, args ...any) error {
	return diag.Errorf(l.cursor.at.in(l.doc.File), "not well-formed XML: "+format, args...)
}

func (l *loader) load() error {
	for {
		l.advance()
		token, err := l.decoder.RawToken()
		if err == io.EOF {
			return l.finish()
		}
		if err != nil {
			l.advance()
			return l.errorf("%s", explain(err))
		}
		if err := l.add(token); err != nil {
			return err
		}
	}
}

func explain(err error) string {
	message := strings.TrimPrefix(err.Error(), "xml: ")
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		message = syntax.Msg
	}
	if message == "invalid UTF-8" {
		message += "; save the file as UTF-8, or name its 8-bit encoding in the XML declaration (UTF-16 is not read)"
	}
	return message
}

func (l *loader) finish() error {
	switch {
	case l.depth > 0:
		return l.errorf("the file ends inside <%s>, opened at line %d", l.open.FullTag(), l.doc.positions[l.open].line)
	case l.doc.Root == nil:
		return l.errorf("the file has no root element")
	}
	return nil
}

func (l *loader) add(token xml.Token) error {
	if _, isText := token.(xml.CharData); !isText && len(l.pending) > 0 {
		l.open.CreateText(string(l.pending))
		l.pending = l.pending[:0]
	}
	switch t := token.(type) {
	case xml.StartElement:
		return l.start(t)
	case xml.EndElement:
		if l.depth == 0 {
			return l.errorf("</%s> closes nothing", rawName(t.Name))
		}
		if t.Name.Space != l.open.Space || t.Name.Local != l.open.Tag {
			return l.errorf("</%s> does not close <%s>, opened at line %d", rawName(t.Name), l.open.FullTag(), l.doc.positions[l.open].line)
		}
		l.open, l.depth = l.open.Parent(), l.depth-1
	case xml.CharData:
		return l.text(t)
	case xml.Comment:
		l.open.CreateComment(string(t))
	case xml.ProcInst:
		if t.Target != "xml" {
			l.open.CreateProcInst(t.Target, string(t.Inst))
		}
	}
	return nil
}

func (l *loader) text(data []byte) error {
	if l.depth > 0 {
		l.pending = append(l.pending, data...)
	} else if len(bytes.TrimSpace(data)) > 0 {
		return l.errorf("text outside the root element")
	}
	return nil
}

func (l *loader) start(t xml.StartElement) error {
	if l.depth == 0 && l.doc.Root != nil {
		return l.errorf("a second root element, <%s>", rawName(t.Name))
	}
	if l.depth == MaxDepth {
		return diag.Errorf(l.cursor.at.in(l.doc.File), "elements nest deeper than the limit of %d", MaxDepth)
	}
	if len(t.Attr) > MaxAttributes {
		return diag.Errorf(l.cursor.at.in(l.doc.File), "<%s> has more attributes than the limit of %d", rawName(t.Name), MaxAttributes)
	}
	e := l.open.CreateElement(rawName(t.Name))
	l.open, l.depth = e, l.depth+1
	l.doc.positions[e] = l.cursor.at
	if l.doc.Root == nil {
		l.doc.Root = e
	}
	for i, a := range t.Attr {
		if e.CreateAttr(rawName(a.Name), a.Value); len(e.Attr) == i {
			return l.errorf("<%s> has the attribute %s twice", e.FullTag(), rawName(a.Name))
		}
	}
	if _, bound := Namespace(e, e.Space); !bound {
		return l.errorf("the prefix of <%s> is not declared", e.FullTag())
	}
	for _, a := range e.Attr {
		if a.Space == "" || a.Space == "xmlns" {
			continue
		}
		if _, bound := Namespace(e, a.Space); !bound {
			return l.errorf("the prefix of the attribute %s is not declared", a.FullKey())
		}
	}
	return nil
}

func rawName(n xml.Name) string {
	if n.Space == "" {
		return n.Local
	}
	return n.Space + ":" + n.Local
}
