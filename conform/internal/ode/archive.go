package ode

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/conform/internal/soap"
	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/oracle/wire"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/wsdl"
)

const soapBinding = wsdl.Namespace + "soap/"

// archive returns the deployment unit: the process, its imports and deploy.xml in a zip file.
func (d *deployment) archive() ([]byte, error) {
	sources, err := d.Sources()
	if err != nil {
		return nil, err
	}
	for _, s := range sources {
		if s.Root != nil {
			d.Partners.Redirect(s.Root)
		}
	}
	process := sources[0]
	if filepath.Ext(process.Name) != ".bpel" { // ODE compiles no other files
		process.Name += ".bpel"
	}
	if err := d.checkBindings(); err != nil {
		return nil, err
	}
	sources = append(sources, &engine.Source{Name: "deploy.xml", Root: d.descriptor(sources)})
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, s := range sources {
		entry, err := w.Create(s.Name)
		if err == nil {
			_, err = entry.Write(s.Bytes())
		}
		if err != nil {
			return nil, err
		}
	}
	err = w.Close()
	return archive.Bytes(), err
}

// checkBindings refuses to make up a binding that ODE would refuse or misread. It takes one
// style for a whole binding, one element for a document, and only parts with types for rpc.
func (d *deployment) checkBindings() error {
	if d.BPEL == nil {
		return nil
	}
	for _, link := range wire.PartnerLinks(d.BPEL) {
		for _, portType := range []*wsdl.PortType{link.MyPortType, link.PartnerPortType} {
			if portType == nil {
				continue
			}
			if b := soap.BindingOf(d.BPEL.Definitions, portType); b.Document == nil && isRPC(b) && soap.HasElementParts(portType) {
				return dataerr.At(portType.Position(), dataerr.Unsupportedf(
					"the port type %q on ODE without a SOAP 1.1 binding, as its messages fit neither the document nor the rpc style", portType.Name.Local))
			}
		}
	}
	return nil
}

func isRPC(b *wsdl.Binding) bool {
	return slices.ContainsFunc(b.Operations, func(o *wsdl.BoundOperation) bool { return o.Style == "rpc" })
}

// descriptor returns deploy.xml, and adds the services that it names to the WSDL.
func (d *deployment) descriptor(sources []*engine.Source) *etree.Element {
	root := wire.NewElement(xml.Name{Space: "http://www.apache.org/ode/schemas/dd/2007/03", Local: "deploy"})
	process, name := root.CreateElement("process"), xml.Name{Local: "unreadable"}
	if e := sources[0].Root; e != nil {
		name = xml.Name{Space: xmltree.Attr(e, "targetNamespace"), Local: xmltree.Attr(e, "name")}
	}
	setQName(process, "name", name)
	process.CreateElement("active").SetText("true")
	if d.BPEL == nil {
		return root
	}
	if d.BPEL.Dialect == bpel.BPEL11 && len(d.BPEL.Definitions.PartnerLinkTypes) > 0 {
		process.CreateAttr("bpel11wsdlFileName", engine.SourceOf(sources, d.BPEL.Definitions.PartnerLinkTypes[0].Document).Name)
	}
	var described []string
	describe := func(kind string, link *bpel.PartnerLink, portType *wsdl.PortType) {
		if portType == nil || slices.Contains(described, kind+link.Name) {
			return // ODE knows the partner links of all scopes by name alone
		}
		described = append(described, kind+link.Name)
		service, address := fmt.Sprintf("%sService%d", d.Name, len(described)), ""
		if kind == "provide" {
			d.services[link.Name], address = service, d.url(service)
		} else {
			address = d.Partners.LinkURL(link)
		}
		role := process.CreateElement(kind)
		role.CreateAttr("partnerLink", link.Name)
		port := role.CreateElement("service")
		setQName(port, "name", d.addService(sources, portType, service, address))
		port.CreateAttr("port", service+"Port")
	}
	for _, link := range wire.PartnerLinks(d.BPEL) {
		describe("provide", link, link.MyPortType)
	}
	for _, link := range wire.PartnerLinks(d.BPEL) {
		describe("invoke", link, link.PartnerPortType)
	}
	return root
}

// addService defines a service beside the binding of a port type. A service for
// each partner link lets the partners tell the links apart, and one for each
// deployment keeps a late message from reaching the next.
func (d *deployment) addService(sources []*engine.Source, portType *wsdl.PortType, name, address string) xml.Name {
	binding := soap.BindingOf(d.BPEL.Definitions, portType)
	home := binding.Document
	if home == nil {
		home, binding.Name = portType.Document, xml.Name{Space: portType.Name.Space, Local: name + "Binding"}
	}
	definitions := engine.SourceOf(sources, home).Root
	if binding.Document == nil {
		definitions.AddChild(bindingElement(binding, portType))
	}
	service := newWSDLElement("service", name)
	port := named(service, "port", name+"Port")
	setQName(port, "binding", binding.Name)
	port.CreateElement("soap:address").CreateAttr("location", address)
	definitions.AddChild(service)
	return xml.Name{Space: binding.Name.Space, Local: name}
}

func bindingElement(binding *wsdl.Binding, portType *wsdl.PortType) *etree.Element {
	e := newWSDLElement("binding", binding.Name.Local)
	setQName(e, "type", portType.Name)
	protocol := e.CreateElement("soap:binding")
	if protocol.CreateAttr("transport", "http://schemas.xmlsoap.org/soap/http"); isRPC(binding) {
		protocol.CreateAttr("style", "rpc")
	}
	for k, bound := range binding.Operations {
		operation, source := named(e, "operation", bound.Name), portType.Operations[k]
		style := operation.CreateElement("soap:operation")
		style.CreateAttr("soapAction", bound.Action)
		style.CreateAttr("style", bound.Style)
		for _, parameter := range source.Parameters() {
			if slices.Contains(source.Faults, parameter) {
				named(named(operation, "fault", parameter.Name.Local), "soap:fault", parameter.Name.Local).CreateAttr("use", "literal")
				continue
			}
			body := operation.CreateElement(parameter.XML.Tag).CreateElement("soap:body")
			if body.CreateAttr("use", "literal"); bound.Style == "rpc" {
				body.CreateAttr("namespace", bound.Input.Namespace)
			}
		}
	}
	return e
}

func newWSDLElement(kind, name string) *etree.Element {
	e := wire.NewElement(xml.Name{Space: wsdl.Namespace, Local: kind})
	e.CreateAttr("xmlns:soap", soapBinding)
	e.CreateAttr("name", name)
	return e
}

func named(parent *etree.Element, kind, name string) *etree.Element {
	e := parent.CreateElement(kind)
	e.CreateAttr("name", name)
	return e
}

func setQName(e *etree.Element, attribute string, name xml.Name) {
	if name.Space != "" {
		e.CreateAttr("xmlns:petrel", name.Space)
		name.Local = "petrel:" + name.Local
	}
	e.CreateAttr(attribute, strings.TrimSpace(name.Local))
}
