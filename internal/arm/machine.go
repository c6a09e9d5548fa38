// Package arm stands in front of an arm's trajectory and gripper controllers. It admits a trajectory only if the
// whole curve is safe, keeps deciding what is left of it, and slows or stops the arm along its path.
package arm

import (
	"fmt"
	"math"
	"slices"

	"motionshield/internal/action"
	"motionshield/internal/clearance"
	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
	"motionshield/pkg/perception"
)

// Machine is the state machine of an arm.
type Machine struct {
	profile  *profile.Profile
	settings *profile.Arm
	world    *perception.WorldState
	sink     machine.Sink
	gate     *gate.Gate

	model   *Model // nil until the description has been read
	noModel string // why
	cell    *cell

	joints  joints
	objects *objects           // nil without a source
	cloud   *cloud             // nil without a source
	feeds   []*perception.Feed // every source but the joints
	jumps   int                // of the world's clock, that these have been voided for

	server     *action.Server
	controller *action.Client
	gripper    *gripper // nil without one
	motion     *motion  // nil while idle
	will       *will    // nil if the dead man has none
	announced  *will    // that went before the latest command
	waiting    *request // until the arm has stopped
	last       outcome
	// retreatOrigin is the joint positions where the present run of retreats began; nil if there is none.
	retreatOrigin []float64

	decision, gripDecision gate.Decision
	judged                 *reach        // that the decision was last measured on
	restraint              gate.Decision // the latest that kept the motion below its full speed

	// Scratch memory.
	second, retimed, dryRun gate.Decision
	search                  clearance.Search
	positions, below, above []float64
	posture                 kinematics.Posture
	inHand                  func(*kinematics.Part) bool
}

// New reads the URDF if the profile names a file. Otherwise the arm is held until its description arrives.
func New(p *profile.Profile, world *perception.WorldState, sink machine.Sink) (*Machine, error) {
	a, n := p.Arm, len(p.Arm.Joints)
	m := &Machine{
		profile: p, settings: a, world: world, sink: sink, noModel: "nothing has arrived on " + a.DescriptionTopic,
		positions: make([]float64, n), below: make([]float64, n), above: make([]float64, n),
	}
	if m.joints = newJoints(a); a.Gripper != nil {
		m.gripper = &gripper{letGo: math.Inf(1)}
	}
	if p.People != nil && p.People.Type == profile.MovingReturns {
		return nil, fmt.Errorf("%s: an arm needs a tracker of people; people.type %s serves only a base", p.File.Name, p.People.Type)
	} else if p.People != nil {
		m.feeds = append(m.feeds, &world.Tracker)
	}
	if a.Objects != nil {
		m.objects = &objects{Feed: perception.Feed{Topic: a.Objects.Topic, MaxAge: a.Objects.MaxAge.Duration()}}
		m.feeds = append(m.feeds, &m.objects.Feed)
	}
	if a.Cloud != nil {
		m.cloud = newCloud(p)
		m.feeds = append(m.feeds, &m.cloud.Feed)
	}
	m.makeActions()
	if a.URDF != "" {
		model, err := LoadModel(p, "")
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.File.Name, err)
		}
		m.UseModel(model)
	}
	return m, nil
}

// UseModel gives the arm its body. A model is slow to make, so simulations of one arm may share it.
func (m *Machine) UseModel(model *Model) {
	m.model, m.cell, m.inHand = model, newCell(m.settings, model, nil), model.inHand
}

// UseGate implements machine.Machine.
func (m *Machine) UseGate(g *gate.Gate) { m.gate = g }

// Redecide implements machine.Machine.
func (m *Machine) Redecide(now machine.Now) {
	m.supervise(now)
	m.superviseGripper(now)
}

