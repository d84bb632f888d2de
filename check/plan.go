package check

import (
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// Properties share searches of up to so many states, plus some for each
// transition. Stubborn sets that preserve them all are larger than those for
// each, so beyond that they part.
const (
	probeStates = 2_000
	// A violation that turns up within briefStates is not worth a longer search for further culprits.
	briefStates         = 8_000
	sharedStates        = 30_000
	statesPerTransition = 12
)

// stage returns the budget of a short search, which can fire each transition once on top of so many states.
func (c *checker) stage(states int64) *budget.Budget {
	return c.budget.Capped(states + int64(c.net.NumTransitions()))
}

func (c *checker) sharedBudget() *budget.Budget {
	return c.budget.Capped(sharedStates + statesPerTransition*int64(c.net.NumTransitions()))
}

// A plan takes properties through ever more costly searches.
type plan struct {
	*checker
	properties []Property
	results    []Result
	// open lists those that are undecided and still share their searches.
	open []Property
	// parted runs the searches of the others. Each gets a goroutine however few
	// the threads, lest one use up the time of all.
	parted sync.WaitGroup
}

// search decides properties by exploring the state space.
func (c *checker) search(properties []Property) []Result {
	p := &plan{checker: c, properties: properties, results: make([]Result, len(properties)), open: slices.Clone(properties)}
	auto := c.opts.Reduce == Auto
	if c.opts.Reduce&Structural != 0 {
		p.part(Terminates)
	}
	if p.isOpen(Terminates) { // the two disagree on which terminal markings are bad
		p.part(DeadlockFree)
	}
	if auto && p.isOpen(Safe) { // most searches are over before invariants would be known
		p.share(c.probe, quick)
		if p.isOpen(NoDeadActivities) {
			c.walk()
		}
		if c.model.Language == petri.BPMN {
			p.part(Terminates) // which has to see all states, and so gains most from a smaller net
			p.share(c.stage(briefStates), quick)
		}
	}
	diagrams := auto && c.model.Language == petri.BPEL
	if diagrams && c.stopsMuch() {
		if c.net.NumTransitions() < largeNet {
			p.share(c.probe, quick)
			p.try(c.bySplit)
		} else {
			p.try(c.bySplit)
			p.share(c.probe, quick)
		}
		p.try(c.byDiagrams)
		diagrams = false
	}
	if len(p.open) > 1 && c.method().Stubborn || auto && p.isOpen(Terminates) {
		if p.share(c.sharedBudget(), capped); diagrams {
			p.try(c.byDiagrams)
		}
	} else if len(p.open) > 1 {
		p.share(c.budget, utmost)
		p.open = nil
	}
	for len(p.open) > 0 {
		p.part(p.open[0])
	}
	p.parted.Wait()
	return p.results
}

func (p *plan) isOpen(property Property) bool { return slices.Contains(p.open, property) }

func (p *plan) close(property Property) {
	p.open = slices.DeleteFunc(p.open, func(other Property) bool { return other == property })
}

// record keeps a result. A later attempt may be cut short before it has covered as much as an earlier one.
func (p *plan) record(property Property, result Result) {
	earlier := &p.results[slices.Index(p.properties, property)]
	if result.Verdict == Unknown {
		result.States = max(result.States, earlier.States)
	}
	*earlier = result
}

// part starts the search of its own for a property, if that is open.
func (p *plan) part(property Property) {
	if !p.isOpen(property) {
		return
	}
	p.close(property)
	p.parted.Go(func() {
		if property == Terminates && (p.opts.Reduce == Auto || p.opts.Reduce&Structural != 0) {
			p.record(property, p.terminatesReduced())
		} else {
			p.ask(p.budget, utmost, property)
		}
	})
}

// share puts all open properties to one search.
func (p *plan) share(b *budget.Budget, e effort) {
	if len(p.open) > 0 {
		p.open = p.ask(b, e, p.open...)
	}
}

// try hands the open properties to a technique, which returns those that it decides.
func (p *plan) try(technique func([]Property) map[Property]Result) {
	if len(p.open) == 0 {
		return
	}
	for property, result := range technique(p.open) {
		p.record(property, result)
		p.close(property)
	}
}

// ask returns the properties that too many states have left open.
func (p *plan) ask(b *budget.Budget, e effort, asked ...Property) (open []Property) {
	q := p.query(asked, e)
	findings, technique := p.explore(b, q.Query)
	results := make([]Result, len(asked))
	var readers errgroup.Group // each may search for a shorter witness
	readers.SetLimit(p.opts.Threads)
	for i, property := range asked {
		readers.Go(func() error {
			results[i] = q.read(property, findings, technique)
			return nil
		})
	}
	_ = readers.Wait()
	for i, property := range asked {
		if results[i].Verdict == Unknown && (budget.IsExceeded(findings.Err, budget.States) || findings.Pump != nil) {
			open = append(open, property)
		}
		p.record(property, results[i])
	}
	return open
}
