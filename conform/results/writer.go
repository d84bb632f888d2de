package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/petri"
)

// lockWait is how long a run waits for another to let go of the file.
const lockWait = 2 * time.Second

// A Writer adds the results of a run to a file, which it holds locked.
type Writer struct {
	*File
	out *lockedfile.File
}

// Resume opens or creates the file for a run. It keeps the earlier results, and
// refuses a file that is about another engine or suite. With an empty path, the
// results are only held in memory.
func Resume(path string, run Run) (*Writer, error) {
	w := &Writer{File: &File{Path: path, latest: map[Key]*Case{}}}
	if path != "" {
		var err error
		if w.out, err = lock(path); err != nil {
			return nil, unusable(path, err)
		}
	}
	run.Version = Version
	if err := w.begin(run); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// lock gives up where [lockedfile.OpenFile] would wait for ever.
func lock(path string) (*lockedfile.File, error) {
	type attempt struct {
		file *lockedfile.File
		err  error
	}
	taken, abandoned := make(chan attempt), make(chan struct{})
	go func() {
		file, err := lockedfile.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
		select {
		case taken <- attempt{file, err}:
		case <-abandoned:
			if err == nil {
				file.Close()
			}
		}
	}()
	select {
	case a := <-taken:
		return a.file, a.err
	case <-time.After(lockWait):
		close(abandoned)
		return nil, errors.New("another run is writing to this file")
	}
}

func (w *Writer) begin(run Run) (err error) {
	if w.out != nil {
		if w.File, err = read(w.Path, w.out); err != nil {
			return err
		}
		if w.Version > 0 && (w.Engine != run.Engine || w.Suite != run.Suite) {
			return diag.Errorf(petri.Position{File: w.Path}, "these are the results of the suite %q on %q; name another file for %q on %q",
				w.Suite, w.Engine, run.Suite, run.Engine)
		}
		if err := w.out.Truncate(w.size); err != nil {
			return unusable(w.Path, err)
		}
		if _, err := w.out.Seek(w.size, io.SeekStart); err != nil {
			return unusable(w.Path, err)
		}
	}
	w.Run = run
	return w.write(line{Run: &run})
}

// Add records the result of a case. It is on disk when Add returns.
func (w *Writer) Add(c *Case) error {
	w.latest[c.Key] = c
	return w.write(line{Case: c})
}

func (w *Writer) write(l line) error {
	if w.out == nil {
		return nil
	}
	var text bytes.Buffer
	if w.open {
		text.WriteByte('\n')
		w.open = false
	}
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(l); err != nil {
		return err
	}
	if _, err := text.WriteTo(w.out); err != nil {
		return unusable(w.Path, err)
	}
	return w.out.Sync()
}

// Close releases the file.
func (w *Writer) Close() error {
	if w.out == nil {
		return nil
	}
	return w.out.Close()
}
