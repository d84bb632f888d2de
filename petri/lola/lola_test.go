package lola

import (
	"bytes"
	"strings"
	"testing"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/ident"
)

const clean = `PLACE
  idle,
  pool;

MARKING idle:1, pool:3;

TRANSITION start WEAK FAIR
  CONSUME idle:1, pool:2;
  PRODUCE ;
`

func rewritten(t *testing.T, text string) string {
	t.Helper()
	m, err := Read("f", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := Write(&out, m.Net); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestSpellingsOfOneNet(t *testing.T) {
	for name, text := range map[string]string{
		"clean":           clean,
		"Windows":         "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"comments":        strings.ReplaceAll(clean, "MARKING", "/*x*/ { a {b} } MARKING { c }"),
		"bounds and sums": "PLACE SAFE: idle; SAFE 3: pool; MARKING idle, pool, pool : 2; TRANSITION start WEAK FAIR CONSUME pool, idle, pool,; PRODUCE idle:0;",
	} {
		if got := rewritten(t, text); got != clean {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestMistakesAreRefusedWithTheirPosition(t *testing.T) {
	for text, want := range map[string]string{
		"PLACE a, a; MARKING;":                             `f:1:10: place "a" is declared twice`,
		"PLACE a;\nMARKING b;":                             `f:2:9: place "b" is not declared`,
		"PLACE a; MARKING a:-1;":                           `f:1:20: expected a number from 0 to 2147483647, found "-1"`,
		"PLACE a; MARKING a:3000000000;":                   `expected a number from 0 to 2147483647`,
		"PLACE a b;":                                       `f:1:9: expected "," or ";", found "b"`,
		"PLACE a; /* MARKING;":                             `f:1:10: this comment is never closed`,
		"PLACE a; MARKING; TRANSITION t":                   `the file ends where "CONSUME" should stand`,
		clean + clean[strings.Index(clean, "TRANSITION"):]: `f:10:12: transition "start" is already declared at line 7`,
	} {
		if _, err := Read("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Read(%q) = %v, want %q", text, err, want)
		}
	}
}

func TestNamesThatLoLAWouldMisreadAreChanged(t *testing.T) {
	got := rewritten(t, "PLACE oo, 007, AND, x-y, x_y; MARKING;")
	want := "PLACE\n  oo_2,\n  _007,\n  _AND,\n  x_y_2,\n  x_y,\n  never;\n\nMARKING ;\n\nTRANSITION dead\n  CONSUME never:1;\n  PRODUCE ;\n"
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestPredicateHasNoSignedNumbers(t *testing.T) {
	m, _ := Read("f", []byte(clean))
	p := petri.And{
		petri.Marked(0), petri.Not{Operand: petri.Fireable(0)},
		petri.Or{petri.AtMost{Sum: []petri.Arc{{Place: 0, Weight: 2}, {Place: 1, Weight: -3}}, Bound: 4}, petri.Or{}},
	}
	want := "((1 <= idle) AND (NOT FIREABLE(start)) AND ((2 * idle <= 3 * pool + 4) OR FALSE))"
	if got := Predicate(ident.For(m.Net), p); got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(clean)
	f.Add("{ {} } PLACE SAFE 2: é; /**/ MARKING;")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Read("f", []byte(text))
		var out strings.Builder
		if err != nil || Write(&out, m.Net) != nil {
			return
		}
		if again := rewritten(t, out.String()); again != out.String() {
			t.Errorf("written as\n%s\nand then as\n%s", &out, again)
		}
	})
}
