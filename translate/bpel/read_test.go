package bpel_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
)

func parse(t *testing.T, namespace, content string) *bpel.Process {
	t.Helper()
	text := fmt.Sprintf(`<process name="p" targetNamespace="urn:p" xmlns=%q xmlns:b=%[1]q xmlns:v="urn:vendor" `+
		`xmlns:x="http://schemas.oracle.com/bpel/extension">%s</process>`, namespace, content)
	doc, err := xmltree.Parse(t.TempDir()+"/p.bpel", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	p, err := bpel.Read(doc, bpel.Options{})
	if err != nil {
		t.Fatal(err)
	}
	checkTree(t, p)
	return p
}

// outline writes an activity as its type, its links and its children.
func outline(a bpel.Activity) string {
	text := strings.TrimPrefix(fmt.Sprintf("%T", a), "*bpel.")
	for _, end := range a.Base().Targets {
		text += "<" + end.Link.Name
	}
	for _, end := range a.Base().Sources {
		text += ">" + end.Link.Name
	}
	var children []string
	for _, child := range a.Base().Children {
		children = append(children, outline(child))
	}
	if children != nil {
		text += "(" + strings.Join(children, " ") + ")"
	}
	return text
}

func first[A bpel.Activity](p *bpel.Process) A { return slices.Collect(bpel.All[A](p))[0] }

func TestShapes(t *testing.T) {
	const source = `<sources><source linkName="l"/></sources>`
	for _, c := range []struct{ name, namespace, content, want, remark string }{
		{"switch", bpel.Namespace11, `<switch><case condition="1"><terminate/></case><otherwise><empty/></otherwise></switch>`, "If(Exit Empty)", ""},
		{"links of 1.1", bpel.Namespace11, `<flow><links><link name="l"/></links><empty><source linkName="l"/></empty><empty><target linkName="l"/></empty></flow>`, "Flow(Empty>l Empty<l)", ""},
		{"then", bpel.NamespaceDraft, `<if><condition>1</condition><then><exit/></then></if>`, "If(Exit)", ""},
		{"inline handlers", bpel.Namespace20, `<invoke partnerLink="a" operation="o">` + source + `<catchAll><exit/></catchAll></invoke>`, "Scope>l(Invoke Exit)", ""},
		{"extension", bpel.Namespace20, `<extensionActivity><v:task>` + source + `</v:task></extensionActivity>`, "Opaque>l", "task at line 1 is an opaque step"},
		{"bare vendor step", bpel.Namespace11, `<sequence><x:annotation/><v:new/><empty/></sequence>`, "Sequence(Opaque Empty)", "opaque step"},
		{"vendor setting", bpel.Namespace20, `<scope><v:policy/><empty/></scope>`, "Scope(Empty)", "v:policy at line 1 is not modelled"},
		{"vendor container", bpel.Namespace20, `<v:retry><exit/></v:retry>`, "Opaque", "inside it are not modelled"},
		{"vendor copy", bpel.Namespace11, `<assign><x:append/></assign>`, "Assign", "vendor operation x:append"},
		{"flowN", bpel.Namespace11, `<x:flowN N="3" indexVariable="i"><empty/></x:flowN>`, "ForEach(Scope(Empty))", ""},
		{"skipCondition", bpel.Namespace20, `<exit x:skipCondition="1">` + source + `</exit>`, "If>l(Empty Exit)", ""},
		{"two bodies", bpel.Namespace20, `<scope><empty/><exit/></scope>`, "Scope(Sequence(Empty Exit))", "read as a sequence"},
		{"no body", bpel.Namespace20, `<scope/>`, "Scope(Empty)", "needs an activity"},
		{"misspelt", bpel.Namespace20, `<sequence><recieve/></sequence>`, "Sequence(Opaque)", "BPEL has no <recieve>"},
		{"misplaced", bpel.Namespace20, `<sequence><faultHandlers/><empty/></sequence>`, "Sequence(Empty)", "does not belong in <sequence>"},
		{"abstract", bpel.NamespaceAbstract, `<while><condition opaque="yes"/><opaqueActivity/></while>`, "While(Opaque)", "opaque step"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := parse(t, c.namespace, c.content)
			if got := outline(p.Scope.Body); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			remarks := slices.Concat(p.Warnings, p.Abstractions)
			if c.remark == "" && len(p.Slips)+len(p.Abstractions) > 0 ||
				!slices.ContainsFunc(remarks, func(r petri.Remark) bool { return strings.Contains(r.Text, c.remark) }) {
				t.Errorf("remarks are %v, want %q", remarks, c.remark)
			}
		})
	}
}

