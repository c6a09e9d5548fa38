package arm

import (
	"cmp"
	"math"
	"time"

	"motionshield/internal/action"
	"motionshield/internal/machine"
	"motionshield/internal/spline"
	"motionshield/pkg/msgs"
)

// delivery is when, on its own clock, the controller is sure to have a message that is sent now.
func (m *Machine) delivery(now machine.Now) time.Duration {
	return m.clock() + m.sink.Elapsed(now) + m.settings.Latency.Duration()
}

// parting is the soonest that the arm can leave its course: the dead man may have to stand in for the shield first.
func (m *Machine) parting(now machine.Now) time.Duration { return m.delivery(now) + machine.Grace }

// start hands an admitted plan to the controller.
//
// It is always stamped, so the controller runs the very curve that was checked at a time that is known, and a later
// change of pace joins it without a step. An arm at rest waits for the stamp. A moving arm is sent its old curve up to
// the handover and the new one from there, so it does the same whenever the message arrives.
func (m *Machine) start(now machine.Now, r *request, p *plan) msgs.Message {
	mo := &motion{
		course: course{reach: p.reach, schedule: spline.Steady(p.curve, p.rate), epoch: p.handover}, request: r, jumps: m.world.Jumps, rate: p.rate,
	}
	if p.rate < 1 {
		m.decision.CopyTo(&m.restraint)
	}
	if m.noteRetreat(p.reach); !p.atRest {
		before := m.motion.course
		mo.before, m.motion = &before, mo
		mo.running(m.clock() - m.trackingWindow() - m.joints.MaxAge).before = nil
		return m.send(now, mo, m.trajectory(mo.remainder(m.clock())), false)
	}
	mo.epoch, m.motion = m.parting(now), mo
	return m.send(now, mo, m.trajectory(mo.epoch, spline.Slowed(p.curve.Points, p.rate)), false)
}

// changeRate keeps to the old schedule for as long as the new one may take to arrive.
func (m *Machine) changeRate(now machine.Now, mo *motion, rate float64) msgs.Message {
	if m.lapsed(now, mo) { // during the decision that led here
		return nil
	}
	from := m.parting(now)
	if mo.rate, mo.roomyRate = rate, 0; rate == 0 {
		mo.heldSince = now.Mono
	}
	mo.schedule = mo.schedule.Changed(mo.at(from), rate, m.model.Limits.Acceleration)
	_, held := m.world.Held() // the node may be about to exit
	return m.send(now, mo, m.rest(mo, from), held && mo.request.goal != nil)
}

// rest is what is left of a motion, for the controller to have by a time.
func (m *Machine) rest(mo *motion, arrival time.Duration) *msgs.JointTrajectory {
	stamp, points := mo.remainder(m.clock())
	if _, complete := mo.schedule.End(); !complete || mo.over(arrival) {
		points = holding(points, (arrival - stamp).Seconds())
	}
	return m.trajectory(stamp, points)
}

// freeze holds an arm that has left its path where it is. It brakes from the measured velocity, but from no more
// than was commanded, so that a spike in that cannot fling the arm.
func (m *Machine) freeze(now machine.Now, mo *motion, end *outcome) msgs.Message {
	here := spline.Point{Position: m.joints.arm(), Velocity: make([]float64, m.joints.count)}
	for j, highest := range mo.reach.demand.Speeds {
		if velocity := m.joints.velocity[j]; math.Abs(velocity) <= highest {
			here.Velocity[j] = velocity
		}
	}
	rest := spline.Halt(here, m.accelerations(maxAccelerationShare))
	rest.Time = max(rest.Time, machine.TickPeriod.Seconds())
	mo.frozen, mo.rate = true, 0
	m.end(now, mo, end)
	hold := m.trajectory(0, []spline.Point{rest})
	mo.hold = hold
	defer func() { mo.hold = nil }()
	return m.send(now, mo, hold, m.controller.Unanswered()) // another goal may be lost too
}

func (m *Machine) trajectory(stamp time.Duration, points []spline.Point) *msgs.JointTrajectory {
	t := &msgs.JointTrajectory{
		Header: msgs.Header{Stamp: msgs.TimeOf(stamp)}, JointNames: m.settings.Joints, Points: make([]msgs.JointTrajectoryPoint, len(points)),
	}
	for i, p := range points {
		t.Points[i] = msgs.JointTrajectoryPoint{
			Positions: p.Position, Velocities: p.Velocity, Accelerations: p.Acceleration,
			TimeFromStart: msgs.TimeOf(time.Duration(math.Round(p.Time * 1e9))),
		}
	}
	return t
}

