package ltl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/diag"
)

// show writes a tree in prefix form.
func show(n *Node) string {
	name := strings.Fields("true false deadlock initial ended fireable started done running faulted data < <= = != >= > " +
		"not and or xor -> <-> A E X F G U R max place count number oo + * -")[n.Kind]
	switch {
	case n.Kind == Place:
		return "'" + n.Name + "'"
	case n.Kind == Number:
		return fmt.Sprint(n.Value)
	case n.Name != "":
		return name + "[" + n.Name + "]"
	case n.Operands == nil:
		return name
	}
	for _, operand := range n.Operands {
		name += " " + show(operand)
	}
	return "(" + name + ")"
}

func read(text string, places ...string) (string, error) {
	formulas, err := ParseFile("f", []byte(text))
	var shown []string
	for _, f := range formulas {
		tree, err := f.Tree(func(name string) bool { return slices.Contains(places, name) })
		if err != nil {
			return "", err
		}
		shown = append(shown, strings.TrimPrefix(f.name+": ", ": ")+show(tree))
	}
	return strings.Join(shown, "; "), err
}

func TestFormulas(t *testing.T) {
	for _, c := range []struct{ text, places, want string }{
		{"FORMULA EXPATH EVENTUALLY FIREABLE(t);", "", "(E (F fireable[t]))"},
		{"AGEF a > 0", "", "(A (G (E (F (> 'a' 0)))))"},
		{"EF a = 1 AND b = 1", "", "(and (E (F (= 'a' 1))) (= 'b' 1))"},
		{"REACHABLE a = 1 AND b = 1", "", "(E (F (and (= 'a' 1) (= 'b' 1))))"},
		{"IMPOSSIBLE DEADLOCK", "", "(A (G (not deadlock)))"},
		{"INVARIANT INITIAL", "", "(A (G initial))"},
		{"TRUE -> FALSE -> TRUE <-> FALSE", "", "(<-> (-> (-> true false) true) false)"},
		{"TRUE OR FALSE XOR NOT TRUE AND FALSE", "", "(xor (or true false) (and (not true) false))"},
		{"A(a # 1 UNTIL (b <> 1 RELEASE ended))", "", "(A (U (!= 'a' 1) (R (!= 'b' 1) ended)))"},
		{"AG!(a==1&&b!=2||2*c-d>=-1)", "", "(A (G (not (or (and (= 'a' 1) (!= 'b' 2)) (>= (+ (* 2 'c') (- 'd')) (- 1))))))"},
		{"((a) + (b)) < oo", "", "(< (+ 'a' 'b') oo)"},
		{`G count(pay) + 2*count("a (b)") <= 1`, "", "(G (<= (+ count[pay] (* 2 count[a (b)])) 1))"},
		{`data(kind = "gold") && data("not(x)")`, "", `(and data[kind = "gold"] data[not(x)])`},
		{"(data) < count\n(TRUE U ended)", "", "(< 'data' 'count'); (U true ended)"},
		{"MAX(a + 3)", "", "(max (+ 'a' 3))"},
		{`G(done("Check \"stock\"")->F started( ship goods ))`, "", `(G (-> done[Check "stock"] (F started[ship goods])))`},
		{"FIREABLE(a+complete)", "", "fireable[a+complete]"},
		{"a-b > 0", "", "(> (+ 'a' (- 'b')) 0)"},
		{"a-b>0", "a-b", "(> 'a-b' 0)"},
		{"x=1 > p<2>", "x=1 p<2>", "(> 'x=1' 'p<2>')"},
		{"s1##s2.x = größe", "", "(= 's1##s2.x' 'größe')"},
		{`AG A + F <= "1" + E`, "", "(A (G (<= (+ 'A' 'F') (+ '1' 'E'))))"},
		{"AG -1 * a < 0", "", "(A (G (< (* (- 1) 'a') 0)))"},
		{"A - 1 < 0", "A", "(< (+ 'A' (- 1)) 0)"},
		{"TRUE : DEADLOCK : a=1 : ended", "", "true; deadlock; (= 'a' 1); ended"},
		{"\uFEFF# one\r\nno-stop: TRUE; { two }\r\n/** three **/ \"b c\" : FALSE // four\r\nended\r\n  AND TRUE\rDEADLOCK", "",
			"no-stop: true; b c: false; (and ended true); deadlock"},
	} {
		if got, err := read(c.text, strings.Fields(c.places)...); got != c.want || err != nil {
			t.Errorf("%q:\n got %s, %v\nwant %s", c.text, got, err, c.want)
		}
	}
}

