package translate_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate"
)

func TestUTF16IsFoundAndRead(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		dir := t.TempDir()
		save := func(name, text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			if err := os.WriteFile(filepath.Join(dir, name), []byte(encoded), 0o600); err != nil {
				t.Fatal(err)
			}
			return filepath.Join(dir, name)
		}
		save("a", "PLACE größe; MARKING größe;")
		save("b", `<?xml version="1.0" encoding="UTF-16"?><pnml><net><place id="größe"/></net></pnml>`)
		inputs := translate.Find([]string{dir}, petri.LoLA, petri.PNML)
		if len(inputs) != 2 {
			t.Fatalf("found %v", inputs)
		}
		for _, input := range inputs {
			if m, err := translate.File(input.Path, translate.Options{}); err != nil || m.Net.PlaceName(0) != "größe" {
				t.Errorf("%s: got %v, %v", input.Path, m, err)
			}
		}
		for _, text := range []string{"größe: TRUE", "<property-set><property><id>größe</id><formula><true/></formula></property></property-set>"} {
			if formulas, err := ltl.ReadFile(save("formulas", text)); err != nil || formulas[0].Name() != "größe" {
				t.Errorf("%s: got %v, %v", text, formulas, err)
			}
		}
	}
}

// A limit that is reached in an import must not pass for a broken import.
func TestLimitsReachImports(t *testing.T) {
	files := fstest.MapFS{
		"p.bpel": {Data: []byte(`<process name="p" targetNamespace="urn:p" xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable">
			<import location="large.xsd" importType="http://www.w3.org/2001/XMLSchema"/><empty/></process>`)},
		"large.xsd": {Data: []byte(`<schema xmlns="http://www.w3.org/2001/XMLSchema">` + strings.Repeat("<annotation/>", 20_000) + "</schema>")},
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		ctx     context.Context
		memory  int64
		limited bool
	}{{t.Context(), 100 << 20, false}, {t.Context(), 1 << 20, true}, {cancelled, 0, true}} {
		options := translate.Options{FS: files, MaxMemory: c.memory}
		_, lintErr := translate.Lint(c.ctx, "p.bpel", options)
		_, readErr := translate.Read(c.ctx, "p.bpel", options)
		for _, err := range []error{lintErr, readErr} {
			if _, limited := errors.AsType[*translate.LimitError](err); limited != c.limited || !limited && err != nil {
				t.Errorf("with %d bytes: got %v", c.memory, err)
			}
		}
	}
}
