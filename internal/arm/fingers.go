package arm

import (
	"math"
	"time"

	"motionshield/internal/machine"
	"motionshield/pkg/msgs"
)

const (
	// squeezeTime is how long fingers that have closed must stand to count as pressing on their load.
	squeezeTime = 300 * time.Millisecond
	// startTime is the same for fingers that have not moved, which may be slow to start or have begun in contact.
	startTime = 2 * time.Second

	fingersLapseReason = "The shield's heartbeat lapsed, so the dead man halted the fingers"
)

// progress is what joint states have shown of the fingers since they began on a new load.
type progress struct {
	seen float64 // their last good position
	// They have been at an opening since a stamp of the joints.
	anchor   float64
	anchored time.Duration

	started  bool // they have closed
	pressing bool // they have stood for long enough
}

// watchFingers follows a grasp, and forgets the load once the fingers have let go of it, or have shut on nothing.
func (m *Machine) watchFingers(now machine.Now) {
	m.fingersLapsed(now)
	g := m.gripper
	g.seen, _ = m.fingers()
	opening, stamp := m.opening(g.seen), m.joints.stamps[m.joints.count]
	if m.inheritLoad(opening); opening >= g.letGo || opening < strokeTolerance {
		m.hold(nil)
	}
	switch moved, stood := opening-g.anchor, stamp-g.anchored; {
	case math.Abs(moved) > strokeTolerance/2:
		if moved < 0 && g.closing != nil && !g.started {
			if g.started = true; !g.busy { // they were taken to have begun in contact
				g.busy, g.since = true, now
			}
		}
		g.anchor, g.anchored, g.pressing = opening, stamp, false
	case stood < 0: // the clock has gone back
		g.anchored = stamp
	case stood > startTime || g.started && stood > squeezeTime:
		g.pressing = true
	}
	m.settleFingers(now)
}

// inheritLoad takes fingers that are found partly closed on something graspable to hold it, since a grip outlasts a crash.
func (m *Machine) inheritLoad(opening float64) {
	if m.gripper.surveyed {
		return
	} else if _, blind := m.blind(); blind {
		return
	}
	m.gripper.surveyed = true
	if held := m.atFingers(); held != nil && held.Graspable && opening < 1-strokeTolerance {
		m.hold(held)
	}
}

func (g *gripper) squeezing() bool { return g.closing != nil && g.pressing }

// settleFingers passes on the controller's result once the fingers bear it out. The controller reports success short
// of the goal, and a stall before a slow gripper has started; in both cases they close on.
func (m *Machine) settleFingers(now machine.Now) {
	g := m.gripper
	if !g.busy || g.answer == nil {
		return
	}
	if g.closing == nil || g.pressing || !m.shortOfAim() {
		g.busy = false
		m.sink.Announce(now, "") // the client may lift at once, so the dead man must first know to keep the grip
		g.goal.Finish(g.answer.succeeded, &g.answer.result)
	}
}

func (m *Machine) shortOfAim() bool {
	return m.opening(m.gripper.seen) > m.gripper.aim+strokeTolerance/2
}

// halt is what would stop the fingers now. Those that have finished, or come to press on their load, are left alone,
// so a grip is kept. A cancel does nothing once the controller has a result, so closing ones are also sent to where they are.
func (m *Machine) halt() (cancel bool, goal msgs.Message) {
	g := m.gripper
	if cancel = g.busy && !g.squeezing(); cancel && g.closing != nil {
		goal = &msgs.GripperCommandGoal{Command: msgs.GripperCommand{Position: g.seen, MaxEffort: m.unaimedEffort()}}
	}
	return cancel, goal
}

// fingersWill is halt, for the dead man.
func (m *Machine) fingersWill(now machine.Now) (cancel bool, goal msgs.Message) {
	g := m.gripper
	if cancel, goal = m.halt(); m.fingersOverdue(now) { // the next event takes that up
		return cancel, goal
	}
	if g.expiry = 0; cancel {
		g.expiry = m.expiry(now)
	}
	return cancel, goal
}

func (m *Machine) fingersOverdue(now machine.Now) bool {
	return m.gripper.expiry != 0 && now.Mono+m.sink.Elapsed(now) > m.gripper.expiry
}

// fingersLapsed ends a command that the dead man has halted, before the standing fingers can pass for a grip.
func (m *Machine) fingersLapsed(now machine.Now) {
	if g := m.gripper; m.fingersOverdue(now) {
		if g.expiry = 0; g.busy {
			m.gripDecision.Deny(g.action, lapseRule, fingersLapseReason)
			m.denyFingers(now)
		}
	}
}

// stopFingers ends a command that is under way.
func (m *Machine) stopFingers(now machine.Now) {
	g := m.gripper
	if g == nil || !g.busy {
		return
	}
	cancel, goal := m.halt()
	if g.busy, g.answer = false, (&answer{}); cancel {
		g.closing = nil
		g.client.Cancel()
	}
	if goal != nil {
		g.client.Send(now, goal, nil, nil)
	}
	g.client.Forget()
	g.goal.Finish(false, m.gripperState())
}

// superviseGripper decides a grasp again while the fingers close. Opening ones pinch nobody, so only a fault halts them.
func (m *Machine) superviseGripper(now machine.Now) {
	g, d := m.gripper, &m.gripDecision
	if g == nil {
		return
	}
	m.fingersLapsed(now)
	if m.settleFingers(now); !g.busy {
		return
	} else if now.Mono-g.since.Mono > m.settings.MaxHold.Duration() {
		m.stopFingers(now)
		return
	}
	if fault, obstructed := m.obstructed(); obstructed {
		d.Deny(g.action, fault.Rule, fault.Because)
	} else if g.closing == nil || g.squeezing() {
		return
	} else if m.gate.Decide(g.closing, m.world, d); d.Verdict.Admits() {
		return
	}
	m.denyFingers(now)
}

func (m *Machine) denyFingers(now machine.Now) {
	g, d := m.gripper, &m.gripDecision
	m.stopFingers(now)
	m.last = *invalid("%s", explain(d))
	m.sink.Record(&machine.Record{Time: now, Action: g.action, Principal: g.principal, Decision: d})
}
