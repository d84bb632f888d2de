package translate

import (
	"github.com/petrel/petrel/internal/patterns"
	"github.com/petrel/petrel/internal/translate/bpmn"
	"github.com/petrel/petrel/internal/translate/bpmn/compile"
	"github.com/petrel/petrel/internal/translate/bpmn/rules"
	"github.com/petrel/petrel/internal/xmltree"
	"github.com/petrel/petrel/petri"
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
