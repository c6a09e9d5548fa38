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

const (
	// fineError is how far each phase of an uneven path may stray, in metres; it is added to the margin.
	fineError = modelError / 2
	// rough is the share of its departure that it may stray until it first comes near a point, which it seldom does.
	rough = 0.02
)

// departure estimates generously how far the uneven path leaves the even ones, in metres.
func (s *Sweeper) departure(m *Motion, target geom.Velocity) float64 {
	if s.Actuation == Together || m.SlowTo > 0 || s.escaping {
		return 0
	}
	speed, turn := max(m.Measured.Speed(), target.Speed()), max(m.Measured.TurnRate(), target.TurnRate())
	change, braking := target.Sub(m.Measured), speed/s.braking
	lever := s.Body.Reach + speed*(m.Hold+braking/2)
	// Either part of a change runs early or late by no more than the time that the other takes.
	apart := func(speed, turn, lever float64) float64 {
		return speed * turn * (lever/s.braking + 1/s.turnBraking) / 2
	}
	return apart(change.Speed(), change.TurnRate(), lever) + apart(speed, turn, lever-speed*m.Hold)
}

// phases is a change of velocity in order of time: first both parts change, and then the one that takes longer.
func (s *Sweeper) phases(change geom.Velocity, actuation Actuation, share float64) [2]part {
	first, second := s.parts(change, actuation)
	if first.seconds > second.seconds {
		first, second = second, first
	}
	return [2]part{
		{first.rate.Add(second.rate).Scale(1 / share), first.seconds * share},
		{second.rate.Scale(1 / share), (second.seconds - first.seconds) * share},
	}
}

// part is a steady change of velocity.
type part struct {
	rate    geom.Velocity // a second
	seconds float64
}

// parts splits a change of velocity into what each wheel, or each axis, does.
func (s *Sweeper) parts(change geom.Velocity, actuation Actuation) (part, part) {
	if seconds := s.StopTime(change); actuation == Together || seconds == 0 {
		return part{}, part{change.Scale(1 / seconds), seconds}
	}
	if actuation == ByAxis {
		sliding := part{seconds: change.Speed() / s.braking}
		if sliding.seconds > 0 {
			sliding.rate.Linear = change.Linear.Scale(1 / sliding.seconds)
		}
		return sliding, part{geom.Velocity{Turn: math.Copysign(s.turnBraking, change.Turn)}, change.TurnRate() / s.turnBraking}
	}
	wheel := func(side float64) part {
		seconds := change.Linear.X/s.braking + side*change.Turn/s.turnBraking
		rate := geom.Velocity{Linear: geom.Vec2{X: s.braking}, Turn: side * s.turnBraking}
		return part{rate.Scale(math.Copysign(0.5, seconds)), math.Abs(seconds)}
	}
	return wheel(-1), wheel(1)
}
