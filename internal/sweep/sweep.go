// Package sweep finds how fast a base can follow a command and still stop short of a set of points.
package sweep

import (
	"motionshield/internal/geom"
)

// Field is a set of points to keep away from.
type Field struct {
	Points *Points
	Pose   geom.Pose2 // of the body, in the points' frame
	Margin float64
	// Yields lets an escape come within half the margin even if that loses clearance.
	Yields bool
}

// Limit is how much of a command is safe.
type Limit struct {
	Scale    float64
	Field    int       // which field set the scale; -1 if none did
	Point    geom.Vec2 // the point that did, in the body frame
	Escaping bool      // the body is too close to something, and may move slowly without getting closer
}

// Sweeper sweeps one body. It keeps scratch space, so it allocates nothing and serves one caller at a time.
type Sweeper struct {
	Body        *geom.Outline
	Actuation   Actuation
	braking     float64 // m/s²
	turnBraking float64 // rad/s²
	escapeSpeed float64 // m/s

	paths       [manners]path
	stopsWithin float64    // m; the stop's path is all within this of the lead
	lead        geom.Pose2 // where the body is when the wheels obey
	fence       fence
	escaping    bool
	kept        []float64 // per field, the clearance to keep in this search
	limited     bool      // the last search was
	suspect     suspect   // by this
	roughness   float64   // of the uneven path: rough, or zero
	rung        rung      // the cap that it set
}

// New makes a sweeper for a base.
func New(body *geom.Outline, braking, turnBraking, escapeSpeed float64) *Sweeper {
	return &Sweeper{Body: body, braking: braking, turnBraking: turnBraking, escapeSpeed: escapeSpeed}
}

// StopTime is how long braking from v takes. Speed and turn add up, as they do in the faster wheel.
func (s *Sweeper) StopTime(v geom.Velocity) float64 {
	return v.Speed()/s.braking + v.TurnRate()/s.turnBraking
}

// Fastest bounds the speed of the body's fastest point.
func (s *Sweeper) Fastest(v geom.Velocity) float64 { return v.Speed() + v.TurnRate()*s.Body.Reach }

// Clear is the largest scale, up to most, at which the whole motion keeps every field's margin.
func (s *Sweeper) Clear(m *Motion, most float64, fields []Field) Limit {
	if s.roomy(m, most, fields) {
		return Limit{Scale: most, Field: -1}
	}
	s.kept, s.escaping = s.kept[:0], false
	for i := range fields {
		s.kept = append(s.kept, fields[i].Margin)
	}
	return s.search(m, most, fields)
}

// roomy reports that no point is within the furthest that any path could take the body, so that none need be laid.
func (s *Sweeper) roomy(m *Motion, most float64, fields []Field) bool {
	// Whatever the actuation, the speed stays between the measured and the commanded one, and so does each wheel's.
	target := m.Command.Scale(most)
	speed, stopping := max(m.Measured.Speed(), target.Speed()), max(s.StopTime(m.Measured), s.StopTime(target))
	reach := s.Body.Reach + m.Measured.Speed()*m.Lead + speed*(m.Hold+stopping)
	for i := range fields {
		if f := &fields[i]; len(f.Points.nodes) > 0 && f.Points.anyWithin(0, f.Pose.At, reach+f.Margin) {
			return false
		}
	}
	return true
}

// Admit is Clear, but a slow base that is too close may also escape: move slowly without losing clearance.
func (s *Sweeper) Admit(m *Motion, most float64, fields []Field) Limit {
	limit := s.Clear(m, most, fields)
	slow := min(most, s.escapeSpeed/s.Fastest(m.Command))
	// Half as much again, because an escaping base overshoots and its odometry is noisy.
	if limit.Scale >= slow || s.Fastest(m.Measured) > 1.5*s.escapeSpeed {
		return limit
	}
	coasting := s.Fastest(m.Measured)*(m.Lead+s.StopTime(m.Measured)/2) + 2*modelError
	tooClose := false
	for i := range fields {
		f := &fields[i]
		_, clearance := f.Points.Nearest(s.Body, f.Pose, f.Margin+coasting)
		tooClose = tooClose || clearance < f.Margin+coasting
		if s.kept[i] = f.Margin / 2; !f.Yields {
			s.kept[i] = max(clearance, s.kept[i])
		}
	}
	if !tooClose {
		return limit
	}
	s.escaping = true
	escape := s.search(&Motion{Command: m.Command, Hold: m.Lead + m.Hold}, slow, fields)
	if escape.Scale <= limit.Scale {
		return limit
	}
	if escape.Escaping = true; escape.Field < 0 {
		escape.Field, escape.Point = limit.Field, limit.Point
	}
	return escape
}

// Envelope lists poses along the motion at a scale, for drawing.
func (s *Sweeper) Envelope(m *Motion, scale float64) []geom.Pose2 {
	s.begin(m)
	var poses []geom.Pose2
	for how := range manners {
		if how != stopsFirst {
			s.lay(m, how, scale, true)
		}
		for _, a := range s.paths[how].arcs {
			poses = append(poses, a.start.Then(a.velocity.After(a.seconds(a.length)/2)), a.end)
		}
	}
	return poses
}
