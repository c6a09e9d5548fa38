package fallback

import (
	"cmp"
	"math"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
)

// lead is how far an output may run ahead of the ramp, in seconds: one period of a 20 Hz planner.
// Without it, a small change of steering just after another output would cut the speed to nothing.
const lead = 0.05

// Ramp limits how quickly the output grows: always where the profile gives accelerations, and otherwise after an
// intervention, at the braking rates. It scales all axes alike, so the path keeps its curvature.
type Ramp struct {
	base       *profile.Base
	output     geom.Velocity
	reached    geom.Velocity // follows the output at the limited rate
	at         time.Duration
	recovering bool
}

// NewRamp starts at rest.
func NewRamp(base *profile.Base) *Ramp { return &Ramp{base: base} }

// rates are the limits in force, in m/s² and rad/s²; zero is none.
func (r *Ramp) rates() (linear, turn float64) {
	if r.recovering {
		return cmp.Or(r.base.Acceleration, r.base.Braking), cmp.Or(r.base.TurnAcceleration, r.base.TurnBraking)
	}
	return r.base.Acceleration, r.base.TurnAcceleration
}

// allowed is, per axis, the share of a command that can be reached within the given time.
func allowed(from, command geom.Velocity, linear, turn, seconds float64) (linearShare, turnShare float64) {
	linearShare, turnShare = 1, 1
	if speed := command.Speed(); linear > 0 && speed > 0 {
		linearShare = min(1, (max(0, from.Linear.Dot(command.Linear)/speed)+linear*seconds)/speed)
	}
	if rate := command.TurnRate(); turn > 0 && rate > 0 {
		turnShare = min(1, (max(0, from.Turn*math.Copysign(1, command.Turn))+turn*seconds)/rate)
	}
	return linearShare, turnShare
}

func (r *Ramp) reachedAt(now time.Duration) geom.Velocity {
	linear, turn := r.rates()
	linearShare, turnShare := allowed(r.reached, r.output, linear, turn, max(0, now-r.at).Seconds())
	return geom.Velocity{Linear: r.output.Linear.Scale(linearShare), Turn: r.output.Turn * turnShare}
}

// Up is the largest scale of a command that the ramp allows now.
func (r *Ramp) Up(command geom.Velocity, now time.Duration) float64 {
	linear, turn := r.rates()
	if linear == 0 && turn == 0 {
		return 1
	}
	linearShare, turnShare := allowed(r.reachedAt(now), command, linear, turn, lead)
	return min(linearShare, turnShare)
}

// Down is the last output, slowed for the time since at the rate of a ramped stop.
func (r *Ramp) Down(now time.Duration) geom.Velocity {
	left := max(r.output.Speed()/cmp.Or(r.base.Deceleration, r.base.Braking),
		r.output.TurnRate()/cmp.Or(r.base.TurnDeceleration, r.base.TurnBraking))
	if elapsed := max(0, now-r.at).Seconds(); elapsed < left {
		return r.output.Scale(1 - elapsed/left)
	}
	return geom.Velocity{}
}

// Sent notes an output. heldBack is true if the world, or the ramp itself, kept it under what was asked.
func (r *Ramp) Sent(output geom.Velocity, heldBack bool, now time.Duration) {
	r.reached, r.output, r.at = r.reachedAt(now), output, now
	r.reached = r.reachedAt(now) // an axis that has no limit, or that slows, follows at once
	r.recovering = heldBack
}