// send changes the arm's course. A stop that must not be lost as a goal also goes by topic; the copies' order does not matter.
func (m *Machine) send(now machine.Now, mo *motion, t *msgs.JointTrajectory, alsoByTopic bool) msgs.Message {
	if !m.announce(now) {
		return nil
	}
	if alsoByTopic {
		m.sink.Publish(m.settings.TrajectoryTopic(), t)
	}
	m.transmit(now, mo, t)
	return t
}

// transmit uses the interface that the request came by, unless a message on the topic could overtake a goal. A stop is a new goal,
// never a cancel, which holds without a ramp.
func (m *Machine) transmit(now machine.Now, mo *motion, t *msgs.JointTrajectory) {
	asked := mo.request.asked
	if asked == nil && !m.controller.Unanswered() {
		m.controller.Forget()
		m.sink.Publish(m.settings.TrajectoryTopic(), t)
		return
	}
	goal := &msgs.FollowJointTrajectoryGoal{Trajectory: *t}
	if _, complete := mo.schedule.End(); complete && !mo.frozen && asked != nil {
		goal.PathTolerance, goal.GoalTolerance, goal.GoalTimeTolerance = asked.PathTolerance, asked.GoalTolerance, asked.GoalTimeTolerance
	}
	var result msgs.FollowJointTrajectoryResult
	stops := mo.rate == 0
	mo.arrived = false
	m.controller.Send(now, goal, &result, func(now machine.Now, end action.Outcome) {
		if mo.arrived = end.Succeeded && result.ErrorCode == msgs.TrajectorySuccessful; !mo.arrived && mo.ending == nil {
			m.controllerFailed(now, mo, end.Accepted, &result)
		}
		if !end.Accepted && stops {
			m.sink.Publish(m.settings.TrajectoryTopic(), t)
		}
		m.supervise(now)
	})
}

// controllerFailed passes on the controller's own result. A controller that gives up holds the arm itself; one
// that refuses a goal goes on with the last, which must then be stopped.
func (m *Machine) controllerFailed(now machine.Now, mo *motion, accepted bool, result *msgs.FollowJointTrajectoryResult) {
	end := invalid("%s refused the goal; is it active, and are its joints those of the profile?", m.settings.Controller)
	var sent msgs.Message
	if accepted {
		end = invalid("%s ended the goal: %s", m.settings.Controller, cmp.Or(result.ErrorString, "it gave no reason"))
		end.code, mo.frozen, mo.rate = cmp.Or(result.ErrorCode, end.code), true, 0
		m.end(now, mo, end)
	} else if mo.rate == 0 { // a pause, which goes by topic instead; the joint states that a freeze needs may be stale
		m.end(now, mo, end)
	} else {
		sent = m.freeze(now, mo, end)
	}
	m.decision.Deny("reach", controllerRule, end.reason)
	m.record(now, mo.request, false, sent)
}

func (m *Machine) feedback(mo *motion) {
	n := m.joints.count
	desired := msgs.JointTrajectoryPoint{Positions: make([]float64, n), Velocities: make([]float64, n)}
	actual := msgs.JointTrajectoryPoint{Positions: m.joints.arm(), Velocities: m.joints.velocity[:n]}
	along, _ := mo.schedule.At(mo.at(m.joints.armStamp()))
	mo.commanded(m.joints.armStamp(), desired.Positions, desired.Velocities)
	desired.TimeFromStart = msgs.TimeOf(time.Duration(along * 1e9))
	off := msgs.JointTrajectoryPoint{Positions: make([]float64, n), Velocities: make([]float64, n)}
	for j := range n {
		off.Positions[j] = m.model.offBy(j, desired.Positions[j], actual.Positions[j])
		off.Velocities[j] = desired.Velocities[j] - actual.Velocities[j]
	}
	mo.request.goal.Feedback(&msgs.FollowJointTrajectoryFeedback{
		Header: msgs.Header{Stamp: msgs.TimeOf(m.joints.armStamp())}, JointNames: m.settings.Joints, Desired: desired, Actual: actual, Error: off,
	})
}
