package results

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/petrel/petrel/internal/diag"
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
	// size is the length of the intact lines, and open is set if the last lacks its line feed.
	size int64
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
func Read(path string) (*File, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, unusable(path, err)
	}
	defer in.Close()
	f, err := read(path, in)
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

func read(path string, in io.Reader) (*File, error) {
	f := &File{Path: path, latest: map[Key]*Case{}}
	lines := bufio.NewReader(in)
	for number := 1; ; number++ {
		raw, err := lines.ReadBytes('\n')
		if err != nil && err != io.EOF {
			return nil, unusable(path, err)
		}
		last := err == io.EOF
		text := bytes.TrimSpace(bytes.TrimPrefix(raw, []byte("\uFEFF")))
		if last && f.torn(text) {
			return f, nil
		}
		if err := f.add(text); err != nil {
			return nil, diag.Errorf(petri.Position{File: path, Line: number}, "%v", err)
		}
		if f.size += int64(len(raw)); last {
			f.open = len(raw) > 0
			return f, nil
		}
	}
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
	err := json.Unmarshal(text, &l)
	switch {
	case l.Run != nil && l.Run.Version > Version:
		return fmt.Errorf("the results have version %d, and this release reads up to version %d", l.Run.Version, Version)
	case err == nil && l.Run != nil && l.Run.Version > 0:
		f.Run = *l.Run
	case err != nil && bytes.HasPrefix(text, []byte(opening)):
		return fmt.Errorf("the line that describes the run is damaged: %w", err)
	case f.Version == 0:
		return errors.New("this is not a file that `petrel conform --results` has written")
	case err != nil:
		return fmt.Errorf("this line is damaged; delete it, and its case will be run again: %w", err)
	case l.Case == nil || l.Case.Outcome == "":
		return errors.New("this line holds neither a run nor the result of a case")
	default:
		f.latest[l.Case.Key] = l.Case
	}
	return nil
}
