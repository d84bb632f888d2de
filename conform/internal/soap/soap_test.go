package soap_test

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/conform/internal/adaptertest"
	"github.com/petrel/petrel/conform/internal/soap"
	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/oracle/wire"
	"github.com/petrel/petrel/translate/bpel"
)

const (
	elements = `<part name="key" element="t:k"/><part name="data" element="t:d"/>`
	types    = `<part name="key" type="xsd:string"/><part name="data" type="xsd:string"/>`
	inHeader = `<soap:header message="t:M" part="key" use="literal"/>`
)

// operation returns one whose input and output have the same parts and binding. Without a style it has no binding.
func operation(t testing.TB, parts, style, binding string) soap.Operation {
	t.Helper()
	if style != "" {
		binding = fmt.Sprintf(`<binding name="B" type="t:P"><soap:binding style=%q/>
			<operation name="op"><soap:operation soapAction="act"/><input>%[2]s</input><output>%[2]s</output></operation></binding>`, style, binding)
	}
	files := fstest.MapFS{
		"p.bpel": {Data: []byte(`<process name="p" targetNamespace="urn:p" xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable">
			<import namespace="urn:t" location="t.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/><empty/></process>`)},
		"t.wsdl": {Data: []byte(`<definitions targetNamespace="urn:t" xmlns:t="urn:t" xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/" xmlns:xsd="http://www.w3.org/2001/XMLSchema">` +
			`<message name="M">` + parts + `</message><message name="Other"><part name="key" element="t:other"/></message>` +
			`<portType name="P"><operation name="op"><input message="t:M"/><output message="t:M"/></operation></portType>` + binding + `</definitions>`)},
	}
	d := adaptertest.Must(bpel.Read(adaptertest.Must(xmltree.Read(files, "p.bpel")), bpel.Options{})).Definitions
	return soap.Bind(d, d.PortTypes[0].Operations[0])
}

// outline writes elements with their namespaces, so that prefixes do not count.
func outline(elements []*etree.Element) string {
	var all []string
	for _, e := range elements {
		name := xmltree.Name(e)
		text := strings.TrimPrefix(strings.TrimPrefix(name.Space, "urn:")+":"+name.Local, ":")
		for _, a := range e.Attr {
			if a.Space != "xmlns" && a.Key != "xmlns" {
				text += "@" + a.Key
			}
		}
		all = append(all, text+"("+e.Text()+outline(e.ChildElements())+")")
	}
	return strings.Join(all, " ")
}

func received(header, body string) soap.Content {
	return adaptertest.Must(soap.Parse(fmt.Appendf(nil, `<e:Envelope xmlns:e=%q xmlns:t="urn:t"><e:Header>%s</e:Header><e:Body>%s</e:Body></e:Envelope>`, soap.Namespace, header, body)))
}

func TestPartsGoWhereTheBindingSaysAndComeBack(t *testing.T) {
	for _, c := range []struct{ name, parts, style, binding, header, body string }{
		{"document", elements, "document", `<soap:body/>`, "", "t:k(key) t:d(data)"},
		{"document with a header", elements, "document", inHeader + `<soap:body parts="data"/>`, "t:k(key)", "t:d(data)"},
		{"document without a list of parts", elements, "document", inHeader + `<soap:body/>`, "t:k(key)", "t:d(data)"},
		{"rpc without a list of parts", elements, "rpc", inHeader + `<soap:body/>`, "t:k(key)", "op(data(t:d(data)))"},
		{"empty body", elements, "document", inHeader + `<soap:header message="t:M" part="data"/><soap:body parts=""/>`, "t:k(key) t:d(data)", ""},
		{"header of another message", elements, "document", `<soap:header message="t:Other" part="key"/><soap:body/>`, "", "t:k(key) t:d(data)"},
		{"order of the message", elements, "document", `<soap:body parts="data key"/>`, "", "t:k(key) t:d(data)"},
		{"rpc", types, "rpc", `<soap:body namespace="urn:r"/>`, "", "r:op(key(key) data(data))"},
		{"rpc with elements", elements, "rpc", `<soap:body namespace="urn:r"/>`, "", "r:op(key(t:k(key)) data(t:d(data)))"},
		{"rpc with a header", `<part name="key" element="t:k"/><part name="data" type="xsd:string"/>`, "rpc", inHeader + `<soap:body parts="data" namespace="urn:r"/>`, "t:k(key)", "r:op(data(data))"},
		{"rpc with only a header", `<part name="key" element="t:k"/>`, "rpc", inHeader + `<soap:body parts=""/>`, "t:k(key)", "op()"},
		{"header with a type", types, "rpc", `<soap:header message="t:M" part="key" namespace="urn:h"/><soap:body parts="data"/>`, "h:key(key)", "op(data(data))"},
		{"no binding, one element", `<part name="data" element="t:d"/>`, "", "", "", "t:d(data)"},
		{"no binding, several parts", types, "", "", "", "t:op(key(key) data(data))"},
		{"no binding, no parts", "", "", "", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			o := operation(t, c.parts, c.style, c.binding)
			for wrapper, layout := range map[string]*soap.Layout{"op(": adaptertest.Must(o.Request()), "opResponse(": adaptertest.Must(o.Response())} {
				message := wire.Filled(layout.Message, "")
				for k, part := range layout.Message.Parts {
					message[k].SetText(part.Name)
				}
				sent := adaptertest.Must(soap.Parse([]byte(engine.Serialize(layout.Envelope(message)))))
				if header, body := outline(sent.Header), outline(sent.Body); header != c.header || body != strings.Replace(c.body, "op(", wrapper, 1) {
					t.Errorf("the header is %q and the body %q", header, body)
				}
				if back, err := layout.ReadRequest(sent); err != nil || outline(back) != outline(message) {
					t.Errorf("read back as %s, %v", outline(back), err)
				}
			}
		})
	}
}

