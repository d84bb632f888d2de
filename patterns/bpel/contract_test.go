package bpel_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/patterns"
	. "github.com/petrel/petrel/patterns/bpel"
	"github.com/petrel/petrel/patterns/patterntest"
	"github.com/petrel/petrel/petri"
)

// A setting is what a pattern under test is drawn in.
type setting struct {
	*patterntest.Harness
	// fault is how to raise one here.
	fault  patterns.Failure
	ledger *Ledger
}

type (
	leaf      func(setting, patterns.Fragment)
	composite func(s setting, f patterns.Fragment, inner leaf)
)

var work = patterns.Label{Step: "works"}

func (s setting) action() patterns.Action {
	return patterns.Action{Label: work, Failures: []patterns.Failure{s.fault}}
}

func (s setting) draw(l leaf) patterns.Pattern { return func(f patterns.Fragment) { l(s, f) } }

func (s setting) request() *Request { return NewRequest(s.Outside, s.Outside.Element(), "request") }

func ignore(petri.Predicate) {}

func empty(_ setting, f patterns.Fragment) { patterns.Empty(f, "empty", work) }

func basic(s setting, f patterns.Fragment) { patterns.Basic(f, "basic", s.action()) }

func leaves() map[string]leaf {
	return map[string]leaf{
		"empty":  empty,
		"basic":  basic,
		"throw":  func(s setting, f patterns.Fragment) { Throw(f, s.fault) },
		"exit":   func(s setting, f patterns.Fragment) { Throw(f, s.Quit) },
		"invoke": func(s setting, f patterns.Fragment) { Invoke(f, s.action(), s.action()) },
		"wait":   func(s setting, f patterns.Fragment) { Wait(f, s.action(), work) },
		"receive": func(s setting, f patterns.Fragment) {
			Receive(f, s.listener(f, NewChannel(f)), Inbound{Action: s.action()}, NewLatch(s.Outside).Set)
		},
		"conflicting receives": func(s setting, f patterns.Fragment) {
			channel := NewChannel(f)
			receive := func(f patterns.Fragment) { Receive(f, s.listener(f, channel), Inbound{Action: s.action()}) }
			Flow(f, nil, receive, receive)
		},
		"nested records": func(s setting, f patterns.Fragment) {
			inner := []*Record{NewRecord(f, nil, false)}
			outer := NewRecord(f, inner, false)
			scope{inner: []*Record{outer}, body: scope{record: outer, inner: inner, body: scope{record: inner[0], body: empty}.draw}.draw}.draw(s, f)
		},
		"receive and reply": func(s setting, f patterns.Fragment) {
			access := Access{Exchange: s.ledger.NewExchange(s.request()), Refusal: &s.fault}
			receive := func(f patterns.Fragment) { Receive(f, Listener{}, Inbound{Action: s.action(), Access: access}) }
			reply := func(f patterns.Fragment) { Reply(f, s.action(), access) }
			patterns.Sequence(f, receive, func(f patterns.Fragment) { If(f, []Case{{Branch: Branch{Body: reply}}, {}}, nil) })
		},
	}
}

func (s setting) listener(f patterns.Fragment, c *Channel) Listener {
	return Listener{Alarms: new(s.action()), Claims: []Claim{{Channel: c, Element: f.Element(), Conflict: s.fault}}}
}

func (s setting) condition() Formula {
	return Opaque{True: work, False: work, Failures: []patterns.Failure{s.fault}}
}

func source(activity patterns.Pattern, links ...Outgoing) patterns.Pattern {
	return func(f patterns.Fragment) {
		patterns.Sequence(f, append([]patterns.Pattern{activity}, Source(links)...)...)
	}
}

func target(j Join, activity patterns.Pattern) patterns.Pattern {
	return func(f patterns.Fragment) { Target(f, j, activity) }
}

func awaiting(l *Link) Join { return Join{Links: []*Link{l}, Condition: Status{Link: l}} }

func loop(l Loop) composite {
	return func(s setting, f patterns.Fragment, inner leaf) {
		l.Again, l.Leave, l.Failures, l.Body = work, work, []patterns.Failure{s.fault}, s.draw(inner)
		Repeat(f, l)
	}
}

