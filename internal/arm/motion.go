package arm

import (
	"fmt"
	"math"
	"time"

	"motionshield/internal/machine"
	"motionshield/pkg/msgs"
)

const (
	// The arm speeds up again once a rate this much higher has been allowed for this long, so that it does not hunt.
	speedUpRatio = 1.25
	speedUpDelay = 500 * time.Millisecond
	// trackingSamples is how many places in its window of lag the arm is compared with.
	trackingSamples = 8

	jumpReason = "ROS time went back during the motion"
)

// motion is a request that the controller is running.
type motion struct {
	course
	request *request
	jumps   int     // of the world's clock, when it started
	rate    float64 // that the schedule has or is changing to

	roomySince time.Duration // monotonic; since when a higher rate has been allowed
	roomyRate  float64       // the lowest allowed since then; zero if there is no room
	heldSince  time.Duration // monotonic; since when it has been stopped, or waiting to confirm its end

	ending  *outcome     // set once it is being stopped for good
	frozen  bool         // the arm has left the path, and has been told to hold where it is
	hold    msgs.Message // a freeze, while it is announced
	arrived bool         // the controller has reported success
}

// clock is the controller's time. Joint states count, because a simulator's /clock can lag them by 0.1 s.
func (m *Machine) clock() time.Duration { return max(m.world.Clock(), m.joints.armStamp()) }

// stopped reports that the joints were last read after the schedule had run out.
func (m *Machine) stopped(mo *motion) bool {
	return mo.frozen || mo.over(m.joints.armStamp())
}

// awaitsRest reports that a motion has nothing left to do but end once the joints are still.
func (m *Machine) awaitsRest() bool {
	if m.motion == nil || !m.stopped(m.motion) {
		return false
	}
	_, complete := m.motion.schedule.End()
	return complete || m.motion.ending != nil
}

// supervise is one monitoring step. It follows each tick and each change of the world.
func (m *Machine) supervise(now machine.Now) {
	if mo := m.motion; mo != nil {
		m.guard(now, mo)
		switch _, complete := mo.schedule.End(); {
		case mo.ending != nil:
			m.awaitRest(now, mo)
		case complete && mo.over(m.clock()):
			m.awaitArrival(mo)
		default:
			m.pace(now, mo)
		}
	}
	if m.waiting != nil {
		if _, obstructed := m.obstructed(); obstructed || m.atRest() || now.Mono-m.waiting.since > m.settings.MaxHold.Duration() {
			m.tryWaiting(now)
		}
	}
}

// guard ends a motion that cannot go on whatever the world does next.
func (m *Machine) guard(now machine.Now, mo *motion) {
	if m.noticeJump(); mo.frozen {
		return
	}
	if mo.jumps != m.jumps && mo.ending == nil {
		mo.rate, m.will = 0, nil // the schedule's times mean nothing now, so the next joint states freeze the arm
		m.abandon(now, mo, jumpRule, jumpReason)
	}
	m.lapsed(now, mo)
	if _, faulty := m.world.Check(&m.joints.Feed); !faulty {
		if reason, strayed := m.strayed(mo); strayed {
			if m.controller.Unanswered() {
				reason += "; " + m.settings.Controller + followAction + " has not answered"
			}
			m.decision.Deny("reach", trackingRule, reason)
			m.record(now, mo.request, false, m.freeze(now, mo, &outcome{msgs.TrajectoryPathToleranceViolated, reason}))
			return
		}
	}
	if fault, held := m.world.Held(); held && mo.ending == nil {
		m.abandon(now, mo, fault.Rule, fault.Because)
	}
}

// abandon ends a motion for good. Its goal is dropped, so that nothing leaps to it when the fault clears.
func (m *Machine) abandon(now machine.Now, mo *motion, rule, because string) {
	m.decision.Deny("reach", rule, because)
	m.record(now, mo.request, false, m.end(now, mo, &outcome{msgs.TrajectoryPathToleranceViolated, because}))
}

func (m *Machine) trackingWindow() time.Duration {
	return (2*m.settings.Latency + m.settings.ReactionTime).Duration()
}

// strayed compares each joint with the range that it should have crossed within the lag that the profile allows.
func (m *Machine) strayed(mo *motion) (reason string, strayed bool) {
	if mo.jumps != m.world.Jumps {
		return jumpReason, true
	}
	latest := m.joints.armStamp() + m.settings.Latency.Duration()
	for j := range m.joints.count {
		m.below[j], m.above[j] = math.Inf(1), math.Inf(1)
	}
	for i := range trackingSamples {
		mo.commanded(latest-m.trackingWindow()*time.Duration(i)/(trackingSamples-1), m.positions, nil)
		for j, measured := range m.joints.arm() {
			off := m.model.offBy(j, measured, m.positions[j])
			m.below[j], m.above[j] = min(m.below[j], -off), min(m.above[j], off)
		}
	}
	for j := range m.joints.count {
		if off := max(m.below[j], m.above[j]); off > m.settings.TrackingTolerance {
			return fmt.Sprintf("%s is %.3g off its path, limit %.3g", m.joints.names[j], off, m.settings.TrackingTolerance), true
		}
	}
	return "", false
}

