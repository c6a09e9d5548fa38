package solid

import (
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

// ToCover is Gap to another cover. Links of one wrist lie closer together than their capsules do, so where those
// come too near, the surfaces' convex hulls are measured too.
func (c *Cover) ToCover(pose *geom.Pose3, other *Cover, otherPose *geom.Pose3, enough float64) (float64, geom.Vec3) {
	gap, at := c.Gap(pose, enough, func(ours Capsule) (float64, geom.Vec3) {
		return other.Gap(otherPose, enough, func(theirs Capsule) (float64, geom.Vec3) { return ours.ToCapsule(&theirs) })
	})
	if gap < enough {
		relative := pose.Inverse().Then(*otherPose)
		gap = max(gap, c.hulls.gap(&other.hulls, &relative, enough))
	}
	return gap, at
}
