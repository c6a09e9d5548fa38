package arm

import (
	"math"
	"time"

	"motionshield/internal/action"
	"motionshield/internal/machine"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
)

// strokeTolerance is the share of the gripper's stroke within which two positions are the same.
const strokeTolerance = 0.03

// unaimedForce is the most, in newtons, for a command that is not a grasp, and so has had no force decided for it.
// It is the stock policy's limit for a fragile object, since a step within strokeTolerance can still squeeze one.
const unaimedForce = 15

// squeezeTime is how long closing fingers must have stood to count as pressing on their load.
const squeezeTime = 300 * time.Millisecond

// gripper is the proxy of a GripperCommand controller.
type gripper struct {
	server *action.Server
	client *action.Client

	busy              bool         // the controller is working on a command
	goal              *action.Goal // whose it is; nil for an agent's
	action, principal string
	since             machine.Now
	// letGo is the opening at which the load has left the fingers, once a place has been admitted.
	letGo float64
	// widest is the largest opening at a command since the last grasp, so that small steps add up to one.
	widest float64
	// closing is the latest grasp, until the controller has refused it or been told anything else. Its aim is an opening.
	closing *grasp
	aim     float64
	// The fingers have been at an opening since a time, or since they began on a new load.
	anchor   float64
	anchored time.Duration // a stamp of the joints
}

// opening is a position of the gripper's joint as a share of its stroke: 0 closed, 1 open.
func (m *Machine) opening(position float64) float64 {
	g := m.settings.Gripper
	return (position - g.Closed) / (g.Open - g.Closed)
}

func (m *Machine) fingers() (position, effort float64) {
	return m.joints.position[m.joints.count], m.joints.effort[m.joints.count]
}

// judgeGrip cuts a command into an action by comparing it with the measured fingers, never with the last command,
// so a grasp that was refused is a grasp again when repeated. It returns what to send, and the grasp if it is one.
func (m *Machine) judgeGrip(now machine.Now, command msgs.GripperCommand, d *gate.Decision) (msgs.GripperCommand, *grasp) {
	settings, wanted := m.settings.Gripper, m.opening(command.Position)
	position, _ := m.fingers()
	loaded, opening := m.cell != nil && m.cell.load != nil, m.opening(position)
	closing := wanted < opening && (loaded || wanted < max(opening, m.gripper.widest)-strokeTolerance)
	name := "reach"
	if closing {
		name = "grasp"
	} else if loaded {
		name = "place"
	}
	if fault, obstructed := m.obstructed(); obstructed {
		d.Deny(name, fault.Rule, fault.Because)
		return command, nil
	}
	if !(math.Abs(wanted-0.5) <= 0.5+strokeTolerance && math.Abs(command.MaxEffort) < largestValue) {
		d.Deny(name, malformedRule, "The position must lie between arm.gripper.closed and open, and the effort must be finite")
		return command, nil
	}
	var proposal *grasp
	switch name {
	case "grasp":
		proposal = &grasp{m, command.MaxEffort * settings.ForcePerEffort, m.between()}
		if proposal.force <= 0 {
			proposal.force = settings.MaxForce
		}
		m.gate.Decide(proposal, m.world, d)
		force := d.Lowered(m.gate.Slot("grip_force"), proposal.force)
		if command.MaxEffort = force / settings.ForcePerEffort; force == 0 {
			d.Refuse(malformedRule, "The force is capped at zero, which the controller would take for no limit")
		}
	case "place":
		m.gate.Decide(place{m}, m.world, d)
	default:
		m.judge(m.standing(), d)
	}
	if highest := min(settings.MaxForce, unaimedForce) / settings.ForcePerEffort; !closing && (command.MaxEffort <= 0 || command.MaxEffort > highest) {
		command.MaxEffort = highest
	}
	m.inTime(now, d)
	return command, proposal
}

