package solid

import (
	"math"

	"motionshield/internal/geom"
)

type ball struct {
	centre geom.Vec3
	radius float64
}

func (b *ball) extent(direction geom.Vec3) float64 {
	return b.centre.X*direction.X + b.centre.Y*direction.Y + b.centre.Z*direction.Z + b.radius
}

// extents is the upright box around some points.
type extents struct{ low, high geom.Vec3 }

func emptyExtents() extents {
	far := geom.Vec3{X: math.Inf(1), Y: math.Inf(1), Z: math.Inf(1)}
	return extents{far, far.Scale(-1)}
}

// add compares by hand, since min and max take several times as long to honour NaN.
func (e *extents) add(p geom.Vec3) {
	widen(&e.low.X, &e.high.X, p.X)
	widen(&e.low.Y, &e.high.Y, p.Y)
	widen(&e.low.Z, &e.high.Z, p.Z)
}

func widen(low, high *float64, to float64) {
	if to < *low {
		*low = to
	}
	if to > *high {
		*high = to
	}
}

func (e *extents) middle() geom.Vec3 { return e.low.Add(e.high).Scale(0.5) }

func (e *extents) longest() geom.Vec3 {
	switch size := e.high.Sub(e.low); {
	case size.X >= max(size.Y, size.Z):
		return geom.Vec3{X: 1}
	case size.Y >= size.Z:
		return geom.Vec3{Y: 1}
	}
	return geom.Vec3{Z: 1}
}

// bounds is a ball around some others, and the axis along which they spread furthest.
func bounds(balls []ball) (around ball, longest geom.Vec3) {
	box := emptyExtents()
	for _, b := range balls {
		box.add(b.centre)
	}
	around.centre = box.middle()
	for _, b := range balls {
		around.radius = max(around.radius, b.centre.Sub(around.centre).Len()+b.radius)
	}
	return around, box.longest()
}

// snap moves each ball to the nearest point of a grid, and grows it to hold what it held.
func snap(balls []ball, cell float64) {
	for i, b := range balls {
		c := b.centre.Scale(1 / cell)
		balls[i] = ball{geom.Vec3{X: math.Round(c.X), Y: math.Round(c.Y), Z: math.Round(c.Z)}.Scale(cell), b.radius + cell*math.Sqrt(3)/2}
	}
}

func distinct(balls []ball) (kept []ball) {
	seen := map[ball]bool{}
	for _, b := range balls {
		if !seen[b] {
			seen[b], kept = true, append(kept, b)
		}
	}
	return kept
}
