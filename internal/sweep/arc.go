package sweep

import (
	"math"

	"motionshield/internal/geom"
)

// arc is the body holding one velocity, for at most a quarter turn.
//
// Seen from the body, a fixed point runs along a circle. Measured in u = 2·tan(turn·t/2)/turn, which is the time t
// itself on a straight line, its gap to any side or corner changes sign with a quadratic. So contact is found
// exactly, with no time steps and no trigonometry.
type arc struct {
	start, end geom.Pose2
	velocity   geom.Velocity
	length     float64 // in u
	travel     float64 // m; no point of the body has moved further by the arc's end
}

// touches reports whether the body comes within pad of p. The point must start outside pad.
func (a *arc) touches(body *geom.Outline, p geom.Vec2, pad float64) bool {
	p, pad = a.start.Unapply(p), pad+body.Radius
	drift := a.velocity.At(p).Scale(-1)
	bend := drift.Left().Scale(-a.velocity.Turn / 2)
	curl, driftSquared := a.velocity.Turn*a.velocity.Turn/4, drift.Dot(drift)
	travel := math.Sqrt(driftSquared) * a.length // the point moves no further than this
	for i := range body.Sides {
		side := &body.Sides[i]
		from := p.Sub(side.From)
		gap := from.Dot(side.Outward) - pad
		if gap > travel && body.Convex {
			return false
		}
		if gap > travel || gap < -travel {
			continue
		}
		if u := falling(gap*curl+bend.Dot(side.Outward), drift.Dot(side.Outward), gap, a.length); u >= 0 {
			along := from.Dot(side.Along) + u*(drift.Dot(side.Along)+u*bend.Dot(side.Along))/(1+curl*u*u)
			if along >= -rounding && along <= side.Length+rounding {
				return true
			}
		}
	}
	for _, corner := range body.Corners {
		from := p.Sub(corner)
		if squared := from.Dot(from); squared <= (pad+travel)*(pad+travel) {
			gap := squared - pad*pad
			if falling(gap*curl+2*from.Dot(bend)+driftSquared, 2*from.Dot(drift), gap, a.length) >= 0 {
				return true
			}
		}
	}
	return false
}

// falling is where a·u² + b·u + c falls through zero, if that is from 0 to limit. Otherwise it is negative.
func falling(a, b, c, limit float64) float64 {
	discriminant := b*b - 4*a*c
	if discriminant <= 0 || b >= 0 && a >= 0 {
		return -1
	}
	root := math.Sqrt(discriminant)
	above, below := 2*c, root-b
	if b > 0 { // the other form of the same root, which does not cancel
		above, below = b+root, -2*a
	}
	if above < 0 || above > limit*below {
		return -1
	}
	return above / below
}

// seconds converts u to time.
func (a *arc) seconds(u float64) float64 {
	if a.velocity.Turn == 0 {
		return u
	}
	return 2 * math.Atan(a.velocity.Turn*u/2) / a.velocity.Turn
}