func TestWhatATranslationMustPrepare(t *testing.T) {
	f, err := Parse(`G (count(pay) > 1 && data(a > 1) -> done(ask) || data(a > 1))`)
	if err != nil || !slices.Equal(f.Activities(), []string{"ask", "pay"}) || !slices.Equal(f.Tests(), []string{"a > 1"}) {
		t.Errorf("got %v and %v, %v", f.Activities(), f.Tests(), err)
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "f: there is no formula",
		"AG (a > 0":                         "f:1:4: this parenthesis is never closed",
		"AG a > 0)":                         "f:1:9: this parenthesis closes nothing",
		"TRUE;\r\n größe >":                 "f:2:9: expected a number or a place, found the end",
		"AG a":                              `f:1:4: "a" alone is no formula`,
		"a > 0 and b > 0":                   "f:1:7: keywords are upper case: write AND",
		"AG (not a > 0)":                    "f:1:5: \"not\" is no formula; did you mean NOT?",
		"F finished(a)":                     `f:1:3: "finished" is no operator`,
		"E a > 0 U b > 0":                   "f:1:9: U needs parentheses",
		"a > 0 & b > 0":                     "f:1:7: write &&",
		"1 < a < 3":                         "f:1:1: expected a number or a place, found a formula",
		"F data(${a > 1})":                  "f:1:8: a condition with parentheses or braces in it needs quotes",
		"G count(a)":                        "f:1:9: expected a formula, found a term",
		"AG MAX(a)":                         "f:1:4: MAX asks for a number",
		"done()":                            `f:1:6: expected a name, found ")"`,
		"done(“a”)":                         "f:1:6: these are typographic quotes",
		"done(\"a)\nTRUE":                   "f:1:6: this quote is not closed",
		"TRUE /* a":                         "f:1:6: this comment is never closed",
		"a < 99999999999999999999":          "f:1:5: \"99999999999999999999\" is no whole number",
		"\xe9A":                             "f:1:1: this is not UTF-8",
		strings.Repeat("(", 2e4):            "deeper than the limit",
		strings.Repeat("AG", 2e4) + " TRUE": "deeper than the limit",
		strings.Repeat("TRUE -> ", 2e4):     "deeper than the limit",
		contest("x", "<true>no</true>"):     `f:2:1: the text "no" in <true> is not understood`,
		contest("x", `<finally within="3"><true/></finally>`):                "f:2:1: the attribute within of <finally>",
		contest("x", "<place-bound><place>a<colour/></place></place-bound>"): "<colour> in <place> is not understood",
		contest("x</id><fairness/><id>y", "<true/>"):                         "<fairness> is not understood",
		"<net/>":                    "f:1:1: expected formulas in a <property-set>",
		contest("x", "<negation/>"): "f:2:1: <negation> has 0 operands and needs 1",
		contest("x", "<soon/>"):     "f:2:1: expected a formula, found <soon>",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", Abbreviate(text), err, want)
		}
	}
}

func contest(id, formula string) string {
	return `<property-set xmlns="http://mcc.lip6.fr/"><property><id>` + id + "</id><formula>\n" + formula + "</formula></property></property-set>"
}

func TestContest(t *testing.T) {
	const three = "<integer-constant>3</integer-constant>"
	const next = "<all-paths><next><is-fireable><transition>s</transition><transition>t</transition></is-fireable></next></all-paths>"
	for text, want := range map[string]string{
		contest("LTL-1", next): "LTL-1: (A (X (or fireable[s] fireable[t])))",
		contest("CTL-1", next): "CTL-1: (or deadlock (A (X (or fireable[s] fireable[t]))))",
		contest("x", "<exists-path><next><true/></next></exists-path>"):                                      "x: (and (not deadlock) (E (X true)))",
		contest("x", "<integer-gt><integer-product>"+three+three+"</integer-product>"+three+"</integer-gt>"): "x: (> (* 3 3) 3)",
		contest("x", "<place-bound><place>a</place><place>b</place></place-bound>"):                          "x: (max (+ 'a' 'b'))",
		contest("x", `<all-paths><until><reach><false/></reach><before><integer-le><integer-constant> 3 </integer-constant>
			<tokens-count><place>a</place></tokens-count></integer-le></before></until></all-paths>`): "x: (A (U (<= 3 (+ 'a')) false))",
	} {
		if got, err := read(text); got != want || err != nil {
			t.Errorf("got %s, %v\nwant %s", got, err, want)
		}
	}
}

func TestLongChainsAreFlat(t *testing.T) {
	formulas, err := ParseList(strings.Repeat("a+", 2e4) + "a>0" + strings.Repeat("&&b>0", 2e4))
	if err != nil {
		t.Fatal(err)
	}
	if tree, err := formulas[0].Tree(noPlace); err != nil || len(tree.Operands) != 2e4+1 {
		t.Fatal(err)
	}
}

func FuzzParseFile(f *testing.F) {
	f.Add(`n: AG!(a==1&&2*c-d>=-1 -> E(done("x") U FIREABLE(t))); { c } MAX(a) # d`)
	f.Add("x=1 > 0 : /* c */ AGEF oo # a\nIMPOSSIBLE running(a b)")
	f.Fuzz(expectFormulasOrPosition)
}

// The frame stays intact, or few mutations would get past the XML parser.
func FuzzContestFormula(f *testing.F) {
	f.Add("<exists-path><until><before><true/></before><reach><deadlock/></reach></until></exists-path>")
	f.Add("<all-paths><next><negation><is-fireable><transition>t</transition></is-fireable></negation></next></all-paths>")
	f.Add("<integer-le><integer-difference><integer-constant>1</integer-constant><tokens-count><place>a</place></tokens-count></integer-difference><integer-sum/></integer-le>")
	f.Add("<place-bound><place>a</place></place-bound>")
	f.Fuzz(func(t *testing.T, formula string) { expectFormulasOrPosition(t, contest("x", formula)) })
}

func expectFormulasOrPosition(t *testing.T, text string) {
	formulas, err := ParseFile("f", []byte(text))
	if _, positioned := errors.AsType[*diag.Error](err); err != nil && !positioned {
		t.Fatal(err)
	}
	for _, formula := range formulas {
		formula.Activities()
		_, relaxed := formula.Tree(noPlace)
		if _, strict := formula.Tree(anyPlace); relaxed != nil && strict != nil {
			t.Fatalf("%q was accepted, but cannot be read again: %v", formula.text, relaxed)
		}
	}
}
