package xpath

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	reference "github.com/antchfx/xpath"
	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/testenv"
	"github.com/petrel/petrel/internal/xml/xmltree"
)

// A generator writes random expressions over the sample document.
type generator struct{ *rand.Rand }

func (g generator) oneOf(options ...string) string { return options[g.IntN(len(options))] }

// expand replaces N, S, B and P by a number, string, boolean and node-set.
func (g generator) expand(form string, depth int) string {
	var text strings.Builder
	for _, r := range form {
		if forms, ok := grammar[r]; !ok {
			text.WriteRune(r)
		} else if depth > 0 {
			text.WriteString(g.expand(g.oneOf(forms...), depth-1))
		} else {
			text.WriteString(g.expand(g.oneOf(forms[:3]...), 0))
		}
	}
	return text.String()
}

// The first three forms of each symbol do not recur. Attributes come only last
// in a path: libxml2 leaves an element's content out of what follows them.
var grammar = map[rune][]string{
	'N': {"1", "2", "2.5", "(N + N * N)", "(N - N - N)", "(N div 2)", "(N mod 2)", "-N", "count(P)", "sum(P/@k)", "number(P)", "round(N)", "floor(N)", "ceiling(N)", "string-length(S)"},
	'S': {"'2'", "'a b'", "''", "string(P)", "name(P)", "local-name(P/@*)", "concat(S, S)", "substring(S, N, N)", "substring-after(S, S)", "translate(S, S, S)", "normalize-space(P)"},
	'B': {"true()", "false()", "b", "(P = P)", "(P != S)", "(P < N)", "(N >= P)", "(P > P)", "(B = P)", "(S = N)", "(B or B and B)", "not(P)", "contains(S, S)", "starts-with(S, S)"},
	'P': {"a", "//b", "*/*", "P/A::T", "P/A::T", "P/A::T[N]", "P/A::T[B]", "P/A::T[last()]", "(P | P)", "(P)[position() > 1]", "P//T"},
	'A': axisNamesWithoutAttributes,
	'T': {"*", "a", "b", "node()", "text()", "comment()"},
}

var axisNamesWithoutAttributes = slices.Concat(axisNames[:Attribute], axisNames[Self:])

func TestAgainstXmllint(t *testing.T) {
	xmllint, path := testenv.Program(t, "xmllint"), filepath.Join(t.TempDir(), "sample.xml")
	if err := os.WriteFile(path, []byte(sample), 0o600); err != nil {
		t.Fatal(err)
	}
	g, env := generator{rand.New(rand.NewPCG(1, 2))}, sampleEnv(t)
	env.Node = env.Node.Root()
	for range 40 {
		var texts []string
		for range 100 {
			texts = append(texts, g.expand(g.oneOf("N", "S", "B", "count(P/A::T)", "string((P/A::T)[2])"), 3))
			texts[len(texts)-1] = strings.ReplaceAll(texts[len(texts)-1], "*/*", "/*/*")
		}
		output, err := exec.Command(xmllint, "--nonet", "--xpath", "concat("+strings.Join(texts, ",'|',")+",'|')", path).Output()
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range strings.Split(string(output), "|")[:len(texts)] {
			if got := outcome(Parse, texts[i], env); got != want {
				t.Errorf("%s gives %q, xmllint %q", texts[i], got, want)
			}
		}
	}
}

// xmllint rounds numbers to 15 digits, so antchfx/xpath is the reference for them.
func TestNumbersAgainstAntchfx(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(3, 4))}
	number := func() string { return g.oneOf("0", "1", "3", "0.1", "2.5", "-7", "0.000001", "123456789012") }
	operator := func() string { return g.oneOf("+", "-", "*", "div", "mod") }
	for range 3000 {
		text := fmt.Sprintf("string(%s(%s %s %s %s %s))", g.oneOf("", "floor", "ceiling", "round"), number(), operator(), number(), operator(), number())
		if got, want := outcome(Parse, text, &Env{}), reference.MustCompile(text).Evaluate(emptyDocument{}); got != want {
			t.Errorf("%s gives %q, antchfx/xpath %q", text, got, want)
		}
	}
}

type emptyDocument struct{ reference.NodeNavigator }

func (d emptyDocument) Copy() reference.NodeNavigator     { return d }
func (emptyDocument) MoveTo(reference.NodeNavigator) bool { return true }

func TestBetsyExpressionsParse(t *testing.T) {
	paths, _ := filepath.Glob(testenv.Corpus(t, "betsy/bpel/*/*.bpel"))
	count := 0
	for _, path := range paths {
		doc, err := xmltree.Read(nil, path)
		if err != nil {
			t.Fatal(err)
		}
		for e := range doc.Root.FindElementsPathSeq(etree.MustCompilePath("//*")) {
			text := xmltree.Text(e)
			if NormalizeSpace(text) == "" || !slices.Contains(strings.Fields("from to query condition transitionCondition joinCondition for until"), e.Tag) {
				continue
			}
			if _, err := Parse(text); err != nil {
				t.Errorf("%s: %v", doc.Position(e), err)
			}
			count++
		}
	}
	if count < 100 {
		t.Errorf("found only %d expressions", count)
	}
}
