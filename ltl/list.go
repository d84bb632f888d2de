package ltl

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/petri"
)

// MaxText is the size of the largest text in LoLA's syntax that is read.
const MaxText = 16 << 20

func parseList(file, text string) ([]*Formula, error) {
	start := petri.Position{File: file, Line: 1, Column: 1}
	if len(text) > MaxText {
		return nil, diag.Errorf(petri.Position{File: file}, "the formulas are longer than the limit of %d MiB", MaxText>>20)
	}
	if bad := strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 }); bad >= 0 {
		l := lexer{text: text, at: start}
		l.advance(bad)
		return nil, diag.Errorf(l.at, "this is not UTF-8 text; save the file as UTF-8")
	}
	var formulas []*Formula
	for p := newParser(text, start, noPlace); p.token.kind != end || p.err != nil; {
		if p.accept(";", ":") {
			continue
		}
		f := p.entry()
		if p.err != nil {
			return nil, p.err
		}
		formulas = append(formulas, f)
	}
	if len(formulas) == 0 {
		return nil, diag.Errorf(petri.Position{File: file}, "there is no formula")
	}
	return formulas, nil
}

// Without a net, a formula is well-formed if it can be read with no operator
// inside a name, or as LoLA reads it, with every run of characters one name.
func noPlace(string) bool       { return false }
func anyPlace(name string) bool { return strings.ContainsFunc(name, unicode.IsLetter) }

// reread returns a parser that stands at the same token but knows other places.
func (p *parser) reread(isPlace func(string) bool) *parser {
	if p.err != nil {
		return p
	}
	fresh := &parser{lexer: lexer{text: p.lexer.text, offset: p.token.offset, at: p.token.at, isPlace: isPlace}}
	fresh.advance()
	return fresh
}

// entry reads a formula with its name, if any.
func (p *parser) entry() *Formula {
	p.accept("FORMULA")
	f := &Formula{name: p.name()}
	p.accept("FORMULA")
	first, likeLoLA := p.token, p.reread(anyPlace)
	if p.terminated(); p.err != nil {
		if likeLoLA.terminated(); likeLoLA.err != nil {
			return nil
		}
		*p = *likeLoLA.reread(noPlace)
		p.lastEnd = likeLoLA.lastEnd
	}
	f.at, f.text = first.at, p.lexer.text[first.offset:p.lastEnd]
	return f
}

// name reads a name and its colon, if they are there.
func (p *parser) name() string {
	named := p.reread(anyPlace)
	t := named.token
	_, isAtom := atom(t.text)
	isName := t.kind == quoted || t.kind == word && !isAtom && !strings.ContainsAny(t.text, "=<>!&|")
	if !isName || !named.peek().is(":") {
		return ""
	}
	named.lexer.isPlace = noPlace
	named.advance()
	named.advance()
	*p = *named
	return t.text
}

// terminated reads a query that ends at a semicolon, a colon or the end of a line.
func (p *parser) terminated() {
	p.query()
	t := p.token
	continues := t.is("U") || t.is("UNTIL") || t.is("R") || t.is("RELEASE") || t.is(")")
	if t.kind != end && !t.is(";") && !t.is(":") && (t.at.Line == p.line || continues) {
		p.failInFormula()
	}
}