// pace decides what is left of the path again, and slows, stops or resumes to match.
func (m *Machine) pace(now machine.Now, mo *motion) {
	allowed := 0.0
	if fault, blind := m.blind(); blind {
		m.decision.Deny("reach", fault.Rule, fault.Because)
	} else {
		mo.reach.from, _ = mo.schedule.At(mo.at(m.clock()) - float64(m.settings.ReactionTime))
		if rate := m.judge(mo.reach, &m.decision); m.inTime(now, &m.decision) {
			allowed = rate
			m.noteRetreat(mo.reach)
		}
	}
	if allowed < 1 && !mo.roomFor(allowed) {
		m.decision.CopyTo(&m.restraint)
	}
	var sent msgs.Message
	if allowed < mo.rate {
		sent = m.changeRate(now, mo, slack*allowed)
	} else if m.roomy(now, mo, allowed) {
		sent = m.changeRate(now, mo, mo.roomyRate)
	}
	if mo.rate == 0 && now.Mono-mo.heldSince > m.settings.MaxHold.Duration() {
		reason := fmt.Sprintf("Held for more than %v s: %s", m.settings.MaxHold, explain(&m.restraint))
		m.end(now, mo, &outcome{msgs.TrajectoryPathToleranceViolated, reason})
		m.conclude(mo.request, mo.ending)
	}
	m.record(now, mo.request, false, sent)
}

// roomFor reports that a rate is far enough above the present one to be worth changing to.
func (mo *motion) roomFor(rate float64) bool {
	return rate != mo.rate && rate >= min(1, speedUpRatio*mo.rate)
}

// roomy reports that it is time to speed up. A stopped arm resumes only from a rest that joint states confirm.
func (m *Machine) roomy(now machine.Now, mo *motion, allowed float64) bool {
	switch {
	case !mo.roomFor(allowed):
		mo.roomyRate = 0
		return false
	case mo.roomyRate == 0:
		mo.roomySince, mo.roomyRate = now.Mono, allowed
	}
	mo.roomyRate = min(mo.roomyRate, allowed)
	return now.Mono-mo.roomySince >= speedUpDelay && (mo.rate > 0 || m.atRest())
}

// end brakes a motion along its path for good, if it is still the one running. The first outcome given stands.
func (m *Machine) end(now machine.Now, mo *motion, end *outcome) (sent msgs.Message) {
	if mo.ending == nil {
		mo.ending, mo.heldSince = end, now.Mono
	}
	if mo == m.motion && mo.rate > 0 && !mo.frozen {
		mo.course = *mo.running(m.parting(now)) // a takeover that has yet to begin is called off
		return m.changeRate(now, mo, 0)
	}
	return nil
}

func (m *Machine) restConfirmed() bool {
	_, faulty := m.world.Check(&m.joints.Feed)
	return !faulty && m.atRest()
}

func (m *Machine) awaitRest(now machine.Now, mo *motion) {
	if m.restConfirmed() {
		m.finish(mo, mo.ending)
	} else if now.Mono-mo.heldSince > m.settings.MaxHold.Duration() {
		m.finish(mo, &outcome{mo.ending.code, mo.ending.reason + "; joint states have not confirmed that the arm is at rest"})
	}
}

// awaitArrival reports success only when the controller has, and the joints are at rest at the goal.
func (m *Machine) awaitArrival(mo *motion) {
	missing := ""
	for j, goal := range mo.reach.curve.Points[mo.reach.curve.Segments()].Position {
		if off := math.Abs(m.model.offBy(j, m.joints.position[j], goal)); off > m.goalTolerance(mo.request, j) {
			missing = fmt.Sprintf("%s ended %.3g from its goal", m.joints.names[j], off)
		}
	}
	if !m.restConfirmed() {
		missing = "Joint states have not confirmed that the arm is at rest"
	} else if mo.request.goal != nil && !mo.arrived {
		missing = m.settings.Controller + " has not reported a result"
	}
	patience := m.settings.MaxHold.Duration()
	if asked := mo.request.asked; asked != nil && asked.GoalTimeTolerance.Duration() > 0 {
		patience = min(patience, asked.GoalTimeTolerance.Duration()+m.settings.ReactionTime.Duration()+m.joints.MaxAge)
	}
	if end, _ := mo.schedule.End(); missing == "" {
		m.finish(mo, &outcome{})
	} else if mo.at(m.clock())-end > patience.Seconds() {
		m.finish(mo, &outcome{msgs.TrajectoryGoalToleranceViolated, missing})
	}
}

func (m *Machine) finish(mo *motion, end *outcome) {
	m.motion = nil
	m.controller.Forget()
	m.conclude(mo.request, end)
}
