package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/moby/sys/atomicwriter"

	"github.com/petrel/petrel/internal/input"
)

func isStdout(file string) bool { return file == "" || file == "-" }

// claim announces, before the work, the files that a command will fill with
// content of a kind. It refuses those that would be a loss to replace. Going by
// content protects the inputs that a run never gets to read, and the file that
// "-o *.bpmn" turns into an output.
func (a *app) claim(kind fileKind, files ...string) error {
	for _, file := range files {
		if isStdout(file) {
			continue
		}
		if err := a.claimFile(kind, file); err != nil {
			return cannotWrite(file, err)
		}
	}
	return nil
}

func (a *app) claimFile(kind fileKind, file string) error {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Dir(file)); err != nil {
			return errors.New("its folder does not exist")
		}
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a directory")
	case !info.Mode().IsRegular():
		return nil // a pipe or a device holds nothing
	case a.reads(file):
		return errIsInput
	case info.Size() > 0:
		if found := kindOf(file); found != kind && found != otherKind && found != reportKind {
			return fmt.Errorf("that would replace %s by %s; name another file, or delete this one first", found, kind)
		} else if found != kind && kind == baselineKind {
			return errors.New("it is no baseline, and a baseline replaces nothing else")
		}
	}
	if slices.ContainsFunc(a.claimed, func(other string) bool { return sameFile(file, other) }) {
		return errors.New("another output of this run goes there, and each needs a file of its own")
	}
	a.claimed = append(a.claimed, file)
	return nil
}

var errIsInput = errors.New("it is an input of this run")

// reads reports whether an existing file is an input. The search for imports
// and called processes also opens what earlier runs have left beside a model,
// but can use neither reports nor nets.
func (a *app) reads(file string) bool {
	if slices.ContainsFunc(a.arguments, func(argument string) bool { return sameFile(file, argument) }) {
		return true
	}
	return a.disk.Opened(file) && !slices.Contains([]fileKind{reportKind, netKind}, kindOf(file))
}

// sameFile reports whether two paths lead to one file, which need not exist yet.
func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second) || destination(a) == destination(b)
}

// destination follows symbolic links, even to a file that is yet to be made.
func destination(file string) string {
	const maxLinks = 40
	for range maxLinks {
		dir, name := filepath.Split(file)
		if resolved, err := filepath.EvalSymlinks(dir + "."); err == nil {
			dir = input.Identity(nil, resolved) + string(filepath.Separator)
		}
		link, err := os.Readlink(dir + name)
		if err != nil {
			return dir + name
		}
		if file = link; !filepath.IsAbs(link) {
			file = dir + link
		}
	}
	return file
}

// write saves what produce writes, unless it fails.
func (a *app) write(file string, produce func(io.Writer) error) error {
	var content bytes.Buffer
	if err := produce(&content); err != nil {
		return err
	}
	return a.save(file, content.Bytes())
}

// save writes a file, which appears whole or not at all and keeps its mode, or
// writes to standard output if the name is empty or "-".
func (a *app) save(file string, content []byte) error {
	if isStdout(file) || file == "/dev/stdout" {
		_, err := a.stdout.Write(content)
		return err
	}
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = create(destination(file), content)
	case err != nil:
	case !info.Mode().IsRegular(): // renaming would replace the device
		err = os.WriteFile(file, content, 0o666)
	case a.reads(file):
		err = errIsInput
	default:
		err = atomicwriter.WriteFile(destination(file), content, info.Mode().Perm())
	}
	if err != nil {
		return cannotWrite(file, err)
	}
	return nil
}

// create writes a new file, with the mode that the umask leaves to an empty one.
func create(file string, content []byte) error {
	if err := os.WriteFile(file, nil, 0o666); err != nil {
		return err
	}
	info, err := os.Stat(file)
	if err := errors.Join(err, os.Remove(file)); err != nil {
		return err
	}
	return atomicwriter.WriteFile(file, content, info.Mode().Perm())
}

func cannotWrite(file string, err error) error {
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	}
	return fmt.Errorf("cannot write %s: %w", file, err)
}

func isRegular(file string) bool { return input.Regular(nil, file) != nil }
