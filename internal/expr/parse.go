package expr

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xpath"
)

// Limits on an expression.
const (
	MaxLength = 8 << 10 // bytes
	MaxDepth  = 200     // nested brackets, calls and signs
)

type operation uint8

const (
	constant operation = iota
	variable
	binary
	negate
	not
	empty
	choose
	call
)

type term struct {
	operation operation
	operator  xpath.Operator // of a binary term
	name      string         // of a variable or function
	value     Value
	operands  []*term
}

var tokenSyntax = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:\d*\.)?\d+(?:[eE][+-]?\d+)?|[\pL_][\pL\pN_]*|[=!<>]=|&&|\|\||\.\.|\+\+|--|//|/\*|\S`)

// operators gives the spellings of each dialect, indexed by [xpath.Operator].
var operators = map[Dialect][][]string{
	Java: {{"||"}, {"&&"}, {"=="}, {"!="}, {"<"}, {"<="}, {">"}, {">="}, {"+"}, {"-"}, {"*"}, {"/"}, {"%"}},
	FEEL: {{"or"}, {"and"}, {"="}, {"!="}, {"<"}, {"<="}, {">"}, {">="}, {"+"}, {"-"}, {"*"}, {"/"}},
	JUEL: {
		{"||", "or"}, {"&&", "and"}, {"==", "eq"}, {"!=", "ne"}, {"<", "lt"}, {"<=", "le"}, {">", "gt"}, {">=", "ge"},
		{"+"}, {"-"}, {"*"}, {"/", "div"}, {"%", "mod"},
	},
}

var feelKeywords = strings.Fields("and or in between if then else some every satisfies for return instance of function true false null")

// After its first error a parser has no tokens left, so that every rule returns.
type parser struct {
	*Expr
	tokens []string
	depth  int
	err    error
}

func (e *Expr) parse() error {
	tokens := tokenSyntax.FindAllString(e.Text, -1)
	p := &parser{Expr: e, tokens: tokens}
	switch e.Dialect {
	case JUEL:
		if !p.accept("$") && !p.accept("#") {
			p.refuse()
		}
		p.expect("{")
		e.root = p.expression()
		p.expect("}")
	case FEEL:
		p.accept("=")
		e.root = p.expression()
	default:
		p.accept("return")
		e.root = p.expression()
		p.accept(";")
	}
	if len(p.tokens) > 0 {
		p.refuse()
	}
	if p.err != nil {
		if defect := malformed(tokens, e.Dialect); defect != "" {
			return dataerr.Syntaxf("the expression %.80q %s", e.Text, defect)
		}
	}
	return p.err
}

func malformed(tokens []string, dialect Dialect) string {
	count := map[string]int{}
	for _, t := range tokens {
		count[t]++
	}
	last := ""
	for _, t := range tokens {
		if t != "}" && t != "{" && t != "$" && t != "#" || dialect != JUEL {
			last = t
		}
	}
	switch {
	case last == "":
		return "is empty"
	case dialect == JUEL && (count["}"] > 1 || count["}"] == 1 && tokens[len(tokens)-1] != "}"): // the text around ${...} may hold anything
	case count["//"]+count["/*"] > 0 || count["/"] > 1: // so may comments and regular expressions
	case count[`"`] > 0 || count["'"] > 0 && dialect != FEEL:
		return "has an unclosed string"
	case slices.Contains(strings.Fields("= == != < <= > >= && || + - * / % ! . ,"), last):
		return "ends in the operator " + last
	case count[".."] == 0 && (count["("] != count[")"] || count["["] != count["]"] || count["{"] != count["}"]):
		return "has unbalanced brackets"
	}
	return ""
}

func (p *parser) unsupported(what string) {
	if p.err == nil {
		p.err = dataerr.Unsupportedf("%s in the expression %.80q", what, p.Text)
	}
	p.tokens = nil
}

func (p *parser) refuse() {
	if len(p.tokens) == 0 {
		p.unsupported("the early end")
	}
	p.unsupported(strconv.Quote(p.peek()))
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *parser) next() string {
	t := p.peek()
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return t
}

func (p *parser) accept(token string) bool { return p.peek() == token && p.next() != "" }

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.refuse()
	}
}

func (p *parser) enter() (leave func()) {
	if p.depth++; p.depth > MaxDepth {
		p.unsupported("nesting deeper than the limit of " + strconv.Itoa(MaxDepth))
	}
	return func() { p.depth-- }
}

func (p *parser) expression() *term {
	defer p.enter()()
	feel := p.Dialect == FEEL
	var test *term
	then, otherwise := "?", ":"
	if feel && p.accept("if") {
		test, then, otherwise = p.expression(), "then", "else"
	} else if test = p.binary(0); feel || p.peek() != "?" {
		return test
	}
	p.expect(then)
	first := p.expression()
	p.expect(otherwise)
	return &term{operation: choose, operands: []*term{test, first, p.expression()}}
}

func (p *parser) operator() (xpath.Operator, bool) {
	i := slices.IndexFunc(operators[p.Dialect], func(spellings []string) bool { return slices.Contains(spellings, p.peek()) })
	return xpath.Operator(i), i >= 0
}

func (p *parser) binary(lowest int) *term {
	left := p.unary()
	for {
		if p.Dialect == FEEL && lowest <= xpath.Equal.Precedence() && (p.peek() == "in" || p.peek() == "between") {
			left = p.membership(left)
		}
		op, ok := p.operator()
		if !ok || op.Precedence() < lowest {
			return left
		}
		p.next()
		left = p.combine(op, left, p.binary(op.Precedence()+1))
	}
}

