package results

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/input"
	"github.com/petrel/petrel/petri"
)

// lockWait is how long a run waits for another to let go of the file.
const lockWait = 2 * time.Second

// A Writer adds the results of a run to a file, which it holds locked.
type Writer struct {
	*File
	out *lockedfile.File
	// encoding is that of the file, which a user's editor or shell may have changed.
	encoding encoding.Encoding
}

// InMemory returns a writer without a file.
func InMemory(run Run) *Writer {
	run.Version = Version
	return &Writer{File: &File{Run: run, latest: map[Key]*Case{}}}
}

// Resume opens or creates the file for a run. It keeps the earlier results, and
// refuses a file that holds anything else, or is about another engine or suite.
func Resume(path string, run Run) (*Writer, error) {
	out, err := lock(path)
	if err != nil {
		return nil, unusable(path, err)
	}
	w := &Writer{out: out, encoding: encoding.Nop}
	run.Version = Version
	if err := w.begin(path, run); err != nil {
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

var markedEncodings = map[string]encoding.Encoding{
	"\xef\xbb\xbf": encoding.Nop,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

func (w *Writer) begin(path string, run Run) error {
	if info, err := w.out.Stat(); err != nil || !info.Mode().IsRegular() {
		return unusable(path, cmp.Or(err, errors.New("results need a regular file")))
	}
	data, err := io.ReadAll(w.out)
	if err != nil {
		return unusable(path, err)
	}
	text := input.Text(data)
	if w.File, err = read(path, text); err != nil {
		return err
	}
	if w.Version > 0 && (w.Engine != run.Engine || w.Suite != run.Suite) {
		return diag.Errorf(petri.Position{File: path}, "these are the results of the suite %q on %q; name another file for %q on %q",
			w.Suite, w.Engine, run.Suite, run.Engine)
	}
	var end int64
	for mark, e := range markedEncodings {
		if bytes.HasPrefix(data, []byte(mark)) {
			w.encoding, end = e, int64(len(mark))
		}
	}
	intact, err := w.encoding.NewEncoder().Bytes(text[:w.size])
	if err == nil {
		end, err = w.out.Seek(end+int64(len(intact)), io.SeekStart)
	}
	if err == nil {
		err = w.out.Truncate(end)
	}
	if err != nil {
		return unusable(path, err)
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
	if _, err := text.WriteTo(w.encoding.NewEncoder().Writer(w.out)); err != nil {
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
