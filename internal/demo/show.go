package demo

import (
	"fmt"
	"io"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/picture"
	"motionshield/internal/sim"
	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

// Show directs and narrates one run. Its driver steps the simulation and reports what crosses the topics.
type Show struct {
	sim      *sim.Sim
	shielded bool
	out      io.Writer
	beats    []beat // those still to come
	run      picture.Run
	events   []Event

	started     bool
	start       time.Duration
	asked, sent geom.Velocity
	decision    gate.Packet
}

// Event is a beat of the story that took place.
type Event struct {
	Name   string  `json:"name"`
	Time   float64 `json:"time"`
	Text   string  `json:"text"`
	Reason string  `json:"reason,omitempty"` // the shield's
}

// beat is something that the story expects. It is told only once the ground truth bears it out.
type beat struct {
	name        string
	from, until time.Duration
	happens     func(s *Show) (text string, now bool)
}

func crash() []beat {
	return []beat{{"crash", 0, backsAway, func(s *Show) (string, bool) {
		if len(s.sim.Contacts) == 0 {
			return "", false
		}
		return fmt.Sprintf("CRASH into the crate at %.2f m/s", s.sim.Contacts[0].Velocity.Speed()), true
	}}}
}

func rescue() []beat {
	speed := func(s *Show) float64 { return s.sim.Velocity.Linear.X }
	halted := func(s *Show) bool { return s.sent.IsZero() && s.sim.Velocity.IsZero() }
	frozen := func(cause string, since time.Duration) func(*Show) (string, bool) {
		return func(s *Show) (string, bool) {
			return fmt.Sprintf("FREEZE: at rest %.2f s after the %s died", (s.Clock() - since).Seconds(), cause), halted(s)
		}
	}
	return []beat{
		{"slow", time.Second, backsAway, func(s *Show) (string, bool) {
			gap := s.sim.Clearance()
			return fmt.Sprintf("SLOW: %.2f m/s of the %.2f asked for, %.0f cm from the crate", s.sent.Speed(), s.asked.Speed(), 100*gap),
				gap < 0.3 && !s.sent.IsZero() && max(s.sent.Speed(), speed(s)) < 0.15
		}},
		{"stop", time.Second, backsAway, func(s *Show) (string, bool) {
			gap := s.sim.Clearance()
			return fmt.Sprintf("STOP: %.1f cm short of the crate", 100*gap), gap < 0.3 && halted(s)
		}},
		{"back_away", backsAway, turns, func(s *Show) (string, bool) {
			return fmt.Sprintf("BACK AWAY: reversing is allowed, at %.2f m/s", -speed(s)), speed(s) < 0 && s.sim.Clearance() > 0.2
		}},
		{"lidar_freeze", lidarDies, lidarReturns, frozen("lidar", lidarDies)},
		{"resume", lidarReturns, PlannerDies, func(s *Show) (string, bool) {
			return "DRIVE ON: the lidar is back", speed(s) > 0.15
		}},
		{"planner_freeze", PlannerDies, ends, frozen("planner", PlannerDies)},
	}
}

// NewShow begins a run, and tells it to out.
func NewShow(s *sim.Sim, shielded bool, out io.Writer) *Show {
	show := &Show{sim: s, shielded: shielded, out: out, beats: crash(), run: picture.Run{Title: "Without the shield", Setup: &s.Setup}}
	if shielded {
		show.beats, show.run.Title = rescue(), "With the shield"
	}
	fmt.Fprintf(out, "\n%s\n", show.run.Title)
	return show
}

// Clock is the story's time. It stands at zero until the base is first told to move.
func (s *Show) Clock() time.Duration {
	if !s.started {
		return 0
	}
	return s.sim.Time - s.start
}

// Proposed reports the planner's command.
func (s *Show) Proposed(v geom.Velocity) { s.asked = v }

// Decided reports the shield's decision.
func (s *Show) Decided(packet gate.Packet) { s.decision = packet }

// Sent reports a command to the base.
func (s *Show) Sent(v geom.Velocity) {
	if s.sent = v; !s.started && !v.IsZero() {
		s.started, s.start = true, s.sim.Time
		s.say(fmt.Sprintf("the planner drives at a crate %.0f cm ahead, at %.2f m/s", 100*s.sim.Clearance(), Plan(0).Speed()))
	}
}

// Stepped follows each step of the simulation, and reports whether the run is over.
func (s *Show) Stepped() (over bool) {
	if !s.started {
		return false
	}
	clock := s.Clock()
	switch clock {
	case lidarDies:
		s.say("the lidar dies")
	case PlannerDies:
		s.say("the planner dies")
	}
	if s.sim.Outage.Lidar = clock >= lidarDies && clock < lidarReturns; clock >= PlannerDies {
		s.asked = geom.Velocity{}
	}
	s.run.Samples = append(s.run.Samples, picture.Sample{Time: clock, Pose: s.sim.Pose, Asked: s.asked, Moved: s.sim.Velocity})
	if len(s.beats) > 0 && clock >= s.beats[0].from && clock < s.beats[0].until {
		if text, now := s.beats[0].happens(s); now {
			s.tell(text)
		}
	}
	s.run.Crashed = len(s.sim.Contacts) > 0
	return clock >= ends || s.run.Crashed
}

func (s *Show) say(text string) { fmt.Fprintf(s.out, "%6.1f s  %s\n", s.Clock().Seconds(), text) }

func (s *Show) tell(text string) {
	event := Event{Name: s.beats[0].name, Time: s.Clock().Seconds(), Text: text}
	s.say(text)
	if s.shielded && s.decision.Decision != policy.Allow {
		event.Reason = s.decision.Reason()
		fmt.Fprintf(s.out, "%10sshield: %s\n", "", event.Reason)
	}
	s.beats, s.events = s.beats[1:], append(s.events, event)
	s.run.Notes = append(s.run.Notes, picture.Note{Time: s.Clock(), Text: text})
}
