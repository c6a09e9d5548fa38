package gridmap

import (
	"math"

	"motionshield/internal/geom"
)

// roundingSlack, in cells, makes rounding err towards contact.
const roundingSlack = 1e-9

// Touch finds a blocked cell that a disc touches on its way from one point to another, all in cell coordinates.
// It is exact: the swept shape is convex, so it meets each row in one interval, which is tested whole.
// A disc that leaves the map, or is not finite, touches cell (-1, -1).
func (b *Bitmap) Touch(from, to geom.Vec2, radius float64) (x, y int, touches bool) {
	radius += roundingSlack
	if !b.holds(from, radius) || !b.holds(to, radius) {
		return -1, -1, true
	}
	west, east := int(from.X-radius), int(to.X+radius)
	if to.X < from.X {
		west, east = int(to.X-radius), int(from.X+radius)
	}
	low, high, first, last, step := from, to, int(from.Y-radius), int(to.Y+radius), 1
	if to.Y < from.Y {
		low, high, first, last, step = to, from, int(from.Y+radius), int(to.Y-radius), -1
	}
	var right, left flank
	for y, prepared := first, false; y != last+step; y += step {
		if _, near := b.firstIn(y, west, east); !near {
			continue
		}
		if !prepared {
			right, left, prepared = newFlank(low, high, radius), mirroredFlank(low, high, radius), true
		}
		if x, hit := b.firstIn(y, max(int(-left.furthest(y)), west), min(int(right.furthest(y)), east)); hit {
			return x, y, true
		}
	}
	return 0, 0, false
}

// Cuts is a quicker Touch for a line with no width, which does not say where.
func (b *Bitmap) Cuts(from, to geom.Vec2) bool {
	if !b.holds(from, roundingSlack) || !b.holds(to, roundingSlack) {
		return true
	}
	if to.Y < from.Y {
		from, to = to, from
	}
	slope, enters := (to.X-from.X)/(to.Y-from.Y), from.X
	for y, last := int(from.Y-roundingSlack), int(to.Y+roundingSlack); y <= last; y++ {
		leaves := to.X
		if top := float64(y + 1); top < to.Y {
			leaves = from.X + slope*max(top-from.Y, 0)
		}
		west, east := enters, leaves
		if east < west {
			west, east = east, west
		}
		if _, hit := b.firstIn(y, int(west-roundingSlack), int(east+roundingSlack)); hit {
			return true
		}
		if from.Y < to.Y { // a level line on the border of two rows lies wholly in both
			enters = leaves
		}
	}
	return false
}

// TouchWithin is Touch for the region that some edges enclose, grown by a radius. It is exact if that is convex.
// A hollow counts as filled wherever the region lies on both sides of it in a row.
func (b *Bitmap) TouchWithin(edges [][2]geom.Vec2, radius float64) (x, y int, touches bool) {
	radius += roundingSlack
	first, last := b.Height, 0
	for _, edge := range edges {
		if !b.holds(edge[0], radius) || !b.holds(edge[1], radius) {
			return -1, -1, true
		}
		first, last = min(first, int(min(edge[0].Y, edge[1].Y)-radius)), max(last, int(max(edge[0].Y, edge[1].Y)+radius))
	}
	for y := first; y <= last; y++ {
		west, east := b.Width-1, 0
		for _, edge := range edges {
			low, high := edge[0], edge[1]
			if high.Y < low.Y {
				low, high = high, low
			}
			if y >= int(low.Y-radius) && y <= int(high.Y+radius) {
				right, left := newFlank(low, high, radius), mirroredFlank(low, high, radius)
				west, east = min(west, int(-left.furthest(y))), max(east, int(right.furthest(y)))
			}
		}
		if x, hit := b.firstIn(y, west, east); hit {
			return x, y, true
		}
	}
	return 0, 0, false
}

func (b *Bitmap) holds(p geom.Vec2, radius float64) bool {
	return p.X > radius && p.Y > radius && p.X+radius < float64(b.Width) && p.Y+radius < float64(b.Height)
}

// flank is the +x boundary of a swept disc: an arc, a straight side and another arc.
type flank struct {
	low, high, normal geom.Vec2 // the normal is as long as the radius
	radius, widestY   float64
}

func newFlank(low, high geom.Vec2, radius float64) flank {
	f := flank{low, high, geom.Vec2{X: radius}, radius, low.Y}
	if along := high.Sub(low); along.Len() > 0 {
		f.normal = along.Left().Scale(-radius / along.Len())
	}
	if high.X > low.X {
		f.widestY = high.Y
	}
	return f
}

// mirroredFlank is the -x boundary, with every x negated.
func mirroredFlank(low, high geom.Vec2, radius float64) flank {
	return newFlank(geom.Vec2{X: -low.X, Y: low.Y}, geom.Vec2{X: -high.X, Y: high.Y}, radius)
}

// furthest is the greatest x that the flank reaches within a row.
func (f *flank) furthest(row int) float64 {
	y := min(max(f.widestY, float64(row)), float64(row+1))
	centre, side := f.low, y-f.normal.Y
	switch {
	case side > f.low.Y && side < f.high.Y:
		return f.low.X + f.normal.X + (f.high.X-f.low.X)*(side-f.low.Y)/(f.high.Y-f.low.Y)
	case side > f.high.Y, side == f.high.Y && f.high.X > f.low.X, side == f.high.Y && side > f.low.Y:
		centre = f.high
	}
	return centre.X + math.Sqrt(max(f.radius*f.radius-(y-centre.Y)*(y-centre.Y), 0))
}
