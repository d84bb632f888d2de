package xpath

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	badToken
	symbolToken
	nameToken // a QName, or prefix:*
	variableToken
	stringToken
	numberToken
)

type token struct {
	kind   tokenKind
	text   string // as written
	offset int
}

// space is XML's white space, which is narrower than Unicode's.
const space = " \t\r\n"

// scan returns the token that begins at or after offset. Whether a name or *
// is an operator is left to the parser, which knows what it expects.
func scan(text string, offset int) token {
	rest := strings.TrimLeft(text[offset:], space)
	kind, length := classify(rest)
	return token{kind, rest[:length], len(text) - len(rest)}
}

func (t token) end() int { return t.offset + len(t.text) }

func classify(s string) (kind tokenKind, length int) {
	if s == "" {
		return endToken, 0
	}
	if n := numberLength(s); n > 0 {
		return numberToken, n
	}
	if n := qnameLength(s); n > 0 {
		if strings.HasPrefix(s[n:], ":*") && n == ncnameLength(s) {
			n += 2
		}
		return nameToken, n
	}
	switch s[:min(2, len(s))] {
	case "::", "//", "..", "!=", "<=", ">=":
		return symbolToken, 2
	}
	switch s[0] {
	case '(', ')', '[', ']', '.', '@', ',', '/', '|', '+', '-', '=', '<', '>', '*':
		return symbolToken, 1
	case '"', '\'':
		if n := strings.IndexByte(s[1:], s[0]); n >= 0 {
			return stringToken, n + 2
		}
	case '$':
		if n := qnameLength(s[1:]); n > 0 {
			return variableToken, n + 1
		}
	}
	_, n := utf8.DecodeRuneInString(s)
	return badToken, n
}

func numberLength(s string) int {
	digits := func(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }
	n := digits(s)
	if strings.HasPrefix(s[n:], ".") {
		if fraction := digits(s[n+1:]); n+fraction > 0 {
			return n + 1 + fraction
		}
	}
	return n
}

func qnameLength(s string) int {
	n := ncnameLength(s)
	if n > 0 && strings.HasPrefix(s[n:], ":") {
		if local := ncnameLength(s[n+1:]); local > 0 {
			return n + 1 + local
		}
	}
	return n
}

func ncnameLength(s string) int {
	for i, r := range s {
		starts := r == '_' || unicode.IsLetter(r) || unicode.Is(unicode.Nl, r)
		if !starts && (i == 0 || !(r == '-' || r == '.' || r == '·' || unicode.IsDigit(r) || unicode.IsMark(r))) {
			return i
		}
	}
	return len(s)
}

// IsNCName reports whether s is an XML name without a colon.
func IsNCName(s string) bool { return s != "" && ncnameLength(s) == len(s) }

// ParseQName splits s at its colon, and reports whether it is a qualified name.
func ParseQName(s string) (QName, bool) {
	return splitName(s), s != "" && qnameLength(s) == len(s)
}

func splitName(s string) QName {
	if prefix, local, ok := strings.Cut(s, ":"); ok {
		return QName{prefix, local}
	}
	return QName{Local: s}
}
