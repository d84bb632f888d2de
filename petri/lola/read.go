// Package lola reads and writes the net format of LoLA 2.
package lola

import (
	"math"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/petri"
)

func newParser(file string, data []byte) *parser {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	p := &parser{scanner: newScanner(file, string(text)), places: map[string]petri.Place{}, transitions: map[string]int{}}
	if p.advance(); err != nil {
		p.fail("%v", err)
	}
	return p
}

// Recognises reports whether data starts like a LoLA net.
func Recognises(data []byte) bool { return newParser("", data).token.text == "PLACE" }

// Read parses a net, naming it file in positions.
//
// SAFE bounds are read and dropped: nothing checks them, and a wrong one would
// falsify verdicts.
func Read(file string, data []byte) (*petri.Model, error) {
	p := newParser(file, data)
	p.expect("PLACE")
	for p.err == nil && p.token.text != "MARKING" {
		p.placeGroup()
	}
	p.expect("MARKING")
	p.arcs(p.net.Mark)
	for p.err == nil && p.token.text != "" {
		p.transition()
	}
	if p.err != nil {
		return nil, p.err
	}
	return &petri.Model{Net: p.net.Build(), Language: petri.LoLA}, nil
}

// A parser keeps its first error, and sees only the end of the file after it.
type parser struct {
	scanner *scanner
	token   token
	err     error

	net         petri.Builder
	places      map[string]petri.Place
	transitions map[string]int // to the line of the declaration
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = diag.Errorf(p.token.at, format, args...)
	}
	p.token.text = ""
}

func (p *parser) unexpected(wanted string) {
	if p.token.text == "" {
		p.fail("the file ends where %s should stand", wanted)
	} else {
		p.fail("expected %s, found %.60q", wanted, p.token.text)
	}
}

func (p *parser) advance() {
	if p.err == nil {
		p.token, p.err = p.scanner.next()
	}
}

func (p *parser) accept(text string) bool {
	if p.token.text != text {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(strconv.Quote(text))
	}
}

func (p *parser) number() int {
	n, err := strconv.ParseUint(p.token.text, 10, 31)
	if err != nil {
		p.unexpected("a number from 0 to " + strconv.Itoa(math.MaxInt32))
		return 0
	}
	p.advance()
	return int(n)
}

// list parses names that are separated by commas and ended by a semicolon.
// It calls item with the name as the current token.
func (p *parser) list(item func()) {
	for p.err == nil && !p.accept(";") {
		if !p.token.isName() {
			p.unexpected("the name of a place")
			return
		}
		if item(); !p.accept(",") && p.token.text != ";" {
			p.unexpected(`"," or ";"`)
		}
	}
}

func (p *parser) origin(kind string) petri.Origin {
	return petri.Origin{Element: &petri.Element{Kind: kind, Name: p.token.text, Position: p.token.at}}
}

func (p *parser) placeGroup() {
	if p.accept("SAFE") {
		if p.token.text != ":" {
			p.number()
		}
		p.expect(":")
	}
	p.list(func() {
		if _, declared := p.places[p.token.text]; declared {
			p.fail("place %q is declared twice", p.token.text)
			return
		}
		p.places[p.token.text] = p.net.AddPlace(p.token.text, p.origin("place"))
		p.advance()
	})
}

func (p *parser) arcs(add func(petri.Place, int)) {
	p.list(func() {
		place, declared := p.places[p.token.text]
		if !declared {
			p.fail("place %q is not declared", p.token.text)
			return
		}
		p.advance()
		weight := 1
		if p.accept(":") {
			weight = p.number()
		}
		add(place, weight)
	})
}

func (p *parser) transition() {
	p.expect("TRANSITION")
	if !p.token.isName() {
		p.unexpected("the name of a transition")
	} else if line, declared := p.transitions[p.token.text]; declared {
		p.fail("transition %q is already declared at line %d", p.token.text, line)
	}
	p.transitions[p.token.text] = p.token.at.Line
	t := p.net.AddTransition(p.token.text, p.origin("transition"))
	p.advance()
	if p.accept("WEAK") {
		p.expect("FAIR")
		p.net.SetFairness(t, petri.WeakFair)
	} else if p.accept("STRONG") {
		p.expect("FAIR")
		p.net.SetFairness(t, petri.StrongFair)
	}
	p.expect("CONSUME")
	p.arcs(func(place petri.Place, weight int) { p.net.Consume(t, place, weight) })
	p.expect("PRODUCE")
	p.arcs(func(place petri.Place, weight int) { p.net.Produce(t, place, weight) })
}
