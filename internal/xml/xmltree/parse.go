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
	"io/fs"
	"strings"

	"github.com/beevik/etree"
	"golang.org/x/net/html/charset"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/input"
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
	// FS is where the file was read, and where those that it names are looked for. Nil is the disk.
	FS   fs.FS
	Root *etree.Element
	// Text is the file's content in UTF-8.
	Text []byte

	positions *positions
}

// Position returns where the start tag of e begins.
func (d *Document) Position(e *etree.Element) petri.Position {
	return d.positions.of(e).in(d.File)
}

// Size returns the number of elements.
func (d *Document) Size() int { return len(d.positions.starts) }

// Errorf returns a [*diag.Error] at the position of e.
func (d *Document) Errorf(e *etree.Element, format string, args ...any) error {
	return diag.Errorf(d.Position(e), format, args...)
}

func (d *Document) malformed(at lineColumn, format string, args ...any) error {
	return diag.Errorf(at.in(d.File), "not well-formed XML: "+format, args...)
}

// Read loads the file at path.
func Read(fsys fs.FS, path string) (*Document, error) {
	data, err := input.ReadFile(fsys, path)
	if err != nil {
		return nil, err
	}
	return ParseIn(fsys, path, data)
}

// ParseIn is [Parse] for data that was read from fsys.
func ParseIn(fsys fs.FS, file string, data []byte) (*Document, error) {
	doc, err := Parse(file, data)
	if err == nil {
		doc.FS = fsys
	}
	return doc, err
}

// Parse loads data, naming it file in positions. Its errors are [*diag.Error].
func Parse(file string, data []byte) (*Document, error) {
	doc := &Document{File: file, Text: bytes.TrimPrefix(data, []byte("\uFEFF"))}
	top := &etree.NewDocument().Element
	root, err := doc.prolog(top)
	if err != nil {
		return nil, err
	}
	text := withLF(doc.Text[root:])
	doc.positions = &positions{text: text, origin: doc.positionAt(root), starts: make([]start, 0, min(strings.Count(text, "<")*2/3, 1<<16))}
	l := &loader{doc: doc, open: top, text: text}
	if err := l.load(); err != nil {
		return nil, err
	}
	return doc, nil
}

func (d *Document) positionAt(offset int64) lineColumn {
	return lineColumn{1, 1}.after(withLF(d.Text[:offset]))
}

// prolog reads the declarations of the encoding and of the document type, which
// the [loader] knows nothing of. It returns the offset of the first tag.
func (d *Document) prolog(top *etree.Element) (int64, error) {
	decoder := xml.NewDecoder(bytes.NewReader(d.Text))
	decoder.CharsetReader = func(label string, rest io.Reader) (io.Reader, error) {
		converted, err := charset.NewReaderLabel(label, rest)
		if err != nil {
			return nil, err
		}
		text, err := io.ReadAll(converted)
		declared := decoder.InputOffset()
		d.Text = append(d.Text[:declared:declared], text...)
		return bytes.NewReader(text), err
	}
	for {
		offset := decoder.InputOffset()
		if rest := d.Text[offset:]; len(rest) > 1 && rest[0] == '<' && rest[1] != '?' && rest[1] != '!' {
			return offset, nil
		}
		token, err := decoder.RawToken()
		if err != nil {
			return 0, d.malformed(d.positionAt(decoder.InputOffset()), "%s", explain(err))
		}
		switch t := token.(type) {
		case xml.CharData:
			if len(bytes.TrimSpace(t)) > 0 {
				return 0, d.malformed(d.positionAt(offset), strayText)
			}
		case xml.Comment:
			top.CreateComment(withLF(t))
		case xml.ProcInst:
			if t.Target != "xml" {
				top.CreateProcInst(t.Target, withLF(t.Inst))
			}
		}
	}
}

const (
	strayText   = "text outside the root element"
	invalidUTF8 = "invalid UTF-8; save the file as UTF-8, or name its 8-bit encoding in the XML declaration (UTF-16 is not read)"
)

func explain(err error) string {
	syntax, ok := errors.AsType[*xml.SyntaxError](err)
	switch {
	case err == io.EOF:
		return "the file has no root element"
	case !ok:
		return strings.TrimPrefix(err.Error(), "xml: ")
	case syntax.Msg == "invalid UTF-8":
		return invalidUTF8
	}
	return syntax.Msg
}
