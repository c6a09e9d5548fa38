package audit

import (
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"motionshield/internal/plaintext"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
)

// TimeLayout is how times are shown to people.
const TimeLayout = "2006-01-02 15:04:05.000"

// Decision returns the entry's packet, which is empty for an entry of another kind.
func (e *Entry) Decision() gate.Packet {
	var packet gate.Packet
	_ = json.Unmarshal(e.Packet, &packet) // what can be read is shown; the digest vouches for the rest
	return packet
}

// Summary is one line for people, with times in the given zone.
func (e *Entry) Summary(zone *time.Location) string {
	return plaintext.Line(e.Began().In(zone).Format(TimeLayout) + "  " + e.what())
}

func (e *Entry) what() string {
	lasted := e.Time.Sub(e.Began()).Round(time.Millisecond)
	switch e.Kind {
	case KindDecision:
		text := fmt.Sprintf("%s; sent %s; %s", e.proposed(), e.Output, e.Text)
		if e.Count > 1 {
			text += fmt.Sprintf(" (last of %d alike in %s)", e.Count, lasted)
		}
		return text
	case KindOpen:
		return fmt.Sprintf("file opened by %s, version %s, configuration %s", e.Node, e.Version, e.Config)
	case KindStart:
		return "shield started"
	case KindClose:
		return "shield shut down"
	case KindConfig:
		return "configuration changed to " + e.Config
	case KindGap:
		if e.Count > 0 {
			return fmt.Sprintf("GAP of %s, %d events lost: %s", lasted, e.Count, e.Text)
		}
		return fmt.Sprintf("GAP of %s: %s", lasted, e.Text)
	default:
		return e.Text
	}
}

func (e *Entry) proposed() string {
	if e.Proposer == "" && e.Proposal == nil {
		return "no proposal"
	}
	return fmt.Sprintf("%s proposed %s %s", e.Proposer, e.Action, e.Proposal)
}

// Proof returns a line for each rule behind a decision and each fact that the rule read.
func (e *Entry) Proof() []string {
	var lines []string
	packet := e.Decision()
	for _, step := range packet.Proof {
		lines = append(lines, plaintext.Line(strings.TrimSpace(fmt.Sprintf("%s, %s: %s  %s", step.Rule, step.Verdict, step.Because, step.At))))
		for _, fact := range step.Facts {
			lines = append(lines, plaintext.Line("  "+describeFact(fact)))
		}
	}
	return lines
}

func describeFact(fact gate.FactValue) string {
	text := fact.String()
	if fact.Source != "" {
		text += fmt.Sprintf(", from %s, %.3f s old", fact.Source, fact.Age)
	}
	return text
}

// String describes a message in a few words.
func (m *Message) String() string {
	switch {
	case m == nil:
		return "nothing"
	case m.Type == "":
		return describeVelocity(m)
	}
	decoded, err := msgs.New(m.Type)
	if err != nil || msgs.Unmarshal(m.CDR, decoded) != nil {
		return path.Base(m.Type)
	}
	switch d := decoded.(type) {
	case *msgs.FollowJointTrajectoryGoal:
		return describeTrajectory(&d.Trajectory)
	case *msgs.JointTrajectory:
		return describeTrajectory(d)
	case *msgs.String:
		return fmt.Sprintf("%.200s", d.Data)
	case *msgs.Path:
		return fmt.Sprintf("a path of %d poses", len(d.Poses))
	default:
		return fmt.Sprintf("%s %.120s", path.Base(m.Type), strings.TrimPrefix(fmt.Sprintf("%+v", d), "&"))
	}
}

func describeVelocity(m *Message) string {
	var parts []string
	add := func(values []Number, unit string, axes ...string) {
		for i, value := range values[:min(len(values), len(axes))] {
			if value != 0 {
				parts = append(parts, fmt.Sprintf("%s%.3g %s", axes[i], value, unit))
			}
		}
	}
	add(m.Linear, "m/s", "", "y ", "z ")
	add(m.Angular, "rad/s", "roll ", "pitch ", "")
	if len(parts) == 0 {
		return "stop"
	}
	return strings.Join(parts, ", ")
}

func describeTrajectory(trajectory *msgs.JointTrajectory) string {
	if len(trajectory.Points) == 0 {
		return "an empty trajectory"
	}
	last := trajectory.Points[len(trajectory.Points)-1]
	return fmt.Sprintf("%d points ending at %.3g after %s", len(trajectory.Points), last.Positions, last.TimeFromStart.Duration())
}
