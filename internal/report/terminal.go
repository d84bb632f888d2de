package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/petrel/petrel/petri"
)

// A Terminal writes lines for people to read. Whatever its arguments contain,
// they cannot start a line or an escape sequence.
type Terminal struct {
	out     io.Writer
	colour  bool
	err     error
	sources sources
}

// NewTerminal returns a terminal that writes to out, in colour or not.
func NewTerminal(out io.Writer, colour bool) *Terminal {
	return &Terminal{out: out, colour: colour}
}

// Err returns the first error in writing.
func (t *Terminal) Err() error { return t.err }

// Painted is an argument of [Terminal.Line] that is shown in colour.
type Painted struct{ code, text string }

// Paint gives text the colour of a status.
func Paint(s Status, text string) Painted {
	switch s {
	case Passed:
		return Painted{"32", text}
	case Failed, Unreadable:
		return Painted{"1;31", text}
	}
	return Painted{"33", text}
}

// Bold emphasises text.
func Bold(text string) Painted { return Painted{"1", text} }

// Faint de-emphasises text.
func Faint(text string) Painted { return Painted{"2", text} }

// Line writes one line, indented by depth steps.
func (t *Terminal) Line(depth int, format string, args ...any) {
	shown := make([]any, len(args))
	for i, arg := range args {
		shown[i] = argument{arg, t.colour}
	}
	line := strings.Repeat("  ", depth) + fmt.Sprintf(format, shown...)
	if t.err == nil {
		_, t.err = io.WriteString(t.out, strings.TrimRight(line, " ")+"\n")
	}
}

// An argument formats like its value, and then escapes and colours the text.
type argument struct {
	value  any
	colour bool
}

func (a argument) Format(state fmt.State, verb rune) {
	painted, ok := a.value.(Painted)
	if ok {
		a.value = painted.text
	}
	text := Printable(fmt.Sprintf(fmt.FormatString(state, verb), a.value))
	if ok && a.colour && text != "" {
		text = "\x1b[" + painted.code + "m" + text + "\x1b[0m"
	}
	fmt.Fprint(state, text)
}

// Printable escapes the characters of s that would control a terminal.
func Printable(s string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Excerpt quotes the element at a position, if that is in a well-formed XML file.
func (t *Terminal) Excerpt(depth int, at petri.Position) {
	const width = 100
	if quoted := t.sources.quote(at); quoted != "" {
		t.Line(depth, "%s", Faint(fmt.Sprintf("%d | %s", at.Line, clip(quoted, width))))
	}
}

// Count returns a number with a noun, as in "1 state" and "1,286 states".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		if stem, ok := strings.CutSuffix(noun, "y"); ok {
			noun = stem + "ie"
		}
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}
