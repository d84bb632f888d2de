package expr_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/internal/testenv"
)

func translatable() []string {
	return []string{
		`s.contains("b") && !s.startsWith("b")`, `n - (2 - 1) * -3`, `- -n`, `n % 3 == 1 ? s : "it's \\"`, `s + "-" + s.toUpperCase()`,
		`s.length() > 2 || s.isEmpty()`, `s.equals("abc") != s.equalsIgnoreCase("ABD")`, `n * 0.5 <= 3.5`, `(" " + s).trim().endsWith("c")`,
		`${n gt 3 and not empty s}`, `${n mod 2 eq 0 or s ne 'abc'}`,
		`= n in [1..7) or contains(s, "x")`, `= if n between 1 and 7 then upper case(s) else lower case(s)`, `= string length(s) != 3`,
	}
}

func translated(t *testing.T, text string, to expr.Target) (translation, value string) {
	t.Helper()
	e, err := expr.Parse(text, expr.Detect(text, ""))
	if err != nil {
		t.Fatal(err)
	}
	v, err := e.Eval(func(name string) (expr.Value, bool) {
		return map[string]expr.Value{"s": expr.String("abc"), "n": expr.Int(7)}[name], true
	})
	if err == nil {
		translation, err = e.Translate(to)
	}
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return translation, v.String()
}

func TestTranslationToGroovyOrJUELKeepsTheValue(t *testing.T) {
	for _, text := range translatable() {
		for to, wrap := range map[expr.Target][2]string{expr.ToJUEL: {"${", "}"}, expr.ToGroovy: {}} {
			translation, want := translated(t, text, to)
			if strings.Contains(translation, "concat") || strings.Contains(translation, "5d") {
				continue // beyond the subset that is parsed
			}
			if _, got := translated(t, wrap[0]+translation+wrap[1], to); got != want {
				t.Errorf("%s is %s, but %s is %s", text, want, translation, got)
			}
		}
	}
	for text, want := range map[string][2]string{`s + "-"`: {`''.concat(s).concat('-')`, `s + '-'`}, `n * 0.5`: {`n * 0.5`, `n * 0.5d`}} {
		juel, _ := translated(t, text, expr.ToJUEL)
		if groovy, _ := translated(t, text, expr.ToGroovy); [2]string{juel, groovy} != want {
			t.Errorf("%s becomes %s and %s, want %q", text, juel, groovy, want)
		}
	}
}

func TestTranslationToJavaScriptHasTheSameValueInNode(t *testing.T) {
	program, want := "const s = 'abc', n = 7;", ""
	for _, text := range translatable() {
		translation, value := translated(t, text, expr.ToJavaScript)
		program, want = program+"console.log("+translation+");\n", want+value+"\n"
	}
	got, err := exec.Command(testenv.Program(t, "node"), "-e", program).CombinedOutput()
	if err != nil || string(got) != want {
		t.Errorf("%s\nprints (%v)\n%s\nwant\n%s", program, err, got, want)
	}
}

func TestWhatATargetCannotSayIsUnsupported(t *testing.T) {
	for _, text := range []string{"= order total > 1", "$n > 1"} {
		e, err := expr.Parse(text, expr.Detect(text, ""))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := e.Translate(expr.ToJUEL); !dataerr.IsUnsupported(err) {
			t.Errorf("%s becomes %q, %v", text, got, err)
		}
	}
}
