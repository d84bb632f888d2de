package drawing

import (
	"slices"

	"github.com/petrel/petrel/internal/draw"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
)

// drawBPEL draws a process as nested blocks, with its links on top.
func drawBPEL(p *bpel.Process) draw.Canvas {
	blocks := bpelBlocks{}
	root := blocks.activity(p.Scope)
	root.measure()
	root.place(draw.Point{})
	canvas := draw.New()
	canvas.Show(root.box)
	root.draw(canvas)
	for _, link := range p.Links {
		if len(link.Sources) == 0 || len(link.Targets) == 0 {
			continue
		}
		if source, target := blocks[link.Source()], blocks[link.Target()]; source != nil && target != nil {
			canvas.Group(link.Element.String(), link.Element).Curve(linkRoute(source.box, target.box), "arrow dashed link")
		}
	}
	return canvas
}

// linkRoute leads downwards if the target lies below, and else from side to side.
func linkRoute(source, target draw.Box) []draw.Point {
	if from, to := source.Bottom(), target.Top(); from.Y < to.Y {
		bend := min((to.Y-from.Y)/2, 40)
		return []draw.Point{from, {X: from.X, Y: from.Y + bend}, {X: to.X, Y: to.Y - bend}, to}
	}
	side := 1.0
	if target.X < source.X {
		side = -1
	}
	from, to := source.Centre(), target.Centre()
	from.X, to.X = from.X+side*source.W/2, to.X-side*target.W/2
	return []draw.Point{from, {X: from.X + side*20, Y: from.Y}, {X: to.X - side*20, Y: to.Y}, to}
}

type bpelBlocks map[bpel.Activity]*block

func (all bpelBlocks) activity(a bpel.Activity) *block {
	b := &block{element: a.Base().Element}
	switch a := a.(type) {
	case *bpel.Scope:
		row := all.scopeParts(a)
		if b.rows = [][]*block{row}; a.Implicit && len(row) == 1 {
			b = row[0]
		}
	case *bpel.Flow:
		b.rows = all.flowRows(a)
	case *bpel.If:
		var row []*block
		for _, branch := range slices.Concat(a.Branches, []*bpel.Branch{a.Else}) {
			if branch != nil {
				row = append(row, all.part(branch.Element, a.Element, branch.Body))
			}
		}
		b.rows = [][]*block{row}
	case *bpel.Pick:
		var row []*block
		for _, m := range a.Messages {
			row = append(row, all.part(m.Element, a.Element, m.Body))
		}
		for _, alarm := range a.Alarms {
			row = append(row, all.part(alarm.Element, a.Element, alarm.Body))
		}
		b.rows = [][]*block{row}
	default:
		b.ordered = true
		for _, child := range a.Base().Children {
			b.rows = append(b.rows, []*block{all.activity(child)})
		}
	}
	all[a] = b
	return b
}

// part frames a branch, unless it has no element apart from its owner's.
func (all bpelBlocks) part(e, owner *petri.Element, body bpel.Activity) *block {
	if e == owner {
		return all.activity(body)
	}
	return &block{element: e, rows: [][]*block{{all.activity(body)}}}
}

// scopeParts returns the body of s and then its handlers.
func (all bpelBlocks) scopeParts(s *bpel.Scope) []*block {
	row := []*block{all.activity(s.Body)}
	for _, child := range s.Children {
		if h := child.Base().Handler; h != nil {
			handler := all.part(h.Element, nil, child)
			handler.dashed = true
			row = append(row, handler)
		}
	}
	return row
}

// flowRows puts each child of a flow below those that links make it wait for.
func (all bpelBlocks) flowRows(f *bpel.Flow) [][]*block {
	rank := map[bpel.Activity]int{}
	var rankOf func(bpel.Activity) int
	rankOf = func(a bpel.Activity) int {
		if _, seen := rank[a]; seen {
			return rank[a]
		}
		rank[a] = 0 // ends the cycles of an invalid process
		for _, end := range a.Base().Targets {
			for _, source := range end.Link.Sources {
				if source.Activity.Base().Parent == bpel.Activity(f) {
					rank[a] = max(rank[a], rankOf(source.Activity)+1)
				}
			}
		}
		return rank[a]
	}
	var rows [][]*block
	for _, child := range f.Children {
		r := rankOf(child)
		for len(rows) <= r {
			rows = append(rows, nil)
		}
		rows[r] = append(rows[r], all.activity(child))
	}
	return rows
}
