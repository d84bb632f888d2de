// Package mutate derives invalid processes from a valid one, each by one change
// that breaks one rule of static analysis.
package mutate

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/rules"
)

// maxSites bounds the places at which one mutation is tried, so that the work
// grows only with the size of the process.
const maxSites = 6

// A Mutant is a process that an engine must reject.
type Mutant struct {
	// Rule is the only rule that finds an error in it.
	Rule string
	// Message is that of the rule's first finding.
	Message string
	// Process is the text of the file. Its imports are relative to the original's directory.
	Process []byte
	// ImportName and Import are a further file to put beside it, if the fault lies in WSDL.
	ImportName string
	Import     []byte
}

// All returns one mutant for each rule that a change to p can break alone, in
// the order of the rules. Options are those that p was read with. Rules that
// only warn have no mutants.
func All(ctx context.Context, p *bpel.Process, options bpel.Options) ([]Mutant, error) {
	if found := errorsOf(p); len(found) > 0 {
		return nil, diag.Errorf(found[0].Position, "the process must be valid to begin with: %s [%s]", found[0].Message, found[0].Rule)
	}
	dir, err := os.MkdirTemp("", "petrel-mutants-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	options.ImportPaths = append(slices.Clone(options.ImportPaths), dir)
	m := mutator{p, options, dir}
	var mutants []Mutant
	for _, mutation := range mutations() {
		if len(mutants) > 0 && mutants[len(mutants)-1].Rule == mutation.rule {
			continue
		}
		sites := m.sites(p.Document.Root, mutation.site)
		for site := range min(len(sites), maxSites) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			mutant, err := m.try(mutation, site)
			if err != nil {
				return nil, err
			}
			if mutant != nil {
				mutants = append(mutants, *mutant)
				break
			}
		}
	}
	return mutants, nil
}

func errorsOf(p *bpel.Process) []diag.Finding {
	return slices.DeleteFunc(rules.Check(p), func(f diag.Finding) bool { return f.Severity != diag.SeverityError })
}

type mutator struct {
	original *bpel.Process
	options  bpel.Options
	// dir takes the files that mutants import.
	dir string
}

// sites returns the BPEL elements that an etree path selects. The empty path is the process.
func (m mutator) sites(root *etree.Element, path string) []*etree.Element {
	if path == "" {
		return []*etree.Element{root}
	}
	return slices.DeleteFunc(root.FindElements(".//"+path), func(e *etree.Element) bool {
		return xmltree.Name(e).Space != m.original.Namespace
	})
}

// try returns nil unless the rules find what the mutation intends and nothing else.
func (m mutator) try(mutation mutation, site int) (*Mutant, error) {
	d := newDraft(m.original, mutation.rule)
	mutation.change(d, m.sites(d.root, mutation.site)[site])
	file := etree.NewDocument()
	file.CreateProcInst("xml", `version="1.0" encoding="UTF-8"`)
	file.CreateText("\n")
	file.AddChild(d.root)
	file.CreateText("\n")
	file.WriteSettings.CanonicalText, file.WriteSettings.CanonicalAttrVal = true, true
	var err error
	if d.mutant.Process, err = file.WriteToBytes(); err != nil {
		return nil, err
	}
	if d.mutant.Import != nil {
		if err := os.WriteFile(filepath.Join(m.dir, d.mutant.ImportName), d.mutant.Import, 0o600); err != nil {
			return nil, err
		}
	}
	doc, err := xmltree.Parse(m.original.Document.File, d.mutant.Process)
	if err != nil {
		return nil, err
	}
	p, err := bpel.Read(doc, m.options)
	if err != nil {
		return nil, err
	}
	found := errorsOf(p)
	if len(found) == 0 || slices.ContainsFunc(found, func(f diag.Finding) bool { return f.Rule != mutation.rule }) {
		return nil, nil
	}
	d.mutant.Message = strings.ReplaceAll(found[0].Message, m.dir+string(filepath.Separator), "")
	return &d.mutant, nil
}
