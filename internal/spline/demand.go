package spline

import "math"

// CornerTime is how long a servo is taken to spend on a jump in velocity, such as the corner between two lines.
const CornerTime = 0.1

// Limits holds a positive bound for each joint.
type Limits struct{ Velocity, Acceleration []float64 }

// Share is the largest part of its limit that any joint uses, and where.
type Share struct {
	Value          float64
	Joint, Segment int
}

func (s *Share) raise(value float64, joint, segment int) {
	if value > s.Value || math.IsNaN(value) {
		*s = Share{value, joint, segment}
	}
}

// Demand is what a curve asks of the joints. Run at a share of its speed, it asks for that share of the
// velocity, for at most that share of the corners, and for its square of the acceleration.
type Demand struct {
	Velocity, Acceleration Share
	// Corner is the acceleration needed where the velocity jumps, at the start and the end too.
	Corner Share
	Speeds []float64 // each joint's highest
	spinUp float64   // the longest time that any joint would need to reach its top speed from rest
}

// Demand measures the curve for an arm that enters it at some velocities.
func (c *Curve) Demand(limits Limits, entry []float64) Demand {
	d := Demand{Speeds: make([]float64, c.Joints)}
	for s := range c.Segments() {
		speeds, accelerations := c.Bounds(s)
		for j := range c.Joints {
			d.Velocity.raise(speeds[j]/limits.Velocity[j], j, s)
			d.Acceleration.raise(accelerations[j]/limits.Acceleration[j], j, s)
			d.Speeds[j] = max(d.Speeds[j], speeds[j])
		}
	}
	for j, speed := range d.Speeds {
		d.spinUp = max(d.spinUp, speed/limits.Acceleration[j])
	}
	for s, point := range c.Points {
		if s > 0 && s < c.Segments() && !c.linear(s-1) && !c.linear(s) {
			continue
		}
		spread := CornerTime
		if s > 0 && s < c.Segments() { // corners that follow closely must each be done before the next
			spread = min(spread, (c.Points[s+1].Time-c.Points[s-1].Time)/2)
		}
		for j := range c.Joints {
			before, after := entry[j], 0.0
			if s > 0 {
				before = c.polynomials[(s-1)*c.Joints+j].velocity(point.Time - c.Points[s-1].Time)
			}
			if s < c.Segments() {
				after = c.polynomials[s*c.Joints+j].velocity(0)
			}
			d.Corner.raise(math.Abs(after-before)/spread/limits.Acceleration[j], j, min(s, c.Segments()-1))
		}
	}
	return d
}

// StoppableRate is the highest rate from which a Schedule is sure to stop on the curve within a time. What the curve's
// own bends use of the acceleration limit is not there for braking, so the rate obeys k' = -(1 - share k²) / spinUp.
func (d *Demand) StoppableRate(within float64) float64 {
	if within -= 2 * rampStep; within <= 0 {
		return 0
	}
	bend := math.Sqrt(max(d.Acceleration.Value, 1e-12))
	return math.Tanh(bend*within/d.spinUp) / bend
}
