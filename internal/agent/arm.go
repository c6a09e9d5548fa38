package agent

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"motionshield/internal/authority"
	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/internal/solid"
	"motionshield/internal/toolpath"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
	"motionshield/pkg/perception"
)

// Names under which an arm's motion is refused or halted.
const (
	OutOfReach = "out_of_reach"
	ArmStopped = "arm_stopped"
)

// What a call gets if it does not say, unless its caller's caps are lower.
const (
	usualToolSpeed = 0.1 // m/s
	usualJointRate = 0.5 // rad/s
)

// longestFlight, in seconds, is far from where a message's time wraps round and a crawl would become a dash.
const longestFlight = 3600

// leastGrip, in newtons, cannot round to zero, which to a gripper means all the force that it has.
const leastGrip = 0.01

// Arm is the guard of an arm. It checks the whole body along every trajectory, for as long as that runs.
type Arm interface {
	Propose(now machine.Now, principal string, trajectory *msgs.JointTrajectory, dryRun bool) *gate.Decision
	Grip(now machine.Now, principal string, closed bool, force float64, dryRun bool) *gate.Decision
	Stop(now machine.Now)
	Joints() (names []string, positions []float64)
	Moving() bool
	OthersMoving(principal string) bool
	EachObject(visit func(class string, box *solid.Box))
	ToolAt(positions []float64) geom.Pose3
	ToolSlopes(positions []float64, slopes []kinematics.Twist) geom.Pose3
}

func armTools(robot *Robot) (tools []Tool) {
	if robot.Arm == nil {
		return nil
	}
	tools = append(tools, offer[moveJoint]("move_joint", "Move some of the arm's joints to new positions. The state tool lists them."))
	if robot.Profile.ToolPaths != nil {
		tools = append(tools, offer[moveTool]("move_tool",
			"Move the tool in straight lines from where it is through each waypoint. A denial's counterexample.repair has waypoints that pass."))
	}
	if robot.Profile.Arm.Gripper != nil {
		tools = append(tools, offer[grasp]("grasp", "Close the gripper on the object between its fingers."), offer[release]("release", "Open the gripper."))
	}
	return tools
}

// joints is the arm's present posture, or nil with d denied.
func (r *Robot) joints(d *gate.Decision) []float64 {
	_, positions := r.Arm.Joints()
	if len(positions) == 0 {
		d.Deny(Action, perception.MissingRule, "The arm's joint positions are not known")
		return nil
	}
	return slices.Clone(positions)
}

// outranked is the denial of an agent's motion while a planner that is not an agent has the arm.
func (m *motion) outranked() *gate.Decision {
	m.review.Deny(Action, Busy, "Something other than an agent is moving the arm")
	return &m.review
}

func (m *motion) fly(knots []toolpath.Knot, dryRun bool) *gate.Decision {
	if m.othersMovingArm() {
		return m.outranked()
	}
	if !(knots[len(knots)-1].Time <= longestFlight) {
		m.review.Deny(Action, MalformedCall, "At the speed that is asked for or admitted, the motion would take over an hour")
		return &m.review
	}
	trajectory := &msgs.JointTrajectory{Points: make([]msgs.JointTrajectoryPoint, 0, len(knots))}
	trajectory.JointNames, _ = m.Arm.Joints()
	for _, knot := range knots {
		trajectory.Points = append(trajectory.Points, msgs.JointTrajectoryPoint{
			Positions: knot.Positions, Velocities: knot.Velocity, TimeFromStart: msgs.TimeOf(profile.Seconds(knot.Time).Duration()),
		})
	}
	return unapprovable(m.Arm.Propose(m.now, m.grant.Name, trajectory, dryRun))
}

// flight keeps an arm's motion within caps that may fall, and obligations that may begin, while it runs.
type flight struct {
	flying  bool
	caps    authority.Caps // that the trajectory was timed for
	waiting float64        // when the arm was last told to move or seen to, in seconds of the motion
	own     gate.Decision
}

// keep launches the plan, and stops the arm to launch it again whenever the terms have tightened.
// The plan starts from where the arm is. arrived is asked once the arm has come to rest by itself.
func (f *flight) keep(m *motion, caps authority.Caps, pause bool, plan func(dryRun bool) *gate.Decision, arrived func() bool) (bool, *gate.Decision) {
	switch moving := m.Arm.Moving(); {
	case m.othersMovingArm():
		return false, m.outranked()
	case f.flying && !moving && arrived():
		return true, nil
	case f.flying && !moving:
		plan(true).CopyTo(&f.own)
		f.own.Refuse(ArmStopped, "The arm's guard or its controller ended the motion early")
		return false, &f.own
	case f.flying && (pause || caps.Speed < f.caps.Speed || caps.TurnRate < f.caps.TurnRate):
		m.Arm.Stop(m.now)
		f.flying, f.waiting = false, m.elapsed().Seconds()
	case !f.flying && m.elapsed().Seconds()-f.waiting > float64(m.Profile.Arm.MaxHold):
		denial := cmp.Or(m.restraint, &f.own)
		denial.Refuse(NoProgress, "The arm has waited for longer than arm.max_hold")
		return false, denial
	case !f.flying && !pause && !moving:
		d := plan(false)
		if m.restrained(d); !d.Verdict.Admits() {
			return false, d
		}
		f.flying, f.caps = true, caps
	}
	return false, nil
}

func (*flight) halt(m *motion) {
	if !m.othersMovingArm() {
		m.Arm.Stop(m.now)
	}
}

