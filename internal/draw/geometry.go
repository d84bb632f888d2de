package draw

import "math"

// A Point is a position in pixels, with Y growing downwards.
type Point struct{ X, Y float64 }

// A Box is a rectangle, given by its top left corner and its size.
type Box struct{ X, Y, W, H float64 }

// Around returns the box of the given size whose centre is c.
func Around(c Point, width, height float64) Box {
	return Box{c.X - width/2, c.Y - height/2, width, height}
}

// Centre returns the centre of b.
func (b Box) Centre() Point { return Point{b.X + b.W/2, b.Y + b.H/2} }

// Top returns the middle of the top side of b.
func (b Box) Top() Point { return Point{b.X + b.W/2, b.Y} }

// Bottom returns the middle of the bottom side of b.
func (b Box) Bottom() Point { return Point{b.X + b.W/2, b.Y + b.H} }

// Grow returns b with a margin on every side.
func (b Box) Grow(margin float64) Box { return Around(b.Centre(), b.W+2*margin, b.H+2*margin) }

// Union returns the smallest box that holds both. The zero box holds nothing.
func (b Box) Union(other Box) Box {
	if b == (Box{}) {
		return other
	}
	x, y := min(b.X, other.X), min(b.Y, other.Y)
	return Box{x, y, max(b.X+b.W, other.X+other.W) - x, max(b.Y+b.H, other.Y+other.H) - y}
}

// Border returns where the line from the centre of b towards p leaves b.
func (b Box) Border(p Point) Point {
	return b.scale(p, func(x, y float64) float64 { return max(math.Abs(x), math.Abs(y)) })
}

// Rim is [Box.Border] for the ellipse inside b.
func (b Box) Rim(p Point) Point { return b.scale(p, math.Hypot) }

func (b Box) scale(p Point, norm func(x, y float64) float64) Point {
	c := b.Centre()
	dx, dy := p.X-c.X, p.Y-c.Y
	length := norm(2*dx/b.W, 2*dy/b.H)
	if !(length > 0) {
		return c
	}
	return Point{c.X + dx/length, c.Y + dy/length}
}
