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

// fineError is how far each phase of an uneven path may stray, in metres; it is added to the margin.
const fineError = modelError / 2

// clearUneven lowers a limit until a base whose parts change speed on their own keeps the margins too.
func (s *Sweeper) clearUneven(m *Motion, limit Limit, fields []Field) Limit {
	for range mostRounds {
		if s.Actuation == Together || m.SlowTo > 0 || limit.Scale == 0 {
			return limit
		}
		uneven := s.searchUneven(m, limit.Scale, fields)
		if uneven.Scale == limit.Scale {
			return limit
		}
		// A slower command takes a different path from the measured motion.
		if limit = s.search(m, uneven.Scale, fields); limit.Scale == uneven.Scale {
			return uneven
		}
	}
	limit.Scale = 0
	return limit
}

// searchUneven follows a search of the even paths, and leaves that search's suspect for the next one.
func (s *Sweeper) searchUneven(m *Motion, most float64, fields []Field) Limit {
	limit, even := Limit{Scale: most}, s.suspect
	departure := s.departure(m, m.Command.Scale(most))
	if departure <= modelError {
		return limit
	}
	s.unevenError = max(fineError, departure/50) // the path is seldom the tighter limit, so a rough one is tried first
	s.begin(m)
	s.lay(m, most)
	s.enclose()
	if culprit, found := s.offender(fields); found {
		s.unevenError, s.suspect = fineError, culprit
		limit = s.search(m, most, fields)
	}
	s.unevenError, s.suspect = 0, even
	return limit
}

// departure estimates generously how far the uneven path leaves the even ones, in metres.
func (s *Sweeper) departure(m *Motion, target geom.Velocity) float64 {
	speed, turn := max(m.Measured.Speed(), target.Speed()), max(m.Measured.TurnRate(), target.TurnRate())
	change, braking := target.Sub(m.Measured), speed/s.braking
	lever := s.Body.Reach + speed*(m.Hold+braking/2)
	// Either part of a change runs early or late by no more than the time that the other takes.
	apart := func(speed, turn, lever float64) float64 {
		return speed * turn * (lever/s.braking + 1/s.turnBraking) / 2
	}
	return apart(change.Speed(), change.TurnRate(), lever) + apart(speed, turn, lever-speed*m.Hold)
}

// layUneven lays the path of a base that takes up the command and then brakes, each part at its braking rate.
func (s *Sweeper) layUneven(m *Motion, target geom.Velocity) {
	at, reached, left := s.strive(s.path.lead, m.Measured, target, m.Hold)
	s.strive(s.follow(at, reached, left), reached, geom.Velocity{}, math.Inf(1))
}

// strive changes velocity towards a target for at most a time. It returns the velocity reached and the time left.
func (s *Sweeper) strive(at waypoint, v, target geom.Velocity, left float64) (waypoint, geom.Velocity, float64) {
	first, second := s.parts(target.Sub(v))
	if first.seconds > second.seconds {
		first, second = second, first
	}
	for _, phase := range [...]part{{first.rate.Add(second.rate), first.seconds}, {second.rate, second.seconds - first.seconds}} {
		if seconds := min(phase.seconds, left); seconds > 0 {
			change := phase.rate.Scale(seconds)
			at, v, left = s.glide(at, v, change, seconds, s.unevenError), v.Add(change), left-seconds
		}
	}
	return at, v, left
}

// part is a steady change of velocity.
type part struct {
	rate    geom.Velocity // a second
	seconds float64
}

// parts splits a change of velocity into what each wheel, or each axis, does.
func (s *Sweeper) parts(change geom.Velocity) (part, part) {
	if s.Actuation == ByAxis {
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
