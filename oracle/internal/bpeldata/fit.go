package bpeldata

import (
	"fmt"
	"slices"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/compile"
)

// The checks of this file notice when the net cannot follow the data. The run
// then needs a larger net, or is unknown; it never passes for one that waits.

// checkSibling makes sure that the net has a transition for e, so that no run is
// lost for want of one.
func (d *data) checkSibling(i *explore.Instance, a *action, e *effect) error {
	for _, o := range a.overflows {
		if err := d.checkOverflow(i, o, e); err != nil {
			return err
		}
	}
	if err := d.checkCatchable(e.fault); err != nil {
		return dataerr.At(a.element.Position, err)
	}
	if a.inscription.Op == compile.Join || slices.ContainsFunc(a.transitions, func(t petri.Transition) bool { return d.sibling(t).standsFor(e) }) {
		return nil
	}
	return a.lacks(e)
}

func (a *action) lacks(e *effect) error {
	result := "the result of its data"
	if e.fault != nil {
		result = fmt.Sprintf("the fault %s (%s)", e.fault.name.Local, e.fault.reason)
	}
	return dataerr.At(a.element.Position, dataerr.Unsupportedf("%s, whose pattern has no transition for %s", a.element, result))
}

func (d *data) checkOverflow(i *explore.Instance, o *overflow, e *effect) error {
	wanted, needs := e.choice == o.Inscription.Choice, 0
	if o.Inscription.Op == compile.Begin {
		wanted, needs = e.choice >= o.Inscription.Choice, e.choice
	}
	if wanted && e.fault == nil && o.Reached.Holds(d.net, i.Marking) {
		return o.exceeded(d.program, needs)
	}
	return nil
}

func (o *overflow) exceeded(p *program, needs int) error {
	return &explore.BoundError{Element: o.Element, Has: p.options.Bound(o.Element), Needs: needs}
}

// checkCatchable refuses a fault that some catch would take or leave because of a
// substitution group (section 12.5). The net matches the declared element alone.
func (p *program) checkCatchable(f *fault) error {
	if f == nil || f.class().Element.Local == "" {
		return nil
	}
	actual := xmltree.Name(f.data[0])
	for scope := range bpel.All[*bpel.Scope](p.Source) {
		for _, c := range scope.Catches {
			if c.Variable != nil && c.Variable.Type.Element != f.class().Element && p.schemas.Substitutes(actual, c.Variable.Type.Element) {
				return dataerr.Unsupportedf("fault data <%s> that %s matches through a substitution group", actual.Local, c.Element)
			}
		}
	}
	return nil
}

// checkAtRest makes sure that an instance in which nothing can fire is waiting.
func (d *data) checkAtRest(w *explore.World, i *explore.Instance) error {
	for _, o := range d.overflows {
		if !o.Reached.Holds(d.net, i.Marking) {
			continue
		}
		if o.Inscription.Op == compile.Expire {
			return o.exceeded(d.program, 0)
		}
		if _, err := d.evaluate(w, i, o.action); err != nil {
			return err
		}
	}
	for _, t := range i.Ready {
		a := d.sibling(t).action
		effects, err := d.evaluate(w, i, a)
		if err != nil {
			return err
		}
		if len(effects) > 0 && effects[0].at <= w.Now() {
			return a.lacks(&effects[0])
		}
	}
	return nil
}
