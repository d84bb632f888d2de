package xsd

import (
	"encoding/xml"
	"math"
	"math/big"
)

// A Member is an element or attribute within a type.
type Member struct {
	Name xml.Name
	// Type is nil if it is broken.
	Type *Type
	// Min and Max bound how often it occurs. Max is [math.MaxInt32] if nothing does.
	Min, Max int
}

// Member returns the first child or attribute of t that has the local name.
func (s *Set) Member(t *Type, local string, attribute bool) (m Member, found bool) {
	var declaration node
	if !attribute && t.content != nil {
		m.Min, m.Max = t.content.occurrences(local, func(p *particle) {
			if !found {
				m.Name, declaration, found = p.name, p.declaration, true
			}
		})
	}
	for _, a := range t.attributes {
		if attribute && !found && a.name.Local == local {
			m.Name, m.Max, declaration, found = a.name, 1, a.declaration, true
			if a.use.attr("use") == "required" {
				m.Min = 1
			}
		}
	}
	if found {
		if t, err := s.declaredType(declaration); err == nil {
			m.Type = t
		}
	}
	return m, found
}

// occurrences returns how often p has elements of the local name, and visits their particles.
func (p *particle) occurrences(local string, visit func(*particle)) (least, most int) {
	if p.kind == "element" && p.name.Local == local {
		visit(p)
		least, most = 1, 1
	}
	capped := func(n int64) int { return int(min(n, math.MaxInt32)) }
	for i, part := range p.parts {
		low, high := part.occurrences(local, visit)
		if p.kind == "choice" && i > 0 {
			least, most = min(least, low), max(most, high)
		} else {
			least, most = capped(int64(least)+int64(low)), capped(int64(most)+int64(high))
		}
	}
	return capped(int64(least) * int64(capped(int64(p.min)))), capped(int64(most) * int64(capped(int64(p.max))))
}

// Untyped reports whether t, which may be nil, says nothing about the content of an element.
func (t *Type) Untyped() bool { return t == nil || t.isAny() }

// Facets are what restricts the text of a type, as far as it can be listed or bounded.
type Facets struct {
	// Enumeration is empty unless it has all the values.
	Enumeration []string
	// Min and Max are nil where a number has no bound.
	Min, Max *big.Rat
	// AboveMin and BelowMax make a bound exclusive.
	AboveMin, BelowMax bool
}

// Facets returns those of a type with simple content.
func (t *Type) Facets() Facets {
	if t.text == nil {
		return Facets{}
	}
	return t.text.facets
}
