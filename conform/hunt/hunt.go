// Package hunt looks for faults in an engine. It runs generated processes with the oracle as the
// judge, shrinks each one that the engine gets wrong, and groups those that end up alike.
package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/petrel/petrel/conform"
	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/conform/results"
	"github.com/petrel/petrel/internal/construct"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/suite"
)

// DefaultCases is how many cases of a process are run.
const DefaultCases = 2

const (
	// caseTimeout also makes the runner skip the waits that are longer.
	caseTimeout = 5 * time.Minute
	// mostPassedOver is the number of processes in a row after which a source is taken to have no more that can be run.
	mostPassedOver = 5_000
	mostAhead      = 32
)

// Options configure a hunt.
type Options struct {
	Source Source
	// Dir gets the state and a folder for each group. A hunt that it holds is resumed.
	Dir string
	// Count, if not 0, ends the hunt when so many processes have run, those before a resumption included.
	Count int
	// Time, if not 0, ends it with the first process that is done after so long.
	Time time.Duration
	// Cases is the most that are run of one process; 0 means [DefaultCases].
	Cases int
	// Progress, if not nil, is told how far the hunt is, and Notify what happens on the way.
	Progress, Notify func(string)
}

type hunt struct {
	Options
	file   *engine.File
	runner *conform.Runner
	state  *State
	// known has the groups of the state, for the processes that are prepared ahead.
	known atomic.Pointer[[]*Group]
}

// Run hunts until a limit is reached, the source is used up or ctx ends. With an
// error it returns the state so far, unless the hunt could not begin.
func Run(ctx context.Context, file *engine.File, options Options) (_ *State, err error) {
	options.Cases = cmp.Or(options.Cases, DefaultCases)
	h := &hunt{Options: options, file: file}
	if h.state, err = resume(h.Dir, file.Name, h.Source.Name()); err != nil {
		return nil, err
	}
	h.runner, err = conform.New(&suite.Suite{}, file, conform.Options{Timeout: caseTimeout, Notify: h.Notify, Oracle: oracle.Options{MaxStates: judgedStates}})
	if err != nil {
		return nil, err
	}
	if err = h.loop(ctx); ctx.Err() != nil {
		err = nil
	}
	return h.state, errors.Join(err, h.state.save(h.Dir), h.runner.Close())
}

func (h *hunt) loop(ctx context.Context) error {
	s, began, before, lastRun := h.state, time.Now(), h.state.Millis, h.state.Next
	ahead, stop := h.prepareAhead(ctx)
	defer stop()
	for ctx.Err() == nil && (h.Count == 0 || s.Processes < h.Count) && (h.Time == 0 || time.Since(began) < h.Time) {
		if s.Next-lastRun >= mostPassedOver {
			h.notef("none of the last %d processes could be run: they were invalid, or had the shape of a group", mostPassedOver)
			return nil
		}
		h.show("running")
		get, more := <-ahead
		if !more {
			return nil
		}
		next := get()
		if next.err != nil {
			return next.err
		}
		// Its shape may have been found since it was prepared.
		if avoids(s.Groups, next.shape) {
			s.Next, s.Avoided = s.Next+1, s.Avoided+1
			continue
		}
		ran, err := h.examine(ctx, next.specimens)
		if s.Millis = before + time.Since(began).Milliseconds(); err != nil {
			return err
		}
		if s.Next++; ran {
			s.Processes, lastRun = s.Processes+1, s.Next
			if err := s.save(h.Dir); err != nil {
				return err
			}
		}
	}
	return nil
}

// A prepared process has its cases, unless it is to be avoided.
type prepared struct {
	shape     construct.Shape
	specimens []*specimen
	err       error
}

// prepareAhead makes the processes from the next one on while the engine works, until stop is called.
// Each has a goroutine, since the cases of a few take a hundred times as long as those of most.
func (h *hunt) prepareAhead(ctx context.Context) (_ <-chan func() prepared, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	// A short hunt would never need most of them.
	ahead, first := make(chan func() prepared, min(mostAhead, cmp.Or(h.Count, math.MaxInt)/mostAhead)), h.state.Next
	h.known.Store(new(h.state.Groups))
	go func() {
		defer close(ahead)
		for n := first; ctx.Err() == nil; n++ {
			p, err := h.Source.Process(n)
			if p == nil && err == nil {
				return
			}
			get := sync.OnceValue(func() (next prepared) {
				if next.err = err; err == nil {
					next.err = engine.Guard(func() error { return h.prepare(ctx, &next, p, n) })
				}
				return next
			})
			go get()
			ahead <- get
		}
	}()
	return ahead, func() {
		cancel()
		for get := range ahead {
			get()
		}
	}
}