func (p *parser) combine(op xpath.Operator, left, right *term) *term {
	if op.IsComparison() {
		p.noteComparison(left, right)
		p.noteComparison(right, left)
	}
	return &term{operation: binary, operator: op, operands: []*term{left, right}}
}

func (p *parser) noteComparison(v, c *term) {
	if v.operation == variable && c.operation == constant {
		p.comparisons = append(p.comparisons, Comparison{v.name, c.value})
	}
}

// membership rewrites FEEL's between, ranges and lists as comparisons.
func (p *parser) membership(x *term) *term {
	if x.operation != variable && x.operation != constant {
		p.unsupported(p.peek() + " after anything but a variable or constant") // x is evaluated once for each comparison
	}
	endpoint := func() *term { return p.binary(xpath.Add.Precedence()) }
	between := func(lower xpath.Operator, low *term, upper xpath.Operator, high *term) *term {
		return p.combine(xpath.And, p.combine(lower, x, low), p.combine(upper, x, high))
	}
	if p.next() == "between" {
		low := endpoint()
		p.expect("and")
		return between(xpath.GreaterOrEqual, low, xpath.LessOrEqual, endpoint())
	}
	lower, isRange := map[string]xpath.Operator{"[": xpath.GreaterOrEqual, "(": xpath.Greater, "]": xpath.Greater}[p.peek()]
	if !isRange {
		p.refuse()
	}
	closing, first := map[string]string{"[": "]", "(": ")"}[p.next()], endpoint()
	if p.accept("..") {
		high := endpoint()
		if p.accept("]") {
			return between(lower, first, xpath.LessOrEqual, high)
		}
		if !p.accept("[") {
			p.expect(")")
		}
		return between(lower, first, xpath.Less, high)
	}
	found := p.combine(xpath.Equal, x, first)
	for p.accept(",") {
		found = p.combine(xpath.Or, found, p.combine(xpath.Equal, x, endpoint()))
	}
	p.expect(closing)
	return found
}

func (p *parser) unary() *term {
	defer p.enter()()
	var op operation
	switch {
	case p.accept("-"):
		op = negate
	case p.Dialect != FEEL && p.accept("!"), p.Dialect == JUEL && p.accept("not"):
		op = not
	case p.Dialect == JUEL && p.accept("empty"):
		op = empty
	default:
		t := p.primary()
		for p.accept(".") {
			name := p.next()
			if p.Dialect == FEEL || p.peek() != "(" {
				p.unsupported("the property ." + name)
			}
			t = p.call("."+name, t)
		}
		return t
	}
	operand := p.unary()
	if i, ok := operand.value.(Int); ok && op == negate {
		return &term{value: -i}
	}
	return &term{operation: op, operands: []*term{operand}}
}

func (p *parser) call(name string, args ...*term) *term {
	p.expect("(")
	for more := p.peek() != ")"; more; more = p.accept(",") {
		args = append(args, p.expression())
	}
	f, known := functions[name]
	if name == "not" && len(args) == 1 {
		p.expect(")")
		return &term{operation: not, operands: args}
	}
	if !known || f.arity != len(args) || p.Dialect != FEEL && name[0] != '.' {
		p.unsupported("this call of " + name + "()")
	}
	if p.expect(")"); len(args) == 2 {
		p.noteComparison(args[0], args[1])
	}
	return &term{operation: call, name: name, operands: args}
}

func (p *parser) atName() bool {
	_, isOperator := p.operator()
	first := []rune(p.peek() + " ")[0]
	return (first == '_' || unicode.IsLetter(first)) && !isOperator && !(p.Dialect == FEEL && slices.Contains(feelKeywords, p.peek()))
}

func (p *parser) primary() *term {
	if p.accept("(") {
		t := p.expression()
		p.expect(")")
		return t
	}
	if v := p.literal(p.peek()); v != nil {
		p.next()
		return &term{value: v}
	}
	if !p.atName() {
		p.refuse()
		return &term{value: Null{}}
	}
	name := p.next()
	for p.Dialect == FEEL && p.atName() {
		name += " " + p.next()
	}
	if p.peek() == "(" && (p.Dialect == FEEL || name != "not") {
		return p.call(name)
	}
	p.variables = append(p.variables, name)
	return &term{operation: variable, name: name}
}

// literal returns nil for a token that is no literal, or that engines read differently.
func (p *parser) literal(token string) Value {
	switch {
	case token == "true" || token == "false":
		return Bool(token == "true")
	case token == "null":
		return Null{}
	case len(token) > 1 && (token[0] == '"' || token[0] == '\'' && p.Dialect != FEEL):
		content := token[1 : len(token)-1]
		unescape := strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`)
		plain := strings.NewReplacer(`\\`, "", `\"`, "", `\'`, "").Replace(content)
		if strings.Contains(plain, `\`) || p.Dialect == Java && token[0] == '"' && strings.Contains(plain, "$") {
			return nil // another escape, or Groovy's interpolation
		}
		return String(unescape.Replace(content))
	case p.Dialect == Java && len(token) > 1 && token[0] == '0' && token[1] != '.':
		return nil // octal
	}
	return parseNumber(token)
}

// parseNumber returns nil for anything but a number that fits its type.
func parseNumber(text string) Value {
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Int(i)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") && strings.Trim(text, "0123456789.eE+-") == "" {
		return Float(f)
	}
	return nil
}
