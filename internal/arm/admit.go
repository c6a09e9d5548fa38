package arm

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"motionshield/internal/machine"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
)

// A trajectory that takes over from a moving arm changes shape when slowed, so it is measured again each time.
const joinTries = 4

// plan is an admitted curve and the share of its speed to run it at.
type plan struct {
	*reach
	rate     float64
	atRest   bool
	handover time.Duration // on the controller's clock, when a moving arm leaves its old curve for this one
}

// judge decides a reach. One that is denied gets a second hearing as a retreat; if that fails too, the first reason stands.
func (m *Machine) judge(r *reach, d *gate.Decision) (rate float64) {
	r.retreat, r.exact = false, false
	if m.gate.Decide(r, m.world, d); !d.Verdict.Admits() {
		r.exact = true // a remembered gap is a little short, which must not be what stops the arm
		m.gate.Decide(r, m.world, d)
	}
	if !d.Verdict.Admits() {
		r.retreat = true
		if m.gate.Decide(r, m.world, &m.second); m.second.Verdict.Admits() {
			m.second.CopyTo(d)
		}
	}
	if !d.Verdict.Admits() {
		return 0
	}
	if rate = m.capsOf(d).rate(r.fastest.Speed, &r.demand); !((r.curve.Duration()-r.from)/rate <= maxDuration) {
		d.Refuse(lengthRule, fmt.Sprintf("At the speed allowed, the trajectory would take more than %v s", maxDuration))
		return 0
	}
	return rate
}

// inTime denies a decision that took too long, since its evidence has aged meanwhile.
func (m *Machine) inTime(now machine.Now, d *gate.Decision) bool {
	if d.Verdict.Admits() && m.sink.Elapsed(now) > m.profile.Timing.Deadline.Duration() {
		d.Refuse(deadlineRule, "the decision took longer than timing.deadline")
	}
	return d.Verdict.Admits()
}

// atRest is true if the arm is still, and nothing that has been sent will move it.
func (m *Machine) atRest() bool { return m.joints.still() && (m.motion == nil || m.stopped(m.motion)) }

// origin is the state that a new curve starts from: the measured one at rest, and otherwise the one that the running
// motion will have at the handover.
func (m *Machine) origin(p *plan) (position, velocity []float64) {
	position, velocity = slices.Clone(m.joints.arm()), make([]float64, m.joints.count)
	if !p.atRest {
		m.motion.commanded(p.handover, position, velocity)
	}
	return position, velocity
}

// admit decides a request from the arm's present state. It changes nothing but d, and returns nil for a denial.
func (m *Machine) admit(now machine.Now, r *request, d *gate.Decision) *plan {
	if fault, obstructed := m.obstructed(); obstructed {
		d.Deny("reach", fault.Rule, fault.Because)
		return nil
	}
	p := &plan{atRest: m.atRest(), handover: m.delivery(now) + handoverAllowance}
	if mo := m.motion; !p.atRest && (mo == nil || mo.frozen || mo.jumps != m.world.Jumps) {
		d.Deny("reach", stopFirstRule, "The arm is moving on no checked path, so it stops first")
		return nil
	} else if !p.atRest {
		p.handover = max(p.handover, mo.epoch)
	}
	position, velocity := m.origin(p)
	points, refusal := m.fromArm(m.timed(r, p), position, velocity)
	if refusal != nil {
		d.Deny("reach", startRule, refusal.reason)
		return nil
	}
	p.reach = m.newReach(m.toRest(points), velocity)
	p.rate = m.judge(p.reach, d)
	for try, latest := 0, d; !p.atRest && p.rate > 0 && p.rate < 1 && try < joinTries; try, latest = try+1, &m.retimed {
		points = m.joinable(points, velocity, p.fastest.Speed, m.capsOf(latest))
		p.reach = m.newReach(m.toRest(points), velocity)
		p.rate = m.judge(p.reach, &m.retimed)
	}
	if d.Verdict.Admits() && !p.atRest && p.rate < 1 {
		d.Refuse(stopFirstRule, "The arm cannot join this trajectory at its present speed, so it stops first")
	} else if d.Verdict.Admits() && !p.atRest && m.delivery(now) > p.handover {
		d.Refuse(stopFirstRule, "The trajectory took too long to check for a moving arm to join it, so the arm stops first")
	}
	if !m.inTime(now, d) {
		return nil
	}
	return p
}

// propose takes a new trajectory. A well-formed one always replaces the last: at once if it is admitted from the
// moving arm, and otherwise after the arm has stopped, if it is admitted then.
func (m *Machine) propose(now machine.Now, r *request, trajectory *msgs.JointTrajectory) {
	r.since = now.Mono
	if refusal := r.read(trajectory, m.settings.Joints, m.clock()); refusal != nil {
		m.malformed(now, r, refusal)
		return
	}
	replaced := invalid("A new trajectory took its place")
	if m.waiting != nil {
		m.conclude(m.waiting, replaced)
	}
	old := m.motion
	if old != nil {
		m.guard(now, old)
	}
	m.waiting = r
	m.tryWaiting(now)
	if old != nil {
		m.end(now, old, replaced)
		m.conclude(old.request, old.ending)
	}
}

func (m *Machine) malformed(now machine.Now, r *request, refusal *outcome) {
	m.decision.Deny("reach", malformedRule, refusal.reason)
	m.record(now, r, true, nil)
	m.conclude(r, refusal)
}

// tryWaiting starts the waiting request if it can. A denial is final unless the arm has yet to stop.
func (m *Machine) tryWaiting(now machine.Now) {
	r := m.waiting
	if p := m.admit(now, r, &m.decision); p != nil {
		m.waiting = nil
		m.record(now, r, true, m.start(now, r, p))
		return
	}
	m.record(now, r, true, nil)
	if _, obstructed := m.obstructed(); obstructed || m.atRest() || now.Mono-r.since > m.settings.MaxHold.Duration() {
		m.waiting = nil
		m.conclude(r, invalid("%s", explain(&m.decision)))
	}
}

// conclude reports how a request ended, unless that has been done.
func (m *Machine) conclude(r *request, end *outcome) {
	if r.concluded {
		return
	}
	r.concluded, m.last = true, *end
	r.goal.Finish(end.code == msgs.TrajectorySuccessful, &msgs.FollowJointTrajectoryResult{ErrorCode: end.code, ErrorString: end.reason})
}

// explain is a decision's reason, with the link, time and point if it has them.
func explain(d *gate.Decision) string {
	packet := d.Packet()
	c := packet.Counterexample
	if c == nil || c.Link == "" {
		return packet.Reason()
	}
	place := c.Link
	if other := cmp.Or(c.Zone, c.Object); other != "" {
		place += " and " + other
	}
	if packet.Action == "reach" {
		place += fmt.Sprintf(", %.2f s in", c.Time)
	}
	return fmt.Sprintf("%s: %s, at (%.3f, %.3f, %.3f)", packet.Reason(), place, c.Point[0], c.Point[1], c.Point[2])
}
