// Package spline is the motion that joint_trajectory_controller makes of a list of waypoints, and ways to run it
// more slowly, or stop on it, without leaving its path. Times are seconds.
package spline

import (
	"math"
	"slices"
	"sort"
)

// Point is a waypoint. Velocity may be nil; Acceleration may be nil, and must be if Velocity is.
type Point struct {
	Time                             float64
	Position, Velocity, Acceleration []float64
}

// Curve joins waypoints as the controller does: by a line, a cubic or a quintic, by what both ends carry.
type Curve struct {
	Points []Point
	Joints int
	// Each of these has one entry for each joint of each segment.
	polynomials           []polynomial
	speeds, accelerations []float64 // the largest magnitudes
	travels               []float64 // a bound on the distance covered before the segment
	// Lowest and Highest are each joint's extreme positions.
	Lowest, Highest []Extreme
}

// Extreme is a value and when it occurs.
type Extreme struct{ Value, Time float64 }

// New needs at least two waypoints with finite values, each later than the last. At and Duration take the first to be at time zero.
func New(points []Point) *Curve {
	n, segments := len(points[0].Position), len(points)-1
	c := &Curve{
		Points: points, Joints: n, polynomials: make([]polynomial, n*segments),
		speeds: make([]float64, n*segments), accelerations: make([]float64, n*segments), travels: make([]float64, n*(segments+1)),
	}
	for _, position := range points[0].Position {
		c.Lowest, c.Highest = append(c.Lowest, Extreme{Value: position}), append(c.Highest, Extreme{Value: position})
	}
	for s := range segments {
		from, to := &points[s], &points[s+1]
		for j := range n {
			i, duration := s*n+j, to.Time-from.Time
			c.polynomials[i].join(from, to, j)
			start, end := Extreme{Value: from.Position[j]}, Extreme{to.Position[j], duration}
			if end.Value < start.Value {
				start, end = end, start
			}
			speed, acceleration, plain := c.polynomials[i].atEnds(duration)
			span := span{start, end, speed, acceleration}
			if !plain {
				span = c.polynomials[i].span(duration)
			}
			c.speeds[i], c.accelerations[i], c.travels[i+n] = span.speed, span.acceleration, c.travels[i]+span.speed*duration
			if span.lowest.Value < c.Lowest[j].Value {
				c.Lowest[j] = Extreme{span.lowest.Value, from.Time + span.lowest.Time}
			}
			if span.highest.Value > c.Highest[j].Value {
				c.Highest[j] = Extreme{span.highest.Value, from.Time + span.highest.Time}
			}
		}
	}
	return c
}

// Duration is the time of the last waypoint.
func (c *Curve) Duration() float64 { return c.Points[len(c.Points)-1].Time }

// Segments is the number of stretches between waypoints.
func (c *Curve) Segments() int { return len(c.Points) - 1 }

// SegmentAt is the segment in which a time falls; at a waypoint, the one that starts there.
func (c *Curve) SegmentAt(t float64) int {
	// Waypoints are usually evenly spaced.
	if s := int(t / c.Duration() * float64(c.Segments())); s >= 0 && s < c.Segments() && c.Points[s].Time <= t && t < c.Points[s+1].Time {
		return s
	}
	return sort.Search(c.Segments()-1, func(s int) bool { return c.Points[s+1].Time > t })
}

func (c *Curve) linear(segment int) bool {
	return c.Points[segment].Velocity == nil || c.Points[segment+1].Velocity == nil
}

// At writes the positions at a time, and the velocities unless that list is nil.
func (c *Curve) At(t float64, positions, velocities []float64) {
	t = max(0, min(t, c.Duration()))
	c.Within(c.SegmentAt(t), t, positions, velocities)
}

// Within is At by one segment's own polynomials, which matters at a corner.
func (c *Curve) Within(segment int, t float64, positions, velocities []float64) {
	t -= c.Points[segment].Time
	for j := range c.Joints {
		p := &c.polynomials[segment*c.Joints+j]
		if positions[j] = p.position(t); velocities != nil {
			velocities[j] = p.velocity(t)
		}
	}
}

// Bounds are each joint's largest speed and acceleration in a segment. The caller must not change them.
func (c *Curve) Bounds(segment int) (speeds, accelerations []float64) {
	from, to := segment*c.Joints, (segment+1)*c.Joints
	return c.speeds[from:to], c.accelerations[from:to]
}

// Travel writes a bound on the distance that each joint covers between two times.
func (c *Curve) Travel(from, to float64, distances []float64) {
	first, last := c.SegmentAt(from), c.SegmentAt(to)
	for j := range c.Joints {
		if first == last {
			distances[j] = c.travel(first, j, from, to)
		} else {
			between := c.travels[last*c.Joints+j] - c.travels[(first+1)*c.Joints+j]
			distances[j] = c.travel(first, j, from, c.Points[first+1].Time) + between + c.travel(last, j, c.Points[last].Time, to)
		}
	}
}

// travel is Travel within a segment. The bound from the speed in the middle is the closer where a joint starts from rest.
func (c *Curve) travel(segment, joint int, from, to float64) float64 {
	i, duration := segment*c.Joints+joint, to-from
	speed := math.Abs(c.polynomials[i].velocity((from+to)/2-c.Points[segment].Time)) + c.accelerations[i]*duration/4
	if speed > c.speeds[i] {
		speed = c.speeds[i]
	}
	return speed * duration
}

// Slowed is the same path run at a share of the speed.
func Slowed(points []Point, rate float64) []Point {
	slowed := make([]Point, len(points))
	for i, p := range points {
		slowed[i] = Point{p.Time / rate, p.Position, scaled(p.Velocity, rate), scaled(p.Acceleration, rate*rate)}
	}
	return slowed
}

func scaled(values []float64, by float64) []float64 {
	values = slices.Clone(values)
	for i := range values {
		values[i] *= by
	}
	return values
}

// Halt is the waypoint where all joints come to rest together, braking evenly from a moving one.
func Halt(from Point, accelerations []float64) Point {
	duration := ShortestStep
	for j, velocity := range from.Velocity {
		duration = max(duration, math.Abs(velocity)/accelerations[j])
	}
	rest := Point{Time: from.Time + duration, Position: slices.Clone(from.Position), Velocity: make([]float64, len(from.Position))}
	for j, velocity := range from.Velocity {
		rest.Position[j] += velocity * duration / 2
	}
	return rest
}
