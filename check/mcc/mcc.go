// Package mcc answers the examinations of the Model Checking Contest on
// place/transition nets, in the contest's output format.
package mcc

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/petrel/petrel/check/internal/reach"
	"github.com/petrel/petrel/check/internal/temporal"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/ltl/bind"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/ltl/syntax"
	"github.com/petrel/petrel/petri"
)

// Examinations returns the names of the examinations.
func Examinations() []string {
	return []string{
		"StateSpace", "ReachabilityDeadlock", "QuasiLiveness", "StableMarking", "Liveness", "OneSafe", "UpperBounds",
		"ReachabilityCardinality", "ReachabilityFireability", "LTLCardinality", "LTLFireability", "CTLCardinality", "CTLFireability",
	}
}

// Options limit an examination.
type Options struct {
	Limits budget.Limits
	// Threads is at least 1.
	Threads int
}

// An Unanswered question is one that a limit has cut short.
type Unanswered struct{ Name, Reason string }

// An examiner answers one examination.
type examiner struct {
	name    string
	model   *petri.Model
	options reach.Options

	mutex      sync.Mutex
	out        io.Writer
	err        error
	unanswered []Unanswered
}

// Examine answers one of the [Examinations], whose formulas it reads from dir.
// It writes each answer to out as soon as that is known.
func Examine(ctx context.Context, out io.Writer, model *petri.Model, dir, examination string, o Options) ([]Unanswered, error) {
	e := &examiner{name: examination, model: model, options: reach.All(), out: out}
	e.options.Budget, e.options.Threads, e.options.SkipPaths = budget.New(ctx, o.Limits), o.Threads, true
	switch examination {
	case "StateSpace":
		e.stateSpace()
	case "ReachabilityDeadlock":
		e.some(ctx, []petri.Predicate{petri.Deadlock{}}, reach.Yes, true)
	case "QuasiLiveness":
		e.quasiLiveness(ctx)
	case "StableMarking":
		e.stableMarking(ctx)
	case "OneSafe":
		e.oneSafe(ctx)
	case "Liveness":
		a := reach.Live(ctx, model.Net, e.options)
		e.conclude(e.name, a, truth(a.Verdict == reach.Yes))
	default:
		err := e.formulas(ctx, filepath.Join(dir, examination+".xml"))
		slices.SortFunc(e.unanswered, func(a, b Unanswered) int { return strings.Compare(a.Name, b.Name) })
		return e.unanswered, cmp.Or(err, e.err)
	}
	// An examination with a single question says so when it has no answer.
	if len(e.unanswered) > 0 {
		e.print("CANNOT_COMPUTE")
	}
	return e.unanswered, e.err
}

// formulas answers the examinations that come with a file.
func (e *examiner) formulas(ctx context.Context, file string) error {
	read, err := syntax.ReadFile(nil, file)
	if err != nil {
		return err
	}
	binder := bind.NewScope(e.model).NewBinder()
	var temporals, bounds []*bind.Query
	var formulas []*logic.Formula
	var sums [][]petri.Arc
	for _, f := range read {
		q, err := binder.Bind(f)
		switch {
		case err != nil:
			return err
		case q.Formula == nil:
			bounds, sums = append(bounds, q), append(sums, q.Max.Sum)
		default:
			temporals, formulas = append(temporals, q), append(formulas, q.Formula)
		}
	}
	temporal.Decide(e.model.Net, formulas, e.options, func(i int, a temporal.Answer) {
		if a.Err != nil {
			e.giveUp(temporals[i].Name, a.Err.Error())
		} else {
			e.answer("FORMULA", temporals[i].Name, truth(a.Holds), a.Technique)
		}
	})
	if len(sums) > 0 {
		reach.Maxima(ctx, e.model.Net, sums, e.options, func(i int, a reach.Answer) {
			value := "+inf"
			if a.Verdict == reach.Yes {
				value = strconv.Itoa(a.Value + bounds[i].Max.Constant)
			}
			e.conclude(bounds[i].Name, a, value)
		})
	}
	return nil
}

func truth(b bool) string { return strings.ToUpper(strconv.FormatBool(b)) }

// conclude gives the value, unless the answer is unknown.
func (e *examiner) conclude(name string, a reach.Answer, value string) {
	if a.Verdict == reach.Unknown {
		e.giveUp(name, a.Reason)
	} else {
		e.answer("FORMULA", name, value, a.Technique)
	}
}

func (e *examiner) answer(kind, name, value, technique string) {
	e.print(kind, name, value, "TECHNIQUES", e.keywords(technique))
}

func (e *examiner) print(words ...any) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.err == nil {
		_, e.err = fmt.Fprintln(e.out, words...)
	}
}

func (e *examiner) giveUp(name, reason string) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.unanswered = append(e.unanswered, Unanswered{name, reason})
}

// keywords puts a technique in the contest's words.
func (e *examiner) keywords(technique string) string {
	words := []string{"SEQUENTIAL_PROCESSING", "EXPLICIT"}
	if e.options.Threads > 1 {
		words[0] = "PARALLEL_PROCESSING"
	}
	for _, entry := range [][2]string{
		{"stubborn", "STUBBORN_SETS"}, {"structural", "STRUCTURAL_REDUCTION"}, {"symmetr", "SYMMETRIES"}, {"walk", "RANDOM_WALK"},
		{"equation", "STATE_EQUATION"}, {"invariant", "TOPOLOGICAL"},
	} {
		if strings.Contains(technique, entry[0]) {
			words = append(words, entry[1])
		}
	}
	return strings.Join(words, " ")
}