func TestInheritance(t *testing.T) {
	p := parse(t, bpel.Namespace20, `<scope exitOnStandardFault="yes" suppressJoinFailure="yes"><scope>
		<flow suppressJoinFailure="no"><empty/></flow></scope></scope>`)
	inner := first[*bpel.Flow](p).Enclosing
	if !inner.ExitOnStandardFault || !inner.SuppressJoinFailure || first[*bpel.Empty](p).SuppressJoinFailure || p.Scope.ExitOnStandardFault {
		t.Error("the nearest setting should apply, and only inwards")
	}
}

func TestFaultVariableIsLocalSince20(t *testing.T) {
	const content = `<variables><variable name="v" messageType="v:m"/></variables>
		<faultHandlers><catch faultName="b:joinFailure" faultVariable="v"><empty/></catch></faultHandlers><empty/>`
	for namespace, shared := range map[string]bool{bpel.Namespace11: true, bpel.Namespace20: false} {
		scope := parse(t, namespace, content).Scope
		if c := scope.Catches[0]; (c.Variable == scope.Variables[0]) != shared || c.FaultName != bpel.StandardFault("joinFailure") {
			t.Errorf("%s: catch of %v with %+v", namespace, c.FaultName, c.Variable)
		}
	}
}

func TestOnEventResolvesInItsScopeFirst(t *testing.T) {
	const link = `<partnerLinks><partnerLink name="l" partnerLinkType="v:t" myRole="r"/></partnerLinks>`
	p := parse(t, bpel.Namespace20, link+`<eventHandlers><onEvent partnerLink="l" operation="o" variable="m" messageType="v:m">
		<scope>`+link+`<reply partnerLink="l" operation="o" variable="m"/></scope></onEvent></eventHandlers><empty/>`)
	on, reply := p.Scope.Events[0], first[*bpel.Reply](p)
	if on.PartnerLink.Scope != on.Body || on.Payload.Variable != reply.Payload.Variable || !on.RequestResponse {
		t.Errorf("the handler is %+v", on.Inbound)
	}
	if on.Exchange != reply.Exchange || on.Exchange == p.Scope.DefaultExchange {
		t.Error("the handler should have a default exchange of its own")
	}
}

func TestFormsOfCopy(t *testing.T) {
	for _, c := range []struct {
		namespace, from string
		want            bpel.Form
	}{
		{bpel.Namespace20, `<from>1</from>`, bpel.FormExpression},
		{bpel.Namespace11, `<from>1</from>`, bpel.FormLiteral},
		{bpel.Namespace11, `<from expression="1"/>`, bpel.FormExpression},
		{bpel.Namespace20, `<from><literal/></from>`, bpel.FormLiteral},
		{bpel.Namespace20, `<from variable="a"><query>.</query></from>`, bpel.FormVariable},
		{bpel.Namespace20, `<from variable="a" property="v:p"/>`, bpel.FormProperty},
		{bpel.Namespace20, `<from partnerLink="l" endpointReference="myRole"/>`, bpel.FormPartnerLink},
		{bpel.Namespace20, `<from/>`, bpel.FormEmpty},
		{bpel.NamespaceAbstract, `<opaqueFrom/>`, bpel.FormOpaque},
	} {
		p := parse(t, c.namespace, `<assign><copy>`+c.from+`<to variable="a"/></copy></assign>`)
		if got := first[*bpel.Assign](p).Copies[0].From.Form; got != c.want {
			t.Errorf("%s has the form %d, want %d", c.from, got, c.want)
		}
	}
}
