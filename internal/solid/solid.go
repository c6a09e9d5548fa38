// Package solid measures distances between capsules, boxes and points, and fits capsules around surfaces.
package solid

import (
	"math"

	"motionshield/internal/geom"
)

// Capsule is every point within Radius of the segment from A to B. A sphere has A equal to B.
type Capsule struct {
	A, B   geom.Vec3
	Radius float64
}

// Moved is the capsule, given in the pose's frame, in that frame's parent.
func (c *Capsule) Moved(pose *geom.Pose3) Capsule {
	return Capsule{Place(pose, c.A), Place(pose, c.B), c.Radius}
}

// Place is Pose3.Apply without copying the pose, which costs more than the sums.
func Place(p *geom.Pose3, v geom.Vec3) geom.Vec3 {
	r := &p.Axes
	return geom.Vec3{
		X: p.At.X + r.X.X*v.X + r.Y.X*v.Y + r.Z.X*v.Z,
		Y: p.At.Y + r.X.Y*v.X + r.Y.Y*v.Y + r.Z.Y*v.Z,
		Z: p.At.Z + r.X.Z*v.X + r.Y.Z*v.Y + r.Z.Z*v.Z,
	}
}

// within takes a direction from a frame's parent into the frame.
func within(r *geom.Rotation, v geom.Vec3) geom.Vec3 {
	return geom.Vec3{X: v.Dot(r.X), Y: v.Dot(r.Y), Z: v.Dot(r.Z)}
}

// At is the point of the axis at a share of the way from A to B.
func (c *Capsule) At(share float64) geom.Vec3 { return c.A.Add(c.B.Sub(c.A).Scale(share)) }

// Nearest is the point of the axis closest to p.
func (c *Capsule) Nearest(p geom.Vec3) geom.Vec3 {
	axis := c.B.Sub(c.A)
	return c.A.Add(axis.Scale(share(p.Sub(c.A).Dot(axis), axis.Dot(axis))))
}

// ToPoint is how far p is outside the capsule; it is negative inside.
func (c *Capsule) ToPoint(p geom.Vec3) float64 { return p.Sub(c.Nearest(p)).Len() - c.Radius }

// ToCapsule is the gap between two capsules, negative if they overlap, and the point of c's axis where it is least.
func (c *Capsule) ToCapsule(other *Capsule) (float64, geom.Vec3) {
	u, v, w := c.B.Sub(c.A), other.B.Sub(other.A), c.A.Sub(other.A)
	uu, uv, vv, uw, vw := u.Dot(u), u.Dot(v), v.Dot(v), u.Dot(w), v.Dot(w)
	s := share(uv*vw-uw*vv, uu*vv-uv*uv)
	t := share(uv*s+vw, vv)
	s = share(uv*t-uw, uu)
	here := c.A.Add(u.Scale(s))
	return here.Sub(other.A.Add(v.Scale(t))).Len() - c.Radius - other.Radius, here
}

// share is part/whole held between 0 and 1, for a whole that is not negative.
func share(part, whole float64) float64 {
	switch {
	case part <= 0:
		return 0
	case part >= whole:
		return 1
	}
	return part / whole
}

// Box is an oriented box grown by Radius. With sides of zero it is a capsule or a sphere.
type Box struct {
	Pose   geom.Pose3
	Half   geom.Vec3 // half of each side
	Radius float64
}

// Between is the axis-aligned box with two opposite corners.
func Between(a, b geom.Vec3) Box {
	box := Box{Pose: geom.Origin3(), Half: magnitudes(b.Sub(a)).Scale(0.5)}
	box.Pose.At = a.Add(b).Scale(0.5)
	return box
}

func magnitudes(v geom.Vec3) geom.Vec3 {
	return geom.Vec3{X: math.Abs(v.X), Y: math.Abs(v.Y), Z: math.Abs(v.Z)}
}

