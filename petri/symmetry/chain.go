package symmetry

import (
	"context"
	"slices"
)

// Limits on the search for automorphisms: its effort, and the entries of the
// partitions and of the permutations that it holds.
const (
	maxEffort  = 400_000_000
	maxEntries = 16_000_000
)

// A level is one step in a chain of subgroups, each of which fixes one more
// place, its base.
type level struct {
	// partition has the bases of the earlier levels in cells of their own.
	partition *partition
	base      int32
	// transversal has, for each known image of the base, an automorphism that
	// maps it there and fixes the earlier bases. images lists them as found.
	transversal map[int32]permutation
	images      []int32
}

// A chain finds automorphisms by individualisation and refinement (McKay,
// "Practical Graph Isomorphism", 1981).
type chain struct {
	refiner
	ctx    context.Context
	levels []level
	// leaf has each place in a cell of its own.
	leaf       *partition
	generators []permutation
	entries    int
}

func (c *chain) exhausted() bool {
	return c.effort <= 0 || c.entries > maxEntries || c.ctx.Err() != nil
}

// descend chooses the bases, and reports whether it got to the leaf.
func (c *chain) descend() bool {
	p := c.byColour()
	for cell := int32(0); int(cell) < c.places; {
		if len(p.members(cell)) == 1 {
			cell++
			continue
		}
		if c.entries += 4 * len(p.vertices); c.exhausted() {
			return false
		}
		base := slices.Min(p.members(cell))
		c.levels = append(c.levels, level{partition: p, base: base})
		p = c.single(p, base)
	}
	c.leaf = p
	return true
}

// ascend fills in the transversals, from the smallest subgroup up.
func (c *chain) ascend() {
	for i := len(c.levels) - 1; i >= 0 && !c.exhausted(); i-- {
		l := &c.levels[i]
		l.transversal, l.images = map[int32]permutation{l.base: identity(len(c.colours))}, []int32{l.base}
		for _, image := range l.partition.members(l.partition.cell[l.base]) {
			if l.transversal[image] != nil {
				continue
			}
			if found := c.match(i, l.partition, image); found != nil {
				c.generators = append(c.generators, found)
				c.extendOrbit(i)
			}
		}
	}
}

// match returns an automorphism that maps the partition of level i to p and its
// base to image, or nil.
func (c *chain) match(i int, p *partition, image int32) permutation {
	if c.exhausted() {
		return nil
	}
	p = c.single(p, image)
	if i+1 == len(c.levels) {
		return c.matchLeaf(p)
	}
	next := c.levels[i+1]
	cell := next.partition.cell[next.base]
	if p.trace != next.partition.trace || p.cell[p.vertices[cell]] != cell || len(p.members(cell)) == 1 {
		return nil
	}
	for _, candidate := range p.members(cell) {
		if found := c.match(i+1, p, candidate); found != nil {
			return found
		}
	}
	return nil
}

func (c *chain) matchLeaf(p *partition) permutation {
	if p.trace != c.leaf.trace {
		return nil
	}
	mapping := make(permutation, len(p.vertices))
	for i, v := range c.leaf.vertices {
		mapping[v] = p.vertices[i]
	}
	if c.effort -= 8 * len(mapping); !c.preservedBy(mapping) {
		return nil
	}
	return mapping
}

// extendOrbit closes the transversal of level i under the generators.
func (c *chain) extendOrbit(i int) {
	l := &c.levels[i]
	for k := 0; k < len(l.images); k++ {
		for _, g := range c.generators {
			if image := g[l.images[k]]; l.transversal[image] == nil && !c.exhausted() {
				l.transversal[image] = c.straighten(g.after(l.transversal[l.images[k]]), i)
				l.images, c.entries = append(l.images, image), c.entries+len(g)
			}
		}
	}
}

// straighten makes p fix as many bases after level i as it can. What remains
// moves little, such as two of many processes, so it is cheap to apply and
// leaves alone what is in order.
func (c *chain) straighten(p permutation, i int) permutation {
	for _, l := range c.levels[i+1:] {
		if p[l.base] == l.base {
			continue
		}
		c.effort -= 2 * len(p)
		if q := l.transversal[int32(slices.Index(p, l.base))]; q != nil {
			p = p.after(q)
		}
	}
	return p
}
