package xmltree

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/beevik/etree"
	"golang.org/x/net/html/charset"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/testenv"
)

// reference lists the content of a file as encoding/xml reads it. It fails
// unless there is one root, and nothing but names is left to check.
func reference(data []byte) ([]string, error) {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\uFEFF"))))
	decoder.CharsetReader = charset.NewReaderLabel
	var items []string
	var open []xml.Name
	roots := 0
	for {
		token, err := decoder.RawToken()
		if err == io.EOF && roots == 1 && len(open) == 0 {
			return items, nil
		} else if err != nil {
			return nil, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			if open = append(open, t.Name); len(open) == 1 {
				roots++
			}
			items = append(items, "start "+t.Name.Space+" "+t.Name.Local)
			for _, a := range t.Attr {
				items = append(items, "attribute "+a.Name.Space+" "+a.Name.Local+" "+a.Value)
			}
		case xml.EndElement:
			if len(open) == 0 || open[len(open)-1] != t.Name {
				return nil, errors.New("tags do not match")
			}
			open, items = open[:len(open)-1], append(items, "end")
		case xml.CharData:
			switch {
			case len(open) == 0 && len(bytes.TrimSpace(t)) > 0:
				return nil, errors.New("stray text")
			case len(open) == 0 || len(t) == 0:
			case strings.HasPrefix(items[len(items)-1], "text "):
				items[len(items)-1] += string(t)
			default:
				items = append(items, "text "+string(t))
			}
		case xml.Comment:
			items = append(items, "comment "+withLF(t))
		case xml.ProcInst:
			if t.Target != "xml" {
				items = append(items, "instruction "+t.Target+" "+withLF(t.Inst))
			}
		case xml.Directive:
			if roots > 0 {
				return nil, errors.New("a declaration after the prolog")
			}
		}
	}
}

func content(e *etree.Element) (items []string) {
	for _, child := range e.Child {
		switch c := child.(type) {
		case *etree.Element:
			items = append(items, "start "+c.Space+" "+c.Tag)
			for _, a := range c.Attr {
				items = append(items, "attribute "+a.Space+" "+a.Key+" "+a.Value)
			}
			items = append(append(items, content(c)...), "end")
		case *etree.CharData:
			items = append(items, "text "+c.Data)
		case *etree.Comment:
			items = append(items, "comment "+c.Data)
		case *etree.ProcInst:
			items = append(items, "instruction "+c.Target+" "+c.Inst)
		}
	}
	return items
}

var (
	// stricter matches our refusals of what encoding/xml lets pass.
	stricter = regexp.MustCompile(`twice|not declared|limit of|"(</?)?([^ :]*:)?:|"(</?)?[^ :]*:([^\pL_]|$)`)
	// disputed matches what the two read differently: a second XML declaration, a comment that
	// starts with "->", and a reference that is padded with zeros or lies beyond Unicode.
	disputed = regexp.MustCompile(`(?s).<\?xml|<!--->|&#[0-9a-fA-Fx]{7}`)
)

// agrees reports whether data was read, and fails if encoding/xml reads it otherwise.
func agrees(data []byte) (bool, error) {
	doc, err := Parse("f", data)
	if positioned, ok := errors.AsType[*diag.Error](err); err != nil && (!ok || positioned.Position.Line < 1) {
		return false, fmt.Errorf("an error without a line: %w", err)
	}
	want, refusal := reference(data)
	switch {
	case err == nil && refusal == nil:
		if got := content(doc.Root.Parent()); !slices.Equal(got, want) && !disputed.Match(data) {
			return true, fmt.Errorf("got %.500q, want %.500q", got, want)
		}
	case disputed.Match(bytes.TrimPrefix(data, []byte("\uFEFF"))):
	case err == nil && strings.Contains(refusal.Error(), "invalid XML name") && utf8.RuneCount(doc.Text) < len(doc.Text):
		// encoding/xml has the narrower names of the standard's fourth edition.
	case err == nil:
		return true, fmt.Errorf("accepted in spite of: %w", refusal)
	case refusal == nil && !stricter.MatchString(err.Error()):
		return false, err
	}
	return err == nil, nil
}

const sample = `<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "1>">]><!--c--><a xmlns:p='u' p:x = "1>&amp;&#xe9;">é&lt;` +
	"\r\n" + `<![CDATA[<&]]>]<p:b y="'"/><?pi a'b?><!-- - --><c.1 >&#10;</c.1 ></a> <!--d-->`

func TestDamagedTextIsReadAsByEncodingXML(t *testing.T) {
	pieces := strings.Split("<|>|/|&|;|#|\"|'|=|!|?|-|--|[|]|]]>| |\r|\n|\x00|\xe9|é|\uFFFE|x|1|<d>|</d>|<d/>|<!--|<![CDATA[|<!D>|", "|")
	random, read := rand.New(rand.NewPCG(1, 1)), 0
	const rounds = 30_000
	for range rounds {
		text := sample
		for range 1 + random.IntN(3) {
			at := random.IntN(len(text))
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(at+random.IntN(3), len(text)):]
		}
		ok, err := agrees([]byte(text))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		} else if ok {
			read++
		}
	}
	if read < rounds/20 {
		t.Errorf("only %d texts were well-formed", read)
	}
}

func TestTokensMayCrossTheEndOfTheWindow(t *testing.T) {
	const content = `<b x="1>'" y='2'/><![CDATA[]]]]><!----><?pi ??>&lt;é<c></c >`
	for shift := range len(content) + 1 {
		for _, damage := range []string{"", "<?>", "<!>", "<"} {
			text := "<a>" + strings.Repeat(" ", window-len("<a>")-shift) + damage + content + "</a>"
			if ok, err := agrees([]byte(text)); err != nil || ok != (damage == "") {
				t.Errorf("%q shifted by %d: read %t, %v", damage, shift, ok, err)
			}
		}
	}
}

func TestCorporaAreReadAsByEncodingXML(t *testing.T) {
	read := 0
	for _, corpus := range []string{"betsy", "wild-bpel", "wild-bpmn"} {
		err := filepath.WalkDir(testenv.Corpus(t, corpus), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			data, err := os.ReadFile(path)
			if ok, err := agrees(data); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if ok {
				read++
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if read < 1000 {
		t.Errorf("only %d files were read", read)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(`<?xml version="1.0" encoding="latin1"?><a xmlns:p="u" p:x="1"><![CDATA[x]]><p:b/><?pi?></a>`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := agrees(data); err != nil {
			t.Error(err)
		}
	})
}
