package xmltree

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func inUTF16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestReferencesInAttributesAreNotNormalised(t *testing.T) {
	doc, err := Parse("f", []byte("<a\n\tx='1&#10;2\n3&#9;4\t5&#13;'/>"))
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := LookupAttr(doc.Root, "x"); got != "1\n2 3\t4 5\r" {
		t.Errorf("got %q", got)
	}
}

func TestWaysOfSavingGiveTheSameTree(t *testing.T) {
	const clean = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<a xmlns=\"urn:x\">\n<!--é--><b name=\"café au lait\">1 &lt; 2</b></a>"
	for name, text := range map[string]string{
		"clean":                       clean,
		"CRLF":                        strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                          strings.ReplaceAll(clean, "\n", "\r"),
		"byte-order mark":             "\uFEFF" + clean,
		"windows-1252":                strings.NewReplacer("UTF-8", "windows-1252", "é", "\xe9").Replace(clean),
		"CDATA and comment":           strings.Replace(clean, "&lt; ", "<![CDATA[<]]><!-- less --> ", 1),
		"prefix":                      strings.NewReplacer("<a xmlns", "<p:a xmlns:p", "<b", "<p:b", "</", "</p:").Replace(clean),
		"UTF-16LE":                    inUTF16(unicode.LittleEndian, strings.Replace(clean, "UTF-8", "UTF-16", 1)),
		"UTF-16BE, declared UTF-8":    inUTF16(unicode.BigEndian, clean),
		"UTF-8, declared UTF-16":      strings.Replace(clean, "UTF-8", "utf-16", 1),
		"mark and old declaration":    "\uFEFF" + strings.Replace(clean, "UTF-8", "ISO-8859-1", 1),
		"comment that starts with ->": strings.Replace(clean, "</b>", "<!---> x --></b>", 1),
		"long reference":              strings.Replace(clean, "&lt;", "&#x00000000000000003c;", 1),
		"default":                     strings.NewReplacer(` name="café au lait"`, "", "?>", `?><!DOCTYPE a [<!ATTLIST b id ID #IMPLIED k (x | y) 'x' name CDATA "caf&#233; au lait">]>`).Replace(clean),
		"overruled default":           strings.Replace(clean, "?>", `?><!DOCTYPE a [<!ATTLIST b name CDATA "tea">]>`, 1),
		"wrapped attribute":           strings.Replace(clean, " au ", "\r\nau\t", 1),
	} {
		t.Run(name, func(t *testing.T) {
			doc, err := Parse("f.xml", []byte(text))
			if err != nil {
				t.Fatal(err)
			}
			b := Child(doc.Root, "urn:x", "b")
			got := strings.Join([]string{doc.Position(b).String(), b.SelectAttrValue("name", ""), Text(b)}, "|")
			if want := "f.xml:3:9|café au lait|1 < 2"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestMalformedInputIsRefusedWithItsPosition(t *testing.T) {
	var manyAttributes strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&manyAttributes, ` x%d=""`, i)
	}
	for text, want := range map[string]string{
		"":                                    "f:1:1: not well-formed XML: the file has no root element",
		"<a>\n<b></a>":                        "f:2:4: not well-formed XML: </a> does not close <b>, opened at line 2",
		"<a>\n<b>":                            "the file ends inside <b>, opened at line 2",
		"<a/></a>":                            "</a> closes nothing",
		"<a/>\n<b/>":                          "f:2:1: not well-formed XML: a second root element",
		"<a/>text":                            "text outside the root element",
		`<a x="1" x="2"/>`:                    "has the attribute x twice",
		"<p:a/>":                              "the prefix of <p:a> is not declared",
		`<a p:x="1"/>`:                        "the prefix of the attribute p:x is not declared",
		"<a>\n\xe9</a>":                       "save the file as UTF-8",
		strings.Repeat("<a>", 3e3):            "nest deeper than the limit of 2000",
		"<a" + manyAttributes.String() + "/>": "more attributes than the limit of 1000",
		"<a>\nx && y</a>":                     `f:2:3: not well-formed XML: "&& y</a>" starts with no entity that XML predefines`,
		"<a>\nx < y</a>":                      `f:2:3: not well-formed XML: "< y</a>" starts neither a tag nor a comment`,
		"<a\n x='1 < 2'/>":                    "f:2:7: not well-formed XML: an attribute value contains <",
		"<a\n x=1/>":                          `f:2:4: not well-formed XML: unquoted or missing attribute value`,
		"<a>\n<b x='1>":                       `f:2:1: not well-formed XML: the file ends inside "<b x='1>"`,
		"<a></a b>":                           "invalid characters between </a and >",
		"<a><!-- x\n -- y --></a>":            `f:2:4: not well-formed XML: invalid sequence "--"`,
		"<a>&#1;</a>":                         "illegal character code U+0001",
		"<a>]]></a>":                          "unescaped ]]> not in CDATA section",
		`<!DOCTYPE a [<!ENTITY e SYSTEM "secret">]><a>&e;</a>`: `"&e;</a>" starts with no entity that XML predefines`,
		`<?xml version="1.0" encoding="runes"?><a/>`:           `the encoding "runes" is not known`,
	} {
		if _, err := Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.40q) = %v, want %q", text, err, want)
		}
	}
}
