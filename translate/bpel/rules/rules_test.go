package rules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/bpeltest"
	"github.com/petrel/petrel/translate/bpel/rules"
)

func read(t testing.TB, path string, options bpel.Options) *bpel.Process {
	t.Helper()
	doc, err := xmltree.Read(nil, path)
	if err != nil {
		t.Fatal(err)
	}
	p, err := bpel.Read(doc, options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// embed puts each element of a fragment in its place in the frame or its WSDL.
func embed(t testing.TB, fragment string) *bpel.Process {
	t.Helper()
	doc := etree.NewDocument()
	if err := doc.ReadFromString("<fragment>" + fragment + "</fragment>"); err != nil {
		t.Fatal(err)
	}
	slots := map[string]string{}
	if !strings.Contains(fragment, "createInstance") {
		slots["start"] = `<receive partnerLink="client" operation="start" variable="order" createInstance="yes"/>`
	}
	for _, e := range doc.Root().ChildElements() {
		slot := "activities"
		switch e.Tag {
		case "message", "portType", "property", "propertyAlias":
			slot = "definitions"
		case "import", "extensions":
			slot = "head"
		case "partnerLinks", "messageExchanges", "variables", "correlationSets", "faultHandlers", "eventHandlers":
			slot = "declarations"
		}
		text, _ := etree.NewDocumentWithRoot(e).WriteToString()
		slots[slot] += text + "\n"
	}
	dir := t.TempDir()
	for _, name := range []string{"frame.xml", "shop.wsdl"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		text := string(data)
		for slot, content := range slots {
			text = strings.Replace(text, "<!--"+slot+"-->", content, 1)
		}
		if err != nil || os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600) != nil {
			t.Fatal("cannot prepare", name, err)
		}
	}
	return read(t, filepath.Join(dir, "frame.xml"), bpel.Options{})
}

func ids(findings []diag.Finding) []string {
	var all []string
	for _, f := range findings {
		all = append(all, f.Rule)
	}
	return all
}

func TestTableHasTheStandardsRules(t *testing.T) {
	infos := rules.Infos()
	for i := range 94 {
		number := i + 1
		if number >= 49 {
			number++
		}
		if want := fmt.Sprintf("SA%05d", number); infos[i].ID != want {
			t.Fatalf("rule %d is %s, want %s", i, infos[i].ID, want)
		}
	}
}

// check lets the examples of other rules do without correlations, which keeps them short.
func check(p *bpel.Process, rule string) []diag.Finding {
	return slices.DeleteFunc(rules.Check(p), func(f diag.Finding) bool { return f.Rule == "uncorrelated" && rule != f.Rule })
}

func TestEachExampleBreaksItsRuleAlone(t *testing.T) {
	for _, info := range rules.Infos() {
		t.Run(info.ID, func(t *testing.T) {
			want := []string{info.ID}
			if info.ID == "import" || info.ID == "skipped" {
				want = []string{"skipped", "import"}
			}
			if got := check(embed(t, info.Example), info.ID); !slices.Equal(ids(got), want) {
				t.Errorf("the example gives %v", got)
			}
			mended := embed(t, info.Mended)
			if got := check(mended, info.ID); len(got) > 0 || rules.Fatal(mended) != nil {
				t.Errorf("the mended example gives %v, %v", got, rules.Fatal(mended))
			}
		})
	}
}

func TestVendorsAndOldSyntaxGiveNoCascade(t *testing.T) {
	const start = `<receive partnerLink="p" operation="a" createInstance="yes"/>`
	for name, c := range map[string]struct {
		namespace, content string
		want               []diag.Severity
	}{
		"an event instead of an operation": {bpel.Namespace20, `<invoke t:eventName="t:done"/>`, []diag.Severity{diag.SeverityWarning}},
		"no operation":                     {bpel.Namespace20, `<invoke partnerLink="p" t:retries="3"/>`, []diag.Severity{diag.SeverityError}},
		"the attributes of 1.0":            {bpel.Namespace20, strings.Repeat(`<invoke partner="p" operation="b"/>`, 3), []diag.Severity{diag.SeverityError}},
		"one prefix, used often":           {bpel.Namespace20, strings.Repeat(`<wait><for>$x/u:delay</for></wait>`, 3), []diag.Severity{diag.SeverityWarning}},
		"the draft's exchanges": {bpel.NamespaceDraft,
			`<receive partnerLink="p" operation="b" messageExchange="m"/><reply partnerLink="p" operation="b" messageExchange="m"/>`, nil},
	} {
		doc, err := xmltree.Parse("p.bpel", []byte(strings.ReplaceAll(bpeltest.Process("<sequence>"+start+c.content+"</sequence>"), bpel.Namespace20, c.namespace)))
		if err != nil {
			t.Fatal(err)
		}
		p, err := bpel.Read(doc, bpel.Options{})
		if err != nil {
			t.Fatal(err)
		}
		// The process has no WSDL.
		got := slices.DeleteFunc(check(p, ""), func(f diag.Finding) bool { return f.Rule == "SA00010" || f.Rule == "skipped" })
		if !slices.EqualFunc(got, c.want, func(f diag.Finding, want diag.Severity) bool { return f.Severity == want }) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
