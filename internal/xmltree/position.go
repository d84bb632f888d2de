package xmltree

import (
	"strings"
	"unicode/utf8"

	"github.com/petrel/petrel/petri"
)

type lineColumn struct{ line, column int32 }

func (l lineColumn) in(file string) petri.Position {
	return petri.Position{File: file, Line: int(l.line), Column: int(l.column)}
}

// after returns the position that follows text, whose lines end in LF.
func (l lineColumn) after(text string) lineColumn {
	if lines := strings.Count(text, "\n"); lines > 0 {
		l, text = lineColumn{l.line + int32(lines), 1}, text[strings.LastIndexByte(text, '\n')+1:]
	}
	l.column += int32(utf8.RuneCountInString(text))
	return l
}

// withLF ends the lines of text as section 2.11 of XML 1.0 prescribes.
func withLF(text []byte) string {
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n")
}
