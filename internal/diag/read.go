package diag

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/petrel/petrel/petri"
)

// MaxFileSize is the size of the largest file that is read.
const MaxFileSize = 256 << 20

// ReadFile is [os.ReadFile] with a size limit, and with an [*Error] that names the file.
func ReadFile(path string) ([]byte, error) {
	fail := func(err error) ([]byte, error) {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, Errorf(petri.Position{File: path}, "cannot be read: %v", err)
	}
	file, err := os.Open(path)
	if err != nil {
		return fail(err)
	}
	defer file.Close()
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil {
		data.Grow(int(min(info.Size(), MaxFileSize)) + bytes.MinRead)
	}
	if _, err := data.ReadFrom(io.LimitReader(file, MaxFileSize+1)); err != nil {
		return fail(err)
	}
	if data.Len() > MaxFileSize {
		return nil, Errorf(petri.Position{File: path}, "the file is larger than the limit of %d MiB", MaxFileSize>>20)
	}
	return data.Bytes(), nil
}
