package agent

import (
	"errors"
	"math"
	"time"

	"motionshield/internal/authority"
	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

const (
	longestDrive  = 30 // s
	commandPeriod = 40 * time.Millisecond
)

// wheel sends a motion's commands through the agents' input, where the base's own guard decides each.
type wheel struct {
	sent    geom.Velocity
	sentAt  time.Duration
	verdict policy.Verdict
	started bool
}

// within scales a velocity down to the caps, keeping its curve.
func within(v geom.Velocity, caps authority.Caps) geom.Velocity {
	scale := 1.0
	if v.Speed() > caps.Speed {
		scale = caps.Speed / v.Speed()
	}
	if v.TurnRate()*scale > caps.TurnRate {
		scale = caps.TurnRate / v.TurnRate()
	}
	return v.Scale(scale)
}

// send returns the guard's decision if it holds the base still.
func (w *wheel) send(m *motion, v geom.Velocity) *gate.Decision {
	if v = within(v, m.caps); !w.started || v != w.sent || m.now.Mono-w.sentAt >= commandPeriod {
		d := m.Base.Propose(m.now, m.Profile.Agents.Input, v)
		*w = wheel{v, m.now.Mono, d.Verdict, true}
		m.restrained(d)
	}
	if w.verdict.Admits() {
		return nil
	}
	return m.restraint
}

func (*wheel) halt(m *motion) { m.Base.Propose(m.now, m.Profile.Agents.Input, geom.Velocity{}) }

// unapprovable turns a guard's approval_required into a denial: it decides each command, and an approval is for a call.
func unapprovable(d *gate.Decision) *gate.Decision {
	if d.Verdict == policy.ApprovalRequired {
		d.Refuse(ApprovalRefused, "Only a rule on agent_call, route or tool_path can be approved")
	}
	return d
}

type drive struct {
	Forward  float64 `json:"forward,omitempty" jsonschema:"m/s; negative is backwards"`
	Left     float64 `json:"left,omitempty" jsonschema:"m/s; only for a holonomic base"`
	Turn     float64 `json:"turn,omitempty" jsonschema:"rad/s; positive is counter-clockwise"`
	Duration float64 `json:"duration" jsonschema:"seconds, up to 30"`
	wheel
}

func (t *drive) validate() error {
	if t.Duration <= 0 || t.Duration > longestDrive {
		return errors.New("duration must be over 0 and at most 30 seconds")
	}
	return nil
}

func (t *drive) velocity() geom.Velocity {
	return geom.Velocity{Linear: geom.Vec2{X: t.Forward, Y: t.Left}, Turn: t.Turn}
}

func (t *drive) demand(*Desk, authority.Caps) demand {
	return demand{Caps: authority.Caps{Speed: t.velocity().Speed(), TurnRate: math.Abs(t.Turn)}, duration: t.Duration}
}

func (t *drive) check(m *motion) *gate.Decision {
	if t.Left != 0 && m.Profile.Base.Drive != profile.Holonomic {
		m.review.Deny(Action, MalformedCall, "This base cannot move sideways")
		return &m.review
	}
	return unapprovable(m.Base.Try(m.Profile.Agents.Input, within(t.velocity(), m.caps)))
}

func (t *drive) advance(m *motion) (bool, *gate.Decision) {
	if m.elapsed().Seconds() >= t.Duration {
		t.halt(m)
		return true, nil
	}
	return false, t.send(m, t.velocity())
}

type baseReport struct {
	Frame    string         `json:"frame"`
	Position [2]float64     `json:"position"`
	Heading  float64        `json:"heading"`
	Speed    float64        `json:"speed"`
	TurnRate float64        `json:"turn_rate"`
	Map      *[2][2]float64 `json:"map_corners,omitempty"`
}

func (r *Robot) baseReport() *baseReport {
	odometry := &r.World.Odometry
	report := &baseReport{Frame: r.Profile.Frames.Map, Speed: rounded(odometry.Velocity.Speed()), TurnRate: rounded(odometry.Velocity.Turn)}
	pose, err := r.World.InMap()
	if err != nil {
		report.Frame, pose = odometry.Frame, odometry.Pose
	}
	report.Position, report.Heading = pair(pose.At), rounded(pose.Heading.Angle())
	if r.Routes != nil && r.Routes.Map() != nil {
		grid := r.Routes.Map()
		report.Map = &[2][2]float64{pair(grid.Origin.At), pair(grid.ToWorld(geom.Vec2{X: float64(grid.Width), Y: float64(grid.Height)}))}
	}
	return report
}
