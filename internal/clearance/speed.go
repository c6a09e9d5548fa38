package clearance

import (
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
	var (
		fastest               Fastest
		posture               kinematics.Posture
		twists                []kinematics.Twist
		positions, velocities = make([]float64, curve.Joints), make([]float64, curve.Joints)
		samples               int
		bound                 float64
	)
	sample := func(segment int, t float64) float64 {
		curve.Within(segment, t, positions, velocities)
		posture = body.Place(positions, posture)
		twists = body.Twists(posture, velocities, twists)
		speed, i := body.Fastest(posture, twists)
		if part := &body.Parts[i]; speed > fastest.Speed {
			fastest = Fastest{speed, part.Name, t, posture[part.Frame].Apply(part.Whole.At(0.5))}
		}
		samples++
		return speed
	}
	for i := range speedGuesses {
		t := curve.Duration() * (float64(i) + 0.5) / speedGuesses
		sample(curve.SegmentAt(t), t)
	}
	var cover func(segment int, from, to, acceleration float64)
	cover = func(segment int, from, to, acceleration float64) {
		middle := (from + to) / 2
		speed := sample(segment, middle)
		room := (1+speedPrecision)*fastest.Speed + 1e-4 - speed
		if rise := acceleration * (to - middle); !(rise > room) || samples > maxSpeedSamples {
			bound = max(bound, speed+rise)
			return
		}
		bound = max(bound, speed+room)
		cover(segment, from, middle-room/acceleration, acceleration)
		cover(segment, middle+room/acceleration, to, acceleration)
	}
	for segment := range curve.Segments() {
		cover(segment, curve.Points[segment].Time, curve.Points[segment+1].Time, body.Acceleration(curve.Bounds(segment)))
	}
	fastest.Speed = bound
	return fastest
}