type moveJoint struct {
	Joints   map[string]float64 `json:"joints" jsonschema:"target positions by joint name, in radians"`
	Speed    float64            `json:"speed,omitempty" jsonschema:"the tool's top speed, m/s; 0.1 if left out"`
	TurnRate float64            `json:"turn_rate,omitempty" jsonschema:"any joint's top rate, rad/s; 0.5 if left out"`
	flight
}

func (t *moveJoint) validate() error {
	if len(t.Joints) == 0 || t.Speed < 0 || t.TurnRate < 0 {
		return errors.New("name at least one joint; speed and turn_rate must not be negative")
	}
	return nil
}

func (t *moveJoint) demand(d *Desk, caps authority.Caps) (asked demand) {
	asked.Speed = cmp.Or(t.Speed, min(usualToolSpeed, authority.Highest(caps.Speed)))
	asked.TurnRate = cmp.Or(t.TurnRate, min(usualJointRate, authority.Highest(caps.TurnRate)))
	for _, target := range t.Joints {
		asked.jointTarget = max(asked.jointTarget, math.Abs(target))
	}
	asked.duration = t.furthest(d.Arm) / asked.TurnRate
	return asked
}

// furthest is the most that any joint has left to go.
func (t *moveJoint) furthest(arm Arm) (gap float64) {
	names, positions := arm.Joints()
	for i, position := range positions {
		if target, named := t.Joints[names[i]]; named {
			gap = max(gap, math.Abs(target-position))
		}
	}
	return gap
}

func (t *moveJoint) plan(m *motion, dryRun bool) *gate.Decision {
	from := m.joints(&t.own)
	if from == nil {
		return &t.own
	}
	to, names := slices.Clone(from), m.Profile.Arm.Joints
	for name, target := range t.Joints {
		i := slices.Index(names, name)
		if i < 0 {
			t.own.Deny(Action, MalformedCall, fmt.Sprintf("The arm's joints are %q", names))
			return &t.own
		}
		if to[i] = target; math.Abs(target-from[i]) > toolpath.LongestSwing {
			t.own.Deny(Action, MalformedCall, fmt.Sprintf("A joint can be sent at most %d rad at a time", toolpath.LongestSwing))
			return &t.own
		}
	}
	return m.fly(toolpath.Kinematics(m.Arm.ToolAt).Swing(from, to, m.caps.Speed, m.caps.TurnRate), dryRun)
}

func (t *moveJoint) check(m *motion) *gate.Decision { return t.plan(m, true) }

func (t *moveJoint) advance(m *motion) (bool, *gate.Decision) {
	return t.keep(m, m.caps, false, func(dryRun bool) *gate.Decision { return t.plan(m, dryRun) },
		func() bool { return t.furthest(m.Arm) <= m.Profile.Arm.TrackingTolerance })
}

type grasp struct {
	Force float64 `json:"force" jsonschema:"N at the fingers"`
	gripping
}

func (t *grasp) validate() error {
	if t.Force <= 0 {
		return errors.New("force must be above zero")
	}
	return nil
}

func (t *grasp) demand(*Desk, authority.Caps) demand {
	return demand{Caps: authority.Caps{Force: t.Force}}
}

// check says in plain words why a grasp of thin air lacks its evidence.
func (t *grasp) check(m *motion) *gate.Decision {
	d, found := t.gripping.check(m), false
	if d.Violates(gate.MissingEvidence) {
		if m.Arm.EachObject(func(_ string, box *solid.Box) { found = found || box == nil }); !found {
			m.review.Deny(d.Action, gate.MissingEvidence, "No object is seen between the fingers; move the tool to one first")
			return &m.review
		}
	}
	return d
}

type release struct{ gripping }

func (*release) demand(*Desk, authority.Caps) demand { return demand{} }

// gripping closes the gripper for a grasp, and opens it for a release.
type gripping struct{ sent bool }

func (*gripping) grip(m *motion, dryRun bool) *gate.Decision {
	closed := m.asked.Force > 0
	if closed && m.caps.Force < leastGrip {
		m.review.Deny(Action, MalformedCall, "The force, as asked or as capped, is under 0.01 N")
		return &m.review
	}
	return unapprovable(m.Arm.Grip(m.now, m.grant.Name, closed, m.caps.Force, dryRun))
}

func (g *gripping) check(m *motion) *gate.Decision { return g.grip(m, true) }

func (g *gripping) advance(m *motion) (bool, *gate.Decision) {
	if !g.sent {
		g.sent = true
		if d := g.grip(m, false); !d.Verdict.Admits() {
			return false, d
		}
	}
	return !m.Arm.Moving(), nil
}

// halt leaves the gripper as it is: opening it would drop what it holds.
func (*gripping) halt(*motion) {}

type armReport struct {
	Joints map[string]float64 `json:"joints"`
	Tool   *[3]float64        `json:"tool,omitempty"`
	Moving bool               `json:"moving"`
}

func (r *Robot) armReport() *armReport {
	report := &armReport{Joints: map[string]float64{}, Moving: r.Arm.Moving()}
	names, positions := r.Arm.Joints()
	for i, position := range positions {
		report.Joints[names[i]] = rounded(position)
	}
	if len(positions) > 0 {
		at := r.Arm.ToolAt(positions).At
		report.Tool = &[3]float64{rounded(at.X), rounded(at.Y), rounded(at.Z)}
	}
	return report
}
