package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/input"
	"github.com/petrel/petrel/petri"
)

// A line is one line of a file, which is only ever appended to. Each run adds
// its plan, and then its cases as they end.
type line struct {
	Run  *Run  `json:"run,omitempty"`
	Case *Case `json:"case,omitempty"`
}

// A File holds the results of one suite on one engine.
type File struct {
	Path string
	Run
	// latest has the last result for each key, including those of earlier plans.
	latest map[Key]*Case
	// size is the length of the intact lines in UTF-8, and open is set if the last lacks its line feed.
	size int
	open bool
}

// Cases returns the result of each case of the plan that has one, in that order.
// There are fewer than the plan has if the run was partial.
func (f *File) Cases() []*Case {
	var cases []*Case
	for _, key := range f.Plan {
		if c := f.latest[key]; c != nil {
			cases = append(cases, c)
		}
	}
	return cases
}

// Case returns the result for a key, or nil.
func (f *File) Case(key Key) *Case { return f.latest[key] }

// Read loads a file. It ignores a last line that an interruption has cut short.
func Read(fsys fs.FS, path string) (*File, error) {
	data, err := input.ReadFile(fsys, path)
	if err != nil {
		return nil, err
	}
	f, err := read(path, input.Text(data))
	if err == nil && f.Version == 0 {
		return nil, diag.Errorf(petri.Position{File: path}, "the file holds no results")
	}
	return f, err
}

func unusable(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return diag.Errorf(petri.Position{File: path}, "%v", err)
}

func read(path string, text []byte) (*File, error) {
	f, number := &File{Path: path, latest: map[Key]*Case{}}, 0
	for raw := range bytes.Lines(text) {
		number++
		content, open := bytes.TrimSpace(raw), raw[len(raw)-1] != '\n'
		if open && f.torn(content) {
			break
		}
		if err := f.add(content); err != nil {
			return nil, diag.Errorf(petri.Position{File: path, Line: number}, "%v", err)
		}
		f.size, f.open = f.size+len(raw), open
	}
	return f, nil
}

// opening is how each file begins.
const opening = `{"run":{"version":`

// torn reports whether a last line without a line feed is a part of one that
// was being written. A file of any other kind must never pass for that.
func (f *File) torn(text []byte) bool {
	cut := json.NewDecoder(bytes.NewReader(text)).Decode(new(json.RawMessage)) == io.ErrUnexpectedEOF
	return cut && (f.Version > 0 || bytes.HasPrefix(text, []byte(opening)[:min(len(text), len(opening))]))
}

func (f *File) add(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	var l line
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&l)
	if err == nil && (decoder.InputOffset() < int64(len(text)) || l.Run != nil && l.Case != nil) {
		err = errors.New("it holds more than one entry")
	}
	switch {
	case l.Run != nil && l.Run.Version > Version:
		return fmt.Errorf("the results have version %d, and this release reads up to version %d", l.Run.Version, Version)
	case err == nil && l.Run != nil && l.Run.Version > 0:
		if f.Version > 0 && (f.Engine != l.Run.Engine || f.Suite != l.Run.Suite) {
			return fmt.Errorf("the results of %q on %q begin here, and need a file of their own", l.Run.Suite, l.Run.Engine)
		}
		f.Run = *l.Run
	case err != nil && bytes.HasPrefix(text, []byte(opening)):
		return fmt.Errorf("the line that describes the run is damaged: %w", err)
	case f.Version == 0:
		return errors.New("this is not a file that `petrel conform --results` has written")
	case err != nil:
		return fmt.Errorf("this line is damaged; delete it, and its case will be run again: %w", err)
	case l.Case == nil || l.Case.Outcome == "":
		return errors.New("this line holds neither a run nor the result of a case")
	case !slices.Contains(Outcomes, l.Case.Outcome):
		return fmt.Errorf("there is no outcome %q", l.Case.Outcome)
	case l.Case.Step < 0 || l.Case.Step > len(l.Case.Steps):
		return fmt.Errorf("the case has no step %d", l.Case.Step)
	default:
		f.latest[l.Case.Key] = l.Case
	}
	return nil
}
