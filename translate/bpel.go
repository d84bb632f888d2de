package translate

import (
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/compile"
)

func (o Options) fromBPEL(doc *xmltree.Document, options patterns.Options) (*Translation, error) {
	process, err := bpel.Read(doc, bpel.Options{ImportPaths: o.ImportPaths})
	if err != nil {
		return nil, err
	}
	program, err := compile.Process(process, options)
	if err != nil {
		return nil, err
	}
	return &Translation{Model: program.Model, BPEL: program}, nil
}
