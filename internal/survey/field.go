package survey

import (
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
)

// cell is a position on the grid, or a step between two.
type cell struct{ x, y int32 }

func (c cell) plus(d cell) cell  { return cell{c.x + d.x, c.y + d.y} }
func (c cell) minus(d cell) cell { return cell{c.x - d.x, c.y - d.y} }
func (c cell) squared() int64    { return int64(c.x)*int64(c.x) + int64(c.y)*int64(c.y) }
func (c cell) vec() geom.Vec2    { return geom.Vec2{X: float64(c.x), Y: float64(c.y)} }
func (c cell) centre() geom.Vec2 { return c.vec().Add(geom.Vec2{X: 0.5, Y: 0.5}) }

func cellAt(p geom.Vec2) cell { return cell{int32(math.Floor(p.X)), int32(math.Floor(p.Y))} }

// field knows, for every cell, the step to its nearest blocked cell. Its lengths are in cells.
type field struct {
	blocked       *gridmap.Bitmap
	width, height int32
	toWall        []cell // with a frame of one cell
}

// newField propagates nearest walls up the map and down again (Danielsson's distance transform).
func newField(blocked *gridmap.Bitmap) *field {
	f := &field{blocked: blocked, width: int32(blocked.Width), height: int32(blocked.Height)}
	f.toWall = make([]cell, (blocked.Width+2)*(blocked.Height+2))
	for y := range f.height {
		for x, row := int32(0), f.row(y); x < f.width; x++ {
			if !blocked.Has(int(x), int(y)) {
				row[x+1] = cell{-x - 1, 0}
			}
		}
	}
	for y := range f.height {
		f.relaxRow(y, -1)
	}
	for y := f.height - 1; y >= 0; y-- {
		f.relaxRow(y, 1)
	}
	return f
}

// row has the cell at x in place x+1.
func (f *field) row(y int32) []cell { return f.toWall[f.index(cell{-1, y}):][:f.width+2] }

func (f *field) relaxRow(y, behind int32) {
	nearer := func(own, via cell) cell {
		if via.squared() < own.squared() {
			return via
		}
		return own
	}
	row, last := f.row(y), f.row(y+behind)
	for i := 1; i < len(row)-1; i++ {
		if own := row[i]; own != (cell{}) {
			own = nearer(own, last[i].plus(cell{0, behind}))
			own = nearer(own, last[i-1].plus(cell{-1, behind}))
			own = nearer(own, last[i+1].plus(cell{1, behind}))
			row[i] = nearer(own, row[i-1].plus(cell{-1, 0}))
		}
	}
	for i := len(row) - 2; i > 0; i-- {
		row[i] = nearer(row[i], row[i+1].plus(cell{1, 0}))
	}
}

func (f *field) cells(yield func(cell) bool) {
	for y := range f.height {
		for x := range f.width {
			if !yield(cell{x, y}) {
				return
			}
		}
	}
}

func (f *field) index(c cell) int { return int(c.y+1)*int(f.width+2) + int(c.x+1) }

// offset is what a step adds to an index.
func (f *field) offset(step cell) int { return int(step.y)*int(f.width+2) + int(step.x) }

func (f *field) wallStep(c cell) cell { return f.toWall[f.index(c)] }

// clearance is from the cell's centre to the nearest wall's face.
func (f *field) clearance(c cell) float64 { return f.wallStep(c).vec().Len() - 0.5 }

// opposed reports whether two directions are more than 150 degrees apart, as the two sides of a passage are.
func opposed(a, b cell) bool {
	dot := float64(int64(a.x)*int64(b.x) + int64(a.y)*int64(b.y))
	return dot < 0 && 4*dot*dot > 3*float64(a.squared())*float64(b.squared())
}

// passage measures the gap that a free cell lies in, by walking away from its nearest wall until the wall
// opposite is the nearer. The width is infinite where there is no such wall within limit.
func (f *field) passage(c cell, limit float64) (middle geom.Vec2, width float64) {
	toNear := f.wallStep(c).vec()
	near := c.plus(f.wallStep(c))
	for distance := 0.0; toNear.Len()+distance <= limit/2+2; distance++ {
		at := cellAt(c.centre().Sub(toNear.Scale(distance / toNear.Len())))
		if far := at.plus(f.wallStep(at)); opposed(f.wallStep(c), far.minus(c)) {
			across := far.minus(near).vec()
			return near.centre().Add(across.Scale(0.5)), math.Hypot(max(math.Abs(across.X)-1, 0), max(math.Abs(across.Y)-1, 0))
		}
		if f.blocked.Has(int(at.x), int(at.y)) {
			break
		}
	}
	return geom.Vec2{}, math.Inf(1)
}
