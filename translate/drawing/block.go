package drawing

import (
	"slices"

	"github.com/petrel/petrel/internal/draw"
	"github.com/petrel/petrel/petri"
)

const (
	blockPadding = 8
	blockHeader  = 22
	blockGap     = 16
	leafHeight   = 34
	maxLabel     = 220
)

// A block is a box that holds rows of other blocks, or a leaf if it has none.
type block struct {
	element *petri.Element
	rows    [][]*block
	// ordered blocks have an arrow from each row to the next.
	ordered bool
	dashed  bool
	box     draw.Box
}

func (b *block) isLeaf() bool { return len(b.rows) == 0 }

func (b *block) title() string {
	return draw.Shorten(b.element.Kind+" "+b.element.Name, maxLabel)
}

func rowSize(row []*block) (width, height float64) {
	for _, b := range row {
		width, height = width+b.box.W+blockGap, max(height, b.box.H)
	}
	return width - blockGap, height
}

// measure sets the sizes of b and everything in it.
func (b *block) measure() {
	b.rows = slices.DeleteFunc(b.rows, func(row []*block) bool { return len(row) == 0 })
	if b.isLeaf() {
		text := max(draw.Width(b.element.Kind), draw.Width(b.element.Name))
		b.box = draw.Box{W: min(max(text, 60), maxLabel) + 2*blockPadding, H: leafHeight}
		return
	}
	b.box = draw.Box{W: draw.Width(b.title()), H: blockHeader + blockPadding - blockGap}
	for _, row := range b.rows {
		for _, inner := range row {
			inner.measure()
		}
		width, height := rowSize(row)
		b.box.W, b.box.H = max(b.box.W, width), b.box.H+height+blockGap
	}
	b.box.W += 2 * blockPadding
}

// place moves b's top left corner to a point, and centres its rows in it.
func (b *block) place(corner draw.Point) {
	b.box.X, b.box.Y = corner.X, corner.Y
	y := corner.Y + blockHeader
	for _, row := range b.rows {
		width, height := rowSize(row)
		x := b.box.Centre().X - width/2
		for _, inner := range row {
			inner.place(draw.Point{X: x, Y: y})
			x += inner.box.W + blockGap
		}
		y += height + blockGap
	}
}

func (b *block) draw(canvas draw.Canvas) {
	group, centre := canvas.Group(b.element.String(), b.element), b.box.Centre()
	switch {
	case b.isLeaf() && b.element.Name == "":
		group.Rect(b.box, 6, "shape")
		group.Text(centre, "", draw.Shorten(b.element.Kind, maxLabel))
	case b.isLeaf():
		group.Rect(b.box, 6, "shape")
		group.Text(draw.Point{X: centre.X, Y: centre.Y - 7}, "faint", draw.Shorten(b.element.Kind, maxLabel))
		group.Text(draw.Point{X: centre.X, Y: centre.Y + 7}, "", draw.Shorten(b.element.Name, maxLabel))
	default:
		group.Rect(b.box, 6, "frame"+when(b.dashed, " dashed"))
		group.Text(draw.Point{X: b.box.X + blockPadding, Y: b.box.Y + blockHeader/2}, "start faint", b.title())
	}
	for i, row := range b.rows {
		if b.ordered && i > 0 {
			canvas.Line([]draw.Point{b.rows[i-1][0].box.Bottom(), row[0].box.Top()}, "arrow")
		}
		for _, inner := range row {
			inner.draw(canvas)
		}
	}
}

// when returns class if the condition holds.
func when(condition bool, class string) string {
	if condition {
		return class
	}
	return ""
}
