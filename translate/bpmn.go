package translate

import (
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
	"github.com/petrel/petrel/translate/bpmn/rules"
)

func (o Options) fromBPMN(doc *xmltree.Document, options patterns.Options) (*Translation, error) {
	definitions, err := bpmn.Read(doc, bpmn.Options{ImportPaths: o.ImportPaths})
	if err != nil {
		return nil, err
	}
	if err := rules.Fatal(definitions); err != nil {
		return nil, err
	}
	program, err := compile.Compose(definitions, compile.Free{}, options)
	if err != nil {
		return nil, err
	}
	return &Translation{Model: program.Model, BPMN: program}, nil
}
