package sweep

import (
	"motionshield/internal/geom"
)

// familySlack is added to the margin along a family, in metres. It also covers what geom.Velocity.Gliding leaves out.
const familySlack = modelError + 0.0001

// begin sets up what does not depend on the scale.
func (s *Sweeper) begin(m *Motion) {
	s.courses[unevenly].wheels, s.lead = s.Actuation, m.Measured.After(m.Lead)
	s.courses[stopsFirst].steer(geom.Origin2(), m.Measured, m.Lead+s.StopTime(m.Measured)/2)

	command, weight := m.Command, s.Body.Reach*s.Body.Reach
	along := (m.Measured.Linear.Dot(command.Linear) + weight*m.Measured.Turn*command.Turn) /
		(command.Linear.Dot(command.Linear) + weight*command.Turn*command.Turn)
	if s.along = 0; along > 0 {
		s.along = along
	}
}

// lay lays the net for the command at a scale, and reports whether it is whole.
// Without families it has only the two arcs, with slack for all the rest.
func (s *Sweeper) lay(m *Motion, scale float64, families bool) (whole bool) {
	s.restart(s.lead)
	spreads := s.spreads(m, scale)
	for how := evenly; how < manners; how++ {
		if families && s.aim(m, scale, how, spreads) {
			s.layEdges(&s.courses[how])
		}
	}
	s.aim(m, scale, promptly, spreads)
	if whole = families || max(spreads.even, spreads.uneven) <= modelError; !whole {
		s.aimPromptly(m, scale, true)
		s.courses[promptly].slack = spreads.even + spreads.uneven + familySlack
	}
	s.layOne(stopsFirst, choice{progress: 1}, later)
	s.layOne(promptly, choice{progress: 1}, later)
	s.close()
	return whole
}

// layOne lays the link of a manner that ends at a choice.
func (s *Sweeper) layOne(how manner, end choice, step step) {
	c, from := &s.courses[how], int32(afterLead)
	if start := end.back(step, 1); start != (choice{}) {
		from = s.knot(start, c.at(start))
	} else if how == stopsFirst {
		from = here
	}
	s.tieTo(c, from, s.knot(end, c.at(end)), step)
}

// aim sets a manner's course for the command at a scale. It reports false for a family that strays too little to be
// worth laying, which is slack for the others instead.
func (s *Sweeper) aim(m *Motion, scale float64, how manner, spreads spreads) bool {
	c, slack := &s.courses[how], 0.0
	if spreads.even <= modelError {
		slack += spreads.even
	}
	if spreads.uneven <= modelError {
		slack += spreads.uneven
	}
	switch {
	case how == stopsFirst:
	case how == promptly:
		s.aimPromptly(m, scale, spreads.even <= modelError)
		c.slack = slack
	case how == evenly && spreads.even <= modelError, how == unevenly && spreads.uneven <= modelError:
		return false
	default:
		c.takeUp(s.lead, m, m.Command.Scale(scale))
		c.slack = slack + familySlack
	}
	return true
}

// aimPromptly sets the arc of a base that takes up the command at once.
// To stand for the even family too, it runs as far as a base that was faster and slows gently.
func (s *Sweeper) aimPromptly(m *Motion, scale float64, forAll bool) {
	stopping := s.StopTime(m.Command) / 2
	seconds := scale*m.Hold + max(0, scale*scale-m.SlowTo*m.SlowTo)*stopping
	if excess := s.along - scale; forAll && excess > 0 {
		seconds = max(scale*m.Hold+(excess*excess+scale*scale)*stopping, s.along*s.along*stopping)
	}
	s.courses[promptly].steer(s.lead, m.Command, seconds)
}

// spreads are generous bounds, in metres, on how far the even family leaves the command's arc, and the uneven the even.
type spreads struct{ even, uneven float64 }

func (s *Sweeper) spreads(m *Motion, scale float64) (bounds spreads) {
	target := m.Command.Scale(scale)
	change, across := target.Sub(m.Measured), m.Measured.Sub(m.Command.Scale(s.along))
	speed, turn := max(m.Measured.Speed(), target.Speed()), max(m.Measured.TurnRate(), target.TurnRate())
	stopping := speed/s.braking + turn/s.turnBraking
	stopLever := s.core + speed*stopping/2 // a turn moves the rest of the way as well as the body
	lever := stopLever + speed*m.Hold
	// Only the part of the measured velocity that is across the command leaves its arc, and it delays the rest.
	bounds.even = (across.Speed()+across.TurnRate()*lever)*(s.StopTime(change)+stopping)/2 + (speed+turn*stopLever)*s.StopTime(across)
	if s.Actuation != Together && m.SlowTo == 0 && !s.escaping {
		// Either part of a change runs early or late by no more than the time that the other takes.
		apart := func(speed, turn, lever float64) float64 {
			return speed * turn * (lever/s.braking + 1/s.turnBraking) / 2
		}
		bounds.uneven = apart(change.Speed(), change.TurnRate(), lever) + apart(speed, turn, stopLever)
	}
	return bounds
}