func forEach(c *Completion) composite {
	return func(s setting, f patterns.Fragment, inner leaf) {
		p := Parallel{Starts: []Start{{Label: work}, {Label: work, Branches: 2}}, Failures: []patterns.Failure{s.fault}}
		if c != nil {
			p.Completion = new(*c)
			p.Completion.Failures = p.Failures
		}
		p.Body = func(f patterns.Fragment, i int, handled patterns.Place) {
			if i == 0 {
				inner(s, f)
				return
			}
			patterns.Empty(f, "complete", work)
			f.Step("recover").Moves(f.Initial, handled)
		}
		ForEach(f, p)
	}
}

func events(repeats, unrolled, late bool) composite {
	return func(s setting, f patterns.Fragment, inner leaf) {
		e := Events{Listener: s.listener(f, NewChannel(f))}
		activity := s.draw(basic)
		if late {
			e.After = NewLatch(s.Outside)
			activity = func(f patterns.Fragment) { patterns.Sequence(f, s.draw(basic), e.After.Set) }
		}
		body := inner
		e.Handlers = []EventHandler{{
			Element: f.Element(), Repeats: repeats, Unrolled: unrolled, Overflow: ignore,
			Instance: func(patterns.Fragment) (Trigger, patterns.Pattern) {
				instance := s.draw(body)
				body = empty // one instance of the inner pattern is enough
				return Trigger{Inbound: Inbound{Action: s.action()}}, instance
			},
		}}
		Handle(f, e, activity)
	}
}

// faultyEvent is an onEvent whose own scope handles a fault on its message.
func faultyEvent(s setting, f patterns.Fragment, inner leaf) {
	Handle(f, Events{Handlers: []EventHandler{{
		Element: f.Element(), Overflow: ignore,
		Instance: func(f patterns.Fragment) (Trigger, patterns.Pattern) {
			faulty := []FaultyStart{{Label: work, Initial: f.Place("faulty")}}
			return Trigger{Inbound: Inbound{Action: s.action()}, Faulty: faulty}, s.draw(scope{body: inner, catch: basic, isolated: true, faulty: faulty}.draw)
		},
	}}}, s.draw(empty))
}

// A scope describes one with a single kind of fault.
type scope struct {
	body, catch, termination leaf
	rethrows, isolated       bool
	record                   *Record
	inner                    []*Record
	settled                  Crossing
	faulty                   []FaultyStart
}

// within returns the setting inside a region with one failed port.
func (s setting) within(f patterns.Fragment) setting {
	s.fault = patterns.Failure{Label: work, Region: f.Region, Failed: f.Status("failed", false)}
	return s
}

func (c scope) draw(s setting, f patterns.Fragment) {
	inside := s
	inside.ledger = NewLedger(f, s.ledger)
	handler := func(body leaf) Handler {
		return Handler{Element: &petri.Element{Kind: "handler"}, Body: func(f patterns.Fragment) []Forward {
			h := inside.within(f)
			body(h, f)
			return []Forward{{Caught: h.fault.Failed, Failure: s.fault}}
		}}
	}
	pattern := Scope{
		Entry: s.action(), Completion: work, Recovery: work, Ledger: inside.ledger, Exit: s.Exit,
		Body: func(f patterns.Fragment) {
			inside = inside.within(f)
			c.body(inside, f)
		},
		MissingReply: func(atItself bool) *patterns.Failure {
			if atItself {
				return &inside.fault
			}
			return &s.fault
		},
		Handlers: func() Handlers {
			h, failed := Handlers{Record: c.record, Inner: c.inner}, inside.fault.Failed
			if c.rethrows {
				c.catch = func(s setting, f patterns.Fragment) { Rethrow(f, []Forward{{Caught: failed, Failure: s.fault}}) }
			}
			if c.catch == nil {
				h.Passed = []Forward{{Caught: failed, Failure: s.fault}}
			} else {
				catch := handler(c.catch)
				catch.Caught, catch.Rethrows, catch.Settled = []Caught{{Failed: failed}}, c.rethrows, c.settled
				h.Faults = []Handler{catch}
			}
			if c.termination != nil {
				h.Termination = new(handler(c.termination))
			}
			return h
		},
	}
	for _, start := range c.faulty {
		start.Failure = func() patterns.Failure { return inside.fault }
		pattern.Faulty = append(pattern.Faulty, start)
	}
	if c.isolated {
		pattern.Isolation = NewIsolation(f, nil)
	}
	Enclose(f, pattern)
}

