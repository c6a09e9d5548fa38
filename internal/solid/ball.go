package solid

import (
	"cmp"
	"math"
	"slices"

	"motionshield/internal/geom"
)

type ball struct {
	centre geom.Vec3
	radius float64
}

func (b *ball) extent(direction geom.Vec3) float64 {
	return b.centre.X*direction.X + b.centre.Y*direction.Y + b.centre.Z*direction.Z + b.radius
}

// bounds is a ball around some others, and the axis along which they spread furthest.
func bounds(balls []ball) (around ball, longest geom.Vec3) {
	low, high := balls[0].centre, balls[0].centre
	for _, b := range balls {
		low = geom.Vec3{X: min(low.X, b.centre.X), Y: min(low.Y, b.centre.Y), Z: min(low.Z, b.centre.Z)}
		high = geom.Vec3{X: max(high.X, b.centre.X), Y: max(high.Y, b.centre.Y), Z: max(high.Z, b.centre.Z)}
	}
	around.centre = low.Add(high).Scale(0.5)
	for _, b := range balls {
		around.radius = max(around.radius, b.centre.Sub(around.centre).Len()+b.radius)
	}
	switch size := high.Sub(low); {
	case size.X >= max(size.Y, size.Z):
		return around, geom.Vec3{X: 1}
	case size.Y >= size.Z:
		return around, geom.Vec3{Y: 1}
	}
	return around, geom.Vec3{Z: 1}
}

// halve reorders balls so that their two halves lie apart along an axis.
func halve(balls []ball, axis geom.Vec3) (first, second []ball) {
	slices.SortFunc(balls, func(a, b ball) int { return cmp.Compare(a.centre.Dot(axis), b.centre.Dot(axis)) })
	return balls[:len(balls)/2], balls[len(balls)/2:]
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
