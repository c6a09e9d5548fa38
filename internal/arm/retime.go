package arm

import (
	"math"
	"slices"

	"motionshield/internal/spline"
	"motionshield/pkg/gate"
)

const (
	// slack aims under a cap, so that the next small change of it needs no new trajectory.
	slack = 0.9
	// The rates tried for joining a moving arm fall by this factor, as far as the least.
	rateStep, leastRate = 0.98, 0.01
	// An added start or stop uses this share of the acceleration limit, so that it does not cause a retiming itself.
	addedShare = 0.8
	// restingSpeed is the final velocity above which the controller refuses a trajectory.
	restingSpeed = 1e-7
)

// caps are the limits that a decision puts on a reach.
type caps struct{ speed, velocityShare, accelerationShare float64 }

func (m *Machine) capsOf(d *gate.Decision) caps {
	capOf := func(fact string, otherwise float64) float64 {
		if highest, capped := d.Cap(m.gate.Slot(fact)); capped {
			return highest
		}
		return otherwise
	}
	return caps{capOf("speed", math.Inf(1)), capOf("velocity_share", 1), capOf("acceleration_share", maxAccelerationShare)}
}

// rate is the largest share of a curve's speed that keeps within the caps.
func (c caps) rate(speed float64, demand *spline.Demand) float64 {
	share := func(highest, value float64) float64 {
		if value > highest {
			return highest / value
		}
		return 1
	}
	return min(share(c.speed, speed), share(c.velocityShare, demand.Velocity.Value),
		math.Sqrt(share(c.accelerationShare, demand.Acceleration.Value)), share(c.accelerationShare, demand.Corner.Value))
}

// joinable slows the points after the first, which is a moving arm, as little as lets the arm follow them.
// The first segment changes shape with the rate, and can ask more of the joints at a lower one, so rates are tried in turn.
func (m *Machine) joinable(points []spline.Point, entry []float64, speed float64, c caps) []spline.Point {
	var later spline.Demand
	if len(points) > 2 {
		later = spline.New(points[1:]).Demand(m.model.Limits, entry)
		later.Corner = spline.Share{}
	}
	rate := c.rate(speed/slack, &later)
	for ; rate > leastRate; rate *= rateStep {
		slowed := slices.Concat(points[:1], spline.Slowed(points[1:2], rate))
		if len(points) == 2 {
			slowed = m.toRest(slowed)
		}
		first := spline.New(slowed).Demand(m.model.Limits, entry)
		if points[1].Velocity != nil {
			first.Corner = spline.Share{} // its end is no corner
		}
		if c.rate(0, &first) == 1 {
			break
		}
	}
	return slices.Concat(points[:1], spline.Slowed(points[1:], rate))
}

// toRest adds a stop to points that end in motion, as a stream's do. If no more follow, the arm brakes on a path that was checked.
func (m *Machine) toRest(points []spline.Point) []spline.Point {
	last := points[len(points)-1]
	if !slices.ContainsFunc(last.Velocity, func(v float64) bool { return math.Abs(v) > restingSpeed }) {
		return points
	}
	return append(slices.Clip(points), spline.Halt(last, m.accelerations(addedShare)))
}

func (m *Machine) accelerations(share float64) []float64 {
	limits := slices.Clone(m.model.Limits.Acceleration)
	for j := range limits {
		limits[j] *= share
	}
	return limits
}
