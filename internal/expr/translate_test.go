package expr_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/expr"
)

func parsed(t *testing.T, text string) *expr.Expr {
	t.Helper()
	e, err := expr.Parse(text, expr.Detect(text, ""))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func exampleDomain() expr.Domain {
	d := expr.Domain{}
	for _, binding := range strings.Fields(`n=7 f=0.1 s="abc" u="ß" b=true maybe=1 maybe=null mixed=1 mixed="1" long=0.10000000000000000001 huge=9007199254740993 o={"k":1} l=["a"]`) {
		name, value, _ := strings.Cut(binding, "=")
		d.Allow(name, json.RawMessage(value))
	}
	return d
}

func TestTranslations(t *testing.T) {
	for _, c := range []struct {
		text string
		to   expr.Target
		want string
	}{
		{`s + "-"`, expr.ToJUEL, `s.concat('-')`},
		{`n - (2 - 1) * -3`, expr.ToGroovy, `(n - ((2L - 1L) * (-3L)))`},
		{`${n div 2 eq f}`, expr.ToJavaScript, `((n / 2.0 + 0) === f)`},
		{`maybe != null && maybe < 1`, expr.ToJUEL, `((maybe != null) && (maybe < 1))`},
		{`o.k > 0`, expr.ToJUEL, `(o['k'] > 0)`},
		{`= order total = null`, expr.ToJUEL, `(execution.getVariable('order total') == null)`},
		{`= not(b)`, expr.ToGroovy, `((execution.getVariable('b') != null) ? (!execution.getVariable('b')) : null)`},
	} {
		if got, err := parsed(t, c.text).Translate(c.to, exampleDomain()); got != c.want {
			t.Errorf("%s becomes %s (%v), want %s", c.text, got, err, c.want)
		}
	}
}

func TestWhatMightChangeItsMeaningIsRefused(t *testing.T) {
	for _, text := range []string{
		`= f + 0.2 = 0.3`, `= n / 2 > 3`, `= s = 1`, `= s < n`, `= mixed = 1`, `= long > f`, `= some x in l satisfies x = "a"`, `= upper case(u) = "SS"`,
		`n / 2 > 3`, `1 / n > 0`, `maybe < 1`, `s == 1`, `s + f == "a"`, `!n`, `huge > 1`, `instanceof == null`, `o.missing == null`, `l[0] == "a"`,
		`${mixed == 1}`, `${s + 1 > 1}`, `${maybe + 1 > 1}`, `${not s}`, `${n * 9007199254740991 > 1}`, `${n % 0 == 1}`, `$n > 1`,
		"= " + strings.Repeat("(if ", 40) + "b" + strings.Repeat(" then b else null)", 40),
	} {
		for _, to := range []expr.Target{expr.ToJUEL, expr.ToGroovy, expr.ToJavaScript} {
			if got, err := parsed(t, text).Translate(to, exampleDomain()); !dataerr.IsUnsupported(err) || !strings.Contains(err.Error(), string(to)) {
				t.Errorf("%s becomes %.80q in %s (%v)", text, got, to, err)
			}
		}
	}
	if got, err := parsed(t, "l").TranslateScalar(expr.ToGroovy, exampleDomain()); !dataerr.IsUnsupported(err) {
		t.Errorf("a list is shown by %s (%v)", got, err)
	}
}

func TestAssignmentsWidenTheDomain(t *testing.T) {
	for script, translatable := range map[string]bool{
		"n: n + 1": true, "n: = n + 1": true, "n: ${1 + n};m: ${n - m}": true, "n: x;x: 2": true,
		"n: ${n * 2}": false, "n: = n + n": false, "n: = m + 1;m: = n + 1": false, "n: x;x: s": false, "n: f": false, "n: $n": false,
	} {
		d := exampleDomain()
		var assignments []expr.Assignment
		for line := range strings.SplitSeq(script, ";") {
			name, text, _ := strings.Cut(line, ": ")
			assignments = append(assignments, expr.Assignment{Name: name, Value: parsed(t, text)})
		}
		d.Close(assignments, expr.ToJavaScript)
		if _, err := parsed(t, "= n - 1 > 3").Translate(expr.ToJavaScript, d); (err == nil) != translatable {
			t.Errorf("after %s: %v", script, err)
		}
	}
}
