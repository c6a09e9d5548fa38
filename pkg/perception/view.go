package perception

import (
	"math"

	"motionshield/internal/geom"
)

// view is the space that one message shows to be empty, in the world frame.
type view interface {
	sees(p geom.Vec2) bool
	// settles reports whether it is sure to see all of a disc, or none of it. It may always answer neither.
	settles(centre geom.Vec2, radius float64) (all, none bool)
}

// pointwise is a view that can only be asked a point at a time.
type pointwise func(geom.Vec2) bool

func (v pointwise) sees(p geom.Vec2) bool                     { return v(p) }
func (pointwise) settles(geom.Vec2, float64) (all, none bool) { return false, false }

func (f *fan) sees(p geom.Vec2) bool {
	local := f.pose.Unapply(p)
	i := f.index(local)
	return i >= 0 && local.Dot(local) < f.beams[i].reach*f.beams[i].reach
}

func (f *fan) settles(centre geom.Vec2, radius float64) (all, none bool) {
	local := f.pose.Unapply(centre)
	distance, half := local.Len(), math.Pi
	if distance > 2*radius { // the tangent bounds the angle that the disc takes up
		half = radius / math.Sqrt(distance*distance-radius*radius)
	}
	// Three beams more cover rounding, and the seam, where a lap is no whole number of beams.
	middle, spread := int(bearing(local)/f.step), int((half+2*bearingError)/f.step)+3
	first, end, lap := middle-spread, middle+spread+1, int(2*math.Pi/f.step)+1
	all, none = f.wraps() || first >= 0 && end <= len(f.beams), true
	nearest := max(0, distance-radius)
	for shift := -lap; shift <= lap; shift += lap {
		for i, stop := max(0, first+shift), min(len(f.beams), end+shift); i < stop && (all || none); i++ {
			all, none = all && f.beams[i].reach > distance+radius, none && f.beams[i].reach <= nearest
		}
	}
	return all, none
}
