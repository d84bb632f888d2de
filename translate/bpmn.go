package translate

import (
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
	"github.com/petrel/petrel/translate/bpmn/rules"
)

func fromBPMN(doc *xmltree.Document, importPaths []string, options patterns.Options) (*petri.Model, error) {
	definitions, err := bpmn.Read(doc, bpmn.Options{ImportPaths: importPaths})
	if err != nil {
		return nil, err
	}
	if err := rules.Fatal(definitions); err != nil {
		return nil, err
	}
	return compile.Definitions(definitions, options)
}
