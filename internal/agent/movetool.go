package agent

import (
	"fmt"

	"motionshield/internal/authority"
	"motionshield/internal/geom"
	"motionshield/internal/solid"
	"motionshield/internal/toolpath"
	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

// TooMuchForce is the name under which a tool path is halted when the tool meets more force than was admitted.
const TooMuchForce = "force_limit_exceeded"

// Metres within which the tool has touched a waypoint, and within which it has come to rest at the last.
const touched, settled = 0.001, 0.02

type moveTool struct {
	Waypoints [][3]float64 `json:"waypoints" jsonschema:"[x, y, z] in the arm's base frame, in metres"`
	Speed     float64      `json:"speed" jsonschema:"m/s"`
	Force     float64      `json:"force" jsonschema:"the most that the tool may push with, N"`
	Object    string       `json:"object,omitempty" jsonschema:"a class to treat the work as, if that is more delicate than what the robot sees"`
	flight
	left     toolpath.Envelope // what is still to go
	legStart geom.Vec3
	decision gate.Decision
}

func (t *moveTool) demand(d *Desk, caps authority.Caps) demand {
	if t.left = (toolpath.Envelope{}); t.Object != "" {
		t.left.Claimed = d.cell.class(t.Object)
	}
	for _, w := range t.Waypoints {
		t.left.Waypoints = append(t.left.Waypoints, geom.Vec3{X: w[0], Y: w[1], Z: w[2]})
	}
	asked := demand{Caps: authority.Caps{Speed: t.Speed, Force: t.Force, TurnRate: min(usualJointRate, authority.Highest(caps.TurnRate))}}
	if _, positions := d.Arm.Joints(); len(positions) > 0 && t.Speed > 0 {
		asked.duration = toolpath.Length(append([]geom.Vec3{d.Arm.ToolAt(positions).At}, t.left.Waypoints...)) / t.Speed
	}
	return asked
}

// judge decides what is left of the path, and gives the caps that then hold.
func (t *moveTool) judge(m *motion, advise bool) (caps authority.Caps) {
	t.left.Speed, t.left.Force = m.caps.Speed, m.caps.Force
	if advise {
		m.cell.judge.Advise(&t.left, &m.cell.scene, m.World, &t.decision)
	} else {
		m.cell.judge.Check(&t.left, &m.cell.scene, m.World, &t.decision)
	}
	if m.approval != "" {
		t.decision.Approve(m.approval)
	}
	caps.TurnRate = m.caps.TurnRate
	if caps.Speed, caps.Force = m.cell.judge.Admitted(&t.left, &t.decision); m.cell.wrench.Topic != "" && m.cell.force > caps.Force {
		t.decision.Refuse(TooMuchForce, fmt.Sprintf("The tool meets %.3g N, limit %.3g N", m.cell.force, caps.Force))
	}
	return caps
}

func (t *moveTool) plan(m *motion, from []float64, caps authority.Caps, dryRun bool) *gate.Decision {
	knots, err := toolpath.Jacobian(m.Arm.ToolSlopes).Trace(from, t.left.Waypoints, caps.Speed, caps.TurnRate)
	if err != nil {
		t.own.Deny(toolpath.Action, OutOfReach, "The arm cannot follow the path: "+err.Error())
		return &t.own
	}
	return m.fly(knots, dryRun)
}

func (t *moveTool) check(m *motion) *gate.Decision {
	from := m.cell.look(&m.Robot, &t.decision)
	if from == nil {
		return &t.decision
	}
	t.legStart = m.cell.scene.Tool
	caps := t.judge(m, true)
	if t.decision.Verdict != policy.Deny && !t.decision.Obliges(toolpath.Pause) {
		if d := t.plan(m, from, caps, true); d.Verdict == policy.Deny {
			return d
		}
	}
	return &t.decision
}

func (t *moveTool) advance(m *motion) (bool, *gate.Decision) {
	from := m.cell.look(&m.Robot, &t.decision)
	if from == nil {
		return false, &t.decision
	}
	tool := m.cell.scene.Tool
	t.pass(tool)
	caps := t.judge(m, false)
	if m.restrained(&t.decision); !t.decision.Verdict.Admits() {
		return false, &t.decision
	}
	return t.keep(m, caps, t.decision.Obliges(toolpath.Pause), func(dryRun bool) *gate.Decision { return t.plan(m, from, caps, dryRun) },
		func() bool { return t.left.Waypoints[len(t.left.Waypoints)-1].Sub(tool).Len() <= settled })
}

// pass drops each waypoint that the tool has touched or gone beyond.
func (t *moveTool) pass(tool geom.Vec3) {
	for w := t.left.Waypoints; len(w) > 1; w = t.left.Waypoints {
		leg, next := solid.Capsule{A: t.legStart, B: w[0]}, solid.Capsule{A: w[0], B: w[1]}
		if w[0].Sub(tool).Len() > touched && next.ToPoint(tool) >= leg.ToPoint(tool)-touched {
			return
		}
		t.legStart, t.left.Waypoints = w[0], w[1:]
	}
}
