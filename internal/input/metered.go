package input

import (
	"io/fs"

	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/internal/detach"
)

// A metered file system charges a budget for what is read from it. The limits
// so reach every file that a model imports or calls.
type metered struct {
	fsys  fs.FS
	meter *budget.Meter
	// exceeded is kept, since readers take an import that fails for a slip of the model.
	exceeded error
}

func (m *metered) Open(path string) (fs.File, error) {
	fsys, name := resolve(m.fsys, path)
	return fsys.Open(name)
}

// Within runs work on a view of fsys that is limited by b, and is good until work
// returns. If a limit is reached, the error is a [*budget.Exceeded].
func Within[T any](b *budget.Budget, fsys fs.FS, work func(fs.FS) (T, error)) (T, error) {
	return detach.Run(b, func() (none T, _ error) {
		view := &metered{fsys: fsys, meter: b.Open()}
		defer view.meter.Close()
		result, err := work(view)
		if view.exceeded != nil {
			return none, view.exceeded
		}
		return result, err
	})
}

// Charge accounts for the memory of something that is made from a file of fsys.
// It fails if fsys is a view from [Within] that has run out of memory or time.
func Charge(fsys fs.FS, bytes int64) error {
	m, limited := fsys.(*metered)
	if !limited {
		return nil
	}
	if m.exceeded == nil {
		m.exceeded = m.meter.Charge(bytes)
	}
	if m.exceeded == nil {
		m.exceeded = m.meter.Step()
	}
	return m.exceeded
}
