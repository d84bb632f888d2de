package compare

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/petrel/petrel/conform/results"
	"github.com/petrel/petrel/internal/report"
	"github.com/petrel/petrel/oracle/suite"
)

// everywhere returns a comparison in which every text that a user or an engine supplies is the given one.
func everywhere(t *testing.T, text string) []*Comparison {
	t.Helper()
	key := results.Key{Test: text, Case: text}
	w := results.InMemory(results.Run{Engine: text, Suite: text, Plan: []results.Key{key}})
	err := w.Add(&results.Case{
		Key: key, Group: text, Construct: text, Outcome: results.Outcome(text), Reason: text, Refusal: text, Log: text,
		Allowed: []string{text}, Without: []string{text},
		Steps:    []results.Step{{Action: text, Expected: text, Observed: suite.Observation{Kind: suite.History, Trace: []string{text}}}},
		Messages: []results.Message{{From: results.Party(text), To: results.Party(text), Head: text, Body: text}},
	})
	if err != nil {
		t.Fatal(err)
	}
	other := *w.File
	return New([]*results.File{w.File, &other})
}

func TestTextStaysTextInHTML(t *testing.T) {
	var plain, marked strings.Builder
	if err := WriteHTML(&plain, everywhere(t, "x")); err != nil {
		t.Fatal(err)
	}
	if err := WriteHTML(&marked, everywhere(t, `"'></pre><script>alert(1)</script>`)); err != nil {
		t.Fatal(err)
	}
	for _, sign := range []string{"<", ">", `"`} {
		if got, want := strings.Count(marked.String(), sign), strings.Count(plain.String(), sign); got != want {
			t.Errorf("the page has %d of %s, and with plain names %d", got, sign, want)
		}
	}
	if !strings.Contains(marked.String(), "&lt;script&gt;alert(1)") {
		t.Error("the text is missing")
	}
}

func TestTextStaysTextOnATerminal(t *testing.T) {
	var plain, marked strings.Builder
	everywhere(t, "x")[0].WriteText(report.NewTerminal(&plain, false))
	everywhere(t, "\x1b[2J\n%s")[0].WriteText(report.NewTerminal(&marked, false))
	got := marked.String()
	if strings.Contains(got, "\x1b") || !strings.Contains(got, `\x1b[2J\n%s`) || strings.Count(got, "\n") != strings.Count(plain.String(), "\n") {
		t.Errorf("got %q", got)
	}
}

func TestWideCharactersKeepColumnsAligned(t *testing.T) {
	var narrow, wide strings.Builder
	everywhere(t, "wxyz")[0].WriteText(report.NewTerminal(&narrow, false))
	everywhere(t, "注文")[0].WriteText(report.NewTerminal(&wide, false))
	if got := strings.ReplaceAll(wide.String(), "注文", "wxyz"); got != narrow.String() {
		t.Errorf("got\n%s\nwant\n%s", got, &narrow)
	}
}

func TestTextStaysTextInCSV(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@A1": "'@A1", " =1": "' =1", "＝1": "'＝1", "\t=1": `\t=1`, "a\n=1": `a\n=1`, `a,"b"`: `a,"b"`,
	} {
		for _, table := range []Table{ConstructsTable, TestsTable, CasesTable, SharedTable} {
			var out strings.Builder
			if err := WriteCSV(&out, everywhere(t, text), table); err != nil {
				t.Fatal(err)
			}
			records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
			if err != nil || records[1][0] != want {
				t.Fatalf("%q in the table %s: %q, %v", text, table, records, err)
			}
			for _, field := range records[1] {
				if text != want && strings.HasPrefix(field, text) {
					t.Errorf("%q stands unchanged in the table %s: %q", text, table, records[1])
				}
			}
		}
	}
}
