// Package translate turns BPEL and BPMN processes into Petri nets, checks them
// against the static rules of their language, and reads nets in LoLA's format
// and in PNML. An error in an input is a [*petri.Error].
package translate

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/internal/input"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
	bpelcompile "github.com/petrel/petrel/translate/bpel/compile"
	"github.com/petrel/petrel/translate/bpmn"
	bpmncompile "github.com/petrel/petrel/translate/bpmn/compile"
	bpmnrules "github.com/petrel/petrel/translate/bpmn/rules"
)

// Faults says which faults a BPEL activity may raise.
type Faults string

const (
	// NoFaults admits only what control flow raises, such as throw and joinFailure.
	NoFaults Faults = "none"
	// DeclaredFaults adds those that WSDL declares or a handler awaits. It is the default.
	DeclaredFaults Faults = "declared"
	// AllFaults lets every activity raise every fault that the standard allows it.
	AllFaults Faults = "all"
)

// Options configure a translation. The zero value is ready to use.
type Options struct {
	// FS holds the file and all that it imports or calls. Nil is the disk.
	FS     fs.FS
	Faults Faults
	// Instances bounds concurrent handler instances, parallel branches and
	// compensation records where the process states no number; 0 means 2.
	Instances int
	// NoPrune keeps the parts of patterns that the process cannot use.
	NoPrune bool
	// ImportPaths are directories in which to look for imports and called
	// processes that are not where the process says.
	ImportPaths []string
	// Observe names the activities that formulas mention, by name or id. The
	// others may start and end in one step, and are then never seen running.
	Observe []string
	// Without names the assumptions to drop, so that the net also has the steps that they rule out.
	Without []string
	// MaxMemory limits the memory of reading and translating, in bytes; 0 means most of the machine's.
	MaxMemory int64
}

// A LimitError says that the context ended, or that [Options.MaxMemory] was reached.
type LimitError = budget.Exceeded

func (o Options) budget(ctx context.Context) *budget.Budget {
	return budget.New(ctx, budget.Limits{Memory: o.MaxMemory})
}

func (o Options) forPatterns() (patterns.Options, error) {
	faults, known := map[Faults]patterns.FaultModel{
		"": patterns.DeclaredFaults, DeclaredFaults: patterns.DeclaredFaults, NoFaults: patterns.NoFaults, AllFaults: patterns.AllFaults,
	}[o.Faults]
	if !known || o.Instances < 0 {
		return patterns.Options{}, fmt.Errorf("invalid options: faults %q, instances %d", o.Faults, o.Instances)
	}
	return patterns.Options{Faults: faults, Instances: o.Instances, NoPrune: o.NoPrune, Observe: o.Observe, Without: o.Without}, nil
}

// Read returns the model of the process or net at path, whose language it tells
// from the content. Errors name the file and, where there is one, the line.
func Read(ctx context.Context, path string, options Options) (*petri.Model, error) {
	return options.translate(ctx, func(fsys fs.FS) (*Source, error) { return Open(fsys, path) })
}

// Parse is [Read] for a file's content. What that imports or calls is looked
// for as if it stood at path.
func Parse(ctx context.Context, path string, data []byte, options Options) (*petri.Model, error) {
	return options.translate(ctx, func(fsys fs.FS) (*Source, error) { return recognise(fsys, path, data) })
}

// File is [Read] without a time limit.
func File(path string, options Options) (*petri.Model, error) {
	return Read(context.Background(), path, options)
}

func (o Options) translate(ctx context.Context, open func(fs.FS) (*Source, error)) (*petri.Model, error) {
	options, err := o.forPatterns()
	if err != nil {
		return nil, err
	}
	options.Budget = o.budget(ctx)
	return input.Within(options.Budget, o.FS, func(fsys fs.FS) (*petri.Model, error) {
		source, err := open(fsys)
		switch {
		case err != nil:
			return nil, err
		case source.Language == petri.BPEL:
			return fromBPEL(source.XML, o.ImportPaths, options)
		case source.Language == petri.BPMN:
			return fromBPMN(source.XML, o.ImportPaths, options)
		}
		return source.Net()
	})
}

func fromBPEL(doc *xmltree.Document, importPaths []string, options patterns.Options) (*petri.Model, error) {
	process, err := bpel.Read(doc, bpel.Options{ImportPaths: importPaths})
	if err != nil {
		return nil, err
	}
	program, err := bpelcompile.Process(process, options)
	if err != nil {
		return nil, err
	}
	return program.Model, nil
}

func fromBPMN(doc *xmltree.Document, importPaths []string, options patterns.Options) (*petri.Model, error) {
	definitions, err := bpmn.Read(doc, bpmn.Options{ImportPaths: importPaths})
	if err != nil {
		return nil, err
	}
	if err := bpmnrules.Fatal(definitions); err != nil {
		return nil, err
	}
	program, err := bpmncompile.Compose(definitions, bpmncompile.Free{}, options)
	if err != nil {
		return nil, err
	}
	return program.Model, nil
}
