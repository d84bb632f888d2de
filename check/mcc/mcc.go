// Package mcc answers the examinations of the Model Checking Contest on
// place/transition nets, in the contest's output format.
package mcc

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/plan"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/ltl/bind"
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
	// FS is where the formulas are read from; nil means the disk.
	FS fs.FS
}

// An Unanswered question is one that a limit has cut short.
type Unanswered struct{ Name, Reason string }

// An examiner writes the answers to one examination.
type examiner struct {
	net     *packed.Net
	options ask.Options

	out        io.Writer
	err        error
	unanswered []Unanswered
}

// Examine answers one of the [Examinations], whose formulas it reads from dir.
// It writes each answer to out as soon as that is known.
func Examine(ctx context.Context, out io.Writer, model *petri.Model, dir, examination string, o Options) ([]Unanswered, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	e := &examiner{net: packed.Compile(model.Net), options: ask.Automatic(budget.New(ctx, o.Limits), o.Threads), out: out}
	if examination == "StateSpace" {
		e.stateSpace(examination)
	} else if questions, value, ok := global(model.Net, examination); ok {
		e.some(examination, questions, value, stop)
	} else {
		err := e.formulas(model, o.FS, filepath.Join(dir, examination+".xml"))
		slices.SortFunc(e.unanswered, func(a, b Unanswered) int { return strings.Compare(a.Name, b.Name) })
		return e.unanswered, cmp.Or(err, e.err)
	}
	// An examination with a single question says so when it has no answer.
	if len(e.unanswered) > 0 {
		e.print("CANNOT_COMPUTE")
	}
	return e.unanswered, e.err
}

func (e *examiner) stateSpace(name string) {
	size, technique, err := plan.Size(e.net, e.options)
	if size.States == nil {
		e.conclude(name, ask.Answer{Limit: err}, "")
		return
	}
	give := func(name string, value any) { e.print("STATE_SPACE", name, value, "TECHNIQUES", e.keywords(technique)) }
	give("STATES", size.States)
	if size.Edges != nil {
		give("TRANSITIONS", size.Edges)
	}
	give("MAX_TOKEN_IN_PLACE", size.InPlace)
	give("MAX_TOKEN_PER_MARKING", size.InMarking)
}

// global returns the questions of an examination about the whole net, and the value
// that it has if one of them gets its decisive verdict.
func global(n *petri.Net, examination string) (questions []ask.Question, value, ok bool) {
	add := func(count int, kind ask.Kind, decisive ask.Verdict, goal func(i int) petri.Predicate) {
		for i := range count {
			questions = append(questions, ask.Question{Kind: kind, Goal: goal(i), Runs: ask.NoRun, Decisive: decisive})
		}
	}
	fireable := func(t int) petri.Predicate { return petri.Or{petri.Fireable(t)} }
	atMost := func(p, tokens int) petri.Predicate {
		return petri.AtMost{Sum: []petri.Arc{{Place: petri.Place(p), Weight: 1}}, Bound: tokens}
	}
	switch initial := n.Initial(); examination {
	case "ReachabilityDeadlock":
		add(1, ask.Reach, ask.Yes, func(int) petri.Predicate { return petri.Deadlock{} })
		value = true
	case "QuasiLiveness":
		add(n.NumTransitions(), ask.Reach, ask.No, fireable)
	case "Liveness":
		add(n.NumTransitions(), ask.Recur, ask.No, fireable)
	case "OneSafe":
		add(n.NumPlaces(), ask.Reach, ask.Yes, func(p int) petri.Predicate { return petri.Not{Operand: atMost(p, 1)} })
	case "StableMarking":
		add(n.NumPlaces(), ask.Reach, ask.No, func(p int) petri.Predicate {
			return petri.Or{petri.Not{Operand: atMost(p, initial[p])}, atMost(p, initial[p]-1)}
		})
		value = true
	default:
		return nil, false, false
	}
	return questions, value, true
}

// some answers with value as soon as one question gets its decisive verdict, and with the opposite if none does.
func (e *examiner) some(name string, questions []ask.Question, value bool, stop func()) {
	overall, decided := ask.Answer{Verdict: ask.Yes}, false
	plan.Decide(e.net, questions, e.options, func(i int, a ask.Answer) {
		switch {
		case decided:
		case a.Verdict == questions[i].Decisive:
			decided = true
			e.conclude(name, a, truth(value))
			stop()
		case overall.Verdict != ask.Unknown:
			overall = a
		}
	})
	if !decided {
		e.conclude(name, overall, truth(!value))
	}
}

// formulas answers the examinations that come with a file.
func (e *examiner) formulas(model *petri.Model, fsys fs.FS, file string) error {
	formulas, err := ltl.ReadFS(fsys, file)
	if err != nil {
		return err
	}
	binder := bind.NewScope(model).NewBinder()
	queries, questions := make([]*bind.Query, len(formulas)), make([]ask.Question, len(formulas))
	for i, f := range formulas {
		if queries[i], err = binder.Bind(f); err != nil {
			return err
		}
		if questions[i] = (ask.Question{Kind: ask.Formula, Formula: queries[i].Formula, Runs: ask.NoRun}); queries[i].Formula == nil {
			questions[i].Kind, questions[i].Sum = ask.Maximum, queries[i].Max.Sum
		}
	}
	plan.Decide(e.net, questions, e.options, func(i int, a ask.Answer) {
		switch q := queries[i]; {
		case q.Formula != nil:
			e.conclude(q.Name, a, truth(a.Verdict == ask.Yes))
		case a.Verdict == ask.Yes:
			e.conclude(q.Name, a, strconv.Itoa(a.Value+q.Max.Constant))
		default:
			e.conclude(q.Name, a, "+inf")
		}
	})
	return nil
}

func truth(b bool) string { return strings.ToUpper(strconv.FormatBool(b)) }

// conclude gives the value, unless the answer is unknown.
func (e *examiner) conclude(name string, a ask.Answer, value string) {
	if a.Verdict == ask.Unknown {
		e.unanswered = append(e.unanswered, Unanswered{name, a.Limit.Error()})
	} else {
		e.print("FORMULA", name, value, "TECHNIQUES", e.keywords(a.Techniques.String()))
	}
}

func (e *examiner) print(words ...any) {
	if e.err == nil {
		_, e.err = fmt.Fprintln(e.out, words...)
	}
}

// keywords puts a technique in the contest's words.
func (e *examiner) keywords(technique string) string {
	words := []string{"SEQUENTIAL_PROCESSING", "EXPLICIT"}
	if e.options.Threads > 1 {
		words[0] = "PARALLEL_PROCESSING"
	}
	if strings.Contains(technique, "diagram") {
		words[1] = "DECISION_DIAGRAMS"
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
