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

// gripper is the proxy of a GripperCommand controller.
type gripper struct {
	server *action.Server
	client *action.Client

	busy              bool         // a command is under way
	goal              *action.Goal // whose it is; nil for an agent's
	action, principal string
	since             machine.Now
	answer            *answer // the controller's; nil while it is awaited
	// letGo is the opening at which the load has left the fingers, once a place has been admitted.
	letGo float64
	// widest is the largest opening at a command since the last grasp, so that small steps add up to one.
	widest float64
	// closing is the latest grasp, until the controller has refused it or been told anything else. Its aim is an opening.
	closing *grasp
	aim     float64
	progress
	surveyed bool          // for a load from before the shield started
	expiry   time.Duration // monotonic; when the dead man halts the fingers; zero if it will not
}

// answer is how the controller ended a command.
type answer struct {
	succeeded bool
	result    msgs.GripperCommandResult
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
	if highest := m.unaimedEffort(); !closing && (command.MaxEffort <= 0 || command.MaxEffort > highest) {
		command.MaxEffort = highest
	}
	m.inTime(now, d)
	return command, proposal
}

func (m *Machine) unaimedEffort() float64 {
	return min(m.settings.Gripper.MaxForce, unaimedForce) / m.settings.Gripper.ForcePerEffort
}

func (m *Machine) grip(now machine.Now, principal string, goal *action.Goal, asked *msgs.GripperCommandGoal) {
	g := m.gripper
	m.fingersLapsed(now)
	command, closing := m.judgeGrip(now, asked.Command, &m.gripDecision)
	record := machine.Record{Time: now, Action: m.gripDecision.Action, Principal: principal, Fresh: true, Proposal: asked, Decision: &m.gripDecision}
	if !m.gripDecision.Verdict.Admits() {
		m.sink.Record(&record)
		m.last = *invalid("%s", explain(&m.gripDecision))
		goal.Finish(false, m.gripperState())
		return
	}
	moving, _ := m.halt()
	g.goal.Finish(false, m.gripperState())
	g.busy, g.goal, g.answer, g.since, g.letGo, m.last = true, goal, nil, now, math.Inf(1), outcome{}
	position, _ := m.fingers()
	switch g.widest = max(g.widest, m.opening(position)); record.Action {
	case "place":
		g.letGo = min(m.opening(position)+strokeTolerance, 1-strokeTolerance)
	case "grasp":
		g.widest = 0
	}
	if closing == nil || !m.caught() {
		g.progress = progress{seen: position, anchor: m.opening(position), anchored: m.joints.Stamp}
	}
	g.action, g.principal = record.Action, principal
	if g.closing, g.aim = closing, m.opening(command.Position); closing != nil {
		m.hold(closing.target)
	}
	record.Output = &msgs.GripperCommandGoal{Command: command}
	m.command(now, record.Output, moving)
	m.sink.Record(&record)
}

// command keeps the dead man's will right at each instant. A grasp's will comes first, since it halts whatever the
// fingers were doing; any other comes after, since it would loosen the grip that is still held.
func (m *Machine) command(now machine.Now, command msgs.Message, moving bool) {
	g, a := m.gripper, &answer{result: *m.gripperState()}
	if g.closing != nil {
		m.sink.Announce(now, "")
	} else {
		defer m.sink.Announce(now, "")
	}
	g.client.Send(now, command, &a.result, func(now machine.Now, end action.Outcome) {
		if a.succeeded, g.answer = end.Succeeded, a; !end.Accepted {
			if g.closing = nil; moving { // the controller goes on with the command before
				g.client.CancelAll()
			}
		}
		g.pressing = g.pressing || g.started && a.result.Stalled
		m.superviseGripper(now)
	})
}

func (m *Machine) hold(held *load) {
	if held != m.cell.load {
		m.cell = newCell(m.settings, m.model, held)
	}
}

// caught reports that the fingers are short of where a grasp sent them. Otherwise the load may have been left behind.
func (m *Machine) caught() bool {
	return m.gripper.closing != nil && m.cell.load != nil && m.shortOfAim()
}

func (m *Machine) gripperState() *msgs.GripperCommandResult {
	position, effort := m.fingers()
	if math.IsNaN(effort) {
		effort = 0
	}
	return &msgs.GripperCommandResult{Position: position, Effort: effort}
}