func TestReadingWhatOthersSend(t *testing.T) {
	const key, data, listed = `<t:k>1</t:k>`, `<t:d>2</t:d>`, inHeader + `<soap:body parts="data"/>`
	for _, c := range []struct{ style, binding, header, body, want string }{
		{"document", listed, `<To xmlns="urn:wsa">x</To><t:k e:mustUnderstand="0" id="a">1</t:k>`, data, "t:k@id(1) t:d(2)"},
		{"document", inHeader + `<soap:body/>`, key, key + data, "t:k(1) t:d(2)"},
		{"document", listed, "", data, `the header lacks the part "key"`},
		{"document", listed, `<k>1</k>`, data, `the header lacks the part "key"`},
		{"document", listed, "", key + data, `the header lacks the part "key"`},
		{"document", listed, key, data + data + data, "the body does not fit"},
		{"document", listed, key, key, `part "data" must be the element`},
		{"rpc", listed, key, `<t:op><data>` + data + `</data></t:op>`, "t:k(1) t:d(2)"},
		{"rpc", listed, key, `<t:other><data>` + data + `</data></t:other>`, "no call of op"},
	} {
		message, err := adaptertest.Must(operation(t, elements, c.style, c.binding).Request()).ReadRequest(received(c.header, c.body))
		if got := fmt.Sprint(outline(message), err); !strings.Contains(got, c.want) {
			t.Errorf("%s and %s: got %s, want %s", c.header, c.body, got, c.want)
		}
	}
}

func TestABindingThatWouldLoseAPartIsRefused(t *testing.T) {
	for binding, want := range map[string]string{
		`<soap:body parts="data"/>`:                             `the part "key" neither in the body nor in the header`,
		`<soap:body parts="key dat"/>`:                          `names a part "dat"`,
		`<soap:header message="t:M" part="ky"/><soap:body/>`:    `names a part "ky"`,
		`<soap:body use="encoded"/>`:                            "SOAP encoding",
		`<soap:header message="t:M" part="key" use="encoded"/>`: "SOAP encoding",
	} {
		if _, err := operation(t, elements, "document", binding).Request(); !dataerr.IsUnsupported(err) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "t.wsdl:2:") {
			t.Errorf("%s: got %v", binding, err)
		}
	}
}

func TestFaults(t *testing.T) {
	sent := adaptertest.Must(soap.Parse([]byte(engine.Serialize(soap.ServerFault("a < b", wire.NewElement(xml.Name{Space: "urn:t", Local: "d"}))))))
	if f := sent.Fault; f == nil || f.Text != "a < b" || f.Name.Local != "" || outline(f.Detail) != "t:d()" {
		t.Errorf("got %+v", f)
	}
	for text, want := range map[string]xml.Name{" t:late\n": {Space: "urn:t", Local: "late"}, "late": {}, "u:late": {}, "t:late again": {}} {
		if got := received("", "<e:Fault><faultstring>"+text+"</faultstring></e:Fault>").Fault.Name; got != want {
			t.Errorf("%q names %v", text, got)
		}
	}
	if f := received("", "<t:Fault/>").Fault; f != nil {
		t.Errorf("an element of the application is the fault %+v", f)
	}
}

func TestOnlyEnvelopesAreParsed(t *testing.T) {
	for _, text := range []string{
		"", "<html><body/></html>", `<Envelope xmlns="` + soap.Namespace + `"/>`, `<Envelope xmlns="` + soap.Namespace + `"><Body>`,
		`<Other xmlns="` + soap.Namespace + `"><Body/></Other>`, `<Envelope xmlns="http://www.w3.org/2003/05/soap-envelope"><Body><Fault/></Body></Envelope>`,
	} {
		if got, err := soap.Parse([]byte(text)); err == nil {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

// A message that is read has all its parts, and is read the same once it has been sent on.
func FuzzRead(f *testing.F) {
	var layouts []*soap.Layout
	for _, style := range []string{"document", "rpc"} {
		layout := adaptertest.Must(operation(f, elements, style, inHeader+`<soap:body parts="data"/>`).Request())
		layouts = append(layouts, layout)
		f.Add(engine.Serialize(layout.Envelope(wire.Filled(layout.Message, "x"))))
	}
	f.Fuzz(func(t *testing.T, text string) {
		content, _ := soap.Parse([]byte(text))
		for _, layout := range layouts {
			message, err := layout.Read(content)
			if err != nil {
				continue
			}
			again, err := layout.Read(adaptertest.Must(soap.Parse([]byte(engine.Serialize(layout.Envelope(message))))))
			if err != nil || outline(again) != outline(message) {
				t.Errorf("%s becomes %s, %v", outline(message), outline(again), err)
			}
		}
	})
}
