package bpmndata

import (
	"slices"

	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// A split tests its conditions in turn, where an engine tests them all at once. So the first test
// settles the others, or a write in between could make opposite conditions both hold.

// The results of a condition. One that is open is left to its own test, which asks the case or reports the error.
const (
	isOpen  = '?'
	isTrue  = 't'
	isFalse = 'f'
)

// testedAlong returns the other flows of a split, if the inscription is its first test.
func testedAlong(ins *compile.Inscription) []*bpmn.Flow {
	if ins.Split == nil || ins.Flow != ins.Split.Flows[0] {
		return nil
	}
	return ins.Split.Flows[1:]
}

// noteTests keeps the results of the conditions of a split from its first test to its last.
func (d *data) noteTests(w *explore.World, ins *compile.Inscription) {
	if ins.Split == nil {
		return
	}
	if flows := ins.Split.Flows; ins.Flow == flows[len(flows)-1] {
		d.tested[ins.Split.Index] = ""
	} else if ins.Flow == flows[0] {
		at, results := d.at(w, ins.Site, ins.Node), slices.Repeat([]byte{isOpen}, len(flows))
		at.gateway = ins.Gateway
		for i, f := range testedAlong(ins) {
			if f.Condition == nil {
				continue
			}
			if holds, err := at.condition(f.Condition); err == nil && holds {
				results[i+1] = isTrue
			} else if err == nil {
				results[i+1] = isFalse
			}
		}
		d.tested[ins.Split.Index] = string(results)
	}
}

// testedBefore returns the result that the first test of a split has found for a later one.
func (d *data) testedBefore(ins *compile.Inscription) (holds, known bool) {
	if ins.Split == nil || d.tested[ins.Split.Index] == "" {
		return false, false
	}
	result := d.tested[ins.Split.Index][slices.Index(ins.Split.Flows, ins.Flow)]
	return result == isTrue, result != isOpen
}
