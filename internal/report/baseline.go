package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/input"
	"github.com/petrel/petrel/petri"
)

// baselineVersion is the version of the format that is written, and the
// newest that is read.
const baselineVersion = 1

// A Baseline lists known failures, so that only new ones fail a command.
type Baseline struct {
	dir string
	// left counts how often each failure may still be accepted.
	left map[knownFailure]int
}

type baselineFile struct {
	Version  int            `json:"version"`
	Findings []knownFailure `json:"findings"`
}

type knownFailure struct {
	// File is relative to the baseline, so the working directory does not matter.
	File    string `json:"file"`
	Rule    string `json:"rule"`
	Subject string `json:"subject,omitempty"`
}

func identify(dir string, item Item) knownFailure {
	file := item.Position.File
	base, _ := filepath.Abs(dir)
	absolute, _ := filepath.Abs(file)
	if relative, err := filepath.Rel(base, absolute); err == nil {
		file = relative
	}
	return knownFailure{filepath.ToSlash(file), item.Rule, item.Subject}
}

// ReadBaseline reads the baseline at path.
func ReadBaseline(path string) (*Baseline, error) {
	data, err := input.ReadFile(nil, path)
	if err != nil {
		return nil, err
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	at := petri.Position{File: path}
	var file baselineFile
	err = json.Unmarshal(data, &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at.Line = 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return nil, diag.Errorf(at, "this is no baseline: %v", err)
	}
	switch {
	case file.Version > baselineVersion:
		return nil, diag.Errorf(at, "the baseline has version %d, and this release reads up to version %d", file.Version, baselineVersion)
	case err != nil || file.Version < 1 || file.Findings == nil:
		return nil, diag.Errorf(at, `this is no baseline: expected a "version" and a list of "findings", as --write-baseline writes them`)
	}
	b := &Baseline{filepath.Dir(path), map[knownFailure]int{}}
	for _, known := range file.Findings {
		b.left[known]++
	}
	return b, nil
}

// Accept changes the status of the failed items that b lists to [Accepted].
// Each entry accepts one item. An undecided item is never accepted.
func (b *Baseline) Accept(items []Item) {
	for i, item := range items {
		if known := identify(b.dir, item); item.Status == Failed && b.left[known] > 0 {
			b.left[known]--
			items[i].Status = Accepted
		}
	}
}

// WriteBaseline writes the baseline, to be saved at path, that accepts every failure among items.
func WriteBaseline(w io.Writer, path string, items []Item) error {
	file := baselineFile{baselineVersion, []knownFailure{}}
	for _, item := range items {
		if item.Status == Failed || item.Status == Accepted {
			file.Findings = append(file.Findings, identify(filepath.Dir(path), item))
		}
	}
	slices.SortFunc(file.Findings, func(a, b knownFailure) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject))
	})
	return writeIndented(w, file)
}
