package rules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/bpeltest"
	"github.com/petrel/petrel/translate/bpel/compile"
	"github.com/petrel/petrel/translate/bpel/rules"
)

// FuzzCheck reads, checks and translates any process with any WSDL, and holds Fatal to its promise.
func FuzzCheck(f *testing.F) {
	for _, info := range rules.Infos() {
		p := embed(f, info.Example)
		f.Add(p.Document.Text, p.Definitions.Files[0].Document.Text)
	}
	for seed := range uint64(10) {
		f.Add([]byte(bpeltest.Conversation(seed, 8)), []byte{})
		f.Add([]byte(bpeltest.Random(seed, 8)), []byte{})
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, process, definitions []byte) {
		doc, err := xmltree.Parse(filepath.Join(dir, "p.bpel"), process)
		if err != nil {
			return
		}
		if err := os.WriteFile(filepath.Join(dir, "shop.wsdl"), definitions, 0o600); err != nil {
			t.Fatal(err)
		}
		p, err := bpel.Read(doc, bpel.Options{})
		if err != nil {
			return
		}
		for _, finding := range rules.Check(p) {
			if finding.Position.Line == 0 {
				t.Errorf("no position: %v", finding)
			}
		}
		if rules.Fatal(p) != nil {
			return
		}
		for _, link := range p.Links {
			if link.Flow == nil || len(link.Sources) != 1 || len(link.Targets) != 1 {
				t.Errorf("the link %q passed", link.Name)
			}
		}
		// Only a net that is too large may be refused now.
		options := patterns.Options{Faults: patterns.FaultModel(len(process) % 3), NoPrune: len(process)%2 == 0}
		if _, err := compile.Process(p, options); err != nil && !strings.Contains(err.Error(), patterns.ErrTooLarge.Error()) {
			t.Error(err)
		}
	})
}

func BenchmarkReadAndCheck(b *testing.B) {
	const block = `<receive partnerLink="client" operation="quote" variable="order"/>
<flow><links><link name="l"/></links><scope><empty><sources><source linkName="l"/></sources></empty></scope><empty><targets><target linkName="l"/></targets></empty></flow>
<assign><copy><from>$n + 1</from><to variable="n"/></copy></assign><if><condition>$n</condition><empty/></if>
<scope><reply partnerLink="client" operation="quote" variable="pair"/></scope>`
	for _, activities := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint(activities), func(b *testing.B) {
			doc := embed(b, "<sequence>"+strings.Repeat(block, activities/10)+"</sequence>").Document
			for b.Loop() {
				if p, err := bpel.Read(doc, bpel.Options{}); err != nil || len(rules.Check(p)) > 0 {
					b.Fatal("the process should be valid", err)
				}
			}
		})
	}
}
