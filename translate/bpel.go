package translate

import (
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/compile"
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
