package generate

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/oracle/wire"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/wsdl"
)

// A bpelSpace has a move for each operation that the process offers and for
// each pause. Its knobs are those of the messages, and one for each operation
// that the process calls.
type bpelSpace struct {
	messages *messages
	offered  []offer
	called   []call
	waits    []time.Duration
	// undeclared has faults that a partner may send although its WSDL does not
	// list them, each as the XML of its detail.
	undeclared []string
}

type offer struct {
	bpel.Endpoint
	move
	// ambiguous is set if another partner link offers an operation of that name.
	ambiguous bool
}

type call struct {
	bpel.Endpoint
	knob int
}

// How a partner treats a call, if not by a fault.
const (
	answers     = "(answers)"
	answersLate = "(answers late)"
)

func newBPELSpace(p *bpel.Process) (*bpelSpace, error) {
	s := &bpelSpace{messages: newMessages(p), waits: waitsFor(timerValues(p)), undeclared: undeclaredFaults(p)}
	starting := map[*bpel.Inbound]bool{}
	for r := range bpel.All[*bpel.Receive](p) {
		starting[&r.Inbound] = r.CreateInstance
	}
	for pick := range bpel.All[*bpel.Pick](p) {
		for _, m := range pick.Messages {
			starting[&m.Inbound] = pick.CreateInstance
		}
	}
	for _, in := range wire.Inbounds(p) {
		// Of several start activities, all but one continue the instance.
		s.offer(in.Endpoint, move{opens: starting[in], continues: !starting[in] || len(in.Correlations) > 0})
	}
	if !slices.ContainsFunc(s.offered, func(o offer) bool { return o.opens }) {
		return nil, fmt.Errorf("%s: %w: no start activity has its message defined in a WSDL that was found", p.Document.File, ErrNoCase)
	}
	for invoke := range bpel.All[*bpel.Invoke](p) {
		s.call(invoke.Endpoint)
	}
	return s, nil
}

func sameOperation(a, b bpel.Endpoint) bool {
	return a.PartnerLink.Name == b.PartnerLink.Name && a.OperationName == b.OperationName
}

func (s *bpelSpace) offer(e bpel.Endpoint, m move) {
	if e.Request() == nil {
		return
	}
	added := offer{Endpoint: e, move: m}
	for i := range s.offered {
		switch o := &s.offered[i]; {
		case sameOperation(o.Endpoint, e):
			o.opens, o.continues = o.opens || m.opens, o.continues || m.continues
			return
		case o.OperationName == e.OperationName:
			o.ambiguous, added.ambiguous = true, true
		}
	}
	s.messages.addKnobs(e.Request())
	s.offered = append(s.offered, added)
}

func (s *bpelSpace) call(e bpel.Endpoint) {
	if e.Operation == nil || slices.ContainsFunc(s.called, func(c call) bool { return sameOperation(c.Endpoint, e) }) {
		return
	}
	behaviour := knob{name: e.OperationName, values: []string{answers}}
	if e.Response() != nil {
		s.messages.addKnobs(e.Response())
		for _, fault := range e.Operation.Faults {
			if fault.Message != nil {
				behaviour.values = append(behaviour.values, fault.Name.Local)
			}
		}
		if behaviour.values = append(behaviour.values, s.undeclared...); len(s.waits) > 0 {
			behaviour.values = append(behaviour.values, answersLate)
		}
	}
	s.called = append(s.called, call{e, len(s.messages.knobs)})
	s.messages.knobs = append(s.messages.knobs, behaviour)
}

// undeclaredFaults returns one fault that no handler names, and those that handlers do.
func undeclaredFaults(p *bpel.Process) []string {
	declared := map[xml.Name]bool{}
	for invoke := range bpel.All[*bpel.Invoke](p) {
		for _, fault := range cmp.Or(invoke.Operation, &wsdl.Operation{}).Faults {
			declared[fault.Name] = true
		}
	}
	details := []string{"<undeclared/>"}
	for scope := range bpel.All[*bpel.Scope](p) {
		for _, c := range scope.Catches {
			if name := c.FaultName; name.Local != "" && !declared[name] && name != bpel.StandardFault(name.Local) {
				details = append(details, suite.ElementPart("", wire.NewElement(name)).XML)
			}
		}
	}
	return distinct(details, maxValues)
}

func timerValues(p *bpel.Process) []string {
	var values []string
	for _, e := range p.Expressions {
		if e.Use == bpel.UseDuration || e.Use == bpel.UseDeadline {
			values = append(values, strings.Trim(e.Text, "'\" \t\r\n"))
		}
	}
	return values
}

func (s *bpelSpace) knobs() []knob { return s.messages.knobs }

func (s *bpelSpace) moves() []move {
	var moves []move
	for _, o := range s.offered {
		moves = append(moves, o.move)
	}
	for range s.waits {
		moves = append(moves, move{continues: true, waits: true})
	}
	return moves
}

func (s *bpelSpace) script(p plan) script {
	var steps, awaits []*suite.Step
	for i, m := range p.moves {
		if m >= len(s.offered) {
			steps = append(steps, &suite.Step{Kind: suite.Wait, Duration: s.waits[m-len(s.offered)]})
			continue
		}
		o := s.offered[m]
		send := &suite.Step{Kind: suite.Send, Name: o.OperationName, Content: s.messages.content(o.Request(), p.settings)}
		if o.ambiguous {
			send.PartnerLink = o.PartnerLink.Name
		}
		if o.Operation.Output != nil && !p.patient && i < len(p.moves)-1 {
			send.Label = fmt.Sprintf("request%d", len(awaits)+1)
			awaits = append(awaits, &suite.Step{Kind: suite.Await, Name: send.Label})
		}
		steps = append(steps, send)
	}
	result := s.partners(p)
	if result.steps = append(steps, awaits...); len(s.called) > 0 {
		result.steps = append(result.steps, &suite.Step{Kind: suite.ReadCalls})
	}
	return result
}

// partners scripts one partner for each partner link. They count their calls,
// which is all that a case sees of a one-way invoke.
func (s *bpelSpace) partners(p plan) script {
	var result script
	named := map[string]*suite.Partner{}
	for _, c := range s.called {
		name := c.PartnerLink.Name
		if named[name] == nil {
			named[name] = &suite.Partner{Name: name, PortType: c.Operation.PortType.Name, PartnerLink: name}
			result.partners = append(result.partners, named[name])
		}
		behaviour := s.knobs()[c.knob].values[p.settings[c.knob]]
		rule := s.rule(c.Endpoint, behaviour, p.settings)
		named[name].Rules = append(named[name].Rules, rule)
		result.partnersKey += fmt.Sprintln(behaviour, cmp.Or(rule.Reply, &suite.Answer{}).Content, cmp.Or(rule.Fault, &suite.PartnerFault{}).Content)
	}
	return result
}

func (s *bpelSpace) rule(e bpel.Endpoint, behaviour string, settings []int) *suite.Rule {
	rule := &suite.Rule{Operation: e.OperationName, Count: true}
	for _, fault := range e.Operation.Faults {
		if fault.Name.Local == behaviour {
			rule.Fault = &suite.PartnerFault{Name: behaviour, Content: s.messages.content(fault.Message, settings)}
			return rule
		}
	}
	switch {
	case slices.Contains(s.undeclared, behaviour):
		rule.Fault = &suite.PartnerFault{Content: suite.Content{{XML: behaviour}}}
	case e.Response() != nil:
		rule.Reply = &suite.Answer{Content: s.messages.content(e.Response(), settings)}
	}
	if behaviour == answersLate {
		rule.Delay = slices.Max(s.waits)
	}
	return rule
}
