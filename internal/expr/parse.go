package expr

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xpath"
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
	member
	list
	quantifier
	unknownCall
)

type term struct {
	operation operation
	operator  xpath.Operator // of a binary term or a quantifier
	name      string         // of a function or a variable, or the one that a quantifier binds
	value     Value
	operands  []*term
	optional  bool // of a variable that is null if it is not set
}

// path returns the variable and the properties that t consists of, or no name.
func (t *term) path() (name string, properties []string) {
	for ; t.operation == member && is[String](t.operands[1].value); t = t.operands[0] {
		properties = append(properties, t.operands[1].value.String())
	}
	if t.operation != variable {
		return "", nil
	}
	slices.Reverse(properties)
	return t.name, properties
}

// operators gives the spellings of each dialect, indexed by [xpath.Operator].
var operators = map[Dialect][][]string{
	Java: {{"||"}, {"&&"}, {"=="}, {"!="}, {"<"}, {"<="}, {">"}, {">="}, {"+"}, {"-"}, {"*"}, {"/"}, {"%"}},
	FEEL: {{"or"}, {"and"}, {"="}, {"!="}, {"<"}, {"<="}, {">"}, {">="}, {"+"}, {"-"}, {"*"}, {"/"}},
	JUEL: {
		{"||", "or"}, {"&&", "and"}, {"==", "eq"}, {"!=", "ne"}, {"<", "lt"}, {"<=", "le"}, {">", "gt"}, {">=", "ge"},
		{"+"}, {"-"}, {"*"}, {"/", "div"}, {"%", "mod"},
	},
}

// After its first error a parser has no tokens left, so that every rule returns.
type parser struct {
	*Expr
	tokens []string
	depth  int
	bound  []string // the variables of the quantifiers around
	err    error
	// anyCall admits functions that cannot be evaluated.
	anyCall bool
}

func (e *Expr) parse(anyCall bool) error {
	tokens := tokenSyntax.FindAllString(e.Text, -1)
	p := &parser{Expr: e, tokens: tokens, anyCall: anyCall}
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
	if feel && (p.peek() == "some" || p.peek() == "every") {
		return p.quantified()
	}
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
		left = combine(op, left, p.binary(op.Precedence()+1))
	}
}

func combine(op xpath.Operator, left, right *term) *term {
	return &term{operation: binary, operator: op, operands: []*term{left, right}}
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
		return p.selections(p.primary())
	}
	operand := p.unary()
	if i, ok := operand.value.(Int); ok && op == negate {
		return &term{value: -i}
	}
	return &term{operation: op, operands: []*term{operand}}
}

// selections reads the properties, indices and methods that follow t.
func (p *parser) selections(t *term) *term {
	for {
		var key *term
		switch {
		case p.peek() == "[" && (p.Dialect != FEEL || p.atIndex()):
			p.next()
			key = p.expression()
			p.expect("]")
		case !p.accept("."):
			return t
		default:
			name := p.name()
			if p.Dialect != FEEL && p.peek() == "(" {
				t = p.call("."+name, t)
				continue
			}
			key = &term{value: String(name)}
		}
		t = &term{operation: member, operands: []*term{t, key}}
	}
}

// expressions reads a list with commas, and its closing bracket.
func (p *parser) expressions(closing string) []*term {
	var all []*term
	for more := p.peek() != closing; more; more = p.accept(",") {
		all = append(all, p.expression())
	}
	p.expect(closing)
	return all
}

func (p *parser) call(name string, args ...*term) *term {
	p.expect("(")
	args = append(args, p.expressions(")")...)
	if name == ".getVariable" && len(args) == 2 && args[0].operation == variable && isEngineObject(args[0].name) && is[String](args[1].value) {
		p.variables[len(p.variables)-1] = args[1].value.String() // in place of the object
		return &term{operation: variable, name: args[1].value.String(), optional: true}
	}
	f, known := functions[name]
	if name == "not" && len(args) == 1 {
		return &term{operation: not, operands: args}
	}
	if !known || f.arity != len(args) || p.Dialect != FEEL && name[0] != '.' {
		if p.anyCall {
			return &term{operation: unknownCall, name: name, operands: args}
		}
		p.unsupported("this call of " + name + "()")
	}
	return &term{operation: call, name: name, operands: args}
}

// isEngineObject reports whether engines give scripts the variables under this name.
func isEngineObject(name string) bool { return name == "execution" || name == "kcontext" }

func (p *parser) atName() bool {
	_, isOperator := p.operator()
	first := []rune(p.peek() + " ")[0]
	return (first == '_' || unicode.IsLetter(first)) && !isOperator && !(p.Dialect == FEEL && slices.Contains(feelKeywords, p.peek()))
}

// name reads a name, which in FEEL may have several words.
func (p *parser) name() string {
	if t := p.peek(); p.Dialect == FEEL && len(t) > len("``") && t[0] == '`' {
		return strings.Trim(p.next(), "`")
	}
	if !p.atName() {
		p.refuse()
	}
	name := p.next()
	for p.Dialect == FEEL && p.atName() {
		name += " " + p.next()
	}
	return name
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
	if p.Dialect == FEEL && p.accept("[") {
		return p.list()
	}
	if p.Dialect == FEEL && p.anyCall && p.accept("{") {
		return p.context()
	}
	if p.Dialect == FEEL && slices.Equal(p.tokens[:min(len(p.tokens), len(getOrElse))], getOrElse) {
		return p.defaulted()
	}
	name := p.name()
	if p.peek() == "(" && (p.Dialect == FEEL || name != "not") {
		return p.call(name)
	}
	if !slices.Contains(p.bound, name) {
		p.variables = append(p.variables, name)
	}
	return &term{operation: variable, name: name}
}
