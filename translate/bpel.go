package translate

import (
	"github.com/petrel/petrel/internal/patterns"
	"github.com/petrel/petrel/internal/translate/bpel"
	"github.com/petrel/petrel/internal/translate/bpel/compile"
	"github.com/petrel/petrel/internal/xmltree"
	"github.com/petrel/petrel/petri"
)

func fromBPEL(doc *xmltree.Document, importPaths []string, options patterns.Options) (*petri.Model, error) {
	process, err := bpel.Read(doc, bpel.Options{ImportPaths: importPaths})
	if err != nil {
		return nil, err
	}
	program, err := compile.Process(process, options)
	if err != nil {
		return nil, err
	}
	return program.Model, nil
}
