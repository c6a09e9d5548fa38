package solid

import (
	"math"

	"motionshield/internal/geom"
)

// Plane is the points that lie Level from the origin along a unit Normal.
type Plane struct {
	Normal geom.Vec3
	Level  float64
}

// Side is the plane that has the box just under it. A height over it is a lower bound on the gap to the box.
func (b *Box) Side(normal geom.Vec3) Plane {
	return Plane{normal, b.Pose.At.Dot(normal) + b.Extent(normal)}
}

// facing is the normal of the face that a point lies furthest out from.
func (b *Box) facing(p geom.Vec3) geom.Vec3 {
	p = b.local(p)
	switch beyond := magnitudes(p).Sub(b.Half); {
	case beyond.X >= beyond.Y && beyond.X >= beyond.Z:
		return b.Pose.Axes.X.Scale(math.Copysign(1, p.X))
	case beyond.Y >= beyond.Z:
		return b.Pose.Axes.Y.Scale(math.Copysign(1, p.Y))
	}
	return b.Pose.Axes.Z.Scale(math.Copysign(1, p.Z))
}

// Away is the direction in which a point gets away from the box soonest.
func (b *Box) Away(p geom.Vec3) geom.Vec3 {
	local := b.local(p)
	out := geom.Vec3{X: excess(local.X, b.Half.X), Y: excess(local.Y, b.Half.Y), Z: excess(local.Z, b.Half.Z)}
	if length := out.Len(); length > 1e-9 {
		return b.Pose.Axes.Apply(out.Scale(1 / length))
	}
	return b.facing(p)
}

// Over is the least height over a plane of the capsules, or of the surface itself.
func (c *Cover) Over(pose *geom.Pose3, plane *Plane, surface bool) float64 {
	if surface && c.hulls.balls != nil {
		height, _ := c.overSurface(pose, plane)
		return height
	}
	normal, pieces := within(&pose.Axes, plane.Normal), math.Inf(1)
	lowest := func(c *Capsule) float64 { return min(c.A.Dot(normal), c.B.Dot(normal)) - c.Radius }
	closest := c.Closest()
	for i := range closest {
		pieces = min(pieces, lowest(&closest[i]))
	}
	return max(lowest(&c.Whole), pieces) + pose.At.Dot(plane.Normal) - plane.Level
}

func (c *Cover) overSurface(pose *geom.Pose3, plane *Plane) (height float64, lowest geom.Vec3) {
	c.hulls.outermost(within(&pose.Axes, plane.Normal.Scale(-1)), math.Inf(-1), &lowest)
	lowest = Place(pose, lowest)
	return lowest.Dot(plane.Normal) - plane.Level, lowest
}

// Parting is the side of a box that the cover is highest over, and that height, or the first found that is enough.
// It tries the way from the box to a near point, the box's faces, and the ways across its edges and the cover's axis.
func (c *Cover) Parting(pose *geom.Pose3, box *Box, near geom.Vec3, enough float64, surface bool) (best Plane, height float64) {
	best = box.Side(box.Away(near))
	if height = c.Over(pose, &best, surface); height >= enough {
		return best, height
	}
	lowest := geom.Vec3{} // one point rules out most sides, and a fine surface takes long to search
	if surface = surface && c.hulls.balls != nil; surface {
		_, lowest = c.overSurface(pose, &best)
	}
	edges, axis := &box.Pose.Axes, pose.Axes.Apply(c.Whole.B.Sub(c.Whole.A))
	for _, way := range [...]geom.Vec3{edges.X, edges.Y, edges.Z, edges.X.Cross(axis), edges.Y.Cross(axis), edges.Z.Cross(axis)} {
		for sense := 1.0; sense >= -1 && height < enough && way.Len() > 1e-9; sense -= 2 {
			side := box.Side(way.Scale(sense / way.Len()))
			if surface && lowest.Dot(side.Normal)-side.Level <= height {
				continue
			}
			if here := c.Over(pose, &side, surface); here > height {
				best, height = side, here
			}
		}
	}
	return best, height
}
