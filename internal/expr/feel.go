package expr

import (
	"slices"
	"strings"

	"github.com/petrel/petrel/internal/xml/xpath"
)

// This file has the syntax that only FEEL has.

var feelKeywords = strings.Fields("and or in between if then else some every satisfies for return instance of function true false null")

// membership rewrites FEEL's between, ranges and lists as comparisons.
func (p *parser) membership(x *term) *term {
	if name, _ := x.path(); name == "" && x.operation != constant {
		p.unsupported(p.peek() + " after anything but a variable, its property or a constant") // x is evaluated once for each comparison
	}
	endpoint := func() *term { return p.binary(xpath.Add.Precedence()) }
	between := func(lower xpath.Operator, low *term, upper xpath.Operator, high *term) *term {
		return combine(xpath.And, combine(lower, x, low), combine(upper, x, high))
	}
	if p.next() == "between" {
		low := endpoint()
		p.expect("and")
		return between(xpath.GreaterOrEqual, low, xpath.LessOrEqual, endpoint())
	}
	// test reads a value, or a comparison without its left side.
	test := func() *term {
		op, ok := p.operator()
		if !ok || op < xpath.Less || op > xpath.GreaterOrEqual {
			return combine(xpath.Equal, x, endpoint())
		}
		p.next()
		return combine(op, x, endpoint())
	}
	lower, isRange := map[string]xpath.Operator{"[": xpath.GreaterOrEqual, "(": xpath.Greater, "]": xpath.Greater}[p.peek()]
	if !isRange {
		p.refuse()
	}
	closing, found := map[string]string{"[": "]", "(": ")"}[p.next()], test()
	if found.operator == xpath.Equal && p.accept("..") {
		first, high := found.operands[1], endpoint()
		if p.accept("]") {
			return between(lower, first, xpath.LessOrEqual, high)
		}
		if !p.accept("[") {
			p.expect(")")
		}
		return between(lower, first, xpath.Less, high)
	}
	for p.accept(",") {
		found = combine(xpath.Or, found, test())
	}
	p.expect(closing)
	return found
}

// quantified reads "some x in list satisfies condition", or the same with every.
func (p *parser) quantified() *term {
	t := &term{operation: quantifier, operator: xpath.And}
	if p.next() == "some" {
		t.operator = xpath.Or
	}
	t.name = p.name()
	p.expect("in")
	domain := p.binary(xpath.Add.Precedence())
	p.expect("satisfies")
	p.bound = append(p.bound, t.name)
	t.operands = []*term{domain, p.expression()}
	p.bound = p.bound[:len(p.bound)-1]
	return t
}

// list reads a literal, after its opening bracket.
func (p *parser) list() *term {
	return &term{operation: list, operands: p.expressions("]")}
}

// getOrElse is the start of a call whose name has keywords.
var getOrElse = []string{"get", "or", "else", "("}

// defaulted rewrites a call of Camunda's "get or else" as a choice.
func (p *parser) defaulted() *term {
	p.tokens = p.tokens[len(getOrElse):]
	x := p.expression()
	if name, _ := x.path(); name == "" {
		p.unsupported("get or else() of anything but a variable or its property") // x is evaluated twice
	}
	p.expect(",")
	otherwise := p.expression()
	p.expect(")")
	return &term{operation: choose, operands: []*term{combine(xpath.Equal, x, &term{value: Null{}}), otherwise, x}}
}

const contextLiteral = "context literal"

// context reads a record, after its opening brace. An entry can use those before it, which is refused.
func (p *parser) context() *term {
	t := &term{operation: unknownCall, name: contextLiteral}
	var keys []string
	for more := p.peek() != "}"; more; more = p.accept(",") {
		key, quoted := p.literal(p.peek()).(String)
		if quoted {
			p.next()
		} else {
			key = String(p.name())
		}
		p.expect(":")
		before := len(p.variables)
		t.operands = append(t.operands, &term{value: key}, p.expression())
		if slices.ContainsFunc(p.variables[before:], func(name string) bool { return slices.Contains(keys, name) }) {
			p.unsupported("an entry that uses another")
		}
		keys = append(keys, string(key))
	}
	p.expect("}")
	return t
}

// atIndex reports whether a whole number in brackets follows. Any other bracket
// begins a filter, whose names may be the items' own, or ends a range.
func (p *parser) atIndex() bool {
	ahead := p.tokens[:min(len(p.tokens), len("[-1]"))]
	end := slices.Index(ahead, "]")
	return end > 0 && is[Int](parseNumber(strings.Join(ahead[1:end], "")))
}
