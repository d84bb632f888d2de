// Package source has moved into package translate.
package source

import "github.com/petrel/petrel/translate"

// Input is [translate.Input].
type Input = translate.Input

// These are in package translate.
var (
	Find = translate.Find
	Open = translate.Open
)
