// Package compare sets the results of a suite on several engines side by side,
// in the terms of Geiger et al., "BPMN Conformance in Open Source Engines" (2015).
package compare

import (
	"cmp"
	"slices"

	"github.com/petrel/petrel/conform/results"
	"github.com/petrel/petrel/internal/report"
)

// A Comparison is one suite on some engines. Each list that has an entry for
// every engine is in the order of Engines.
type Comparison struct {
	Suite   string    `json:"suite"`
	Engines []*Engine `json:"engines"`
	Tally
	Groups []*Group `json:"groups"`
	// Shared counts, for each pair of engines, the tests that both pass.
	Shared [][]int `json:"shared"`
	// PassedByAll counts tests. PassedByNone names those that every engine is known to fail.
	PassedByAll  int      `json:"passed_by_all"`
	PassedByNone []string `json:"passed_by_none"`

	tests []*Test
}

// An Engine is one file of results.
type Engine struct {
	Name string `json:"name"`
	File string `json:"file"`
	// Planned is the number of cases in the suite, and Cases of those with a result.
	Planned  int                     `json:"planned"`
	Cases    int                     `json:"cases"`
	Outcomes map[results.Outcome]int `json:"outcomes"`
	// Constructs counts them by how far they are supported.
	Constructs map[Support]int `json:"constructs"`
	// Rules is set if the suite has tests of static analysis.
	Rules *Rules `json:"rules,omitempty"`

	source *results.File
}

// Rules counts those that the suite's rejection tests name, and those that the
// engine detects in all their tests. Pairwise counts a refusal only if the
// test's valid twin deploys.
type Rules struct {
	Total    int `json:"total"`
	Classic  int `json:"classic"`
	Pairwise int `json:"pairwise"`
}

// A Group is a family of constructs.
type Group struct {
	Name string `json:"name"`
	Tally
	Constructs []*Construct `json:"constructs"`
}

// A Construct is a part of the language, with the tests for it.
type Construct struct {
	Name string `json:"name"`
	Tally
	Tests []*Test `json:"tests"`
}

// A Test is what each engine did in one test.
type Test struct {
	Name    string    `json:"name"`
	Support []Support `json:"support"`

	group, construct string
	cases            [][]*results.Case
}

// A Tally says how each engine does on some tests.
type Tally struct {
	Total   int       `json:"total"`
	Passed  []int     `json:"passed"`
	Support []Support `json:"support"`
}

// Support says how many of some tests an engine passes. A test is passed if all
// its cases meet their expectations, so it has full support or none.
type Support string

// The degrees of support. Untested means that missing results leave it open.
const (
	Full     Support = "full"
	Partial  Support = "partial"
	None     Support = "none"
	Untested Support = "untested"
)

func tally(tests []*Test, engines int) Tally {
	t := Tally{len(tests), make([]int, engines), make([]Support, engines)}
	for i := range engines {
		seen := map[Support]bool{}
		for _, test := range tests {
			if seen[test.Support[i]] = true; test.Support[i] == Full {
				t.Passed[i]++
			}
		}
		switch {
		case seen[Full] && seen[None]:
			t.Support[i] = Partial
		case seen[Untested] || len(tests) == 0:
			t.Support[i] = Untested
		default:
			t.Support[i] = tests[0].Support[i]
		}
	}
	return t
}

// New returns a comparison for each suite among the files, in the order of their first files.
func New(files []*results.File) []*Comparison {
	var all []*Comparison
	for _, f := range files {
		c := entry(&all, func(c *Comparison) bool { return c.Suite == f.Suite }, Comparison{Suite: f.Suite})
		c.Engines = append(c.Engines, newEngine(f, files))
	}
	for _, c := range all {
		c.collectTests()
		c.arrange()
		c.intersect()
	}
	return all
}

// entry returns the first of the list that matches, and adds fresh if none does.
func entry[T any](list *[]*T, matches func(*T) bool, fresh T) *T {
	if i := slices.IndexFunc(*list, matches); i >= 0 {
		return (*list)[i]
	}
	*list = append(*list, &fresh)
	return &fresh
}

func newEngine(f *results.File, all []*results.File) *Engine {
	e := &Engine{
		Name: f.Engine, File: f.Path, Planned: len(f.Plan), Cases: len(f.Cases()),
		Outcomes: map[results.Outcome]int{}, Constructs: map[Support]int{}, source: f,
	}
	if slices.ContainsFunc(all, func(o *results.File) bool { return o != f && o.Suite == f.Suite && o.Engine == f.Engine }) {
		e.Name += " (" + f.Path + ")"
	}
	for _, c := range f.Cases() {
		e.Outcomes[c.Outcome]++
	}
	if d := results.Detect(f.Cases()); d.Rules > 0 {
		e.Rules = &Rules{d.Rules, d.Classic.Rules, d.Pairwise.Rules}
	}
	return e
}

func (c *Comparison) collectTests() {
	named := map[string]*Test{}
	for i, e := range c.Engines {
		for _, run := range e.source.Tests() {
			t := named[run.Name]
			if t == nil {
				t = &Test{
					Name: run.Name, Support: slices.Repeat([]Support{Untested}, len(c.Engines)), cases: make([][]*results.Case, len(c.Engines)),
					group: cmp.Or(run.Group, "ungrouped"), construct: cmp.Or(run.Construct, run.Name),
				}
				named[run.Name], c.tests = t, append(c.tests, t)
			}
			t.cases[i] = run.Cases
			// A case that was lost or could not be run says nothing against the engine.
			if slices.ContainsFunc(run.Cases, func(c *results.Case) bool { return !c.Met && c.Trouble == "" }) {
				t.Support[i] = None
			} else if run.Met() {
				t.Support[i] = Full
			}
		}
	}
}

func (c *Comparison) arrange() {
	c.Groups = []*Group{}
	for _, t := range c.tests {
		g := entry(&c.Groups, func(g *Group) bool { return g.Name == t.group }, Group{Name: t.group})
		k := entry(&g.Constructs, func(k *Construct) bool { return k.Name == t.construct }, Construct{Name: t.construct})
		k.Tests = append(k.Tests, t)
	}
	c.Tally = tally(c.tests, len(c.Engines))
	for _, g := range c.Groups {
		var tests []*Test
		for _, k := range g.Constructs {
			k.Tally, tests = tally(k.Tests, len(c.Engines)), append(tests, k.Tests...)
			for i, e := range c.Engines {
				e.Constructs[k.Support[i]]++
			}
		}
		g.Tally = tally(tests, len(c.Engines))
	}
}

func (c *Comparison) intersect() {
	c.PassedByNone = []string{}
	for range c.Engines {
		c.Shared = append(c.Shared, make([]int, len(c.Engines)))
	}
	for _, t := range c.tests {
		count := map[Support]int{}
		for i, support := range t.Support {
			count[support]++
			for j, other := range t.Support {
				if support == Full && other == Full {
					c.Shared[i][j]++
				}
			}
		}
		switch len(c.Engines) {
		case count[Full]:
			c.PassedByAll++
		case count[None]:
			c.PassedByNone = append(c.PassedByNone, t.Name)
		}
	}
}

// Items implements [report.Result]. A comparison has no verdict of its own.
func (*Comparison) Items() []report.Item { return nil }
