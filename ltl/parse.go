package ltl

import (
	"strconv"
	"strings"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/petri"
)

// How tightly operators bind, loosest first, as in LoLA.
const (
	loosest = iota
	iffLevel
	impliesLevel
	orLevel
	andLevel
	prefixLevel
	comparisonLevel
	sumLevel
	productLevel
	signLevel
)

// infix returns the binary operator that t stands for, or level 0.
func infix(t token) (kind Kind, level int) {
	if t.kind != word && t.kind != symbol {
		return 0, 0
	}
	switch t.text {
	case "<->":
		return Iff, iffLevel
	case "->":
		return Implies, impliesLevel
	case "OR", "||":
		return Or, orLevel
	case "XOR":
		return Xor, orLevel
	case "AND", "&&":
		return And, andLevel
	case "<":
		return Less, comparisonLevel
	case "<=":
		return AtMost, comparisonLevel
	case "=", "==":
		return Equal, comparisonLevel
	case "!=", "<>", "#":
		return Unequal, comparisonLevel
	case ">=":
		return AtLeast, comparisonLevel
	case ">":
		return Greater, comparisonLevel
	case "+", "-":
		return Sum, sumLevel
	case "*":
		return Product, productLevel
	}
	return 0, 0
}

// prefix returns the unary operators that a word stands for, outermost first,
// and the level at which their operand is read.
func prefix(text string) (kinds []Kind, level int) {
	level = prefixLevel
	switch text {
	case "NOT", "!":
		return []Kind{Not}, level
	case "REACHABLE":
		text, level = "EF", loosest
	case "INVARIANT":
		text, level = "AG", loosest
	case "IMPOSSIBLE":
		return []Kind{All, Globally, Not}, loosest
	case "ALLPATH":
		text = "A"
	case "EXPATH":
		text = "E"
	case "ALWAYS", "GLOBALLY":
		text = "G"
	case "EVENTUALLY":
		text = "F"
	case "NEXTSTATE":
		text = "X"
	}
	for _, letter := range text {
		i := strings.IndexRune("AEXFG", letter)
		if i < 0 {
			return nil, 0
		}
		kinds = append(kinds, All+Kind(i))
	}
	return kinds, level
}

// atom returns the proposition that a word stands for.
func atom(text string) (kind Kind, ok bool) {
	for i, keyword := range [...]string{"TRUE", "FALSE", "DEADLOCK", "INITIAL", "ended", "FIREABLE", "started", "done", "running", "faulted"} {
		if text == keyword {
			return True + Kind(i), true
		}
	}
	return 0, false
}

// A parser reads terms and formulas with one grammar, because an opening
// parenthesis does not tell which follows. After the first error every token
// is the end, so that all loops stop.
type parser struct {
	lexer   lexer
	token   token
	lastEnd int // the offset at which the token before ended
	line    int // and its line
	nesting int
	err     error
}

func newParser(text string, at petri.Position, isPlace func(string) bool) *parser {
	p := &parser{lexer: lexer{text: text, at: at, isPlace: isPlace}}
	p.advance()
	return p
}

func (p *parser) advance() { p.advanceBy((*lexer).next) }

func (p *parser) advanceBy(read func(*lexer) token) {
	if p.err != nil {
		return
	}
	p.lastEnd, p.line = p.lexer.offset, p.lexer.at.Line
	if p.token = read(&p.lexer); p.token.kind == invalid {
		p.fail(p.token.at, "%s", p.token.text)
	}
}

func (p *parser) peek() token {
	ahead := p.lexer
	return ahead.next()
}

func (t token) is(text string) bool { return t.kind != quoted && t.text == text }

func (t token) String() string {
	if t.kind == end {
		return "the end of the formula"
	}
	return strconv.Quote(Abbreviate(t.text))
}

func (p *parser) accept(texts ...string) bool {
	for _, text := range texts {
		if p.token.is(text) {
			p.advance()
			return true
		}
	}
	return false
}

func (p *parser) fail(at petri.Position, format string, args ...any) *Node {
	if p.err == nil {
		p.err = diag.Errorf(at, format, args...)
	}
	p.token = token{kind: end}
	return newNode(False, at)
}

