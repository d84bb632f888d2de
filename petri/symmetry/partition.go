package symmetry

import (
	"cmp"
	"slices"
)

// A partition is an ordered list of cells of vertices. A cell goes by the
// position of its first vertex.
type partition struct {
	vertices []int32
	position []int32 // by vertex
	cell     []int32 // by vertex
	end      []int32 // by cell
	// trace is a hash of the splits so far. An automorphism can only map a
	// partition to one of equal trace.
	trace uint64
}

func (p *partition) clone() *partition {
	return &partition{slices.Clone(p.vertices), slices.Clone(p.position), slices.Clone(p.cell), slices.Clone(p.end), p.trace}
}

func (p *partition) members(cell int32) []int32 { return p.vertices[cell:p.end[cell]] }

func (p *partition) move(v, to int32) {
	other, from := p.vertices[to], p.position[v]
	p.vertices[to], p.position[v], p.vertices[from], p.position[other] = v, to, other, from
}

// A refiner splits cells until the vertices of each have alike neighbours in
// every cell.
type refiner struct {
	*graph
	// effort is what is left, in vertices and edges touched.
	effort int

	splitters []int32
	queued    []bool // by cell
	touched   []int32
	keys      []uint64 // by vertex; zero if it is not touched
}

// byColour returns the coarsest refined partition.
func (r *refiner) byColour() *partition {
	size := len(r.colours)
	r.queued, r.keys = make([]bool, size), make([]uint64, size)
	p := &partition{vertices: identity(size), position: make([]int32, size), cell: make([]int32, size), end: make([]int32, size)}
	slices.SortStableFunc(p.vertices, func(u, v int32) int { return r.colours[u].compare(r.colours[v]) })
	cell := int32(0)
	for i, v := range p.vertices {
		if r.colours[v] != r.colours[p.vertices[cell]] {
			cell = int32(i)
		}
		p.position[v], p.cell[v], p.end[cell] = int32(i), cell, int32(i+1)
		r.enqueue(cell)
	}
	r.refine(p)
	return p
}

// single returns a refinement of p in which v has a cell to itself.
func (r *refiner) single(p *partition, v int32) *partition {
	p = p.clone()
	r.effort -= len(p.vertices)
	r.keys[v] = 1
	r.split(p, []int32{v})
	r.refine(p)
	return p
}

func (r *refiner) enqueue(cell int32) {
	if !r.queued[cell] {
		r.queued[cell], r.splitters = true, append(r.splitters, cell)
	}
}

func (r *refiner) refine(p *partition) {
	for ; len(r.splitters) > 0; r.splitters = r.splitters[1:] {
		r.queued[r.splitters[0]], r.touched = false, r.touched[:0]
		for _, v := range p.members(r.splitters[0]) {
			r.effort -= 8 * len(r.edges[v])
			for _, e := range r.edges[v] {
				if r.keys[e.to] == 0 {
					r.touched = append(r.touched, e.to)
				}
				r.keys[e.to] += e.label.hash()>>32 + 1
			}
		}
		slices.SortFunc(r.touched, func(u, v int32) int {
			return cmp.Or(cmp.Compare(p.cell[u], p.cell[v]), cmp.Compare(r.keys[u], r.keys[v]))
		})
		for rest := r.touched; len(rest) > 0; {
			count := 1
			for count < len(rest) && p.cell[rest[count]] == p.cell[rest[0]] {
				count++
			}
			r.split(p, rest[:count])
			rest = rest[count:]
		}
	}
}

// split moves some vertices of one cell, sorted by key, to its end, and makes a
// cell of each key. As in Hopcroft's algorithm, the largest part need not split
// other cells.
func (r *refiner) split(p *partition, touched []int32) {
	old := p.cell[touched[0]]
	start := p.end[old] - int32(len(touched))
	parts := []int32{old}
	p.end[old] = start
	for i, v := range touched {
		at := start + int32(i)
		if at != old && (i == 0 || r.keys[v] != r.keys[touched[i-1]]) {
			parts = append(parts, at)
			p.trace = label{number: int(p.trace ^ r.keys[v] + uint64(at))}.hash()
		}
		p.move(v, at)
		p.cell[v], p.end[parts[len(parts)-1]] = parts[len(parts)-1], at+1
	}
	for _, v := range touched {
		r.keys[v] = 0
	}
	largest := slices.MaxFunc(parts, func(a, b int32) int { return cmp.Compare(p.end[a]-a, p.end[b]-b) })
	all := r.queued[old]
	for _, part := range parts {
		if all || part != largest {
			r.enqueue(part)
		}
	}
}
