package arm

import (
	"math"
	"slices"
	"time"

	"motionshield/internal/spline"
)

const (
	// streamPeriod is the longest that a lone point can be due in, in seconds, and count as one of a stream.
	streamPeriod = 0.2
	// streamJitter is how late a stream's next point may be, in seconds, before the arm starts to brake.
	streamJitter = 0.03
	// The time constants with which a stream's velocity and position are matched, in seconds. At four to one they do
	// not overshoot. Shorter ones ring with Servo, which makes each point from the joints' measured positions.
	velocityLag, positionLag = 0.1, 0.4
)

func moves(point spline.Point) bool {
	return slices.ContainsFunc(point.Velocity, func(v float64) bool { return math.Abs(v) > restingSpeed })
}

// withoutPadding drops the copies of a lone point that Servo adds for Gazebo. As a curve they would shake the arm.
func withoutPadding(points []spline.Point) []spline.Point {
	differs := func(p spline.Point) bool {
		return !slices.Equal(p.Position, points[0].Position) || !slices.Equal(p.Velocity, points[0].Velocity)
	}
	if points[0].Time == 0 || slices.ContainsFunc(points, differs) {
		return points
	}
	return points[:1]
}

// streams is true of a request that ends in motion too soon for a moving arm to follow it to the letter.
func (r *request) streams(clock, handover time.Duration) bool {
	soon := (handover - clock).Seconds() + soonest
	if len(r.points) == 1 {
		soon = max(soon, streamPeriod)
	}
	return moves(r.points[len(r.points)-1]) && r.left(clock) <= soon
}

// steer is where the arm gets in one period of a stream, accelerating evenly towards the line that the stream's last
// point is on. That point was aimed before the handover's delay, so a curve straight through it would ring.
func (m *Machine) steer(r *request, p *plan) spline.Point {
	aim, left := r.points[len(r.points)-1], r.left(m.clock())
	position, velocity := m.origin(p)
	period, past := max(left, soonest)+streamJitter, (p.handover-m.clock()).Seconds()-left
	change, excess := make([]float64, len(position)), 1.0
	for j, limit := range m.accelerations(addedShare) {
		behind := m.model.offBy(j, aim.Position[j]+aim.Velocity[j]*past, position[j])
		change[j] = (aim.Velocity[j] + behind/positionLag - velocity[j]) * period / max(period, velocityLag)
		excess = max(excess, math.Abs(change[j])/(limit*period))
	}
	for j := range change {
		change[j] = velocity[j] + change[j]/excess
	}
	return evenlyTo(spline.Point{Position: position, Velocity: velocity}, change, period)
}

// eased steers the same way to a velocity that is within a share of the last one.
func eased(points []spline.Point, rate float64) []spline.Point {
	velocity := spline.Slowed(points[1:], rate*rateStep)[0].Velocity
	return []spline.Point{points[0], evenlyTo(points[0], velocity, points[1].Time)}
}

func evenlyTo(from spline.Point, velocity []float64, duration float64) spline.Point {
	to := spline.Point{Time: duration, Position: slices.Clone(from.Position), Velocity: velocity}
	for j := range velocity {
		to.Position[j] += (from.Velocity[j] + velocity[j]) * duration / 2
	}
	return to
}
