package xmltree

import (
	"cmp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/beevik/etree"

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

// positions tells where elements start. Most readers ask in the order of the
// file, and are spared a map.
type positions struct {
	// text starts with the root element, at the position origin.
	text   string
	origin lineColumn
	starts []start

	mutex sync.Mutex
	// next is where the search goes on. Once one has failed, there is an index.
	next  int
	last  cursor
	index map[*etree.Element]lineColumn
}

type start struct {
	element *etree.Element
	offset  int
}

// A cursor remembers the position of an offset, so that lines are counted once.
type cursor struct {
	offset int
	at     lineColumn
}

// advance returns the position of an offset that is not before c.
func (p *positions) advance(c *cursor, offset int) lineColumn {
	*c = cursor{offset, cmp.Or(c.at, p.origin).after(p.text[c.offset:offset])}
	return c.at
}

// of returns the zero position for an element that is not from the file.
func (p *positions) of(e *etree.Element) lineColumn {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for ; p.next < len(p.starts); p.next++ {
		if s := p.starts[p.next]; s.element == e {
			return p.advance(&p.last, s.offset)
		}
	}
	if p.index == nil {
		p.index = make(map[*etree.Element]lineColumn, len(p.starts))
		var c cursor
		for _, s := range p.starts {
			p.index[s.element] = p.advance(&c, s.offset)
		}
	}
	return p.index[e]
}

// withLF ends the lines of text as section 2.11 of XML 1.0 prescribes.
func withLF(text []byte) string {
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n")
}
