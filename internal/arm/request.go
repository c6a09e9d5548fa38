package arm

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"motionshield/internal/action"
	"motionshield/internal/spline"
	"motionshield/pkg/msgs"
)

// Limits on a trajectory.
const (
	maxPoints    = 100_000
	maxDuration  = 3600.0 // s, after retiming too
	largestValue = 1e6
)

const (
	// negligibleStep is a gap between the arm and a first point that is due at once, small enough to step across.
	negligibleStep = 2e-4
	// soonest is how soon a moving arm can be asked to be at a point of a stamped trajectory.
	soonest = 0.02
)

// request is a well-formed trajectory, copied out of its message and in the order of the profile's joints.
type request struct {
	principal string
	message   msgs.Message
	points    []spline.Point
	stamp     time.Duration // zero for "now"
	// goal and asked are nil unless it came as an action goal.
	goal      *action.Goal
	asked     *msgs.FollowJointTrajectoryGoal
	since     time.Duration // monotonic; when it arrived
	concluded bool
	entry     []byte // the message as it came, once it has had to wait
}

// outcome is how a request ends, in the terms of the action's result.
type outcome struct {
	code   int32
	reason string
}

func invalid(format string, args ...any) *outcome {
	return &outcome{msgs.TrajectoryInvalidGoal, fmt.Sprintf(format, args...)}
}

// read refuses what the controller would refuse, and what it would accept and then misread. Efforts are dropped.
func (r *request) read(t *msgs.JointTrajectory, joints []string, clock time.Duration) *outcome {
	columns := make([]int, len(joints))
	for j, name := range joints {
		if columns[j] = slices.Index(t.JointNames, name); columns[j] < 0 || len(t.JointNames) != len(joints) {
			return &outcome{msgs.TrajectoryInvalidJoints, fmt.Sprintf("The trajectory must name each of the joints %v once, and no other", joints)}
		}
	}
	if len(t.Points) == 0 || len(t.Points) > maxPoints {
		return invalid("The trajectory has %d points; it needs from 1 to %d", len(t.Points), maxPoints)
	}
	values := make([]float64, 0, 3*len(joints)*len(t.Points))
	r.points, r.stamp = make([]spline.Point, len(t.Points)), t.Header.Stamp.Duration()
	for i := range t.Points {
		from, to := &t.Points[i], &r.points[i]
		if len(from.Positions) == 0 || len(from.Accelerations) > 0 && len(from.Velocities) == 0 {
			return invalid("Point %d needs positions, and velocities too if it has accelerations", i)
		}
		lists := [3]*[]float64{&to.Position, &to.Velocity, &to.Acceleration}
		for k, list := range [3][]float64{from.Positions, from.Velocities, from.Accelerations} {
			if len(list) == 0 {
				continue
			} else if len(list) != len(joints) || slices.ContainsFunc(list, func(v float64) bool { return !(math.Abs(v) < largestValue) }) {
				return invalid("Point %d needs one finite number for each joint in each of its lists", i)
			}
			for _, column := range columns {
				values = append(values, list[column])
			}
			*lists[k] = slices.Clip(values[len(values)-len(joints):])
		}
		if to.Time = from.TimeFromStart.Duration().Seconds(); to.Time < 0 || to.Time > maxDuration || i > 0 && to.Time <= r.points[i-1].Time {
			return invalid("Point %d is due at %v s; times must rise, from 0 to at most %v s", i, to.Time, maxDuration)
		}
	}
	if over := -r.left(clock); over > 0 {
		return &outcome{msgs.TrajectoryOldHeaderTimestamp, fmt.Sprintf("By its stamp, the trajectory ended %.3g s ago", over)}
	}
	if r.goal == nil {
		r.points = withoutPadding(r.points)
	}
	return nil
}

// left is how long the request has still to run, in seconds.
func (r *request) left(clock time.Duration) float64 {
	return r.points[len(r.points)-1].Time + (cmp.Or(r.stamp, clock) - clock).Seconds()
}

// timed is the request's points with their times counted from the plan's start. A late trajectory is joined midway by
// an arm that is moving already; an arm at rest runs all of it, late.
func (m *Machine) timed(r *request, p *plan) []spline.Point {
	points, delay := slices.Clone(r.points), 0.0
	if r.stamp != 0 && p.atRest {
		delay = max(0, r.stamp-m.clock()).Seconds()
	} else if r.stamp != 0 {
		delay = (r.stamp - p.handover).Seconds()
	}
	if p.steered = !p.atRest && r.streams(m.clock(), p.handover); p.steered {
		return []spline.Point{m.steer(r, p)}
	}
	for i := range points {
		points[i].Time += delay
	}
	for !p.atRest && len(points) > 1 && (points[0].Time == 0 || r.stamp != 0 && points[0].Time < soonest) {
		points = points[1:]
	}
	if !p.atRest && points[0].Time < soonest && len(points) == 1 {
		points[0].Time = soonest
	}
	return points
}

// fromArm puts the arm's state in front of the points, as the controller does. The controller would jump to a
// first point that is due at once, so that is given the time it needs, or refused if the arm is somewhere else.
func (m *Machine) fromArm(points []spline.Point, position, velocity []float64) ([]spline.Point, *outcome) {
	here, first := slices.Clone(position), points[0]
	if first.Time <= 0 {
		step, needed := 0.0, float64(m.settings.Latency)
		for j, limit := range m.accelerations(addedShare) {
			off := math.Abs(m.model.offBy(j, first.Position[j], here[j]))
			if off > m.settings.StartTolerance {
				return nil, invalid("The first point is due at once, and %s is %.3g away from it; plan again from where the arm is",
					m.joints.names[j], off)
			}
			here[j] = first.Position[j] - m.model.offBy(j, first.Position[j], here[j])
			if step, needed = max(step, off), max(needed, math.Sqrt(12*off/limit)); first.Velocity != nil {
				needed = max(needed, 8*math.Abs(first.Velocity[j])/limit)
			}
		}
		m.unwind(points, here)
		if step <= negligibleStep && len(points) > 1 && !slices.ContainsFunc(first.Velocity, func(v float64) bool { return v != 0 }) {
			return points, nil
		}
		for i := range points {
			points[i].Time += needed - first.Time
		}
	}
	start := spline.Point{Position: position}
	if first.Velocity != nil {
		start.Velocity = velocity
	}
	if first.Acceleration != nil {
		start.Acceleration = make([]float64, len(here))
	}
	return slices.Insert(points, 0, start), nil
}

// unwind takes off the whole turns by which a planner's count for a continuous joint differs from the arm's.
func (m *Machine) unwind(points []spline.Point, planned []float64) {
	for j, measured := range m.joints.arm() {
		if turns := math.Round((planned[j] - measured) / (2 * math.Pi)); turns != 0 {
			for i := range points {
				points[i].Position = slices.Clone(points[i].Position)
				points[i].Position[j] -= 2 * math.Pi * turns
			}
		}
	}
}

// goalTolerance is how near its end the goal wants a joint, or else the profile's tracking tolerance.
func (m *Machine) goalTolerance(r *request, joint int) float64 {
	tolerance := 0.0
	if r.asked != nil {
		for _, asked := range r.asked.GoalTolerance {
			if asked.Name == m.joints.names[joint] {
				tolerance = max(0, asked.Position)
			}
		}
	}
	return cmp.Or(tolerance, m.settings.TrackingTolerance)
}
