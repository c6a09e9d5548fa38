package sweep

import (
	"math"

	"motionshield/internal/geom"
)

// Actuation says which parts of a base change speed on their own, each at its full rate.
//
// Such a base leaves the arc that it was on. A differential drive that is sent zero slows both wheels alike,
// so it keeps its turn rate while it loses speed, and spirals inwards until the inner wheel stands.
type Actuation uint8

// Actuations.
const (
	Together Actuation = iota // none do: speed and turn rate always change in proportion
	ByWheel                   // the two wheels of a differential drive
	ByAxis                    // the linear and the angular velocity of a holonomic base
)

// rates are the least at which a base changes velocity.
type rates struct {
	braking     float64 // m/s²
	turnBraking float64 // rad/s²
}

// StopTime is how long braking from v takes. Speed and turn add up, as they do in the faster wheel.
func (r *rates) StopTime(v geom.Velocity) float64 {
	return v.Speed()/r.braking + v.TurnRate()/r.turnBraking
}

// phases splits a change of velocity: first both wheels, or both axes, change, and then the one that takes longer.
// It returns the part of the change that falls in the first phase, and the seconds of each.
func (r *rates) phases(change geom.Velocity, actuation Actuation) (early geom.Velocity, first, second float64) {
	if actuation == Together {
		return early, 0, r.StopTime(change)
	}
	driving, turning := change.Speed()/r.braking, change.TurnRate()/r.turnBraking
	apart, shorter := math.Abs(driving-turning), min(driving, turning)
	if actuation == ByWheel { // two wheels that change the same way only drive, and opposed they only turn
		if driving > turning {
			early.Linear = change.Linear.Scale(apart / driving)
		} else {
			early.Turn = math.Copysign(apart*r.turnBraking, change.Turn)
		}
		return early, apart, 2 * shorter
	}
	if shorter > 0 {
		early = geom.Velocity{Linear: change.Linear.Scale(shorter / driving), Turn: change.Turn * shorter / turning}
	}
	return early, shorter, apart
}
