package values

import (
	"slices"
	"strings"
	"unicode"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/compile"
)

// An action is what siblings do, in whichever frame.
type action struct {
	op       compile.Op
	activity bpel.Activity
	// detail is the inbound, the source of a link, the timer or the catch.
	detail any
}

func actionOf(ins compile.Inscription) action {
	a := action{op: ins.Op, activity: ins.Activity}
	switch ins.Op {
	case compile.Receive:
		a.detail = ins.Inbound
	case compile.Signal:
		a.detail = ins.Link
	case compile.Expire:
		a.detail = ins.Timers[0]
	case compile.Catch:
		a.detail = ins.Frame.Catch
	}
	return a
}

// A site is an action with the data that it uses.
type site struct {
	action
	// accesses are in the order in which they take place.
	accesses     []access
	correlations []bpel.Correlation
	copies       []*bpel.Copy
	evaluates    []*bpel.Expression
	causes       []*cause
	// unsure is set if it may read a variable without a value in other ways than the causes say.
	unsure bool
}

// An access is the use of a variable, or of one part.
type access struct {
	mode     mode
	variable *bpel.Variable
	part     string
	// when is nil unless a read depends on conditions before it.
	when *premise
	// from is the source if a whole message is copied.
	from *bpel.Variable
}

type mode uint8

const (
	// readsAll needs every part of a message, and readsAny one.
	readsAll mode = iota
	readsAny
	mayRead
	writes
	mayWrite
)

// A premise is a list of terms that must have some truth.
type premise struct {
	expression *bpel.Expression
	term       xpath.Term // nil for the whole
	truth      bool
	outer      *premise
}

// A scanner lists the accesses of a site.
type scanner struct {
	*process
	*site
}

func (p *process) scan(a action) *site {
	s := scanner{p, &site{action: a}}
	switch a.op {
	case compile.Extended:
		s.extended()
	case compile.Signal:
		s.condition(a.detail.(*bpel.LinkEnd).Condition, nil)
	case compile.Receive:
		in := a.detail.(*bpel.Inbound)
		s.payload(in.Payload, writes)
		s.correlate(in.Correlations, func(c *bpel.Correlation) bool {
			// BPEL4WS 1.1 has no "join", and lets several start activities initiate one set.
			if c.Initiate == bpel.InitiateYes && p.source.Dialect == bpel.BPEL11 && bpel.CreatesInstance(a.activity) {
				c.Initiate = bpel.InitiateJoin
			}
			return true
		})
	case compile.Catch:
		s.add(writes, a.detail.(*bpel.Catch).Variable, "")
	case compile.Arm:
		for _, timer := range timers(a.activity) {
			s.expressions(timer.For, timer.Until, timer.RepeatEvery)
		}
	default:
		s.activityItself()
	}
	return s.site
}

func (s scanner) activityItself() {
	switch a := s.activity.(type) {
	case *bpel.Scope:
		for _, v := range a.Variables {
			if v.Initial != nil {
				s.copy(initialiser(v))
			}
		}
	case *bpel.Assign:
		for _, c := range a.Copies {
			s.copy(c)
		}
	case *bpel.Validate:
		for _, v := range a.Variables {
			s.add(readsAll, v, "")
		}
	case *bpel.Throw:
		s.add(readsAll, a.Variable, "")
	case *bpel.Opaque:
		s.unsure = true
		s.mayWrite(s.touched(a))
	case *bpel.Reply:
		s.payload(a.Payload, readsAll)
		s.correlate(a.Correlations, func(*bpel.Correlation) bool { return true })
	case *bpel.Invoke:
		s.invoke(a)
	case *bpel.If:
		var when *premise
		for _, b := range a.Branches {
			s.condition(b.Condition, when)
			when = &premise{expression: b.Condition, outer: when}
		}
	case *bpel.While:
		s.condition(a.Condition, nil)
	case *bpel.RepeatUntil:
		s.condition(a.Condition, nil)
	case *bpel.ForEach:
		s.expressions(a.Start, a.Final, a.Branches)
		s.decide(s.accesses)
	}
}

func initialiser(v *bpel.Variable) *bpel.Copy {
	return &bpel.Copy{Node: v.Node, From: v.Initial, To: &bpel.Spec{Form: bpel.FormVariable, Variable: v}}
}