// Extent is how far the box reaches from its centre along a unit direction.
func (b *Box) Extent(direction geom.Vec3) float64 {
	return magnitudes(b.Pose.Axes.Inverse().Apply(direction)).Dot(b.Half) + b.Radius
}

// Reach is how far the box reaches from its centre in any direction.
func (b *Box) Reach() float64 { return b.Half.Len() + b.Radius }

func (b *Box) local(p geom.Vec3) geom.Vec3 { return within(&b.Pose.Axes, p.Sub(b.Pose.At)) }

// ToPoint is how far p is outside the box; inside, it is minus the depth.
func (b *Box) ToPoint(p geom.Vec3) float64 { return b.fromCore(b.local(p)) - b.Radius }

func (b *Box) fromCore(p geom.Vec3) float64 {
	beyond := magnitudes(p).Sub(b.Half)
	if outside := beyond.Add(magnitudes(beyond)).Len() / 2; outside > 0 {
		return outside
	}
	return max(beyond.X, beyond.Y, beyond.Z)
}

// ToCapsule is the exact gap to a capsule and the point of its axis where that is least.
// Where they overlap it is negative, and the more so the deeper the axis lies.
func (b *Box) ToCapsule(c *Capsule) (float64, geom.Vec3) {
	from := b.local(c.A)
	along := b.local(c.B).Sub(from)
	t := b.nearestShare(from, along)
	gap := b.fromCore(from.Add(along.Scale(t)))
	if gap < 1e-9 {
		t = b.deepestShare(from, along)
		gap = min(gap, b.fromCore(from.Add(along.Scale(t))))
	}
	return gap - b.Radius - c.Radius, c.At(t)
}

// Holds is how far a capsule stays inside the box, negative if it pokes out, and the end that comes nearest.
func (b *Box) Holds(c *Capsule) (float64, geom.Vec3) {
	first, second := b.ToPoint(c.A), b.ToPoint(c.B)
	if first > second {
		return -first - c.Radius, c.A
	}
	return -second - c.Radius, c.B
}

// nearestShare minimises the squared distance along a segment. Its slope rises, and is linear between the
// places where the segment crosses the plane of a face, so narrowing to one such stretch gives the exact root.
func (b *Box) nearestShare(from, along geom.Vec3) float64 {
	slope := func(t float64) float64 {
		p := from.Add(along.Scale(t))
		return excess(p.X, b.Half.X)*along.X + excess(p.Y, b.Half.Y)*along.Y + excess(p.Z, b.Half.Z)*along.Z
	}
	low, high, atLow, atHigh := 0.0, 1.0, slope(0), slope(1)
	if atLow >= 0 {
		return 0
	} else if atHigh <= 0 {
		return 1
	}
	for _, t := range [...]float64{
		(b.Half.X - from.X) / along.X, (-b.Half.X - from.X) / along.X,
		(b.Half.Y - from.Y) / along.Y, (-b.Half.Y - from.Y) / along.Y,
		(b.Half.Z - from.Z) / along.Z, (-b.Half.Z - from.Z) / along.Z,
	} {
		if t > low && t < high {
			if here := slope(t); here < 0 {
				low, atLow = t, here
			} else {
				high, atHigh = t, here
			}
		}
	}
	return low + (high-low)*atLow/(atLow-atHigh)
}

func excess(x, half float64) float64 {
	if x > half {
		return x - half
	} else if x < -half {
		return x + half
	}
	return 0
}

// deepestShare finds the deepest point by ternary search, since signed distance from a box is convex.
func (b *Box) deepestShare(from, along geom.Vec3) float64 {
	low, high := 0.0, 1.0
	for high-low > 1e-6 {
		left, right := (2*low+high)/3, (low+2*high)/3
		if b.fromCore(from.Add(along.Scale(left))) < b.fromCore(from.Add(along.Scale(right))) {
			high = right
		} else {
			low = left
		}
	}
	return low
}
