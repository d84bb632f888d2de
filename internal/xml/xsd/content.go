package xsd

import (
	"slices"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
)

// MaxWork bounds the steps of matching content models in one validation.
const MaxWork = 20_000_000

// A matcher runs a content model over all the ways to read the children at
// once. A set of positions, in ascending order, says how many each way has read.
type matcher struct {
	*validator
	children []*etree.Element
	// matched holds the particle for each child. Unique Particle Attribution
	// allows only one; ambiguous is set if the schema breaks that rule.
	matched   []*particle
	ambiguous bool
}

func (v *validator) match(e *etree.Element, p *particle, children []*etree.Element) ([]*particle, error) {
	m := matcher{validator: v, children: children, matched: make([]*particle, len(children))}
	ends := m.repeat(p, []int{0})
	stuck := slices.Index(m.matched, nil)
	switch {
	case v.work > MaxWork:
		return nil, dataerr.Unsupportedf("a validation of more than the limit of %d steps", MaxWork)
	case m.ambiguous:
		return nil, dataerr.Unsupportedf("the ambiguous content model of <%s>", e.FullTag())
	case stuck >= 0:
		return nil, invalid(e, "<%s> is not expected as child %d", display(xmltree.Name(children[stuck])), stuck+1)
	case !slices.Contains(ends, len(children)):
		return nil, invalid(e, "a child element is missing")
	}
	return m.matched, nil
}

func (m *matcher) repeat(p *particle, from []int) (ends []int) {
	reached := map[int]bool{}
	for count := 0; len(from) > 0 && m.work <= MaxWork; count++ {
		m.work += len(from)
		if count >= p.min {
			// Coming back to a position after more rounds allows nothing new.
			from = slices.DeleteFunc(slices.Clone(from), func(i int) bool { return reached[i] })
			for _, i := range from {
				reached[i] = true
			}
			ends = append(ends, from...)
		}
		if count == p.max {
			break
		}
		from = m.once(p, from)
	}
	slices.Sort(ends)
	return ends
}

func (m *matcher) once(p *particle, from []int) (ends []int) {
	switch p.kind {
	case "sequence":
		for _, part := range p.parts {
			from = m.repeat(part, from)
		}
		return from
	case "choice":
		for _, part := range p.parts {
			ends = append(ends, m.repeat(part, from)...)
		}
	case "all":
		for _, i := range from {
			left := slices.Clone(p.parts)
			for ; ; i++ {
				next := slices.IndexFunc(left, func(part *particle) bool { return part.max > 0 && m.takes(part, i) })
				if next < 0 {
					break
				}
				left = slices.Delete(left, next, next+1)
			}
			if !slices.ContainsFunc(left, func(part *particle) bool { return part.min > 0 }) {
				ends = append(ends, i)
			}
		}
	default:
		for _, i := range from {
			if m.takes(p, i) {
				ends = append(ends, i+1)
			}
		}
	}
	slices.Sort(ends)
	return slices.Compact(ends)
}

func (m *matcher) takes(p *particle, i int) bool {
	if i == len(m.children) {
		return false
	}
	name := xmltree.Name(m.children[i])
	if p.kind == "any" && p.wildcard.admits(name.Space) || p.name == name || p.global && m.Substitutes(name, p.name) {
		m.ambiguous = m.ambiguous || m.matched[i] != nil && m.matched[i] != p
		m.matched[i] = p
		return true
	}
	return false
}
