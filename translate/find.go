package translate

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/lola"
)

// An Input is a file to work on, or the reason why a directory yields none.
type Input struct {
	Path string
	Err  error
}

// sniffLength covers any licence header before the root element.
const sniffLength = 64 << 10

// Find replaces each directory among paths by the files below it that are in
// one of the languages, in lexical order. It passes over hidden directories.
func Find(paths []string, languages ...petri.Language) []Input {
	var inputs []Input
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			inputs = append(inputs, Input{Path: path})
			continue
		}
		found := below(path, languages)
		if len(found) == 0 {
			found = []Input{{path, diag.Errorf(petri.Position{File: path}, "the directory holds no file in %s", join(languages))}}
		}
		inputs = append(inputs, found...)
	}
	return inputs
}

func below(dir string, languages []petri.Language) []Input {
	var inputs []Input
	// The separator makes the walk follow dir itself if it is a symbolic link.
	root := dir + string(filepath.Separator)
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error { // errors become inputs
		switch {
		case err != nil:
			inputs = append(inputs, Input{path, diag.Errorf(petri.Position{File: path}, "cannot be listed: %v", err)})
		case entry.IsDir():
			if path != root && strings.HasPrefix(entry.Name(), ".") {
				return filepath.SkipDir
			}
		case strings.HasPrefix(entry.Name(), "._"): // metadata that macOS puts beside a file
		case slices.Contains(languages, Guess(path)):
			inputs = append(inputs, Input{Path: path})
		}
		return nil
	})
	return inputs
}

// Guess returns the language of the file at path, or "". It goes by content and then by
// extension, so that a damaged model in a directory is reported rather than passed over.
func Guess(path string) petri.Language {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return ""
	}
	head := readHead(path)
	if lola.Recognises(head) {
		return petri.LoLA
	}
	if language := languageOf(xmltree.RootName(head)); language != "" {
		return language
	}
	name := strings.TrimSuffix(strings.ToLower(path), ".xml")
	switch filepath.Ext(name) {
	case ".bpel":
		return petri.BPEL
	case ".bpmn", ".bpmn2", ".bpmn20":
		return petri.BPMN
	case ".pnml":
		return petri.PNML
	case ".lola":
		return petri.LoLA
	}
	return ""
}

// readHead returns what can be read of the start of a file.
func readHead(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, sniffLength))
	return head
}

func join(languages []petri.Language) string {
	names := make([]string, len(languages))
	for i, l := range languages {
		names[i] = string(l)
	}
	return strings.Join(names, " or ")
}
