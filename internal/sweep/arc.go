package sweep

import (
	"math"

	"motionshield/internal/geom"
)

const rounding = 1e-12 // m; keeps a contact from slipping between two pieces that meet

// arc is the body holding one velocity, for at most a quarter turn.
//
// Seen from the body, a fixed point runs along a circle. Measured in u = 2·tan(turn·t/2)/turn, which is the time t
// itself on a straight line, its gap to any side or corner changes sign with a quadratic. So contact is found
// exactly, with no time steps and no trigonometry. The velocity is scaled so that the arc ends where u is 1.
type arc geom.Velocity

// arcBetween leads from one pose to another.
func arcBetween(from, to geom.Pose2) arc {
	heading := to.Heading.Unrotate(from.Heading)
	tangent := heading.Y / (1 + heading.X)
	return arc{from.Unapply(to.At).Unrotate(geom.Vec2{X: 1, Y: tangent}), 2 * tangent}
}

// stray is how far a curve through three poses may be from the arc between its ends. A turn counts at a lever.
//
// Arcs from one pose are straight lines when their velocities are taken as coordinates. The curve is then near a
// parabola, which strays half as far as its control point. All of that holds for any curve that bends one way.
func stray(from, halfway, to geom.Pose2, lever float64) float64 {
	chord, weight := geom.Velocity(arcBetween(from, to)), lever*lever
	control := geom.Velocity(arcBetween(from, halfway)).Scale(2).Sub(chord.Scale(0.5))
	along := control.Linear.Dot(chord.Linear) + weight*control.Turn*chord.Turn
	if squared := chord.Linear.Dot(chord.Linear) + weight*chord.Turn*chord.Turn; along >= squared {
		control = control.Sub(chord)
	} else if along > 0 {
		control = control.Sub(chord.Scale(along / squared))
	}
	return control.Speed() + control.TurnRate()*lever
}

// touches reports whether the body comes within pad of p, which is in its frame at the start.
func (a arc) touches(body *geom.Outline, p geom.Vec2, pad float64) bool {
	pad += body.Radius
	drift := geom.Velocity(a).At(p).Scale(-1)
	bend := drift.Left().Scale(-a.Turn / 2)
	curl, driftSquared := a.Turn*a.Turn/4, drift.Dot(drift)
	travel := math.Sqrt(driftSquared) // the point moves no further than this
	for i := range body.Sides {
		side := &body.Sides[i]
		from := p.Sub(side.From)
		gap := from.Dot(side.Outward) - pad
		u := -1.0
		if gap <= travel && gap >= -travel {
			u = falling(gap*curl+bend.Dot(side.Outward), drift.Dot(side.Outward), gap)
		}
		if u < 0 && gap > 0 && body.Convex { // the point stays beyond this side
			return false
		}
		if u >= 0 {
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
			if falling(gap*curl+2*from.Dot(bend)+driftSquared, 2*from.Dot(drift), gap) >= 0 {
				return true
			}
		}
	}
	return !(body.Distance(p)+body.Radius > pad)
}

// falling is where a·u² + b·u + c falls through zero, if that is from 0 to 1. Otherwise it is negative.
func falling(a, b, c float64) float64 {
	discriminant := b*b - 4*a*c
	if discriminant <= 0 || b >= 0 && a >= 0 {
		return -1
	}
	root := math.Sqrt(discriminant)
	above, below := 2*c, root-b
	if b > 0 { // the other form of the same root, which does not cancel
		above, below = b+root, -2*a
	}
	if above < 0 || above > below {
		return -1
	}
	return above / below
}