// failInFormula reports a token that cannot continue a complete formula.
func (p *parser) failInFormula() {
	t := p.token
	upper := token{kind: t.kind, text: strings.ToUpper(t.text)}
	switch _, level := infix(upper); {
	case t.is("U"), t.is("UNTIL"), t.is("R"), t.is("RELEASE"):
		p.fail(t.at, "%s needs parentheses of its own, as in (p %[1]s q)", t.text)
	case level > 0:
		p.fail(t.at, "keywords are upper case: write %s", upper.text)
	case t.is("&"), t.is("|"):
		p.fail(t.at, "write %s%[1]s", t.text)
	case t.is(")"):
		p.fail(t.at, "this parenthesis closes nothing")
	default:
		p.fail(t.at, "expected an operator, found %s", t)
	}
}

func (p *parser) close(open token) {
	switch {
	case p.accept(")"):
	case p.token.kind == end || p.token.is(";"):
		p.fail(open.at, "this parenthesis is never closed")
	default:
		p.failInFormula()
	}
}

// query reads a formula or a request for a bound.
func (p *parser) query() *Node {
	if at := p.token.at; p.token.is("MAX") && p.peek().is("(") {
		p.advance()
		return newNode(Max, at, p.term(p.parenthesised(true)))
	}
	return p.formula(p.expression(loosest, false))
}

func (p *parser) term(n *Node) *Node {
	if !n.isTerm() {
		return p.fail(n.Position, "expected a number or a place, found a formula")
	}
	return n
}

func (p *parser) formula(n *Node) *Node {
	if !n.isTerm() {
		return n
	}
	if n.Kind != Place {
		return p.fail(n.Position, "expected a formula, found a term that is compared with nothing")
	}
	name := Abbreviate(n.Name)
	for _, spelling := range []string{strings.ToUpper(name), strings.ToLower(name)} {
		_, isAtom := atom(spelling)
		if kinds, _ := prefix(spelling); spelling != name && (isAtom || len(kinds) > 0 && len(name) > 1) {
			return p.fail(n.Position, "%q is no formula; did you mean %s?", name, spelling)
		}
	}
	if p.token.is("(") {
		return p.fail(n.Position, "%q is no operator; a name in parentheses can follow FIREABLE, started, done, running, faulted, count and data", name)
	}
	return p.fail(n.Position, "%q alone is no formula; compare a place, as in %s > 0, or ask about an activity, as in done(%[2]s)", name, name)
}

// expression reads operators that bind more tightly than level. They group to
// the left. Where only a term can stand, no word is a keyword.
func (p *parser) expression(level int, inTerm bool) *Node {
	if p.nesting++; p.nesting > MaxDepth {
		return p.tooDeep(p.token.at)
	}
	defer func() { p.nesting-- }()
	left := p.operand(inTerm)
	for {
		if left.depth > MaxDepth {
			return p.tooDeep(left.Position)
		}
		operator := p.token
		kind, binding := infix(operator)
		if binding <= level {
			return left
		}
		check := p.formula
		if binding >= comparisonLevel {
			check = p.term
		}
		left = check(left)
		p.advance()
		right := check(p.expression(binding, binding >= comparisonLevel))
		if operator.is("-") {
			right = newNode(Minus, operator.at, right)
		}
		if left.Kind != kind || kind != And && kind != Or && kind != Sum {
			left = newNode(kind, left.Position, left)
		}
		left.add(right)
	}
}

func (p *parser) tooDeep(at petri.Position) *Node {
	return p.fail(at, "the formula nests deeper than the limit of %d", MaxDepth)
}

func (p *parser) operand(inTerm bool) *Node {
	t := p.token
	switch {
	case t.is("("):
		return p.parenthesised(inTerm)
	case p.accept("-"):
		return newNode(Minus, t.at, p.term(p.expression(signLevel, true)))
	case t.is("count") && p.callFollows():
		return p.call(Count)
	case t.is("data") && p.callFollows():
		return p.call(Data)
	case t.is("!"), t.kind == word && !inTerm && !p.startsTerm():
		if n := p.keyword(); n != nil {
			return n
		}
	case t.kind != word && t.kind != quoted:
		if inTerm {
			return p.fail(t.at, "expected a number or a place, found %s", t)
		}
		return p.fail(t.at, "expected a formula, found %s", t)
	}
	p.advance()
	return p.leaf(t)
}