func (h *hunt) prepare(ctx context.Context, next *prepared, p *Process, number int) error {
	doc, err := xmltree.Parse(p.File, p.Text)
	if err != nil {
		return err
	}
	bare := &specimen{Process: p, root: doc.Root}
	if next.shape = bare.shape(); !avoids(*h.known.Load(), next.shape) {
		next.specimens, err = h.specimens(ctx, bare, number)
	}
	return cmp.Or(err, ctx.Err())
}

func (h *hunt) show(doing string) {
	if h.Progress != nil {
		h.Progress(fmt.Sprintf("%d run, %d avoided, %d found; process %d: %s", h.state.Processes, h.state.Avoided, len(h.state.Groups), h.state.Next, doing))
	}
}

func (h *hunt) notef(format string, args ...any) {
	if h.Notify != nil {
		h.Notify(fmt.Sprintf(format, args...))
	}
}

// examine runs the cases of the next process, up to the first that does not pass.
// Those that the adapter cannot express do not count.
func (h *hunt) examine(ctx context.Context, all []*specimen) (ran bool, err error) {
	passed := 0
	for _, s := range all {
		if passed == h.Cases {
			break
		}
		if err := h.run(ctx, s, conform.Hasty); err != nil {
			return false, err
		}
		if s.isUnjudged() {
			if err := h.run(ctx, s, conform.Patient); err != nil {
				return false, err
			}
		}
		switch {
		case s.result == nil:
			continue
		case s.symptom() != "":
			return true, h.pursue(ctx, s)
		case s.result.Outcome == results.Unknown:
			if h.remark("unknown: " + particulars.ReplaceAllString(s.result.Reason, "…")); !s.isUnjudged() {
				continue
			}
			return true, h.report(h.newGroup("unjudged/", s), s, s)
		case len(s.result.Without) > 0:
			h.remark("allowed without " + strings.Join(s.result.Without, ", "))
			return true, nil
		}
		passed++
	}
	return passed > 0, nil
}

// particulars matches what differs between the reasons of one kind.
var particulars = regexp.MustCompile(`^step \d+ .* expects .*, and |\S*[/\\]\S*|"[^"]*\d[^"]*"|\d+`)

func (h *hunt) remark(reason string) {
	h.state.Remarks[reason] = slices.Compact(append(h.state.Remarks[reason], h.state.Next))
}

// pursue confirms a finding, shrinks it, confirms what is left, and files that in its group.
func (h *hunt) pursue(ctx context.Context, found *specimen) error {
	h.show("confirming")
	s, symptom := found.clone(), found.symptom()
	if err := h.run(ctx, s, conform.Patient); err != nil {
		return err
	}
	if s.symptom() == "" {
		if h.remark(fmt.Sprintf("the engine %s once, but not again", symptom)); symptom == Hangs {
			return nil
		}
		// It may be a race in the engine, which cannot be shrunk but is worth a look.
		return h.report(h.newGroup("unconfirmed/", found), found, found)
	}
	h.show("shrinking, at " + s.size())
	small, err := h.shrink(ctx, s)
	if err != nil {
		return err
	}
	if g := h.state.groupOf(small); g != nil {
		g.Processes = append(g.Processes, h.state.Next)
		return nil
	}
	// Shrinking is hasty, and may have followed a slow answer or a race.
	again := small.clone()
	if err := h.run(ctx, again, conform.Patient); err != nil {
		return err
	}
	if again.symptom() == s.symptom() {
		s = again
	}
	g := h.newGroup("", s)
	if err := h.report(g, s, found); err != nil {
		return err
	}
	if err := h.add(g); err != nil {
		return err
	}
	h.known.Store(new(h.state.Groups))
	h.notef("found %s, with %s: %s", g.Folder, s.size(), strings.Join(g.Shape.Constructs(), ", "))
	return nil
}

func (h *hunt) newGroup(prefix string, s *specimen) *Group {
	symptom := cmp.Or(s.symptom(), Deviates)
	return &Group{Folder: fmt.Sprintf("%s%04d-%s", prefix, h.state.Next, symptom), Symptom: symptom, Shape: s.shape(), Processes: []int{h.state.Next}}
}

// add lets a new group take in those that are special cases of it, with their folders.
func (h *hunt) add(g *Group) error {
	var others []*Group
	for _, old := range h.state.Groups {
		if old.Symptom != g.Symptom || !old.Shape.Contains(g.Shape) {
			others = append(others, old)
		} else if err := os.Rename(filepath.Join(h.Dir, old.Folder), filepath.Join(h.Dir, g.Folder, old.Folder)); err != nil {
			return err
		} else {
			g.Processes = append(g.Processes, old.Processes...)
		}
	}
	h.state.Groups = append(others, g)
	return nil
}
