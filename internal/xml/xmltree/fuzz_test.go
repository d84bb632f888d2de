package xmltree

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/diag"
)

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

// rereads reports whether data was read. It fails on an error without a line, and
// unless each position leads to its element and the tree survives etree's writer.
func rereads(data []byte) (bool, error) {
	doc, err := Parse("f", data)
	if err != nil {
		if positioned, ok := errors.AsType[*diag.Error](err); !ok || positioned.Position.Line < 1 {
			return false, fmt.Errorf("an error without a line: %w", err)
		}
		return false, nil
	}
	lines := strings.Split(string(doc.Text), "\n")
	for e, at := range doc.starts {
		if text := string([]rune(lines[at.line-1])[at.column-1:]); !strings.HasPrefix(text, "<"+e.FullTag()) {
			return true, fmt.Errorf("at the position of <%s> stands %q", e.FullTag(), text)
		}
	}
	var written bytes.Buffer
	doc.Root.WriteTo(&written, &etree.WriteSettings{CanonicalText: true, CanonicalAttrVal: true})
	again, err := Parse("again", written.Bytes())
	if err == nil && !slices.Equal(content(again.Root), content(doc.Root)) {
		err = fmt.Errorf("read %q, and after writing %q", content(doc.Root), content(again.Root))
	}
	return true, err
}

const sample = `<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "1>">]><!--c--><a xmlns:p='u' p:x = "1>&amp;&#xe9;">é&lt;` +
	"\r\n" + `<![CDATA[<&]]>]<p:b y="'"/><?pi a'b?><!-- - --><c.1 >&#10;</c.1 ></a> <!--d-->`

func TestDamagedTextIsReadOrRefusedWithALine(t *testing.T) {
	pieces := strings.Split("<|>|/|&|;|#|\"|'|=|!|?|-|--|[|]|]]>| |\r|\n|\x00|\xe9|é|\uFFFE|x|1|<d>|</d>|<d/>|<!--|<![CDATA[|<!D>|", "|")
	random, read := rand.New(rand.NewPCG(1, 1)), 0
	const rounds = 10_000
	for range rounds {
		text := sample
		for range 1 + random.IntN(3) {
			at := random.IntN(len(text))
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(at+random.IntN(3), len(text)):]
		}
		ok, err := rereads([]byte(text))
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

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(`<?xml version="1.0" encoding="latin1"?><a xmlns:p="u" p:x="1"><![CDATA[x]]><p:b/><?pi?></a>`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := rereads(data); err != nil {
			t.Error(err)
		}
	})
}
