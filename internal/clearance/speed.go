package clearance

import (
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
	"motionshield/internal/spline"
)

const (
	speedPrecision = 0.04 // the bound exceeds the fastest sample by this share
	speedGuesses   = 24
	// maxSpeedSamples bounds the work. Past it each segment is sampled once, and the bound is looser.
	maxSpeedSamples = 20_000
)

// Fastest is an upper bound on the speed of any point of the arm, and the fastest place that was measured.
type Fastest struct {
	Speed float64
	Link  string
	Time  float64
	Point geom.Vec3
}

// TopSpeed covers a whole curve. Around each sample the speed can rise only as fast as the body's bound on
// acceleration allows, so samples are as far apart as the room under the answer permits.
func TopSpeed(body *kinematics.Body, curve *spline.Curve) Fastest {
	s := speedometer{body: body, curve: curve}
	for _, list := range []*[]float64{&s.positions, &s.velocities, &s.speeds, &s.shifts, &s.changes} {
		*list = make([]float64, curve.Joints)
	}
	for i := range speedGuesses {
		t := curve.Duration() * (float64(i) + 0.5) / speedGuesses
		s.sample(curve.SegmentAt(t), t)
	}
	for segment := range curve.Segments() {
		if !s.slower(segment) {
			s.cover(segment, curve.Points[segment].Time, curve.Points[segment+1].Time, body.Acceleration(curve.Bounds(segment)))
		}
	}
	s.fastest.Speed = max(s.bound, s.fastest.Speed)
	return s.fastest
}

type speedometer struct {
	body    *kinematics.Body
	curve   *spline.Curve
	fastest Fastest
	bound   float64
	samples int

	// Of the latest sample.
	speed                 float64
	positions, velocities []float64
	posture               kinematics.Posture
	twists                []kinematics.Twist

	speeds, shifts, changes []float64 // scratch memory
}

func (s *speedometer) sample(segment int, t float64) {
	s.curve.Within(segment, t, s.positions, s.velocities)
	s.posture = s.body.Place(s.positions, s.posture)
	s.twists = s.body.Twists(s.posture, s.velocities, s.twists)
	speed, i := s.body.Fastest(s.posture, s.twists)
	if part := &s.body.Parts[i]; speed > s.fastest.Speed {
		s.fastest = Fastest{speed, part.Name, t, s.posture[part.Frame].Apply(part.Sphere.A)}
	}
	s.speed, s.samples = speed, s.samples+1
}

// slower reports that a whole segment is too like the latest sample to raise the answer.
func (s *speedometer) slower(segment int) bool {
	from, to := s.curve.Points[segment].Time, s.curve.Points[segment+1].Time
	speeds, accelerations := s.curve.Bounds(segment)
	s.curve.Within(segment, (from+to)/2, s.shifts, s.changes)
	for j, velocity := range s.velocities {
		s.speeds[j] = math.Abs(velocity)
		s.shifts[j] = math.Abs(s.shifts[j]-s.positions[j]) + speeds[j]*(to-from)/2
		s.changes[j] = math.Abs(s.changes[j]-velocity) + accelerations[j]*(to-from)/2
	}
	return s.speed+s.body.SpeedChange(s.speeds, s.shifts, s.changes) <= max(s.bound, s.fastest.Speed)
}

func (s *speedometer) cover(segment int, from, to, acceleration float64) {
	middle := (from + to) / 2
	s.sample(segment, middle)
	room := (1+speedPrecision)*s.fastest.Speed + 1e-4 - s.speed
	if rise := acceleration * (to - middle); !(rise > room) || s.samples > maxSpeedSamples {
		s.bound = max(s.bound, s.speed+rise)
		return
	}
	s.bound = max(s.bound, s.speed+room)
	s.cover(segment, from, middle-room/acceleration, acceleration)
	s.cover(segment, middle+room/acceleration, to, acceleration)
}
