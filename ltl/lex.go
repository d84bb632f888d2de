package ltl

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/petrel/petrel/petri"
)

type tokenKind uint8

const (
	end     tokenKind = iota
	word              // a keyword, number or name
	quoted            // a name, whatever its spelling
	symbol            // an operator or punctuation
	invalid           // the text says what is wrong
)

type token struct {
	kind   tokenKind
	text   string
	at     petri.Position
	offset int
}

const (
	// punctuation and white space end a name in LoLA.
	punctuation = ",;:(){}"
	// operatorStarts end a name unless the net has a place of the longer name.
	operatorStarts = "=<>!&|+-*"
	// maxOperatorsInName is how many of those a name can have and still be
	// recognised without spaces around it.
	maxOperatorsInName = 8
)

// A lexer is a value: a copy reads ahead without moving the original.
type lexer struct {
	text    string
	offset  int
	at      petri.Position
	isPlace func(string) bool
	// runEnd is the end of the run of name characters, in LoLA's sense, that
	// the last token was part of.
	runEnd int
	// afterTerm is set while # would be LoLA's inequality and not a comment.
	afterTerm bool
}

func (l *lexer) rest() string { return l.text[l.offset:] }

func (l *lexer) advance(bytes int) string {
	passed := l.rest()[:bytes]
	for i, r := range passed {
		switch {
		case r == '\n' && l.offset+i > 0 && l.text[l.offset+i-1] == '\r':
		case r == '\n' || r == '\r':
			l.at.Line, l.at.Column, l.afterTerm = l.at.Line+1, 1, false
		default:
			l.at.Column++
		}
	}
	l.offset += bytes
	return passed
}

// skip passes white space and comments. It stops, and reports false, at a
// comment that is not closed.
func (l *lexer) skip() bool {
	for {
		l.advance(len(l.rest()) - len(strings.TrimLeftFunc(l.rest(), unicode.IsSpace)))
		rest, closer := l.rest(), ""
		switch {
		case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "#") && !l.afterTerm:
			l.advance(indexOrEnd(rest, func(r rune) bool { return r == '\n' || r == '\r' }))
			continue
		case strings.HasPrefix(rest, "/*"):
			closer = "*/"
		case strings.HasPrefix(rest, "{"):
			closer = "}"
		default:
			return true
		}
		length := strings.Index(rest[len(closer):], closer)
		if length < 0 {
			return false
		}
		l.advance(length + 2*len(closer))
	}
}

func indexOrEnd(s string, f func(rune) bool) int {
	if i := strings.IndexFunc(s, f); i >= 0 {
		return i
	}
	return len(s)
}

func (l *lexer) next() token {
	closed := l.skip()
	t := token{at: l.at, offset: l.offset}
	if closed {
		t.kind, t.text = l.scan()
	} else {
		t.kind, t.text = invalid, "this comment is never closed"
	}
	l.afterTerm = t.kind == word || t.kind == quoted || t.text == ")"
	return t
}

func (l *lexer) scan() (tokenKind, string) {
	rest := l.rest()
	switch {
	case rest == "":
		return end, ""
	case rest[0] == '"':
		return l.scanQuoted()
	case strings.HasPrefix(rest, "“"):
		return invalid, `these are typographic quotes; write "`
	}
	if length := l.placeLength(); length > 0 {
		return word, l.advance(length)
	}
	for _, s := range [...]string{"<->", "->", "<=", ">=", "<>", "!=", "==", "&&", "||"} {
		if strings.HasPrefix(rest, s) {
			return symbol, l.advance(len(s))
		}
	}
	if strings.ContainsAny(rest[:1], punctuation+operatorStarts+"#") {
		return symbol, l.advance(1)
	}
	return word, l.advance(indexOrEnd(rest, func(r rune) bool { return endsName(r) || startsOperator(r) }))
}

func endsName(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(punctuation, r) }

// placeLength returns the length of the longest name of a place that starts
// here and is followed by an operator or by the end of the run, or else 0.
func (l *lexer) placeLength() int {
	fresh := l.offset >= l.runEnd
	if fresh {
		l.runEnd = l.offset + indexOrEnd(l.rest(), endsName)
	}
	run := l.text[l.offset:l.runEnd]
	if fresh && run != "" && l.isPlace(run) {
		return len(run)
	}
	longest := 0
	for length, operators := 0, 0; length < len(run) && operators <= maxOperatorsInName; operators++ {
		length += 1 + indexOrEnd(run[length+1:], startsOperator)
		if l.isPlace(run[:length]) {
			longest = length
		}
	}
	return longest
}

func startsOperator(r rune) bool { return strings.ContainsRune(operatorStarts, r) }

// scanQuoted reads a name in quotes, in which \" and \\ stand for " and \.
func (l *lexer) scanQuoted() (tokenKind, string) {
	var name strings.Builder
	rest := l.rest()
	for i := 1; i < len(rest) && rest[i] != '\n' && rest[i] != '\r'; i++ {
		if rest[i] == '"' {
			l.advance(i + 1)
			return quoted, name.String()
		}
		if strings.HasPrefix(rest[i:], `\"`) || strings.HasPrefix(rest[i:], `\\`) {
			i++
		}
		name.WriteByte(rest[i])
	}
	return invalid, "this quote is not closed on its line"
}

// argument reads the name inside FIREABLE(...) and its like. No operator can
// stand there, so spaces and operators belong to the name.
func (l *lexer) argument() token {
	if !l.skip() || strings.HasPrefix(l.rest(), `"`) || strings.HasPrefix(l.rest(), "“") {
		return l.next()
	}
	length := indexOrEnd(l.rest(), func(r rune) bool { return strings.ContainsRune("();{\r\n", r) })
	if length == 0 {
		return l.next()
	}
	t := token{kind: quoted, at: l.at, offset: l.offset}
	t.text = strings.TrimSpace(l.advance(length))
	return t
}

// oneLine joins the lines of a text.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Abbreviate shortens a text that is too long to quote in a message.
func Abbreviate(text string) string {
	const limit = 60
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit]) + "..."
}