func (s scanner) invoke(a *bpel.Invoke) {
	if s.op == compile.Request {
		s.payload(a.Input, readsAll)
		s.correlate(a.Correlations, func(c *bpel.Correlation) bool {
			if !c.Request && !a.RequestResponse { // there is no response, so the request must be meant
				c.Initiate = bpel.InitiateJoin
			}
			return c.Request || !a.RequestResponse
		})
		if !a.RequestResponse && a.Output.Variable != nil { // its WSDL may be another than the one that was found
			s.add(mayWrite, a.Output.Variable, "")
		}
		return
	}
	s.payload(a.Output, writes)
	s.correlate(a.Correlations, func(c *bpel.Correlation) bool { return c.Response && !c.Request })
}

func timers(a bpel.Activity) (all []*bpel.Timer) {
	switch a := a.(type) {
	case *bpel.Wait:
		return append(all, &a.Timer)
	case *bpel.Pick:
		for _, alarm := range a.Alarms {
			all = append(all, &alarm.Timer)
		}
	case *bpel.Scope:
		for _, alarm := range a.Alarms {
			all = append(all, &alarm.Timer)
		}
	}
	return all
}

func (s scanner) add(m mode, v *bpel.Variable, part string) {
	if v != nil {
		s.accesses = append(s.accesses, access{mode: m, variable: v, part: part})
	}
}

func (s scanner) mayWrite(variables []*bpel.Variable) {
	for _, v := range variables {
		s.add(mayWrite, v, "")
	}
}

func (s scanner) payload(p bpel.Payload, m mode) {
	s.add(m, p.Variable, "")
	for _, part := range p.Parts {
		s.add(m, part.Variable, "")
	}
}

// correlate notes the correlations that apply, which applies may change.
func (s scanner) correlate(all []*bpel.Correlation, applies func(*bpel.Correlation) bool) {
	for _, original := range all {
		if c := *original; applies(&c) {
			s.correlations = append(s.correlations, c)
		}
	}
}

// decide notes that control flow depends on the variables.
func (s scanner) decide(reads []access) {
	for _, a := range reads {
		s.decisive = append(s.decisive, a.variable)
	}
}

func (s scanner) condition(e *bpel.Expression, when *premise) {
	before := len(s.accesses)
	s.expression(e, when, nil)
	s.decide(s.accesses[before:])
}

func (s scanner) expressions(all ...*bpel.Expression) {
	for _, e := range all {
		s.expression(e, nil, nil)
	}
}

// expression adds the reads of e, which may be nil, but for one term.
func (s scanner) expression(e *bpel.Expression, when *premise, but xpath.Term) {
	if syntax := syntaxOf(e); syntax != nil {
		s.term(e, syntax.Root, readsAny, when, but)
		s.evaluates = append(s.evaluates, e)
	} else if e != nil {
		s.unsure = true
	}
}

func (s scanner) term(e *bpel.Expression, term xpath.Term, m mode, when *premise, but xpath.Term) {
	within := func(terms ...xpath.Term) {
		for _, term := range terms {
			s.term(e, term, m, when, but)
		}
	}
	v, part := s.head(term, contextOf(e))
	if v != nil && term != but {
		s.accesses = append(s.accesses, access{mode: m, variable: v, part: part, when: when})
	}
	switch term := term.(type) {
	case *xpath.Variable:
		s.unsure = s.unsure || v == nil
	case *xpath.Call:
		if args := literals(term); v == nil && !term.IsCore() && len(args) > 0 {
			s.add(mayRead, e.Variable(args[0]), "")
		}
		within(term.Args...)
	case *xpath.Negation:
		within(term.Operand)
	case *xpath.Filter:
		within(term.Operand)
		within(term.Predicates...)
	case *xpath.Path:
		if v == nil {
			within(term.Start)
		}
		for _, step := range term.Steps {
			within(step.Predicates...)
		}
	case *xpath.Binary:
		switch within(term.Left); {
		case term.Operator > xpath.And:
		case e.Use == bpel.UseCondition:
			when = &premise{e, term.Left, term.Operator == xpath.And, when}
		default:
			m = mayRead
		}
		within(term.Right)
	}
}

