package oracle

import (
	"io/fs"
	"slices"
	"sync"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/lint"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/oracle/bpmndata"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/internal/bpeldata"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/rules"
	"github.com/petrel/petrel/translate/bpmn"
	bpmnrules "github.com/petrel/petrel/translate/bpmn/rules"
)

// A Process is a source file in any language that the oracle runs. Its
// functions do their work once.
type Process struct {
	Language petri.Language
	// BPEL is the tree of a process in that language, and nil otherwise.
	BPEL *bpel.Process
	// BPMN is the same for that language.
	BPMN *bpmn.Definitions
	// Runnable returns what the explorer runs, or the defect that leaves no meaningful net.
	Runnable func() (explore.Process, error)
	// Findings returns the results of static analysis, and Rules what it checks.
	Findings func() []diag.Finding
	Rules    func() []lint.Info
	// Unchecked says what kept some of the rules from being applied, or returns "".
	Unchecked func() string
}

// PartnersEcho names the assumption on calls that a test does not script.
const PartnersEcho = bpeldata.PartnersEcho

// Assumptions returns all that can be dropped, those for every language first.
func Assumptions() []explore.Assumption {
	return slices.Concat(explore.Assumptions(), bpeldata.Assumptions(), bpmndata.Assumptions())
}

func (o *Oracle) load(view fs.FS, path string) (*Process, error) {
	file, err := translate.Open(view, path)
	if err != nil {
		return nil, err
	}
	switch file.Language {
	case petri.BPEL:
		return o.loadBPEL(file.XML)
	case petri.BPMN:
		return o.loadBPMN(file.XML)
	}
	return nil, diag.Errorf(petri.Position{File: path}, "this is a %s net, which has no data to run; expected a BPEL or BPMN process", file.Language)
}

func (o *Oracle) loadBPEL(doc *xmltree.Document) (*Process, error) {
	tree, err := bpel.Read(doc, bpel.Options{ImportPaths: o.options.ImportPaths})
	if err != nil {
		return nil, err
	}
	doc.FS = o.options.FS // for stylesheets and answers, which are read as runs need them
	findings := sync.OnceValue(func() []diag.Finding { return rules.Check(tree) })
	return &Process{
		Language: petri.BPEL,
		BPEL:     tree,
		Runnable: sync.OnceValues(func() (explore.Process, error) {
			if err := rules.Fatal(tree); err != nil {
				return nil, err
			}
			return bpeldata.New(tree, o.options.ImportPaths, o.cache), nil
		}),
		Findings: findings,
		Rules:    rules.Infos,
		Unchecked: func() string {
			for _, f := range findings() {
				if f.Rule == "skipped" {
					return f.Message
				}
			}
			return ""
		},
	}, nil
}

// Recording returns a BPMN file as [bpmndata.Cache.Process] does, with the nets that o keeps.
func (o *Oracle) Recording(d *bpmn.Definitions, use bpmndata.Use) explore.Process {
	return o.nets.Process(d, use)
}

func (o *Oracle) loadBPMN(doc *xmltree.Document) (*Process, error) {
	definitions, err := bpmn.Read(doc, bpmn.Options{ImportPaths: o.options.ImportPaths})
	if err != nil {
		return nil, err
	}
	return &Process{
		Language:  petri.BPMN,
		BPMN:      definitions,
		Runnable:  sync.OnceValues(func() (explore.Process, error) { return o.Recording(definitions, nil), nil }),
		Findings:  sync.OnceValue(func() []diag.Finding { return bpmnrules.Check(definitions) }),
		Rules:     bpmnrules.Infos,
		Unchecked: func() string { return "" },
	}, nil
}
