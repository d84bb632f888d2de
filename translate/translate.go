// Package translate turns BPEL and BPMN processes into Petri nets, and reads
// nets in LoLA's format and in PNML.
package translate

import (
	"fmt"
	"io/fs"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/source"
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
}

func (o Options) forPatterns() (patterns.Options, error) {
	faults, known := map[Faults]patterns.FaultModel{
		"": patterns.DeclaredFaults, DeclaredFaults: patterns.DeclaredFaults, NoFaults: patterns.NoFaults, AllFaults: patterns.AllFaults,
	}[o.Faults]
	if !known || o.Instances < 0 {
		return patterns.Options{}, fmt.Errorf("invalid options: faults %q, instances %d", o.Faults, o.Instances)
	}
	return patterns.Options{Faults: faults, Instances: o.Instances, NoPrune: o.NoPrune, Observe: o.Observe}, nil
}

// File reads the process or net at path, whose language it tells from the
// content. Errors name the file and, where there is one, the line.
func File(path string, options Options) (*petri.Model, error) {
	converted, err := options.forPatterns()
	if err != nil {
		return nil, err
	}
	file, err := source.Open(options.FS, path)
	if err != nil {
		return nil, err
	}
	switch file.Language {
	case petri.BPEL:
		return fromBPEL(file.XML, options.ImportPaths, converted)
	case petri.BPMN:
		return fromBPMN(file.XML, options.ImportPaths, converted)
	}
	return file.Net()
}
