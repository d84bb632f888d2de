package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/values"
	bpmncompile "github.com/petrel/petrel/translate/bpmn/compile"
	bpmnvalues "github.com/petrel/petrel/translate/bpmn/values"
)

func (o Options) fromBPEL(doc *xmltree.Document, options patterns.Options) (*Translation, error) {
	// Those on data are the same in both languages. BPMN's own pass, since one run may check both.
	onData := bpmnvalues.Assumptions()
	for _, name := range o.Without {
		if !slices.Contains(onData, name) && !slices.Contains(bpmncompile.Assumptions(), name) {
			return nil, fmt.Errorf("the net of a BPEL file rests on no assumption %q; expected one of %s", name, strings.Join(onData, ", "))
		}
	}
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