// compensated completes two scopes, and compensates them concurrently after a fault.
func compensated(s setting, f patterns.Fragment, handler leaf) {
	records := []*Record{NewRecord(f, nil, false), NewRecord(f, nil, true)}
	undo := func(s setting, r *Record, body leaf) Ordered {
		return Ordered{Run: func(f patterns.Fragment) {
			s.ledger = NewLedger(f, s.ledger)
			Undo(f, Compensation{Record: r, Label: work, Body: s.draw(body), Ledger: s.ledger, MissingReply: func() *patterns.Failure { return &s.fault }})
		}}
	}
	scope{
		inner: records,
		body: func(s setting, f patterns.Fragment) {
			patterns.Sequence(f, s.draw(scope{body: empty, record: records[0]}.draw), s.draw(scope{body: basic, record: records[1]}.draw), s.draw(basic))
		},
		catch: func(s setting, f patterns.Fragment) {
			Compensate(f, []Ordered{undo(s, records[0], handler), undo(s, records[1], basic)}, records)
		},
	}.draw(s, f)
}

func composites() map[string]composite {
	return map[string]composite{
		"sequence": func(s setting, f patterns.Fragment, inner leaf) {
			patterns.Sequence(f, s.draw(basic), s.draw(inner), s.draw(empty))
		},
		"flow": func(s setting, f patterns.Fragment, inner leaf) { Flow(f, nil, s.draw(inner), s.draw(basic)) },
		"if": func(s setting, f patterns.Fragment, inner leaf) {
			If(f, []Case{{Label: work, Branch: Branch{Body: s.draw(inner)}}, {Label: work}}, []patterns.Failure{s.fault})
		},
		"pick": func(s setting, f patterns.Fragment, inner leaf) {
			Pick(f, s.listener(f, NewChannel(f)), []Event{{Inbound: Inbound{Action: s.action()}, Branch: Branch{Body: s.draw(inner)}}, {}})
		},
		"partial order": func(s setting, f patterns.Fragment, inner leaf) {
			PartialOrder(f, []Ordered{{Run: s.draw(inner)}, {Run: s.draw(empty)}, {Run: s.draw(empty), After: []int{0}}})
		},
		"while":                loop(Loop{Max: Unbounded}),
		"repeatUntil":          loop(Loop{Min: 1, Max: Unbounded, Entry: &work}),
		"counted loop":         loop(Loop{Min: 1, Max: 2}),
		"unrolled loop":        loop(Loop{Max: 2, Unrolled: true}),
		"forEach":              forEach(nil),
		"forEach until enough": forEach(&Completion{Met: work, Unmet: work}),
		"forEach until two":    forEach(&Completion{Needed: 2, SuccessfulOnly: true, Met: work, Unmet: work, Uncounted: work}),
		"forEach until one":    forEach(&Completion{Needed: 1, SuccessfulOnly: true, Met: work, Unmet: work, Uncounted: work}),
		"onEvent":              events(true, false, false),
		"unrolled onEvent":     events(true, true, false),
		"faulty onEvent":       faultyEvent,
		"late onAlarm":         events(false, false, true),
		"link": func(s setting, f patterns.Fragment, inner leaf) {
			l := NewLink(f)
			j := awaiting(l)
			j.Failure = &s.fault
			Flow(f, []*Link{l}, source(s.draw(inner), Outgoing{Link: l, Condition: s.condition()}), target(j, s.draw(empty)))
		},
		"join": func(s setting, f patterns.Fragment, inner leaf) {
			l, m := NewLink(f), NewLink(f)
			a, b := Status{Link: l}, Status{Link: m}
			j := Join{Links: []*Link{l, m}, Condition: Or{Equal{a, Not{Operand: b}}, And{a, Constant(false)}}}
			from := source(s.draw(empty), Outgoing{Link: l, Condition: Constant(true)}, Outgoing{Link: m, Condition: s.condition()})
			Flow(f, []*Link{l, m}, from, target(j, s.draw(inner)))
		},
		"dead path": func(s setting, f patterns.Fragment, inner leaf) {
			in, out := NewLink(f), NewLink(f)
			j := awaiting(in)
			j.Skipped = DeadPath{Sources: []DeadLink{{Link: out}}}
			taken := Case{Branch: Branch{Body: target(j, source(s.draw(empty), Outgoing{Link: out, Condition: Constant(true)}))}}
			other := Case{Branch: Branch{Skipped: DeadPath{Targets: []*Link{in}, Sources: []DeadLink{{Link: out, After: []*Link{in}}}}}}
			Flow(f, []*Link{in, out},
				source(s.draw(inner), Outgoing{Link: in, Condition: Constant(true)}),
				func(f patterns.Fragment) { If(f, []Case{taken, other}, nil) },
				target(awaiting(out), s.draw(empty)))
		},
		"link from a faulted scope": func(s setting, f patterns.Fragment, inner leaf) {
			l := NewLink(f)
			body := func(s setting, f patterns.Fragment) {
				source(s.draw(inner), Outgoing{Link: l, Condition: Constant(true)})(f)
			}
			Flow(f, []*Link{l}, s.draw(scope{body: body, catch: empty, settled: Crossing{Sources: []*Link{l}}}.draw), target(awaiting(l), s.draw(empty)))
		},
		"scope": func(s setting, f patterns.Fragment, inner leaf) { scope{body: inner}.draw(s, f) },
		"isolated scope": func(s setting, f patterns.Fragment, inner leaf) {
			scope{body: inner, catch: basic, isolated: true}.draw(s, f)
		},
		"rethrow":     func(s setting, f patterns.Fragment, inner leaf) { scope{body: inner, rethrows: true}.draw(s, f) },
		"catch":       func(s setting, f patterns.Fragment, inner leaf) { scope{body: basic, catch: inner}.draw(s, f) },
		"termination": func(s setting, f patterns.Fragment, inner leaf) { scope{body: basic, termination: inner}.draw(s, f) },
		"compensate":  compensated,
		"observed anyway": func(s setting, f patterns.Fragment, inner leaf) {
			f.For(&petri.Element{Name: "seen"}).Track(s.draw(inner))
		},
	}
}

