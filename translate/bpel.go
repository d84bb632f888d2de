package translate

import (
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/values"
)

func (o Options) fromBPEL(doc *xmltree.Document, options patterns.Options) (*Translation, error) {
	process, err := bpel.Read(doc, bpel.Options{ImportPaths: o.ImportPaths})
	if err != nil {
		return nil, err
	}
	if o.Data == IgnoreData {
		program, err := values.Ignore(process, options)
		if err != nil {
			return nil, err
		}
		return &Translation{Model: program.Model, BPEL: program}, nil
	}
	program, net, err := values.Track(process, options, o.Tests)
	if err != nil {
		return nil, err
	}
	return &Translation{Model: net.Model, Classes: net, BPEL: program}, nil
}
