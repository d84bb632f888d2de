package bpeldata

import (
	"strconv"

	"github.com/petrel/petrel/oracle/wire"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/compile"
)

// A span is what a forEach evaluates when it begins (section 11.7).
type span struct {
	start, rounds int64
	// needed is the completion condition, or -1 without one.
	needed int64
}

func (s span) writeKey(k *keyWriter) {
	k.int(int(s.start))
	k.int(int(s.rounds))
	k.int(int(s.needed))
}

// A tally counts the rounds of a forEach: those that have begun if it is
// sequential or else ended, and those that count towards its completion condition.
type tally struct{ rounds, counted int64 }

func (c tally) writeKey(k *keyWriter) {
	k.int(int(c.rounds))
	k.int(int(c.counted))
}

func (s span) met(c tally) bool { return s.needed >= 0 && c.rounds > 0 && c.counted >= s.needed }

func (s span) checkAttainable(c tally) error {
	if c.counted+s.rounds-c.rounds < s.needed {
		return standardFault("completionConditionFailure", "%d branches must count, and only %d still can", s.needed, c.counted+s.rounds-c.rounds)
	}
	return nil
}

// loopSlots returns the slots of a forEach, which are in the frame around it.
func (p *planner) loopSlots(loop *bpel.ForEach) (spanAt, tallyAt slot) {
	frame := p.frame
	if frame.ForEach == loop {
		frame = frame.Parent
	}
	return p.slot(frame, rangeSlot, loop), p.slot(frame, tallySlot, loop)
}

func (p *planner) begin(loop *bpel.ForEach) func(*txn) error {
	spanAt, tallyAt := p.loopSlots(loop)
	p.writes(spanAt)
	p.writes(tallyAt)
	bounds := []*expression{p.expression(loop.Start), p.expression(loop.Final)}
	if loop.Branches != nil {
		bounds = append(bounds, p.expression(loop.Branches))
	}
	return func(t *txn) (err error) {
		values := []int64{0, 0, -1}
		for k, e := range bounds {
			if values[k], err = e.unsigned(t); err != nil {
				return err
			}
		}
		s := span{start: values[0], rounds: max(0, values[1]-values[0]+1), needed: values[2]}
		if s.needed > s.rounds {
			return standardFault("invalidBranchCondition", "%d branches must complete, and there are %d", s.needed, s.rounds)
		}
		t.set(spanAt, s)
		if t.set(tallyAt, tally{}); loop.Parallel {
			t.choice = int(s.rounds)
		}
		return nil
	}
}

// progress plans Next, Count and Discount.
func (p *planner) progress(op compile.Op, loop *bpel.ForEach) func(*txn) error {
	spanAt, tallyAt := p.loopSlots(loop)
	p.reads(spanAt)
	p.writes(tallyAt)
	return func(t *txn) error {
		s, c := load[span](t, spanAt), load[tally](t, tallyAt)
		if op == compile.Next {
			if err := s.checkAttainable(c); err != nil || s.met(c) || c.rounds == s.rounds {
				return err
			}
			t.choice = 1
		}
		if c.rounds++; op == compile.Count {
			if c.counted++; s.met(c) {
				t.choice = 1
			}
		}
		if t.set(tallyAt, c); op == compile.Discount {
			return s.checkAttainable(c)
		}
		return nil
	}
}

// counter plans giving the counter variable its value in a round that begins.
func (p *planner) counter(loop *bpel.ForEach) func(*txn) error {
	spanAt, tallyAt := p.loopSlots(loop)
	if p.reads(spanAt); !loop.Parallel {
		p.reads(tallyAt)
	}
	l, err := p.location(loop.Counter, "", p.writes)
	if err != nil {
		return fail(err)
	}
	return func(t *txn) error {
		round := int64(p.frame.Branch)
		if !loop.Parallel {
			round = load[tally](t, tallyAt).rounds - 1
		}
		e := wire.NewElement(l.name)
		e.SetText(strconv.FormatInt(load[span](t, spanAt).start+round, 10))
		l.store(t, wire.Message{e})
		return nil
	}
}

// roundEnds plans counting a round of a sequential forEach.
func (p *planner) roundEnds(loop *bpel.ForEach) func(*txn) error {
	_, tallyAt := p.loopSlots(loop)
	p.writes(tallyAt)
	return func(t *txn) error {
		c := load[tally](t, tallyAt)
		c.counted++
		t.set(tallyAt, c)
		return nil
	}
}
