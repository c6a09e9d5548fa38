package geom

import (
	"errors"
	"math"
	"slices"
)

// Outline is a simple polygon, convex or not, or a circle: one corner with a radius.
type Outline struct {
	Corners []Vec2 // counter-clockwise
	Sides   []Side // none for a circle
	Radius  float64
	Convex  bool
	Reach   float64 // from the frame's origin to the furthest point
}

// Side is one edge of an outline.
type Side struct {
	From, Along, Outward Vec2 // Along and Outward are unit vectors
	Length               float64
	Offset               float64 // of its line from the origin, along Outward
}

// Circle is a disc about the origin.
func Circle(radius float64) Outline {
	return Outline{Corners: []Vec2{{}}, Radius: radius, Reach: radius, Convex: true}
}

// Polygon takes corners in either order, with or without the first repeated at the end.
func Polygon(points []Vec2) (Outline, error) {
	corners := slices.Compact(slices.Clone(points))
	if n := len(corners); n > 1 && corners[0] == corners[n-1] {
		corners = corners[:n-1]
	}
	area := 0.0
	for i, c := range corners {
		area += c.Cross(corners[(i+1)%len(corners)])
	}
	if crossesItself(corners) {
		return Outline{}, errors.New("its sides cross: list the corners in order around the shape")
	}
	if area == 0 || !Finite(area) {
		return Outline{}, errors.New("it needs at least three corners that enclose an area")
	}
	if touchesItself(corners) {
		return Outline{}, errors.New("a corner lies on another side: list the corners in order around the shape")
	}
	if area < 0 {
		slices.Reverse(corners)
	}
	o := Outline{Corners: corners, Convex: true}
	for i, c := range corners {
		side := corners[(i+1)%len(corners)].Sub(c)
		along := side.Scale(1 / side.Len())
		o.Sides = append(o.Sides, Side{c, along, along.Left().Scale(-1), side.Len(), c.Cross(along)})
		o.Reach = max(o.Reach, c.Len())
		o.Convex = o.Convex && side.Cross(corners[(i+2)%len(corners)].Sub(c)) >= 0
	}
	return o, nil
}

func crossesItself(corners []Vec2) bool {
	straddles := func(a, b, c, d Vec2) bool { return b.Sub(a).Cross(c.Sub(a))*b.Sub(a).Cross(d.Sub(a)) < 0 }
	for i, a := range corners {
		b := corners[(i+1)%len(corners)]
		for j := range i {
			if c, d := corners[j], corners[j+1]; straddles(a, b, c, d) && straddles(c, d, a, b) {
				return true
			}
		}
	}
	return false
}

// touchesItself finds the crossings that run through a corner, where no two sides straddle each other.
func touchesItself(corners []Vec2) bool {
	for i, a := range corners {
		b := corners[(i+1)%len(corners)]
		for j := 2; j < len(corners); j++ {
			if c := corners[(i+j)%len(corners)]; a.Sub(c).Cross(b.Sub(c)) == 0 && a.Sub(c).Dot(b.Sub(c)) <= 0 {
				return true
			}
		}
	}
	return false
}

// Distance is how far p is outside the outline; it is negative inside.
func (o *Outline) Distance(p Vec2) float64 {
	if _, distance, ok := o.offConvex(p); ok {
		return distance
	}
	_, distance := o.nearestOnCore(p)
	return distance - o.Radius
}

// Facing is a line that has the whole outline behind it. If that is convex and p is outside, p is as far beyond it as can be.
func (o *Outline) Facing(p Vec2) (outward Vec2, offset float64) {
	if away, distance, ok := o.offConvex(p); ok {
		outward = away.Scale(1 / away.Len())
		return outward, p.Dot(outward) - distance
	}
	_, outward = o.Nearest(p)
	offset = math.Inf(-1)
	for _, corner := range o.Corners {
		offset = max(offset, corner.Dot(outward))
	}
	return outward, offset + o.Radius
}

// offConvex is the way out from a convex polygon to p, of any length, and the distance. It can fail to find them.
func (o *Outline) offConvex(p Vec2) (away Vec2, distance float64, ok bool) {
	if !o.Convex || len(o.Sides) == 0 {
		return away, 0, false
	}
	// Unless p is off a corner, the nearest side is the one that it is furthest outside.
	furthest, gap := 0, math.Inf(-1)
	for i := range o.Sides {
		if g := p.Dot(o.Sides[i].Outward) - o.Sides[i].Offset; g > gap {
			furthest, gap = i, g
		}
	}
	s := &o.Sides[furthest]
	along := p.Sub(s.From).Dot(s.Along)
	if gap <= 0 || along >= 0 && along <= s.Length {
		return s.Outward, gap, true
	}
	if along > 0 {
		furthest++
	}
	away, ok = o.offCorner(p, furthest)
	return away, away.Len(), ok
}

// offCorner runs from a corner to p, and reports whether p lies beyond both of the sides that meet there.
func (o *Outline) offCorner(p Vec2, corner int) (Vec2, bool) {
	before := len(o.Sides) - 1
	if corner > before {
		corner = 0
	} else if corner > 0 {
		before = corner - 1
	}
	off := p.Sub(o.Corners[corner])
	return off, off.Dot(o.Sides[before].Along) >= 0 && off.Dot(o.Sides[corner].Along) <= 0
}

// Nearest is the point of the boundary closest to p, and the outward direction there.
func (o *Outline) Nearest(p Vec2) (boundary, outward Vec2) {
	core, distance := o.nearestOnCore(p)
	switch {
	case math.Abs(distance) > 1e-12:
		outward = p.Sub(core).Scale(1 / distance)
	case len(o.Sides) == 0:
		outward = Vec2{X: 1}
	default: // p is on a side, so it gives no direction itself
		outward = slices.MinFunc(o.Sides, func(a, b Side) int {
			return int(math.Copysign(1, a.offset(p).Len()-b.offset(p).Len()))
		}).Outward
	}
	return core.Add(outward.Scale(o.Radius)), outward
}

// offset runs from the side's closest point to p.
func (s *Side) offset(p Vec2) Vec2 {
	from := p.Sub(s.From)
	along := from.Dot(s.Along)
	if along <= 0 {
		return from
	}
	if along > s.Length {
		along = s.Length
	}
	return from.Sub(s.Along.Scale(along))
}

func (o *Outline) nearestOnCore(p Vec2) (Vec2, float64) {
	offset := p.Sub(o.Corners[0])
	squared, inside := offset.Dot(offset), false
	for i := range o.Sides {
		s := &o.Sides[i]
		if d := s.offset(p); d.Dot(d) < squared {
			offset, squared = d, d.Dot(d)
		}
		next := i + 1
		if next == len(o.Corners) {
			next = 0
		}
		if below := s.From.Y <= p.Y; below != (o.Corners[next].Y <= p.Y) && below == (p.Sub(s.From).Dot(s.Outward) < 0) {
			inside = !inside
		}
	}
	if inside {
		return p.Sub(offset), -math.Sqrt(squared)
	}
	return p.Sub(offset), math.Sqrt(squared)
}

// Ring lists corners that draw the outline.
func (o *Outline) Ring() []Vec2 {
	if o.Radius == 0 {
		return slices.Clone(o.Corners)
	}
	ring := make([]Vec2, 32)
	for i := range ring {
		ring[i] = Unit(2 * math.Pi * float64(i) / float64(len(ring))).Scale(o.Radius)
	}
	return ring
}
