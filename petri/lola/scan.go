package lola

import (
	"strings"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/petri"
)

const (
	punctuation = ",;:(){}"
	space       = " \t\r\n\f\u00a0"
)

// A token is a name, a keyword or one character of punctuation. Its text is
// empty at the end of the file.
type token struct {
	text string
	at   petri.Position
}

func (t token) isName() bool {
	switch t.text {
	case "", "PLACE", "MARKING", "TRANSITION", "CONSUME", "PRODUCE", "SAFE", "WEAK", "STRONG", "FAIR":
		return false
	}
	return !strings.Contains(punctuation, t.text[:1])
}

type scanner struct {
	rest string
	at   petri.Position
}

func newScanner(file, text string) *scanner {
	return &scanner{text, petri.Position{File: file, Line: 1, Column: 1}}
}

func (s *scanner) next() (token, error) {
	if err := s.skipBlanks(); err != nil {
		return token{}, err
	}
	n := strings.IndexAny(s.rest, punctuation+space)
	if n < 0 {
		n = len(s.rest)
	} else if n == 0 {
		n = 1
	}
	t := token{s.rest[:n], s.at}
	s.skip(n)
	return t, nil
}

func (s *scanner) skipBlanks() error {
	for {
		s.skip(len(s.rest) - len(strings.TrimLeft(s.rest, space)))
		n := commentLength(s.rest)
		if n == 0 {
			return nil
		}
		if n < 0 {
			return diag.Errorf(s.at, "this comment is never closed")
		}
		s.skip(n)
	}
}

// commentLength returns the length of the comment that text starts with: 0 if
// there is none, -1 if it does not end. Braces nest, so that two comments on
// one line do not swallow what stands between them, as they do in LoLA.
func commentLength(text string) int {
	if body, ok := strings.CutPrefix(text, "/*"); ok {
		if end := strings.Index(body, "*/"); end >= 0 {
			return end + len("/**/")
		}
		return -1
	}
	if !strings.HasPrefix(text, "{") {
		return 0
	}
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

func (s *scanner) skip(n int) {
	for i, r := range s.rest[:n] {
		if r == '\n' || r == '\r' && !strings.HasPrefix(s.rest[i+1:], "\n") {
			s.at.Line, s.at.Column = s.at.Line+1, 1
		} else {
			s.at.Column++
		}
	}
	s.rest = s.rest[n:]
}
