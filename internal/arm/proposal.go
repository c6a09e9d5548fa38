package arm

import (
	"bytes"
	"cmp"
	"fmt"

	"motionshield/internal/machine"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
)

// propose takes a new trajectory. A well-formed one always replaces the last: at once if it is admitted from the
// moving arm, and otherwise after the arm has stopped, if it is admitted then.
func (m *Machine) propose(now machine.Now, r *request, trajectory *msgs.JointTrajectory) {
	r.since = now.Mono
	if refusal := r.read(trajectory, m.settings.Joints, m.clock()); refusal != nil {
		m.refuse(now, r, malformedRule, refusal)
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

func (m *Machine) refuse(now machine.Now, r *request, rule string, refusal *outcome) {
	m.decision.Deny("reach", rule, refusal.reason)
	m.record(now, r, true, nil)
	m.conclude(r, refusal)
}

// tryWaiting starts the waiting request if it can. A denial is final unless the arm has yet to stop.
func (m *Machine) tryWaiting(now machine.Now) {
	r := m.waiting
	if r.entry != nil && !bytes.Equal(r.entry, msgs.Append(nil, r.message)) { // the record would show one thing and the arm do another
		m.waiting = nil
		m.refuse(now, r, integrityRule, invalid("The trajectory was changed while it waited for the arm to stop"))
		return
	}
	if p := m.admit(now, r, &m.decision); p != nil {
		m.waiting = nil
		m.record(now, r, true, m.start(now, r, p))
		return
	}
	m.record(now, r, true, nil)
	if _, obstructed := m.obstructed(); obstructed || m.atRest() || now.Mono-r.since > m.settings.MaxHold.Duration() {
		m.waiting = nil
		m.conclude(r, invalid("%s", explain(&m.decision)))
	} else if r.entry == nil {
		r.entry = msgs.Append(nil, r.message)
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
