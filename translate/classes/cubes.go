package classes

import "slices"

// A cube is a conjunction: each of its cells is in one of some classes. It is sorted by cell.
type cube []literal

type literal struct {
	cell    *cell
	classes set
}

// maxCubes bounds the disjunctive form of one guard.
const maxCubes = 128

// classes returns the classes that c admits for a cell, and whether it asks about it.
func (c cube) classes(of *cell) (set, bool) {
	if i, found := c.search(of); found {
		return c[i].classes, true
	}
	return of.partition.all, false
}

func (c cube) search(of *cell) (int, bool) {
	return slices.BinarySearchFunc(c, of, func(l literal, of *cell) int { return l.cell.index - of.index })
}

// and returns the conjunction of two cubes, unless nothing satisfies it.
func (c cube) and(d cube) (cube, bool) {
	both := slices.Clone(c)
	for _, l := range d {
		i, found := both.search(l.cell)
		if !found {
			both = slices.Insert(both, i, l)
		} else if both[i].classes = both[i].classes.and(l.classes); both[i].classes.empty() {
			return nil, false
		}
	}
	return both, true
}

func (c cube) implies(d cube) bool {
	return !slices.ContainsFunc(d, func(l literal) bool {
		classes, _ := c.classes(l.cell)
		return classes.and(l.classes) != classes
	})
}

// include adds a cube to a disjunction, and keeps that short.
func include(cubes []cube, c cube) []cube {
	for i, d := range cubes {
		if c.implies(d) {
			return cubes
		}
		if len(c) == 1 && len(d) == 1 && c[0].cell == d[0].cell {
			cubes[i] = cube{{c[0].cell, c[0].classes.or(d[0].classes)}}
			return cubes
		}
	}
	return append(slices.DeleteFunc(cubes, func(d cube) bool { return d.implies(c) }), c)
}

// A normaliser puts guards into disjunctive normal form over classes.
type normaliser struct {
	*cells
	// weakened is set when a result admits more than its condition does.
	weakened bool
}

// cubes returns the ways in which c, which may be nil, has the given truth.
func (n *normaliser) cubes(c Condition, truth bool) []cube {
	switch c := c.(type) {
	case nil:
		return n.cubes(And{}, truth)
	case Not:
		return n.cubes(c.Operand, !truth)
	case And:
		return n.combine(c, truth, truth)
	case Or:
		return n.combine(c, truth, !truth)
	}
	cell, relation, v := n.test(c)
	switch {
	case cell == nil && v == Boolean(!truth):
		return nil
	case cell == nil:
		return []cube{nil}
	case !cell.partition.compare(relation, v).exact:
		n.weakened = true
		return []cube{nil}
	}
	classes := cell.partition.compare(relation, v).classes
	if !truth {
		classes = cell.partition.all.and(classes.not())
	}
	if classes.empty() {
		return nil
	}
	return []cube{{{cell, classes}}}
}

// combine returns the ways in which all the operands, or else one of them, have the truth.
func (n *normaliser) combine(operands []Condition, truth, all bool) []cube {
	var cubes []cube
	if all {
		cubes = []cube{nil}
	}
	for _, operand := range operands {
		more := n.cubes(operand, truth)
		if all {
			cubes = n.product(cubes, more)
			continue
		}
		for _, c := range more {
			cubes = include(cubes, c)
		}
		if len(cubes) > maxCubes {
			n.weakened = true
			return []cube{nil}
		}
	}
	return cubes
}

func (n *normaliser) product(left, right []cube) (cubes []cube) {
	for _, c := range left {
		for _, d := range right {
			if both, ok := c.and(d); ok {
				cubes = include(cubes, both)
			}
		}
		if len(cubes) > maxCubes {
			n.weakened = true
			return right
		}
	}
	return cubes
}
