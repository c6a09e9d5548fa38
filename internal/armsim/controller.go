package armsim

import (
	"slices"
	"time"

	"motionshield/pkg/msgs"
)

// Controller behaves as joint_trajectory_controller does. It interpolates by Hermite basis functions, and so shares
// no arithmetic with the shield that it is used to judge.
type Controller struct {
	// Position and Velocity are what it commands.
	Position, Velocity []float64
	// Received is every trajectory that it has been sent.
	Received []msgs.JointTrajectory
	// TakesMovingEnd is allow_nonzero_velocity_at_trajectory_end, which Humble sets and Jazzy does not.
	TakesMovingEnd bool

	points []msgs.JointTrajectoryPoint // timed on the ROS clock, starting with the state on arrival
}

// Running reports whether a trajectory is under way.
func (c *Controller) Running() bool { return c.points != nil }

// Take replaces the trajectory, starting from a measured state. It refuses one that is empty, over or still moving at its end.
func (c *Controller) Take(now time.Duration, t *msgs.JointTrajectory, position, velocity []float64) bool {
	c.Received = append(c.Received, *t)
	start := t.Header.Stamp.Duration()
	if start == 0 {
		start = now
	}
	if len(t.Points) == 0 {
		return false
	}
	last := t.Points[len(t.Points)-1]
	if start+last.TimeFromStart.Duration() < now || !c.TakesMovingEnd && slices.ContainsFunc(last.Velocities, func(v float64) bool { return v*v > 1e-14 }) {
		return false
	}
	points := []msgs.JointTrajectoryPoint{{
		Positions: slices.Clone(position), Velocities: slices.Clone(velocity), Accelerations: make([]float64, len(position)),
		TimeFromStart: msgs.TimeOf(now),
	}}
	for i, p := range t.Points {
		if i > 0 && p.TimeFromStart.Duration() <= t.Points[i-1].TimeFromStart.Duration() {
			return false
		}
		p.TimeFromStart = msgs.TimeOf(start + p.TimeFromStart.Duration())
		points = append(points, p)
	}
	c.points = points
	return true
}

// Update works out what it commands at a time.
func (c *Controller) Update(now time.Duration) {
	for len(c.points) > 1 && c.points[1].TimeFromStart.Duration() <= now {
		c.points = c.points[1:]
	}
	if len(c.points) < 2 {
		if clear(c.Velocity); c.points != nil {
			copy(c.Position, c.points[0].Positions)
		}
		c.points = nil
		return
	}
	a, b := &c.points[0], &c.points[1]
	if now < a.TimeFromStart.Duration() { // the clock has gone back
		clear(c.Velocity)
		return
	}
	span := (b.TimeFromStart.Duration() - a.TimeFromStart.Duration()).Seconds()
	u := (now - a.TimeFromStart.Duration()).Seconds() / span
	const h = 1e-5
	for j := range c.Position {
		c.Position[j] = hermite(a, b, j, span, u)
		c.Velocity[j] = (hermite(a, b, j, span, u+h) - hermite(a, b, j, span, u-h)) / (2 * h * span)
	}
}

func hermite(a, b *msgs.JointTrajectoryPoint, j int, span, u float64) float64 {
	w, rise := 1-u, b.Positions[j]-a.Positions[j]
	switch {
	case len(a.Velocities) == 0 || len(b.Velocities) == 0:
		return a.Positions[j] + rise*u
	case len(a.Accelerations) == 0 || len(b.Accelerations) == 0:
		return a.Positions[j] + rise*u*u*(3-2*u) + span*u*w*(a.Velocities[j]*w-b.Velocities[j]*u)
	}
	return a.Positions[j] + rise*u*u*u*(10-15*u+6*u*u) +
		span*u*w*(a.Velocities[j]*w*w*(1+3*u)-b.Velocities[j]*u*u*(1+3*w)) +
		span*span*u*u*w*w*(a.Accelerations[j]*w+b.Accelerations[j]*u)/2
}
