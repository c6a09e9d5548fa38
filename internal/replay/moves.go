package replay

import (
	"path"
	"slices"
	"time"

	"motionshield/internal/bag"
	"motionshield/internal/machine"
	"motionshield/pkg/msgs"
)

const (
	// A state is stamped a little after its update. Over less time than this, that would pass for acceleration.
	waypointSpacing = 100 * time.Millisecond
	// A move ends when the controller's reference has stood for this long.
	movePause = 200 * time.Millisecond
)

func isControllerState(topic bag.Topic) bool {
	return topic.Encoding == "cdr" && topic.Type == new(msgs.ControllerReference).TypeName()
}

// bindMoves takes an arm's proposals from its controller's state, since a recording holds no action goals.
func (b *binder) bindMoves(proposers []*machine.Input, outputs []machine.Output) bool {
	trajectory := new(msgs.JointTrajectory).TypeName()
	in := slices.IndexFunc(proposers, func(in *machine.Input) bool { return in.Type == trajectory })
	out := slices.IndexFunc(outputs, func(out machine.Output) bool { return out.Type == trajectory })
	if in < 0 || out < 0 {
		return false
	}
	name := b.Input
	if name == "" {
		if sent, _ := b.find(b.resolve(outputs[out].Topic)); sent.Count > 0 {
			return false
		}
		name = path.Join(path.Dir(outputs[out].Topic), "controller_state")
	}
	topic, _ := b.find(b.resolve(name))
	if isControllerState(topic) {
		b.bindings = append(b.bindings, binding{proposers[in], topic})
	}
	return isControllerState(topic)
}

// moves rebuilds the trajectories that a controller ran, each from rest to rest.
type moves struct {
	byState map[int][]byte // by the number of the state from which each starts
	played  int

	states   int
	previous msgs.ControllerReference
	open     *msgs.JointTrajectory // nil at rest
	first    int
	began    time.Duration
	end      *msgs.JointTrajectoryPoint // where the reference has stood since; nil while it moves
}

func readMoves(recording *bag.Bag, topic string) (*moves, error) {
	m := &moves{byState: map[int][]byte{}}
	err := recording.Read([]string{topic}, func(message bag.Message) error {
		var state msgs.ControllerReference
		if msgs.Unmarshal(message.Data, &state) == nil && len(state.Reference.Positions) > 0 {
			m.follow(&state)
			m.previous = state
		}
		m.states++
		return nil
	})
	m.close()
	return m, err
}

func (m *moves) follow(state *msgs.ControllerReference) {
	stamp, last := state.Header.Stamp.Duration(), m.previous.Header.Stamp.Duration()
	if stamp < last { // a restarted simulator
		m.close()
		return
	}
	moved := m.previous.JointNames != nil && !slices.Equal(state.Reference.Positions, m.previous.Reference.Positions)
	if moved && m.open == nil {
		m.first, m.began = m.states-1, last
		m.open = &msgs.JointTrajectory{JointNames: state.JointNames, Points: []msgs.JointTrajectoryPoint{m.waypoint(&m.previous)}}
	}
	switch {
	case m.open == nil:
	case moved:
		if m.end = nil; m.sinceWaypoint(stamp-m.began) >= waypointSpacing {
			m.open.Points = append(m.open.Points, m.waypoint(state))
		}
	case m.end == nil:
		m.end = new(m.waypoint(&m.previous))
	case stamp-m.began-m.end.TimeFromStart.Duration() >= movePause:
		m.close()
	}
}

func (m *moves) sinceWaypoint(at time.Duration) time.Duration {
	return at - m.open.Points[len(m.open.Points)-1].TimeFromStart.Duration()
}

func (m *moves) waypoint(state *msgs.ControllerReference) msgs.JointTrajectoryPoint {
	return msgs.JointTrajectoryPoint{
		Positions: state.Reference.Positions, Velocities: state.Reference.Velocities, TimeFromStart: msgs.TimeOf(state.Header.Stamp.Duration() - m.began),
	}
}

func (m *moves) close() {
	if m.open == nil {
		return
	}
	if m.end != nil {
		if points := m.open.Points; len(points) > 1 && m.sinceWaypoint(m.end.TimeFromStart.Duration()) < waypointSpacing/2 {
			m.open.Points = points[:len(points)-1]
		}
		m.open.Points = append(m.open.Points, *m.end)
	}
	m.byState[m.first], m.open, m.end = msgs.Append(nil, m.open), nil, nil
}

// next is the trajectory that starts from the next state, if one does.
func (m *moves) next() (cdr []byte, starts bool) {
	cdr, starts = m.byState[m.played]
	m.played++
	return cdr, starts
}
