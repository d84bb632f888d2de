// Package dataerr defines the three ways in which the data languages (XPath,
// XML Schema, XSLT and BPMN conditions) fail.
//
// [Syntax] and [Dynamic] are facts about the process, which an engine would
// report too. [Unsupported] is a fact about Petrel, and allows no verdict.
//
// An expression does not know where it stands, so its errors have no position
// until the caller adds one with [At].
package dataerr

import (
	"errors"
	"fmt"

	"github.com/petrel/petrel/petri"
)

// Syntax is a static error: the text is not a sentence of its language.
type Syntax struct {
	Position petri.Position
	Message  string
}

// Dynamic is an error that the language defines for the data at hand,
// including data that is not valid against its schema.
type Dynamic struct {
	Position petri.Position
	Message  string
}

// Unsupported names a construct outside the implemented subset, or a limit
// that was reached.
type Unsupported struct {
	Position  petri.Position
	Construct string
}

// Syntaxf returns a [*Syntax] without a position.
func Syntaxf(format string, args ...any) error {
	return &Syntax{Message: fmt.Sprintf(format, args...)}
}

// Dynamicf returns a [*Dynamic] without a position.
func Dynamicf(format string, args ...any) error {
	return &Dynamic{Message: fmt.Sprintf(format, args...)}
}

// Unsupportedf returns an [*Unsupported] without a position.
func Unsupportedf(format string, args ...any) error {
	return &Unsupported{Construct: fmt.Sprintf(format, args...)}
}

func (e *Syntax) Error() string  { return located(e.Position, e.Message) }
func (e *Dynamic) Error() string { return located(e.Position, e.Message) }
func (e *Unsupported) Error() string {
	return located(e.Position, "outside the supported subset: "+e.Construct)
}

func located(at petri.Position, message string) string {
	if at == (petri.Position{}) {
		return message
	}
	return at.String() + ": " + message
}

// At returns err with a position, if it is one of this package's errors and
// has none yet. It returns any other error, and nil, as it is.
func At(at petri.Position, err error) error {
	var nowhere petri.Position
	switch e := err.(type) {
	case *Syntax:
		if e.Position == nowhere {
			return &Syntax{at, e.Message}
		}
	case *Dynamic:
		if e.Position == nowhere {
			return &Dynamic{at, e.Message}
		}
	case *Unsupported:
		if e.Position == nowhere {
			return &Unsupported{at, e.Construct}
		}
	}
	return err
}

// IsSyntax reports whether err is or wraps a [*Syntax].
func IsSyntax(err error) bool { return is[*Syntax](err) }

// IsDynamic reports whether err is or wraps a [*Dynamic].
func IsDynamic(err error) bool { return is[*Dynamic](err) }

// IsUnsupported reports whether err is or wraps an [*Unsupported].
func IsUnsupported(err error) bool { return is[*Unsupported](err) }

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
