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
	Body      *geom.Outline
	Actuation Actuation
	rates
	escapeSpeed float64 // m/s
	box         box     // of the body's corners
	girth       float64 // m; the body holds a disc of this radius

	// Of the motion in hand.
	lead     geom.Pose2 // where the body is when the wheels obey
	along    float64    // the scale of the command that is nearest to the measured velocity
	escaping bool
	kept     []float64 // per field, the clearance to keep
	courses  [manners]course
	net
	fence   fence
	closest int   // the knot that the last target was nearest to
	laps    []int // scratch, per knot

	limited bool    // the last search was
	suspect suspect // by this
	rung    rung    // the cap that it set
}

// New makes a sweeper for a base.
func New(body *geom.Outline, braking, turnBraking, escapeSpeed float64) *Sweeper {
	const usualKnots = 128
	s := &Sweeper{
		Body: body, rates: rates{braking, turnBraking}, escapeSpeed: escapeSpeed,
		net: net{core: body.Reach - body.Radius, knots: make([]knot, 0, usualKnots), links: make([]link, 0, 2*usualKnots)},
	}
	if len(body.Corners) > 0 { // an incomplete profile has no body, and sweeps nothing
		s.box, s.girth = bound(body.Corners), max(0, -body.Distance(geom.Vec2{}))
	}
	for how := range manners {
		s.courses[how] = course{how: how, rates: &s.rates}
	}
	return s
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
		if s.kept[i] = f.Margin / 2; f.Yields && tooClose {
			continue
		}
		_, clearance := f.Points.Nearest(s.Body, f.Pose, f.Margin+coasting)
		if tooClose = tooClose || clearance < f.Margin+coasting; !f.Yields {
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
	s.lay(m, scale, true)
	var poses []geom.Pose2
	for _, l := range s.links {
		if end := &s.knots[l.to]; end.pose != s.knots[l.from].pose {
			poses = append(poses, s.courses[l.how].at(end.pick.back(l.step, 0.5)), end.pose)
		}
	}
	return poses
}