func (m *Machine) grip(now machine.Now, principal string, goal *action.Goal, asked *msgs.GripperCommandGoal) {
	g := m.gripper
	command, closing := m.judgeGrip(now, asked.Command, &m.gripDecision)
	record := machine.Record{Time: now, Action: m.gripDecision.Action, Principal: principal, Fresh: true, Proposal: asked, Decision: &m.gripDecision}
	if !m.gripDecision.Verdict.Admits() {
		m.sink.Record(&record)
		m.last = *invalid("%s", explain(&m.gripDecision))
		goal.Finish(false, m.gripperState())
		return
	}
	g.goal.Finish(false, m.gripperState())
	g.busy, g.goal, g.since, g.letGo, m.last = true, goal, now, math.Inf(1), outcome{}
	position, _ := m.fingers()
	switch g.widest = max(g.widest, m.opening(position)); record.Action {
	case "place":
		g.letGo = min(m.opening(position)+strokeTolerance, 1-strokeTolerance)
	case "grasp":
		g.widest = 0
	}
	if !m.caught() {
		g.anchored = m.joints.Stamp
	}
	g.action, g.principal = record.Action, principal
	if g.closing, g.aim = closing, m.opening(command.Position); closing != nil {
		m.hold(closing.target)
	}
	record.Output = &msgs.GripperCommandGoal{Command: command}
	result := m.gripperState()
	g.client.Send(now, record.Output, result, func(_ machine.Now, end action.Outcome) {
		if g.busy = false; !end.Accepted {
			g.closing = nil
		}
		goal.Finish(end.Succeeded, result)
	})
	m.sink.Record(&record)
}

func (m *Machine) hold(held *load) {
	if held != m.cell.load {
		m.cell = newCell(m.settings, m.model, held)
	}
}

// caught reports that the fingers are short of where a grasp sent them. Otherwise the load may have been left behind.
func (m *Machine) caught() bool {
	position, _ := m.fingers()
	return m.gripper.closing != nil && m.cell.load != nil && m.opening(position) > m.gripper.aim+strokeTolerance/2
}

func (m *Machine) squeezing() bool {
	return m.gripper.closing != nil && m.cell.load != nil && m.joints.Stamp-m.gripper.anchored > squeezeTime
}

// watchFingers forgets the load once the fingers have let go of it, or have shut on nothing.
func (m *Machine) watchFingers() {
	position, _ := m.fingers()
	g, opening := m.gripper, m.opening(position)
	if opening >= g.letGo || opening < strokeTolerance {
		m.hold(nil)
	}
	if math.Abs(opening-g.anchor) > strokeTolerance/2 {
		g.anchor, g.anchored = opening, m.joints.Stamp
	}
}

func (m *Machine) gripperState() *msgs.GripperCommandResult {
	position, effort := m.fingers()
	if math.IsNaN(effort) {
		effort = 0
	}
	return &msgs.GripperCommandResult{Position: position, Effort: effort}
}

// stopFingers ends a command that is under way. Fingers that have finished, or come to press on their load, are left
// alone, so a grip is kept.
func (m *Machine) stopFingers() {
	if g := m.gripper; g != nil && g.busy {
		g.busy = false
		if m.squeezing() {
			g.client.Forget()
		} else {
			g.closing = nil
			g.client.Cancel()
		}
		g.goal.Finish(false, m.gripperState())
	}
}

// superviseGripper decides a grasp again while the fingers close. Opening ones pinch nobody, so only a fault halts them.
func (m *Machine) superviseGripper(now machine.Now) {
	g, d := m.gripper, &m.gripDecision
	if g == nil || !g.busy {
		return
	} else if now.Mono-g.since.Mono > m.settings.MaxHold.Duration() {
		m.stopFingers()
		return
	}
	if fault, obstructed := m.obstructed(); obstructed {
		d.Deny(g.action, fault.Rule, fault.Because)
	} else if g.closing == nil || m.squeezing() {
		return
	} else if m.gate.Decide(g.closing, m.world, d); d.Verdict.Admits() {
		return
	}
	m.stopFingers()
	m.last = *invalid("%s", explain(d))
	m.sink.Record(&machine.Record{Time: now, Action: g.action, Principal: g.principal, Decision: d})
}
