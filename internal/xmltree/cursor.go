package xmltree

import (
	"unicode/utf8"

	"github.com/petrel/petrel/petri"
)

type lineColumn struct{ line, column int32 }

func (l lineColumn) in(file string) petri.Position {
	return petri.Position{File: file, Line: int(l.line), Column: int(l.column)}
}

// A cursor turns byte offsets into positions. The decoder's own positions
// count bytes, and do not know a lone CR as a line end.
type cursor struct {
	offset int
	at     lineColumn
}

func newCursor() cursor { return cursor{at: lineColumn{1, 1}} }

func (c *cursor) advance(text []byte, to int) {
	for ; c.offset < min(to, len(text)); c.offset++ {
		switch b := text[c.offset]; {
		case b == '\n' && c.offset > 0 && text[c.offset-1] == '\r':
		case b == '\n' || b == '\r':
			c.at = lineColumn{c.at.line + 1, 1}
		case utf8.RuneStart(b):
			c.at.column++
		}
	}
}