func contract(options patterns.Options, l leaf) error {
	options.Observe = []string{"seen"}
	return patterntest.Check(options, func(h *patterntest.Harness, f patterns.Fragment) {
		h.MayFinish = func(name string) bool { return strings.Contains(name, "handler") }
		l(setting{h, h.Fault, NewLedger(h.Outside, nil)}, f)
	})
}

func sorted[T any](m map[string]T, each func(string, T)) {
	for _, name := range slices.Sorted(maps.Keys(m)) {
		each(name, m[name])
	}
}

func TestEveryPatternKeepsTheContract(t *testing.T) {
	for _, options := range []patterns.Options{{}, {NoPrune: true}} {
		check := func(name string, l leaf) {
			if err := contract(options, l); err != nil {
				t.Errorf("%s, NoPrune %t: %v", name, options.NoPrune, err)
			}
		}
		sorted(leaves(), func(inner string, l leaf) {
			check(inner, l)
			sorted(composites(), func(outer string, c composite) {
				check(fmt.Sprint(inner, " in ", outer), func(s setting, f patterns.Fragment) { c(s, f, l) })
			})
		})
	}
}

func TestNestedPatternsKeepTheContract(t *testing.T) {
	sorted(composites(), func(outer string, c composite) {
		sorted(composites(), func(inner string, d composite) {
			nested := func(s setting, f patterns.Fragment) { d(s, f, basic) }
			if err := contract(patterns.Options{}, func(s setting, f patterns.Fragment) { c(s, f, nested) }); err != nil {
				t.Errorf("%s in %s: %v", inner, outer, err)
			}
		})
	})
}

func TestTheContractCatchesFaultyPatterns(t *testing.T) {
	for want, faulty := range map[string]leaf{
		"fires after a stop": func(_ setting, f patterns.Fragment) { f.Transition("step").Moves(f.Initial, f.Final).Says("works") },
		"cannot end":         func(_ setting, f patterns.Fragment) { f.Step("step").Moves(f.Initial, f.Place("trap")) },
		"stopped by itself":  func(_ setting, f patterns.Fragment) { f.Transition("step").Moves(f.Initial, f.Stopped) },
		"is not clean":       func(s setting, f patterns.Fragment) { patterns.Sequence(f, s.draw(empty), NewLatch(f).Set) },
		"unsafe": func(_ setting, f patterns.Fragment) {
			p := f.Place("twice")
			f.Transition("split").From(f.Initial).To(p, p)
			f.Transition("join").From(p, p).To(f.Final)
		},
	} {
		if err := contract(patterns.Options{}, faulty); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
