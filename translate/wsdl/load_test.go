package wsdl_test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/translate/wsdl"
)

func write(t testing.TB, path, content string) {
	t.Helper()
	text := `<definitions targetNamespace="urn:t" xmlns="` + wsdl.Namespace + `" xmlns:t="urn:t" xmlns:soap="` + wsdl.Namespace + `soap/">` + content + `</definitions>`
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func load(dir, location string, searchPaths ...string) (*wsdl.Import, *wsdl.Definitions) {
	i := &wsdl.Import{Source: wsdl.Source{Document: &xmltree.Document{File: filepath.Join(dir, "p.bpel")}}, Namespace: "urn:t", Location: location}
	loader := wsdl.NewLoader(nil, searchPaths)
	loader.Import(i, wsdl.Namespace)
	return i, loader.Definitions()
}

func name(local string) xml.Name { return xml.Name{Space: "urn:t", Local: local} }

func TestReferencesResolveAcrossACycleOfImports(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/a.wsdl", `<import location="sub/b.wsdl"/><message name="m"/>
		<partnerLinkType name="l"><role name="r"><portType name="t:p"/></role></partnerLinkType>
		<service name="s"><port name="q" binding="t:b"><soap:address location="here"/></port></service>`)
	write(t, dir+"/sub/b.wsdl", `<import location="../a.wsdl"/><portType name="p"><operation name="o"><input message="t:m"/></operation></portType>
		<binding name="b" type="t:p"><soap:binding style="rpc"/><operation name="o"><soap:operation soapAction="go"/></operation></binding>`)
	_, d := load(dir, "a.wsdl")
	if got := d.PartnerLinkType(name("l")).Role("r").PortType.Operation("o").Input.Message; len(d.Files) != 2 || got == nil || got != d.Message(name("m")) {
		t.Errorf("%d files, input %v", len(d.Files), got)
	}
	port := d.Services[0].Ports[0]
	if o := port.Binding.Operations[0]; port.Address != "here" || port.Binding.SOAP != "1.1" || o.Action != "go" || o.Style != "rpc" {
		t.Errorf("port %+v, operation %+v", port, o)
	}
}

func TestLocations(t *testing.T) {
	dir, library := t.TempDir(), t.TempDir()
	write(t, dir+"/my types/a.wsdl", "")
	write(t, library+"/b.wsdl", "")
	for location, found := range map[string]bool{
		"my types/a.wsdl": true, "my%20types/a.wsdl": true, `my types\a.wsdl`: true, "file://" + dir + "/my%20types/a.wsdl": true,
		"b.wsdl": true, "../elsewhere/b.wsdl": true, "oramds:/apps/b.wsdl": true, "https://example.invalid/b.wsdl": true, "": true,
		"file:my%20types/a.wsdl": true, "https://example.invalid/services/b?WSDL": true,
		"a.wsdl": false, "my types": false, "https://example.invalid/c.wsdl": false,
	} {
		if i, _ := load(dir, location, library); (i.File != nil) != found || errors.Is(i.Err, wsdl.ErrNotFound) == found {
			t.Errorf("%q: file %v, error %v", location, i.File, i.Err)
		}
	}
}

func TestImportDepthIsLimited(t *testing.T) {
	dir := t.TempDir()
	for i := range wsdl.MaxImportDepth + 1 {
		write(t, fmt.Sprintf("%s/%d.wsdl", dir, i), fmt.Sprintf(`<import location="%d.wsdl"/>`, i+1))
	}
	_, d := load(dir, "0.wsdl")
	if err := d.Imports[len(d.Imports)-1].Err; err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("the last import gives %v", err)
	}
}

func TestDiscoverPrefersTheFileNamedLikeTheProcess(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/a.wsdl", `<message name="m"/>`)
	write(t, dir+"/b.wsdl", `<message name="unwanted"/>`)
	write(t, dir+"/p.wsdl", `<message name="m"><part name="mine"/></message>`)
	loader := wsdl.NewLoader(nil, nil)
	loader.Discover(dir+"/p.bpel", map[xml.Name]bool{name("m"): true})
	if d := loader.Definitions(); len(d.Files) != 1 || d.Message(name("m")).Part("mine") == nil {
		t.Errorf("loaded %d files", len(d.Files))
	}
}

func TestHeaderParts(t *testing.T) {
	const text = `<definitions targetNamespace="urn:t" xmlns:t="urn:t" xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:s="http://schemas.xmlsoap.org/wsdl/soap/">
		<binding name="B" type="t:P"><operation name="o"><input><s:header message="t:M" part="token"/><s:body/></input></operation></binding></definitions>`
	loader := wsdl.NewLoader(fstest.MapFS{"a.wsdl": {Data: []byte(text)}}, nil)
	loader.Discover("p.bpel", map[xml.Name]bool{{Space: "urn:t", Local: "B"}: true})
	got := loader.Definitions().Bindings[0].Operations[0].Input.Headers
	if len(got) != 1 || got[0].Part != "token" || got[0].MessageName.Local != "M" {
		t.Errorf("got %v", got)
	}
}
