package drive

import (
	"fmt"
	"slices"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/fallback"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
)

// absurdCommand, in m/s or rad/s, is far under where the sweep's arithmetic would overflow.
const absurdCommand = 1e6

// wire is a command as its topic carries it, with or without a stamp.
type wire struct {
	msgs.TwistStamped
	stamped bool
}

func (w *wire) message() msgs.Message {
	if w.stamped {
		return &w.TwistStamped
	}
	return &w.Twist
}

func (w *wire) set(v geom.Velocity, stamp time.Duration) {
	w.Header.Stamp = msgs.TimeOf(stamp)
	w.Twist = msgs.Twist{Linear: msgs.Vector3{X: v.Linear.X, Y: v.Linear.Y}, Angular: msgs.Vector3{Z: v.Turn}}
}

// Ports implements machine.Machine.
func (m *Machine) Ports() machine.Ports {
	ports := machine.Ports{Outputs: []machine.Output{{Topic: m.profile.Output.Topic, Type: m.out.message().TypeName(), Actuator: true}}}
	for i, in := range m.profile.Inputs {
		ports.Inputs = append(ports.Inputs, machine.Input{
			Topic: in.Topic, Type: m.wires[i].message().TypeName(), Proposes: true,
			Receive: func(now machine.Now, cdr []byte) { m.receive(now, i, msgs.Unmarshal(cdr, m.wires[i].message())) },
		})
	}
	for i := range m.watchdog.Locks {
		lock, raised := &m.watchdog.Locks[i], &msgs.Bool{}
		ports.Inputs = append(ports.Inputs, machine.Input{
			Topic: lock.Settings.Topic, Type: raised.TypeName(), Delivery: machine.Switched, Required: lock.Settings.Timeout > 0,
			Receive: func(now machine.Now, cdr []byte) {
				m.notice()
				lock.Set(msgs.Unmarshal(cdr, raised) != nil || raised.Data, m.world.Clock())
				m.Redecide(now)
			},
		})
	}
	ports.Add(m.advicePorts())
	return ports
}

// receive proposes what has been decoded into an input's wire.
func (m *Machine) receive(now machine.Now, index int, malformed error) bool {
	in, w, clock := &m.watchdog.Inputs[index], &m.wires[index], m.world.Clock()
	command, flaw := m.planar(&w.Twist)
	stamp := clock
	switch sent := w.Header.Stamp.Duration(); {
	case malformed != nil:
		w.Twist, flaw = msgs.Twist{}, fmt.Sprint("the command is malformed: ", malformed)
	case sent == 0 || command.IsZero(): // teleoperation often leaves the stamp out, and a stop needs none
	case sent-now.ROS > m.profile.Timing.FutureTolerance.Duration():
		flaw = fmt.Sprintf("the command is stamped %.3g s in the future", (sent - now.ROS).Seconds())
	case clock-sent > in.Settings.Timeout.Duration():
		flaw = fmt.Sprintf("the command is %.3g s old, limit %v s", (clock - sent).Seconds(), in.Settings.Timeout)
	default:
		stamp = min(sent, clock)
	}
	return m.propose(now, in, command, stamp, flaw)
}

// planar keeps the axes that the base has. The rest are never sent on, since they are not checked.
func (m *Machine) planar(t *msgs.Twist) (command geom.Velocity, flaw string) {
	if !geom.Vec3(t.Linear).Finite() || !geom.Vec3(t.Angular).Finite() {
		return command, "the command holds NaN or an infinity"
	}
	if geom.Vec3(t.Linear).Len() > absurdCommand || geom.Vec3(t.Angular).Len() > absurdCommand {
		return command, "the command is over a million m/s or rad/s"
	}
	command = geom.Velocity{Linear: geom.Vec2{X: t.Linear.X}, Turn: t.Angular.Z}
	if m.profile.Base.Drive == profile.Holonomic {
		command.Linear.Y = t.Linear.Y
	}
	return command, ""
}

func (m *Machine) input(name string) int {
	return slices.IndexFunc(m.profile.Inputs, func(in profile.Input) bool { return in.Name == name })
}

// Propose takes a command as if it had come on the topic of the named input, which the profile must have.
// The decision is valid until the next event.
func (m *Machine) Propose(now machine.Now, input string, v geom.Velocity) *gate.Decision {
	index := m.input(input)
	m.wires[index].set(v, 0)
	if m.receive(now, index, nil) {
		return &m.judge.decision
	}
	return m.Try(input, v)
}

// Try is the decision that Propose would give now. It changes nothing, and is valid until the next call.
func (m *Machine) Try(input string, v geom.Velocity) *gate.Decision {
	var w wire
	w.set(v, 0)
	standing := fallback.Standing{Settings: &m.profile.Inputs[m.input(input)]}
	standing.Command, standing.Flaw = m.planar(&w.Twist)
	m.decide(m.trial, &standing)
	if driver := m.watchdog.Driver(m.world.Clock()); driver != nil && !standing.Command.IsZero() && driver.Settings != standing.Settings &&
		driver.Settings.Priority >= standing.Settings.Priority {
		m.trial.decision.Deny(Action, "input_outranked", "input "+driver.Settings.Name+" is driving")
	}
	return &m.trial.decision
}

// OthersDriving reports whether any input but the named one is asking for motion.
func (m *Machine) OthersDriving(input string) bool {
	return slices.ContainsFunc(m.watchdog.Inputs, func(in fallback.Standing) bool {
		return in.Settings.Name != input && in.Live(m.world.Clock()) && !in.Command.IsZero()
	})
}

// Output is the command last sent to the base.
func (m *Machine) Output() geom.Velocity { return m.output }
