package xmltree

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/orisano/gosax"
)

// This file knows which characters XML 1.0 allows where (sections 2.2 to 2.4).

func isWhiteSpace(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }

// A class is a set of the following. The first three say where a byte needs a closer look.
type class uint8

const (
	inText class = 1 << iota
	inAttribute
	inCDATA
	startsName
	continuesName
)

var classes = func() (table [256]class) {
	for b := range table {
		switch {
		case b < ' ' && b != '\t' && b != '\n', b >= utf8.RuneSelf:
			table[b] = inText | inAttribute | inCDATA
		case unicode.IsLetter(rune(b)), b == '_', b == ':':
			table[b] = startsName | continuesName
		case unicode.IsDigit(rune(b)), b == '-', b == '.':
			table[b] = continuesName
		}
	}
	table['&'], table['<'], table[']'] = inText|inAttribute, inAttribute, inText
	return table
}()

// The characters beyond ASCII that start a name, and those that only continue one.
var (
	nameStarts = &unicode.RangeTable{
		R16: []unicode.Range16{
			{0xc0, 0xd6, 1}, {0xd8, 0xf6, 1}, {0xf8, 0x2ff, 1}, {0x370, 0x37d, 1}, {0x37f, 0x1fff, 1}, {0x200c, 0x200d, 1},
			{0x2070, 0x218f, 1}, {0x2c00, 0x2fef, 1}, {0x3001, 0xd7ff, 1}, {0xf900, 0xfdcf, 1}, {0xfdf0, 0xfffc, 1},
		},
		R32: []unicode.Range32{{0x10000, 0xeffff, 1}},
	}
	nameMarks = &unicode.RangeTable{R16: []unicode.Range16{{0xb7, 0xb7, 1}, {0x300, 0x36f, 1}, {0x203f, 0x2040, 1}}}
)

// nameLength returns the length in bytes of the name that text starts with, or 0.
func nameLength(text string) int {
	i := 0
	for wanted := startsName; i < len(text); wanted = continuesName {
		if classes[text[i]]&wanted != 0 {
			i++
			continue
		}
		if text[i] < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if !unicode.Is(nameStarts, r) && (i == 0 || !unicode.Is(nameMarks, r)) {
			break
		}
		i += size
	}
	return i
}

// splitName reports false unless name has a local part and at most one prefix.
func splitName(name string) (prefix, local string, ok bool) {
	colon := strings.IndexByte(name, ':')
	if colon < 0 {
		return "", name, name != ""
	}
	prefix, local = name[:colon], name[colon+1:]
	return prefix, local, prefix != "" && local != "" && !strings.Contains(local, ":")
}

func isChar(r rune) bool {
	return r >= ' ' && r != 0xfffe && r != 0xffff || r == '\t' || r == '\n' || r == '\r'
}

// decode checks the characters in a part of the token, and replaces its references.
func (l *loader) decode(part []byte, where class) (string, error) {
	text, start := l.str(part), l.offsetOf(part)
	var decoded []byte
	copied := 0
	for i := 0; i < len(text); i++ {
		if classes[text[i]]&where == 0 {
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case r == utf8.RuneError && size == 1:
			return "", l.errorAt(start+i, invalidUTF8)
		case r == '<':
			return "", l.errorAt(start+i, "an attribute value contains <; write it as &lt;, or close the value's quotation marks")
		case strings.HasPrefix(text[i:], "]]>"):
			return "", l.errorAt(start+i, "]]> ends no CDATA section")
		case r == '&':
			size = strings.IndexByte(text[i:], ';') + 1
			meant, err := gosax.Unescape([]byte(text[i : i+size]))
			if err != nil || utf8.RuneCount(meant) != 1 {
				return "", l.errorAt(start+i, "%s starts with no entity that XML knows; write an ampersand as &amp;", excerpt(text[i:]))
			}
			r, _ = utf8.DecodeRune(meant)
			decoded, copied = append(append(decoded, text[copied:i]...), meant...), i+size
		}
		if !isChar(r) {
			return "", l.errorAt(start+i, "the character %U is not allowed", r)
		}
		i += size - 1
	}
	if decoded == nil {
		return text, nil
	}
	return string(append(decoded, text[copied:]...)), nil
}

// excerpt quotes the start of text for a message.
func excerpt(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return fmt.Sprintf("%.20q", line)
}