// Tick implements machine.Machine.
func (m *Machine) Tick(now machine.Now) {
	m.Redecide(now)
	if mo := m.motion; mo != nil && mo.request.goal != nil && !mo.request.concluded {
		m.feedback(mo)
	}
	if g := m.gripper; g != nil && g.busy && g.goal != nil {
		g.goal.Feedback((*msgs.GripperCommandFeedback)(m.gripperState()))
	}
}

// record leaves the proposal out of a decision that is only made again, since it may be very long.
func (m *Machine) record(now machine.Now, r *request, fresh bool, sent msgs.Message) {
	record := machine.Record{Time: now, Action: "reach", Principal: r.principal, Fresh: fresh, Output: sent, Decision: &m.decision}
	if fresh {
		record.Proposal = r.message
	}
	m.sink.Record(&record)
}

// Propose takes a trajectory as if it had come on the topic. A dry run decides it and does nothing else.
// The decision lasts until the next event.
func (m *Machine) Propose(now machine.Now, principal string, trajectory *msgs.JointTrajectory, dryRun bool) *gate.Decision {
	r := &request{principal: principal, message: trajectory}
	if !dryRun {
		m.propose(now, r, trajectory)
		return &m.decision
	}
	if refusal := r.read(trajectory, m.settings.Joints, m.clock()); refusal != nil {
		m.dryRun.Deny("reach", malformedRule, refusal.reason)
	} else {
		m.admit(now, r, &m.dryRun)
	}
	return &m.dryRun
}

// Grip is Propose for the gripper: it closes with a force in newtons, or opens.
func (m *Machine) Grip(now machine.Now, principal string, closed bool, force float64, dryRun bool) *gate.Decision {
	g := m.settings.Gripper
	if g == nil {
		m.dryRun.Deny("grasp", gate.UnknownAction, "The profile describes no gripper")
		return &m.dryRun
	}
	command := msgs.GripperCommand{Position: g.Open, MaxEffort: force / g.ForcePerEffort}
	if closed {
		command.Position = g.Closed
	}
	if dryRun {
		m.judgeGrip(now, command, &m.dryRun)
		return &m.dryRun
	}
	m.grip(now, principal, nil, &msgs.GripperCommandGoal{Command: command})
	return &m.gripDecision
}

// Stop brakes the arm along its path and drops whatever was asked of it. It keeps a grip.
func (m *Machine) Stop(now machine.Now) {
	m.stop(now, func(*request) bool { return true }, invalid("Stopped on request"))
	m.stopFingers(now)
}

// Close follows the hold of a driver that is about to exit. It ends the goal of an arm that is still braking, because
// MoveIt waits for ever for a result.
func (m *Machine) Close() {
	if mo := m.motion; mo != nil && mo.ending != nil {
		m.conclude(mo.request, mo.ending)
	}
}

func (m *Machine) stop(now machine.Now, concerns func(*request) bool, end *outcome) {
	if r := m.waiting; r != nil && concerns(r) {
		m.waiting = nil
		m.conclude(r, end)
	}
	if mo := m.motion; mo != nil && concerns(mo.request) {
		m.guard(now, mo)
		m.decision.AllowStop("reach")
		m.record(now, mo.request, false, m.end(now, mo, end))
	}
}

// Joints is the arm's joints and their measured positions, which are nil unless they are fresh.
func (m *Machine) Joints() (names []string, positions []float64) {
	if _, faulty := m.world.Check(&m.joints.Feed); !faulty && m.model != nil {
		positions = slices.Clone(m.joints.arm())
	}
	return m.settings.Joints, positions
}

// Moving reports whether a trajectory is running, held or waiting, or the gripper is at work.
func (m *Machine) Moving() bool {
	return m.motion != nil || m.waiting != nil || m.gripper != nil && m.gripper.busy
}

// Model is nil until the robot's description has been read.
func (m *Machine) Model() *Model { return m.model }

// ToolAt is the point between the fingers, or else the last link. Call it only once Joints has given positions.
func (m *Machine) ToolAt(positions []float64) geom.Pose3 {
	return m.tool(m.model.Body.Place(positions, nil))
}
