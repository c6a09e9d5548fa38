package arm

import (
	"fmt"
	"time"

	"motionshield/internal/machine"
	"motionshield/pkg/gate"
)

// A trajectory that takes over from a moving arm changes shape when slowed, so it is measured again each time.
const joinTries = 4

// plan is an admitted curve and the share of its speed to run it at.
type plan struct {
	*reach
	rate     float64
	atRest   bool
	steered  bool          // towards a stream's point
	handover time.Duration // on the controller's clock, when a moving arm leaves its old curve for this one
}

// judge decides a reach. One that is denied gets a second hearing as a retreat; if that fails too, the first reason stands.
func (m *Machine) judge(r *reach, d *gate.Decision) (rate float64) {
	if r.retreat, r.exact, r.hopeless = false, false, false; d == &m.decision {
		m.judged = r
	}
	if m.gate.Decide(r, m.world, d); !d.Verdict.Admits() && !r.hopeless {
		r.exact = true // a remembered gap is a little short, which must not be what stops the arm
		m.gate.Decide(r, m.world, d)
	}
	if !d.Verdict.Admits() && !r.hopeless {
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

// admit decides a request from the arm's present state. It changes nothing but d, and returns nil for a denial.
func (m *Machine) admit(now machine.Now, r *request, d *gate.Decision) *plan {
	if fault, obstructed := m.obstructed(); obstructed {
		d.Deny("reach", fault.Rule, fault.Because)
		return nil
	}
	p := &plan{atRest: m.atRest()}
	if mo := m.motion; !p.atRest && (mo == nil || mo.frozen || mo.jumps != m.world.Jumps) {
		d.Deny("reach", stopFirstRule, "The arm is moving on no checked path, so it stops first")
		return nil
	} else if !p.atRest {
		p.handover = m.handover(now)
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
		if p.steered {
			points = eased(points, p.rate)
		} else {
			points = m.joinable(points, velocity, p.fastest.Speed, m.capsOf(latest))
		}
		p.reach = m.newReach(m.toRest(points), velocity)
		p.rate = m.judge(p.reach, &m.retimed)
	}
	if rule, because := m.hindrance(now, p); rule != "" && d.Verdict.Admits() {
		d.Refuse(rule, because)
	}
	if !m.inTime(now, d) {
		return nil
	}
	return p
}
