package expr

import (
	"fmt"
	"testing"
)

func TestOutline(t *testing.T) {
	for text, want := range map[string]string{
		"${execution.getVariable('a').b gt 1 + c}":     "a.b > (1 + c) [a.b c] false",
		"${a && bean.f(b)}":                            "a and bean.f(b) [a] true",
		"${s.matches('x')}":                            `s.matches("x") [s] false`,
		"=today() > due":                               "today() > due [due] true",
		"=some x in xs satisfies x.n > least":          `some x(xs, x().get("n") > least) [xs least] false`,
		"not(bpmn:getDataObject('a')) or ($b + 1) = 2": "not(a) or ((b + 1) = 2) [a b] false",
	} {
		term := Outline(text, Detect(text, ""))
		if got := fmt.Sprint(term, " ", term.Paths(), " ", term.IsVolatile()); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	if term := Outline("${a +}", JUEL); term != nil {
		t.Errorf("a broken expression gives %v", term)
	}
}

func TestGetVariableGivesNullForWhatIsNotSet(t *testing.T) {
	e, err := Parse("${execution.getVariable('a') == null}", JUEL)
	if err != nil {
		t.Fatal(err)
	}
	if holds, err := e.Condition(nil); !holds || err != nil || fmt.Sprint(e.Variables()) != "[a]" {
		t.Errorf("got %v, %v and the variables %v", holds, err, e.Variables())
	}
}
