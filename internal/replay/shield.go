package replay

import (
	"fmt"
	"strings"

	"motionshield/internal/bag"
	"motionshield/internal/core"
	"motionshield/internal/drive"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

// So many scenes are kept, in all and for any one set of rules, so that a common intervention crowds out no rare one.
const (
	mostScenes       = 300
	mostScenesOfKind = 50
)

// shield is one profile's core, connected to a recording.
type shield struct {
	*tally
	core     *core.Core
	bindings []binding
	moves    *moves // nil unless the proposals come from a controller's state
	offered  int    // messages given to inputs that propose

	keepsScenes bool
	seen        int // interventions that keepScene has looked at
	scenes      int
	scenesOf    map[string]int
}

func newShield(p *profile.Profile, recording *bag.Bag, names Names) (*shield, error) {
	rules, err := policy.Load(p.PolicyName())
	if err != nil {
		return nil, err
	}
	s := &shield{tally: newTally(p.File.Name), scenesOf: map[string]int{}}
	if s.core, err = core.New(p, rules, s.tally); err != nil {
		return nil, err
	}
	if s.bindings, err = bind(s.core.Ports(), recording.Topics, names); err != nil {
		return nil, err
	}
	for _, b := range s.bindings {
		s.Topics = append(s.Topics, Topic{b.topic.Name, b.input.Topic, b.topic.Count, b.input.Proposes})
		if isControllerState(b.topic) {
			if s.moves, err = readMoves(recording, b.topic.Name); err != nil {
				return nil, err
			}
			s.Notes = append(s.Notes, "the proposals are the moves that "+b.topic.Name+" shows the controller to have run")
		} else if b.topic.Type != b.input.Type {
			s.Notes = append(s.Notes, fmt.Sprintf("%s holds %s and was converted; live, the profile reads only %s",
				b.topic.Name, b.topic.Type, b.input.Type))
		}
	}
	return s, nil
}

func (s *shield) tick(now machine.Now) {
	s.core.Tick(now)
	s.expire(now.Mono)
	s.keepScene()
}

func (s *shield) deliver(now machine.Now, m bag.Message) {
	s.answer = answer{Outcome: Outcome{Violations: []string{}}}
	for _, b := range s.bindings {
		if b.topic.Name != m.Topic {
			continue
		}
		cdr, given := s.message(m, b)
		if !given {
			continue
		}
		if b.input.Proposes {
			s.offered++
			s.awaiting = true
		}
		b.input.Deliver(now, cdr)
		s.keepScene()
	}
}

// message is what a recorded one gives an input, if anything.
func (s *shield) message(m bag.Message, b binding) (cdr []byte, given bool) {
	if isControllerState(b.topic) {
		return s.moves.next()
	}
	return converted(m.Data, b), true
}

// converted turns a Twist into a TwistStamped without a stamp, or back. The core denies what is malformed.
func converted(cdr []byte, b binding) []byte {
	if b.topic.Type == b.input.Type {
		return cdr
	}
	var command msgs.TwistStamped
	from, to := msgs.Message(&command.Twist), msgs.Message(&command)
	if b.topic.Type == stampedType {
		from, to = to, from
	}
	if msgs.Unmarshal(cdr, from) != nil {
		return nil
	}
	return msgs.Append(nil, to)
}

// keepScene follows each event, since the core cannot be asked while it calls the sink.
func (s *shield) keepScene() {
	if !s.keepsScenes || s.seen == len(s.Interventions) || s.scenes == mostScenes {
		return
	}
	s.seen = len(s.Interventions)
	latest := s.Interventions[s.seen-1]
	if kind := strings.Join(latest.Packet.Violations, " "); s.scenesOf[kind] < mostScenesOfKind {
		if latest.Scene = new(s.core.Scene()); latest.Packet.Action == "reach" && s.core.Arm() != nil {
			latest.Scene, latest.Arm = &drive.Scene{}, s.core.Arm().Scene()
		}
		s.scenesOf[kind]++
		s.scenes++
	}
}

func (s *shield) noteUndecided() {
	if n := s.offered - s.Proposals; n > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("%d more proposals were not decided, as happens while another input has priority", n))
	}
}
