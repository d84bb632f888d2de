package translate

import (
	"fmt"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
	"github.com/petrel/petrel/translate/bpmn/rules"
	"github.com/petrel/petrel/translate/bpmn/values"
)

func (o Options) forBPMN() bpmn.Options {
	return bpmn.Options{ImportPaths: o.ImportPaths, Others: o.Others, Calls: o.Calls}
}

func (o Options) fromBPMN(doc *xmltree.Document, options patterns.Options) (*Translation, error) {
	definitions, err := bpmn.Read(doc, o.forBPMN())
	if err != nil {
		return nil, err
	}
	return o.fromDefinitions(definitions, options)
}

// fromBPMNSystem also says what is left to the environment.
func (o Options) fromBPMNSystem(docs []*xmltree.Document, options patterns.Options) (*Translation, []petri.Remark, error) {
	definitions, err := bpmn.ReadTogether(docs, o.forBPMN())
	if err != nil {
		return nil, nil, err
	}
	t, err := o.fromDefinitions(definitions, options)
	if err != nil {
		return nil, nil, err
	}
	return t, t.BPMN.Environment, nil
}

func (o Options) fromDefinitions(definitions *bpmn.Definitions, options patterns.Options) (*Translation, error) {
	if err := rules.Fatal(definitions); err != nil {
		return nil, err
	}
	if o.Data == IgnoreData {
		if len(o.Tests) > 0 {
			return nil, fmt.Errorf("the condition %q in a formula needs the data that are ignored", o.Tests[0])
		}
		program, err := values.Compose(definitions, compile.Free{}, options)
		if err != nil {
			return nil, err
		}
		return &Translation{Model: program.Model, BPMN: program}, nil
	}
	result, err := values.Compile(definitions, options, o.Tests)
	if err != nil {
		return nil, err
	}
	return &Translation{Model: result.Classes.Model, Classes: result.Classes, BPMN: result.Program}, nil
}
