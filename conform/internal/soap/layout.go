package soap

import (
	"encoding/xml"
	"errors"
	"fmt"
	"slices"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/oracle/wire"
	"github.com/petrel/petrel/translate/wsdl"
)

// A Layout says where the parts of a message go in an envelope (WSDL 1.1, sections 3.5 and 3.7).
//
// The header has the parts that a soap:header names, in document style. One of
// another message is no part of this one, and is neither sent nor read. The body
// has those that soap:body lists, in the message's order. Without a list it has
// all but the header's. Section 3.5 can be read to repeat those, which [Layout.Read] accepts.
type Layout struct {
	Message *wsdl.Message
	// wrapper is zero in document style.
	wrapper xml.Name
	body    []*wsdl.Part
	// header has the name of each part's entry.
	header map[*wsdl.Part]xml.Name
}

// Request returns the layout of the operation's input. Its error is a [*dataerr.Unsupported].
func (o Operation) Request() (*Layout, error) { return o.layout(o.Input, o.Bound.Input, o.Name) }

// Response is [Operation.Request] for the output.
func (o Operation) Response() (*Layout, error) {
	return o.layout(o.Output, o.Bound.Output, o.Name+"Response")
}

func (o Operation) layout(parameter *wsdl.Parameter, bound wsdl.Body, wrapper string) (*Layout, error) {
	m, err := wire.MessageOf(o.Operation, parameter)
	if err != nil {
		return nil, err
	}
	refuse := func(format string, args ...any) (*Layout, error) {
		return nil, dataerr.At(o.Bound.Position(), dataerr.Unsupportedf("the binding of %q, which %s", o.Name, fmt.Sprintf(format, args...)))
	}
	l := &Layout{Message: m, header: map[*wsdl.Part]xml.Name{}}
	if o.Bound.Style == "rpc" {
		l.wrapper = xml.Name{Space: bound.Namespace, Local: wrapper}
	}
	named, encoded := slices.Clone(bound.Parts), bound.Use == "encoded"
	for _, h := range bound.Headers {
		if h.MessageName != m.Name {
			continue
		}
		named, encoded = append(named, h.Part), encoded || h.Use == "encoded"
		if p := m.Part(h.Part); p != nil && p.Type.Element.Local != "" {
			l.header[p] = p.Type.Element
		} else if p != nil {
			l.header[p] = xml.Name{Space: h.Namespace, Local: p.Name}
		}
	}
	if k := slices.IndexFunc(named, func(name string) bool { return m.Part(name) == nil }); k >= 0 {
		return refuse("names a part %q that the message %q lacks", named[k], m.Name.Local)
	}
	if encoded {
		return refuse("uses SOAP encoding")
	}
	for _, p := range m.Parts {
		if bound.Parts == nil && !l.inHeader(p) || slices.Contains(bound.Parts, p.Name) {
			l.body = append(l.body, p)
		} else if !l.inHeader(p) {
			return refuse("puts the part %q neither in the body nor in the header", p.Name)
		}
	}
	return l, nil
}

func (l *Layout) inHeader(p *wsdl.Part) bool { return l.header[p].Local != "" }

// Envelope returns the envelope for a message.
func (l *Layout) Envelope(message wire.Message) *etree.Element {
	var header, body []*etree.Element
	for k, p := range l.Message.Parts {
		e := message[k]
		if l.inHeader(p) {
			header = append(header, wire.Renamed(e, l.header[p]))
		}
		if l.wrapper.Local != "" && p.Type.Element.Local != "" {
			e = etree.NewElement(p.Name)
			addCopies(e, message[k])
		}
		if slices.Contains(l.body, p) {
			body = append(body, e)
		}
	}
	if l.wrapper.Local == "" {
		return envelope(header, body)
	}
	wrapper := etree.NewElement(l.wrapper.Local)
	if l.wrapper.Space != "" { // by a prefix, as the accessors are in no namespace
		wrapper.Space = "rpc"
		wrapper.CreateAttr("xmlns:rpc", l.wrapper.Space)
	}
	addCopies(wrapper, body...)
	return envelope(header, []*etree.Element{wrapper})
}

// Read returns the message in an envelope. It passes over entries of the header
// that are no parts, such as those of WS-Addressing.
func (l *Layout) Read(c Content) (wire.Message, error) {
	// Stacks differ on whether the body repeats the parts of the header.
	parts := l.Message.Parts
	body, err := wire.BindBody(l.Message, c.Body)
	if err != nil {
		parts = slices.DeleteFunc(slices.Clone(parts), l.inHeader)
		if body, err = wire.BindBody(&wsdl.Message{Name: l.Message.Name, Parts: parts}, c.Body); err != nil {
			return nil, err
		}
	}
	message, entries := make(wire.Message, len(l.Message.Parts)), slices.Clone(c.Header)
	for k, p := range l.Message.Parts {
		if !l.inHeader(p) {
			message[k] = body[slices.Index(parts, p)]
			continue
		}
		i := slices.IndexFunc(entries, func(e *etree.Element) bool {
			return xmltree.Name(e) == l.header[p] || p.Type.Element.Local == "" && e.Tag == p.Name
		})
		if i < 0 {
			return nil, fmt.Errorf("the header lacks the part %q", p.Name)
		}
		message[k], entries = withoutSOAPAttributes(wire.Renamed(entries[i], wire.PartName(p))), slices.Delete(entries, i, i+1)
	}
	return message, nil
}

// ReadRequest is [Layout.Read] for a request, whose wrapper says which operation it is for.
func (l *Layout) ReadRequest(c Content) (wire.Message, error) {
	if l.wrapper.Local != "" && (len(c.Body) != 1 || c.Body[0].Tag != l.wrapper.Local) {
		return nil, errors.New("the body is no call of " + l.wrapper.Local)
	}
	return l.Read(c)
}

// withoutSOAPAttributes removes mustUnderstand and actor, which are no data of a part.
func withoutSOAPAttributes(entry *etree.Element) *etree.Element {
	for _, a := range slices.Clone(entry.Attr) {
		if space, _ := xmltree.Namespace(entry, a.Space); a.Space != "" && space == Namespace {
			entry.RemoveAttr(a.FullKey())
		}
	}
	return entry
}
