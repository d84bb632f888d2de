package expr

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xpath"
)

// A Target is a language in which a real engine takes expressions.
type Target string

// The targets. An expression in ToJUEL lacks the ${...} around it.
const (
	ToJUEL       Target = "juel"
	ToGroovy     Target = "groovy"
	ToJavaScript Target = "javascript"
)

// Translate writes e in another language. The value is the same wherever each
// operand has the type that its operator is meant for; the languages convert
// other operands each in its own way.
func (e *Expr) Translate(to Target) (string, error) {
	p := &printer{Target: to, expressible: e.root != nil}
	var text string
	if p.expressible {
		text = p.print(e.root)
	}
	if !p.expressible {
		return "", dataerr.Unsupportedf("the expression %.80q in the language %s", e.Text, to)
	}
	return text, nil
}

// Quote returns s as a string literal.
func (to Target) Quote(s string) string {
	escapes := []string{`\`, `\\`, `'`, `\'`}
	if to != ToJUEL { // which has no other escapes, and needs none
		escapes = append(escapes, "\n", `\n`, "\r", `\r`)
	}
	return "'" + strings.NewReplacer(escapes...).Replace(s) + "'"
}

type printer struct {
	Target
	expressible bool
}

var identifier = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

func (p *printer) print(t *term) string {
	var args []any
	for _, operand := range t.operands {
		args = append(args, p.operand(operand))
	}
	switch t.operation {
	case constant:
		return p.literal(t.value)
	case variable:
		p.expressible = p.expressible && identifier.MatchString(t.name)
		return t.name
	case negate:
		return fmt.Sprintf("-%s", args...)
	case not:
		return fmt.Sprintf("!%s", args...)
	case empty:
		return fmt.Sprintf("%[1]s == null || %[1]s == ''", args...)
	case choose:
		return fmt.Sprintf("%s ? %s : %s", args...)
	case binary:
		if p.Target == ToJUEL && isText(t) { // its + only adds numbers
			return fmt.Sprintf("''.concat(%s).concat(%s)", args...)
		}
		return fmt.Sprint(args[0], " ", operators[Java][t.operator][0], " ", args[1])
	case call:
		if format, known := p.function(t.name); known {
			return fmt.Sprintf(format, args...)
		}
	}
	p.expressible = false
	return ""
}

func (p *printer) operand(t *term) string {
	text := p.print(t)
	if t.operation == variable || t.operation == constant && !strings.HasPrefix(text, "-") {
		return text
	}
	return "(" + text + ")"
}

func (p *printer) literal(v Value) string {
	switch v := v.(type) {
	case String:
		return p.Quote(string(v))
	case Float:
		if p.Target == ToGroovy { // without the suffix it is a BigDecimal, which engines store as an object
			return strconv.FormatFloat(float64(v), 'g', -1, 64) + "d"
		}
	case Null, Bool, Int:
	default:
		p.expressible = false
	}
	return v.String()
}

// isText reports whether t is a string constant, or a sum with one in it.
func isText(t *term) bool {
	if t.operation == binary && t.operator == xpath.Add {
		return isText(t.operands[0]) || isText(t.operands[1])
	}
	return t.operation == constant && is[String](t.value)
}

// function returns the format of a call, whose arguments are the operands.
func (p *printer) function(name string) (format string, known bool) {
	var java, javaScript string
	switch name {
	case ".contains", "contains":
		java, javaScript = "%s.contains(%s)", "%s.includes(%s)"
	case ".startsWith", "starts with":
		java = "%s.startsWith(%s)"
	case ".endsWith", "ends with":
		java = "%s.endsWith(%s)"
	case ".equals":
		java, javaScript = "%s.equals(%s)", "%s === %s"
	case ".equalsIgnoreCase":
		java, javaScript = "%s.equalsIgnoreCase(%s)", "%s.toLowerCase() === %s.toLowerCase()"
	case ".toUpperCase", "upper case":
		java = "%s.toUpperCase()"
	case ".toLowerCase", "lower case":
		java = "%s.toLowerCase()"
	case ".trim":
		java = "%s.trim()"
	case ".isEmpty":
		java, javaScript = "%s.isEmpty()", "%s.length === 0"
	case ".length", "string length":
		java, javaScript = "%s.length()", "%s.length"
	}
	if p.Target == ToJavaScript && javaScript != "" {
		return javaScript, true
	}
	return java, java != ""
}
