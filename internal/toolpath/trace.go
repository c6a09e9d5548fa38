package toolpath

import (
	"fmt"
	"math"
	"slices"

	"motionshield/internal/geom"
)

const (
	knotSpacing      = 0.02 // m; between knots the joints move on cubics, which leave the line by far less than a millimetre
	toolAcceleration = 0.5  // m/s²
	jointRampTime    = 0.4  // s
	reachTolerance   = 1e-5 // m
	// An error of one radian in the tool's attitude counts as this many metres.
	attitudeWeight = 0.2
)

// LongestSwing, in radians, bounds the time that Swing takes. Only a joint without limits can go so far.
const LongestSwing = 100

// Knot is a point of a joint trajectory.
type Knot struct {
	Time                float64
	Positions, Velocity []float64
}

// Kinematics is where the tool is for given joint positions.
type Kinematics func(positions []float64) geom.Pose3

// mark is a moment of a move from rest to rest.
type mark struct{ time, distance, speed float64 }

// pace lists marks, at most spacing apart and with both ends of each ramp among them. The start is left out.
func pace(length, speed, acceleration, spacing float64) (marks []mark) {
	speed = min(speed, math.Sqrt(length*acceleration))
	ramp := speed * speed / (2 * acceleration)
	var last mark
	for _, end := range []mark{{distance: ramp, speed: speed}, {distance: length - ramp, speed: speed}, {distance: length}} {
		start, span := last, end.distance-last.distance
		if span < length*1e-3 && end.speed == start.speed {
			continue
		}
		for i, steps := 1.0, math.Ceil(span/spacing); i <= steps; i++ {
			next := mark{distance: start.distance + span*i/steps}
			next.speed = math.Sqrt(max(start.speed*start.speed*(1-i/steps)+end.speed*end.speed*i/steps, 0))
			next.time = last.time + 2*(next.distance-last.distance)/(last.speed+next.speed)
			marks, last = append(marks, next), next
		}
	}
	return marks
}

// Swing moves the joints in step, so that none exceeds jointRate and the tool does not exceed toolSpeed.
func (k Kinematics) Swing(from, to []float64, toolSpeed, jointRate float64) []Knot {
	const widestStep, allowance = 0.1, 1.02 // rad; and for what the tool's speed may add between samples
	at := func(share float64) []float64 { return mixed(from, 1-share, to, share) }
	change := mixed(to, 1, from, -1)
	samples := max(64, math.Ceil(largest(change)/widestStep))
	rate := min(jointRate/largest(change), 1/jointRampTime) // shares a second
	for i, before := 1.0, k(from).At; i <= samples; i++ {
		here := k(at(i / samples)).At
		rate, before = min(rate, toolSpeed/(here.Sub(before).Len()*samples*allowance)), here
	}
	knots := []Knot{{0, from, make([]float64, len(from))}}
	for _, m := range pace(1, rate, rate/jointRampTime, 1) {
		knots = append(knots, Knot{m.time, at(m.distance), mixed(change, m.speed, change, 0)})
	}
	return knots
}

// Trace moves the tool along straight lines, coming to rest at each bend. An arm of six joints or more keeps the
// tool's attitude. The whole motion is slowed until no joint exceeds jointRate.
func (place Jacobian) Trace(from []float64, waypoints []geom.Vec3, toolSpeed, jointRate float64) ([]Knot, error) {
	arm := newFollower(place, from)
	target, fastest := arm.tool, 0.0
	knots := []Knot{{0, from, make([]float64, len(from))}}
	for i, end := range waypoints {
		start, began := target.At, knots[len(knots)-1].Time
		length := end.Sub(start).Len()
		if length < 10*reachTolerance || i+1 < len(waypoints) && straight(start, end, waypoints[i+1]) {
			continue
		}
		direction := end.Sub(start).Scale(1 / length)
		for _, m := range pace(length, toolSpeed, toolAcceleration, knotSpacing) {
			target.At = start.Add(direction.Scale(m.distance))
			if !arm.reach(target) {
				return nil, fmt.Errorf("on segment %d the tool cannot reach (%.3f, %.3f, %.3f) as it is held now", i, target.At.X, target.At.Y, target.At.Z)
			}
			knot := Knot{began + m.time, slices.Clone(arm.positions), make([]float64, len(from))}
			arm.addLeastChange(knot.Velocity, arm.weighted(direction.Scale(m.speed), geom.Vec3{}))
			knots, fastest = append(knots, knot), max(fastest, largest(knot.Velocity))
		}
	}
	stretch := max(fastest/jointRate, 1)
	for i := range knots {
		knots[i].Time *= stretch
		for j := range knots[i].Velocity {
			knots[i].Velocity[j] /= stretch
		}
	}
	return knots, nil
}

func straight(a, b, c geom.Vec3) bool { return b.Sub(a).Len()+c.Sub(b).Len() <= c.Sub(a).Len()+1e-12 }

func mixed(a []float64, ofA float64, b []float64, ofB float64) []float64 {
	sum := make([]float64, len(a))
	for i := range sum {
		sum[i] = a[i]*ofA + b[i]*ofB
	}
	return sum
}

func largest(values []float64) float64 { return max(slices.Max(values), -slices.Min(values)) }
