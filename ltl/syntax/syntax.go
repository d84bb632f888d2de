// Package syntax has moved into package ltl.
package syntax

import "github.com/petrel/petrel/ltl"

// Formula is [ltl.Formula].
type Formula = ltl.Formula

// These are in package ltl.
var (
	Abbreviate = ltl.Abbreviate
	ParseText  = ltl.ParseList
	ReadFile   = ltl.ReadFS
)
