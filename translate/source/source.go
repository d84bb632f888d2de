// Package source finds input files and tells their language from their content.
package source

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/input"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/lola"
	"github.com/petrel/petrel/petri/pnml"
)

// A File is a process or net that has been recognised but not yet interpreted.
type File struct {
	Path     string
	Language petri.Language
	// XML is the content in every language but LoLA, and Data in that.
	XML  *xmltree.Document
	Data []byte
}

// Open reads the file at path. For a file of another kind, the error says what it is.
func Open(fsys fs.FS, path string) (*File, error) {
	data, err := input.ReadFile(fsys, path)
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(bytes.TrimLeft(data, "\uFEFF \t\r\n"), []byte("<")) {
		if lola.Recognises(data) {
			return &File{Path: path, Language: petri.LoLA, Data: data}, nil
		}
		return nil, wrongKind(petri.Position{File: path}, describeData(data))
	}
	doc, err := xmltree.ParseIn(fsys, path, data)
	if err != nil {
		if root := rootName(data); strings.EqualFold(root.Local, "html") {
			return nil, wrongKind(petri.Position{File: path}, describeRoot(root))
		}
		return nil, err
	}
	root := xmltree.Name(doc.Root)
	language := languageOf(root)
	if language == "" {
		return nil, wrongKind(doc.Position(doc.Root), describeRoot(root))
	}
	return &File{Path: path, Language: language, XML: doc}, nil
}

// Net reads a file whose language is LoLA or PNML.
func (f *File) Net() (*petri.Model, error) {
	if f.Language == petri.LoLA {
		return lola.Read(f.Path, f.Data)
	}
	return pnml.Read(f.XML)
}

func wrongKind(at petri.Position, description string) error {
	return diag.Errorf(at, "this is %s; expected a BPEL or BPMN process, or a LoLA or PNML net", description)
}

// languageOf returns the language of documents with this root element, or "".
func languageOf(root xml.Name) petri.Language {
	space := strings.ToLower(root.Space)
	switch {
	case root.Local == "pnml":
		return petri.PNML
	case root.Local == "definitions" && strings.Contains(space, "/bpmn"):
		return petri.BPMN
	case root.Local == "process" && (space == "" || strings.Contains(space, "bpel") || strings.Contains(space, "business-process")):
		return petri.BPEL
	}
	return ""
}

// rootName returns the name of the first element in data, which may be cut short.
func rootName(data []byte) xml.Name {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader, decoder.Strict = charset.NewReaderLabel, false
	for {
		token, err := decoder.Token()
		if err != nil {
			return xml.Name{}
		}
		switch token := token.(type) {
		case xml.StartElement:
			return token.Name
		case xml.CharData:
			if len(bytes.Trim(token, "\uFEFF \t\r\n")) > 0 {
				return xml.Name{}
			}
		}
	}
}

func describeRoot(root xml.Name) string {
	space := strings.ToLower(root.Space)
	for _, known := range []struct{ space, local, description string }{
		{"wsdl", "", "a WSDL description"},
		{"xmlschema", "schema", "an XML schema"},
		{"xsl/transform", "", "an XSLT stylesheet"},
		{"dmn", "definitions", "a DMN decision model"},
		{"cmmn", "definitions", "a CMMN case model"},
		{"xpdl", "", "an XPDL package"},
		{"", "html", "an HTML page"},
		{"", "svg", "an SVG picture"},
		{"", "pebl", "a test suite"},
		{"", "property-set", "a file of formulas"},
	} {
		if strings.Contains(space, known.space) && (known.local == "" || strings.EqualFold(known.local, root.Local)) {
			return known.description
		}
	}
	if root.Space == "" {
		return fmt.Sprintf("XML with the root <%s> in no namespace", root.Local)
	}
	return fmt.Sprintf("XML with the root <%s> in the namespace %s", root.Local, root.Space)
}

func describeData(data []byte) string {
	if len(bytes.Trim(data, "\uFEFF \t\r\n")) == 0 {
		return "an empty file"
	}
	switch kind := http.DetectContentType(data); {
	case strings.Contains(kind, "utf-16"):
		return "text in UTF-16, which is not read: save it as UTF-8"
	case strings.HasPrefix(kind, "text/plain"):
		line, _, _ := strings.Cut(strings.TrimSpace(string(data[:min(len(data), 200)])), "\n")
		return fmt.Sprintf("text that starts with %.40q", strings.TrimSpace(line))
	default:
		return "a file of type " + kind
	}
}