// named returns the variable and the part of a spec, and the term that names them if it is an expression.
func (p *process) named(spec *bpel.Spec) (*bpel.Variable, string, xpath.Term) {
	switch syntax := syntaxOf(spec.Expression); {
	case spec.Form == bpel.FormVariable:
		return spec.Variable, spec.Part, nil
	case spec.Form == bpel.FormProperty:
		return spec.Variable, p.aliasedPart(spec.Variable, spec.Property), nil
	case syntax != nil:
		for term := range syntax.Terms() {
			if v, part := p.head(term, contextOf(spec.Expression)); v != nil {
				return v, part, term
			}
		}
	}
	return nil, "", nil
}

// wholeMessage returns the variable if a spec is all of a message.
func (p *process) wholeMessage(spec *bpel.Spec) *bpel.Variable {
	v, part, term := p.named(spec)
	if v == nil || v.Message == nil || part != "" || spec.Query != nil || spec.Form == bpel.FormProperty || term != nil && term != syntaxOf(spec.Expression).Root {
		return nil
	}
	return v
}

func (s scanner) copy(c *bpel.Copy) {
	before := len(s.accesses)
	if s.copies = append(s.copies, c); c.From.Form != bpel.FormExpression {
		v, part, _ := s.named(c.From)
		s.add(readsAny, v, part)
	}
	s.expressions(c.From.Query, c.From.Expression, c.To.Query)
	to, part, term := s.named(c.To)
	s.expression(c.To.Expression, nil, term)
	lenient := c.Vendor.Local != "" || skippable(c)
	for i := before; i < len(s.accesses); i++ {
		if s.sources[to] = append(s.sources[to], s.accesses[i].variable); lenient {
			s.accesses[i].mode = mayRead
		}
	}
	switch {
	case to == nil:
		s.mayWrite(s.targets(s.activity, c))
	case lenient:
		s.add(mayWrite, to, part)
	default:
		write := access{mode: writes, variable: to, part: part}
		if from := s.wholeMessage(c.From); from != nil && s.wholeMessage(c.To) != nil && from.Message == to.Message && len(to.Message.Parts) > 1 {
			write.from = from
		}
		s.accesses = append(s.accesses, write)
	}
}

// targets returns the variables that a copy may change whose to-spec names none.
func (p *process) targets(a bpel.Activity, c *bpel.Copy) []*bpel.Variable {
	if c.To.Form == bpel.FormPartnerLink {
		return nil
	}
	if some := mentioned(a, c.XML); len(some) > 0 && c.Vendor.Local != "" {
		return some
	}
	return visible(a)
}

// touched returns the variables that a step of unknown meaning may change.
func (p *process) touched(a *bpel.Opaque) []*bpel.Variable {
	if a.Name.Local == "checkpoint" || a.Name.Local == "dehydrate" {
		return nil
	}
	return visible(a)
}

// extended adds what the vendor's attributes and elements of a standard activity may write, such as a header.
func (s scanner) extended() {
	own, extras := s.activity.Base().XML, etree.NewElement("extras")
	for _, a := range own.Attr {
		if a.Space != "" && a.Space != "xmlns" || strings.Contains(strings.ToLower(a.Key), "header") {
			extras.CreateText(a.Value + " ")
		}
	}
	elements := []*etree.Element{extras}
	for child := range own.ChildElementsSeq() {
		if !xmltree.InParentSpace(child) {
			elements = append(elements, child)
		}
	}
	s.mayWrite(mentioned(s.activity, elements...))
}

// visible returns the variables that a can use.
func visible(a bpel.Activity) (all []*bpel.Variable) {
	var handler *bpel.Handler
	for at := range bpel.Lineage(a) {
		if scope, ok := at.(*bpel.Scope); ok {
			all = append(all, scope.Variables...)
			for _, catch := range scope.Catches {
				if &catch.Handler == handler && catch.Variable != nil && catch.Variable.Catch == catch {
					all = append(all, catch.Variable)
				}
			}
		}
		handler = at.Base().Handler
	}
	return all
}

// mentioned returns the variables of a whose names occur as words in the elements.
func mentioned(a bpel.Activity, elements ...*etree.Element) []*bpel.Variable {
	words := map[string]bool{}
	for len(elements) > 0 {
		e := elements[0]
		text := xmltree.Text(e)
		for _, attribute := range e.Attr {
			text += " " + attribute.Value
		}
		for _, word := range strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }) {
			words[word] = true
		}
		elements = append(elements[1:], e.ChildElements()...)
	}
	return slices.DeleteFunc(visible(a), func(v *bpel.Variable) bool { return !words[v.Name] })
}
