package input

import (
	"io/fs"
	"os"
	"slices"
	"sync"
)

// A Disk is the machine's file system, under the paths of the operating system.
// It remembers the files that were opened, so that a command can refuse to write
// over them. The zero value is ready to use, and safe for concurrent use.
type Disk struct {
	mutex  sync.Mutex
	opened []fs.FileInfo
}

// Open implements [fs.FS].
func (d *Disk) Open(path string) (fs.File, error) {
	// A file that cannot be opened is an input all the same.
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		d.mutex.Lock()
		d.opened = append(d.opened, info)
		d.mutex.Unlock()
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Stat implements [fs.StatFS], without which a look at a file would open it.
func (d *Disk) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

// Opened reports whether the file at path has been opened, under whichever name.
func (d *Disk) Opened(path string) bool {
	info, err := os.Stat(path)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return err == nil && slices.ContainsFunc(d.opened, func(o fs.FileInfo) bool { return os.SameFile(o, info) })
}
