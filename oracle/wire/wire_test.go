package wire

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/wsdl"
)

func TestBind(t *testing.T) {
	element := &wsdl.Part{Name: "e", Type: wsdl.Type{Element: xml.Name{Space: "urn:t", Local: "x"}}}
	typed := &wsdl.Part{Name: "n", Type: wsdl.Type{Schema: xml.Name{Space: wsdl.SchemaNamespace, Local: "int"}}}
	message := func(parts ...*wsdl.Part) *wsdl.Message {
		return &wsdl.Message{Name: xml.Name{Local: "m"}, Parts: parts}
	}
	body := func(text string) suite.Content { return suite.Content{{XML: text}} }
	const x, both = `<x xmlns="urn:t">1</x>`, `<x xmlns="urn:t">1</x><n>2</n>`
	for _, c := range []struct {
		message *wsdl.Message
		content suite.Content
		want    string
	}{
		{message(), nil, ""},
		{message(), body("<operation/>"), ""},
		{message(element), suite.Content{{Text: "1"}}, x},
		{message(element), body(x), x},
		{message(element), body(`<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>` + x + `</s:Body></s:Envelope>`), x},
		{message(element), body(`<x>1</x>`), `part "e" must be the element <x xmlns="urn:t">, but is <x> in no namespace`},
		{message(typed), body(`<any>2</any>`), "<n>2</n>"},
		{message(typed), body(`<r:operation xmlns:r="urn:r"><n>2</n></r:operation>`), "<n>2</n>"},
		{message(typed), body(`<n><n>2</n></n>`), "<n><n>2</n></n>"},
		{message(element, typed), body(`<operation><n>2</n><e>` + x + `</e></operation>`), both},
		{message(element, typed), suite.Content{{Name: "n", Text: "2"}, {Name: "e", XML: x}}, both},
		{message(element, typed), suite.Content{{Name: "n", Text: "2"}}, `a part is missing: the parts of message "m" are e, n`},
		{message(element, typed), suite.Content{{Name: "q"}}, `there is no part "q": the parts of message "m" are e, n`},
		{message(element, typed), suite.Content{{Text: "1"}}, `the parts of message "m" are e, n, so give them under "parts" and not as one value`},
	} {
		var got strings.Builder
		bound, err := Bind(c.message, c.content)
		if err != nil {
			got.WriteString(err.Error())
			bound = nil
		}
		for _, part := range Parts(c.message, bound, nil) {
			got.WriteString(part.XML)
		}
		if got.String() != c.want {
			t.Errorf("%v: got %s, want %s", c.content, &got, c.want)
		}
	}
}

func TestRenamedKeepsNamespacesInside(t *testing.T) {
	for _, text := range []string{`<a xmlns="urn:a"><b/></a>`, `<a><b/></a>`, `<p:a xmlns:p="urn:a" xmlns:ns1="urn:b"><ns1:b/></p:a>`, `<p:a xmlns:p="urn:b" xmlns="urn:a"><b/></p:a>`} {
		for _, space := range []string{"", "urn:a", "urn:b", "urn:new"} {
			source, err := suite.Part{XML: text}.Element()
			if err != nil {
				t.Fatal(err)
			}
			name, host := xml.Name{Space: space, Local: "r"}, NewElement(xml.Name{Space: "urn:host", Local: "host"})
			host.AddChild(Renamed(source, name))
			reread, err := suite.ElementPart("", host).Element()
			if err != nil {
				t.Fatal(err)
			}
			if r := reread.ChildElements()[0]; xmltree.Name(r) != name || xmltree.Name(r.ChildElements()[0]) != xmltree.Name(source.ChildElements()[0]) {
				t.Errorf("%s as %v: %s", text, name, suite.ElementPart("", host).XML)
			}
		}
	}
}
