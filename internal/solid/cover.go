package solid

import (
	"iter"
	"math"

	"motionshield/internal/geom"
)

// Cover encloses a surface twice: in one capsule, and in the union of a few closer ones.
type Cover struct {
	Whole  Capsule
	Pieces []Capsule // none where the whole fits closely
	hulls  hullTree
}

// Closest lists the capsules that fit best.
func (c *Cover) Closest() []Capsule {
	if len(c.Pieces) == 0 {
		return []Capsule{c.Whole}
	}
	return c.Pieces
}

// Corners are spheres whose convex hull holds the surface.
func (c *Cover) Corners() iter.Seq2[geom.Vec3, float64] {
	return func(yield func(centre geom.Vec3, radius float64) bool) {
		balls := c.hulls.balls
		if balls == nil {
			balls = []ball{{c.Whole.A, c.Whole.Radius}, {c.Whole.B, c.Whole.Radius}}
		}
		for _, b := range balls {
			if !yield(b.centre, b.radius) {
				return
			}
		}
	}
}

// Gap is a lower bound on the distance from the surface, at a pose, to whatever measure measures to.
// Both covers give one, so the larger holds. The pieces are skipped if the whole is already far enough.
func (c *Cover) Gap(pose *geom.Pose3, enough float64, measure func(Capsule) (float64, geom.Vec3)) (float64, geom.Vec3) {
	gap, at := measure(c.Whole.Moved(pose))
	if gap >= enough || len(c.Pieces) == 0 {
		return gap, at
	}
	closest, closestAt := math.Inf(1), at
	for i := range c.Pieces {
		pieceGap, pieceAt := measure(c.Pieces[i].Moved(pose))
		if pieceGap <= gap {
			return gap, at
		} else if pieceGap < closest {
			closest, closestAt = pieceGap, pieceAt
		}
	}
	return closest, closestAt
}

// ToPoint is Gap to a point.
func (c *Cover) ToPoint(pose *geom.Pose3, p geom.Vec3, enough float64) float64 {
	p = within(&pose.Axes, p.Sub(pose.At))
	gap, closest := c.Whole.ToPoint(p), math.Inf(1)
	if gap >= enough || len(c.Pieces) == 0 {
		return gap
	}
	for i := 0; i < len(c.Pieces) && closest > gap; i++ {
		closest = min(closest, c.Pieces[i].ToPoint(p))
	}
	return max(gap, closest)
}

// ToCover is Gap to another cover. Links of one wrist lie closer together than their capsules do, so where those
// come too near, the surfaces' convex hulls are measured too, and for an exact gap their facets.
func (c *Cover) ToCover(pose *geom.Pose3, other *Cover, otherPose *geom.Pose3, enough float64, exact bool) (float64, geom.Vec3) {
	gap, at := c.Gap(pose, enough, func(ours Capsule) (float64, geom.Vec3) {
		return other.Gap(otherPose, enough, func(theirs Capsule) (float64, geom.Vec3) { return ours.ToCapsule(&theirs) })
	})
	if gap < enough && c.hulls.balls != nil {
		if apart := c.hulls.to(&other.hulls, enough, exact, relative(pose, otherPose)); apart > 0 { // hulls do not tell how deep an overlap is
			gap = max(gap, apart)
		}
	}
	return gap, at
}

// ToBox is ToCover for a box. Where they overlap, it is minus the way that the surface has to go to get out.
func (c *Cover) ToBox(pose *geom.Pose3, box *Box, enough float64, exact bool) (float64, geom.Vec3) {
	gap, at := c.Gap(pose, enough, func(ours Capsule) (float64, geom.Vec3) { return box.ToCapsule(&ours) })
	if gap >= enough || c.hulls.balls == nil {
		return gap, at
	}
	face := box.Side(box.facing(at))
	height, lowest := c.overSurface(pose, &face)
	if height >= enough || box.ToPoint(lowest) < height+1e-12 { // no point is nearer than the one that is lowest over a face
		return max(gap, height), at
	}
	hulls := box.hulls(new([8]ball))
	if apart := c.hulls.to(&hulls, enough, exact, relative(pose, &box.Pose)); apart > 0 {
		return max(gap, height, apart), at
	}
	_, height = c.Parting(pose, box, at, enough, true)
	return max(gap, height), at
}

// SweptToBox is a lower bound on the gap to a box while every point of the surface goes in a straight line from one pose to another.
func (c *Cover) SweptToBox(before, after *geom.Pose3, box *Box, enough float64, exact bool) float64 {
	if c.hulls.balls == nil {
		return math.Inf(-1)
	}
	hulls := box.hulls(new([8]ball))
	return hulls.to(&c.hulls, enough, exact, relative(&box.Pose, before), relative(&box.Pose, after))
}

func (b *Box) hulls(corners *[8]ball) hullTree {
	for i := range corners {
		side := func(bit int) float64 { return float64(i>>bit&1*2 - 1) }
		corners[i] = ball{geom.Vec3{X: side(0) * b.Half.X, Y: side(1) * b.Half.Y, Z: side(2) * b.Half.Z}, b.Radius}
	}
	return hullTree{hull: hull{balls: corners[:]}, ball: ball{radius: b.Reach()}}
}

// ToSwept is a lower bound on the gap to another cover whose every point goes in a straight line, as this one sees it,
// from one place to another. The poses are this cover's and the other's, before and after.
func (c *Cover) ToSwept(other *Cover, before, after [2]*geom.Pose3, enough float64, exact bool) float64 {
	return c.hulls.to(&other.hulls, enough, exact, relative(before[0], before[1]), relative(after[0], after[1]))
}

func relative(pose, other *geom.Pose3) geom.Pose3 {
	axes, theirs := &pose.Axes, &other.Axes
	return geom.Pose3{
		At:   within(axes, other.At.Sub(pose.At)),
		Axes: geom.Rotation{X: within(axes, theirs.X), Y: within(axes, theirs.Y), Z: within(axes, theirs.Z)},
	}
}