// callFollows reports whether a parenthesis opens on the line of the current word.
// Anywhere else, count and data are names of places.
func (p *parser) callFollows() bool {
	next := p.peek()
	return next.is("(") && next.at.Line == p.token.at.Line
}

// startsTerm reports whether arithmetic follows the current word, which makes
// it the name of a place even if it is spelt like a keyword.
func (p *parser) startsTerm() bool {
	next := p.peek()
	_, level := infix(next)
	return level >= comparisonLevel && (!next.is("-") || p.lexer.isPlace(p.token.text))
}

func (p *parser) leaf(t token) *Node {
	switch {
	case t.is("oo"):
		return newNode(Omega, t.at)
	case t.kind == word && strings.Trim(t.text, "0123456789") == "":
		return p.number(t.at, t.text)
	}
	return &Node{Kind: Place, Position: t.at, Name: t.text}
}

func (p *parser) number(at petri.Position, text string) *Node {
	n, err := number(at, text)
	if err != nil {
		return p.fail(at, "%s", err.Message)
	}
	return n
}

func number(at petri.Position, text string) (*Node, *diag.Error) {
	value, err := strconv.Atoi(text)
	if err != nil || value > MaxNumber || value < -MaxNumber {
		return nil, &diag.Error{Position: at, Message: strconv.Quote(Abbreviate(text)) + " is no whole number up to the limit of " + strconv.Itoa(MaxNumber)}
	}
	return &Node{Kind: Number, Position: at, Value: value}, nil
}

// keyword reads what the current word introduces, or returns nil for a name.
func (p *parser) keyword() *Node {
	t := p.token
	if kinds, level := prefix(t.text); kinds != nil {
		p.advance()
		n := p.formula(p.expression(level, false))
		for i := len(kinds) - 1; i >= 0 && n.depth <= MaxDepth; i-- {
			n = newNode(kinds[i], t.at, n)
		}
		return n
	}
	kind, ok := atom(t.text)
	switch {
	case t.is("MAX") && p.peek().is("("):
		return p.fail(t.at, "MAX asks for a number and cannot be part of a formula")
	case !ok:
		return nil
	case kind < Fireable:
		p.advance()
		return newNode(kind, t.at)
	}
	return p.call(kind)
}

// call reads the current word and the name in parentheses after it.
func (p *parser) call(kind Kind) *Node {
	t := p.token
	if p.advance(); !p.token.is("(") {
		return p.fail(t.at, "%s needs a name in parentheses", t.text)
	}
	open := p.token
	p.advanceBy((*lexer).argument)
	name := p.token
	if name.kind != quoted {
		return p.fail(name.at, "expected a name, found %s", name)
	}
	braces := strings.HasPrefix(p.lexer.rest(), "{") // which would be read as a comment
	if p.advance(); kind == Data && (braces || p.token.is("(")) {
		return p.fail(name.at, "a condition with parentheses or braces in it needs quotes")
	} else if p.token.is("(") {
		return p.fail(name.at, "a name with parentheses in it needs quotes")
	}
	p.close(open)
	return &Node{Kind: kind, Position: name.at, Name: name.text}
}

func (p *parser) parenthesised(inTerm bool) *Node {
	open := p.token
	p.advance()
	n := p.expression(loosest, inTerm)
	switch {
	case p.accept("U", "UNTIL"):
		n = newNode(Until, open.at, p.formula(n), p.formula(p.expression(loosest, false)))
	case p.accept("R", "RELEASE"):
		n = newNode(Release, open.at, p.formula(n), p.formula(p.expression(loosest, false)))
	case n.Kind == Place && !inTerm && !p.token.is(")") && p.token.kind != end:
		p.formula(n) // most likely a misspelt keyword
	}
	p.close(open)
	return n
}
