// Package diag defines the errors and findings that point into a source file.
package diag

import (
	"fmt"

	"github.com/petrel/petrel/petri"
)

// An Error says why an input cannot be used.
type Error = petri.Error

// Errorf returns an [*Error] at the given position.
func Errorf(at petri.Position, format string, args ...any) error {
	return &Error{Position: at, Message: fmt.Sprintf(format, args...)}
}

// Severity tells findings that make a process invalid from those that do not.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// A Finding is one result of static analysis.
type Finding struct {
	Position petri.Position
	Rule     string
	Severity Severity
	Message  string
}
