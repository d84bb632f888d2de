package generate

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/oracle/wire"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/classes"
	"github.com/petrel/petrel/translate/wsdl"
)

// A bpelSpace has a move for each operation that the process offers and for
// each pause. Its knobs are those of the messages, and one for each operation
// that the process calls.
type bpelSpace struct {
	process  *bpel.Process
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
	request inlet
	// ambiguous is set if another partner link offers an operation of that name.
	ambiguous bool
}

type call struct {
	bpel.Endpoint
	// knob says how the partner treats the calls, and first how it treats the
	// first of them. That is the same knob if there can be no second.
	knob, first int
	response    inlet
	faults      map[string]inlet
}

// How a partner treats a call, if not by a fault.
const (
	answers       = "(answers)"
	answersLate   = "(answers late)"
	isUnreachable = "(is unreachable)"
)

func newBPELSpace(p *bpel.Process, values *classes.Net) (*bpelSpace, error) {
	s := &bpelSpace{process: p, messages: newMessages(p, values), waits: waitsFor(timerValues(p)), undeclared: undeclaredFaults(p)}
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
	stores, repeats := s.uses(func(a bpel.Activity) (payloads []bpel.Payload) {
		for _, in := range bpel.Inbounds(a) {
			if sameOperation(in.Endpoint, e) {
				payloads = append(payloads, in.Payload)
			}
		}
		return payloads
	})
	added.request = s.messages.inlet(e.Request(), stores, repeats)
	s.offered = append(s.offered, added)
}

// uses returns where activities store some message, and whether an instance may take it more than once.
func (s *bpelSpace) uses(storesOf func(bpel.Activity) []bpel.Payload) (stores []bpel.Payload, repeats bool) {
	for _, a := range s.process.Activities {
		own := storesOf(a)
		if len(own) == 0 {
			continue
		}
		stores = append(stores, own...)
		for outer := range bpel.Lineage(a) {
			switch outer := outer.(type) {
			case *bpel.While, *bpel.RepeatUntil, *bpel.ForEach:
				repeats = true
			case *bpel.Scope:
				repeats = repeats || len(outer.Events)+len(outer.Alarms) > 0
			}
		}
	}
	return stores, repeats || len(stores) > 1
}

func (s *bpelSpace) call(e bpel.Endpoint) {
	if e.Operation == nil || slices.ContainsFunc(s.called, func(c call) bool { return sameOperation(c.Endpoint, e) }) {
		return
	}
	stores, repeats := s.uses(func(a bpel.Activity) []bpel.Payload {
		if invoke, ok := a.(*bpel.Invoke); ok && sameOperation(invoke.Endpoint, e) {
			return []bpel.Payload{invoke.Output}
		}
		return nil
	})
	c, behaviours := call{Endpoint: e, faults: map[string]inlet{}}, []string{answers}
	if e.Response() != nil {
		c.response = s.messages.inlet(e.Response(), stores, repeats)
		for _, fault := range e.Operation.Faults {
			if fault.Message != nil {
				behaviours, c.faults[fault.Name.Local] = append(behaviours, fault.Name.Local), s.messages.inlet(fault.Message, s.catches(fault.Message), false)
			}
		}
		if behaviours = append(behaviours, s.undeclared...); len(s.waits) > 0 {
			behaviours = append(behaviours, answersLate)
		}
	} else if s.catchesAll() {
		behaviours = append(behaviours, isUnreachable)
	}
	c.knob, c.first = len(s.messages.knobs), len(s.messages.knobs)
	s.messages.knobs = append(s.messages.knobs, knob{name: e.OperationName, values: behaviours})
	if repeats && len(behaviours) > 1 {
		c.first++
		s.messages.knobs = append(s.messages.knobs, knob{name: "the first " + e.OperationName, values: append([]string{unset}, behaviours...)})
	}
	s.called = append(s.called, c)
}

// catches returns where fault handlers store the data of a fault.
func (s *bpelSpace) catches(data *wsdl.Message) (stores []bpel.Payload) {
	element, sole := data.SoleElement()
	for scope := range bpel.All[*bpel.Scope](s.process) {
		for _, c := range scope.Catches {
			if v := c.Variable; v != nil && (v.Message == data || sole && v.Type.Element == element) {
				stores = append(stores, bpel.Payload{Variable: v})
			}
		}
	}
	return stores
}

func (s *bpelSpace) catchesAll() bool {
	return slices.ContainsFunc(slices.Collect(bpel.All[*bpel.Scope](s.process)), func(scope *bpel.Scope) bool { return scope.CatchAll != nil })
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
		send := &suite.Step{Kind: suite.Send, Name: o.OperationName, Content: s.messages.content(o.request, p.settings, slices.Index(p.moves, m) == i)}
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
		rules := []*suite.Rule{s.rule(c, p.settings, true), s.rule(c, p.settings, false)}
		if reflect.DeepEqual(rules[0], rules[1]) {
			rules = rules[:1]
		} else {
			rules[0].Times = 1
		}
		named[name].Rules = append(named[name].Rules, rules...)
		key, _ := json.Marshal(rules) // these rules hold only texts and numbers
		result.partnersKey += string(key)
	}
	return result
}

// rule returns how a partner treats the first call of an operation, or the later ones.
func (s *bpelSpace) rule(c call, settings []int, first bool) *suite.Rule {
	behaviour := s.knobs()[c.knob].values[settings[c.knob]]
	if own := s.knobs()[c.first].values[settings[c.first]]; first && own != unset {
		behaviour = own
	}
	rule := &suite.Rule{Operation: c.OperationName, Count: true}
	switch data, declared := c.faults[behaviour]; {
	case declared:
		rule.Fault = &suite.PartnerFault{Name: behaviour, Content: s.messages.content(data, settings, first)}
	case slices.Contains(s.undeclared, behaviour):
		rule.Fault = &suite.PartnerFault{Content: suite.Content{{XML: behaviour}}}
	case behaviour == isUnreachable:
		rule.Transport = suite.Unreachable
	case c.Response() != nil:
		rule.Reply = &suite.Answer{Content: s.messages.content(c.response, settings, first)}
	}
	if behaviour == answersLate {
		rule.Delay = slices.Max(s.waits)
	}
	return rule
}
