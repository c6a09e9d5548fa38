package replay

import (
	"fmt"
	"math"

	"motionshield/internal/arm"
	"motionshield/internal/drive"
	"motionshield/internal/geom"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

// Result is what the shield would have done. Its times are seconds from the first message replayed.
type Result struct {
	Profile   string  `json:"profile"`
	Seconds   float64 `json:"seconds"`
	Proposals int     `json:"proposals"`
	// Decisions counts the proposals by their first verdict.
	Decisions map[policy.Verdict]int `json:"decisions"`
	// Proposed and Admitted are the highest speeds.
	Proposed      Motion          `json:"fastest_proposed"`
	Admitted      Motion          `json:"fastest_admitted"`
	Rules         []*Rule         `json:"rules"`
	Interventions []*Intervention `json:"interventions"`
	Topics        []Topic         `json:"topics"`
	Notes         []string        `json:"notes"`
	Against       *Comparison     `json:"against,omitempty"`
	// Samples has each change of proposal or output.
	Samples []Sample `json:"-"`
}

// Topic is a recorded topic that was replayed.
type Topic struct {
	Name      string `json:"name"`
	As        string `json:"as"` // the profile's name for it
	Messages  int64  `json:"messages"`
	Proposals bool   `json:"proposals,omitempty"`
}

// Rule sums the interventions that one rule had a part in.
type Rule struct {
	Name      string         `json:"rule"`
	Decision  policy.Verdict `json:"decision"`
	Times     int            `json:"times"` // interventions that follow each other count as one
	Proposals int            `json:"proposals"`
	Seconds   float64        `json:"seconds"`
	Because   string         `json:"because"` // the first time

	until float64
}

// Intervention is a span in which like decisions held back a proposal. Its packet, motions and scene are from its start.
type Intervention struct {
	Start     float64      `json:"start"`
	End       float64      `json:"end"`
	Proposals int          `json:"proposals"` // none if new evidence overturned a standing one
	Proposed  Motion       `json:"proposed"`
	Admitted  Motion       `json:"admitted"`
	Packet    gate.Packet  `json:"packet"`
	Scene     *drive.Scene `json:"-"` // nil unless asked for
	Arm       *arm.Scene   `json:"-"` // in place of the scene's content, for a trajectory
}

// Sample holds until the next one.
type Sample struct {
	Time               float64
	Proposed, Admitted Motion
}

// Motion is a command in figures.
type Motion struct {
	Speed      float64 `json:"speed"`                 // m/s, negative in reverse
	TurnRate   float64 `json:"turn_rate"`             // rad/s
	JointSpeed float64 `json:"joint_speed,omitempty"` // of a trajectory's fastest joint, rad/s or m/s
}

// motionOf gives zero for what is absent, not a command or not finite.
func motionOf(message msgs.Message) (m Motion) {
	switch command := message.(type) {
	case *msgs.Twist:
		m.Speed, m.TurnRate = math.Hypot(command.Linear.X, command.Linear.Y), command.Angular.Z
		if command.Linear.X < 0 {
			m.Speed = -m.Speed
		}
	case *msgs.TwistStamped:
		return motionOf(&command.Twist)
	case *msgs.JointTrajectory:
		m.JointSpeed = fastestJoint(command.Points)
	}
	if !geom.Finite(m.Speed + m.TurnRate + m.JointSpeed) {
		return Motion{}
	}
	return m
}

func fastestJoint(points []msgs.JointTrajectoryPoint) (fastest float64) {
	for i, to := range points {
		for _, velocity := range to.Velocities {
			fastest = max(fastest, math.Abs(velocity))
		}
		from := points[max(i-1, 0)]
		if span := to.TimeFromStart.Duration() - from.TimeFromStart.Duration(); span > 0 && len(from.Positions) == len(to.Positions) {
			for joint, position := range to.Positions {
				fastest = max(fastest, math.Abs(position-from.Positions[joint])/span.Seconds())
			}
		}
	}
	return fastest
}

func (m *Motion) add(other Motion) {
	*m = Motion{m.Speed + other.Speed, m.TurnRate + other.TurnRate, m.JointSpeed + other.JointSpeed}
}

// raise makes m at least as large as other in each part.
func (m *Motion) raise(other Motion) {
	*m = Motion{max(m.Speed, math.Abs(other.Speed)), max(m.TurnRate, math.Abs(other.TurnRate)), max(m.JointSpeed, other.JointSpeed)}
}

// String gives the figures with their units.
func (m Motion) String() string {
	if m.JointSpeed != 0 {
		return fmt.Sprintf("%.3g rad/s at the fastest joint", m.JointSpeed)
	}
	if m == (Motion{}) {
		return "no motion"
	}
	return fmt.Sprintf("%.3g m/s, %.3g rad/s", m.Speed, m.TurnRate)
}
