package sim

import (
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
)

// ProposalPeriod is how often Drive repeats its command, as Nav2's controller does.
const ProposalPeriod = 50 * time.Millisecond

// Guard is what stands between a planner and the base, such as the shield's core.
type Guard interface {
	Ports() machine.Ports
	Tick(now machine.Now)
}

// Rig wires a simulation to a guard in process, as ROS would. It is the guard's machine.Sink.
// Until a guard is attached, proposals go straight to the base.
type Rig struct {
	*Sim
	// Output is the last command sent to the base.
	Output geom.Velocity
	// OnRecord and OnPublish, if set, see each decision and each message that the guard puts out.
	OnRecord  func(record *machine.Record)
	OnPublish func(topic string, message msgs.Message)

	profile *profile.Profile
	guard   Guard
	inputs  []machine.Input
	stamped msgs.TwistStamped
	buffer  []byte
}

// NewRig starts a simulation whose command topics are the profile's.
func NewRig(p *profile.Profile, setup Setup) *Rig { return &Rig{Sim: New(setup), profile: p} }

// Attach puts a guard in front of the base. Call it before the first step.
func (r *Rig) Attach(guard Guard) {
	r.guard, r.inputs, r.Listener = guard, guard.Ports().Inputs, r.deliver
}

// Now is the present time, as the guard is told it.
func (r *Rig) Now() machine.Now { return machine.Now{ROS: r.Epoch + r.Time, Mono: r.Time} }

// Send delivers a message to each of the guard's inputs on a topic.
func (r *Rig) Send(topic string, message msgs.Message) {
	r.buffer = msgs.Append(r.buffer[:0], message)
	r.deliver(topic, r.buffer)
}

func (r *Rig) deliver(topic string, cdr []byte) {
	for i := range r.inputs {
		if r.inputs[i].Topic == topic {
			r.inputs[i].Deliver(r.Now(), cdr)
		}
	}
}

// Propose publishes one command on the profile's first input.
func (r *Rig) Propose(v geom.Velocity) {
	if r.guard == nil {
		r.actuate(v)
		return
	}
	r.stamped = msgs.TwistStamped{Header: msgs.Header{Stamp: r.stamp(), FrameID: r.Frame}, Twist: TwistOf(v)}
	if input := &r.profile.Inputs[0]; input.Type == profile.TwistStamped {
		r.Send(input.Topic, &r.stamped)
	} else {
		r.Send(input.Topic, &r.stamped.Twist)
	}
}

// Run lets time pass, ticking the guard.
func (r *Rig) Run(span time.Duration) {
	for end := r.Time + span; r.Time < end; {
		r.Step()
		if r.guard != nil && r.Time%machine.TickPeriod == 0 {
			r.guard.Tick(r.Now())
		}
	}
}

// Drive proposes one command again and again for a time.
func (r *Rig) Drive(v geom.Velocity, span time.Duration) {
	for end := r.Time + span; r.Time < end; {
		r.Propose(v)
		r.Run(min(ProposalPeriod, end-r.Time))
	}
}

func (r *Rig) actuate(v geom.Velocity) {
	r.Output = v
	r.Command(v)
}

// Publish passes what is published on the profile's output to the base.
func (r *Rig) Publish(topic string, message msgs.Message) {
	if topic == r.profile.Output.Topic {
		switch m := message.(type) {
		case *msgs.Twist:
			r.actuate(VelocityOf(m))
		case *msgs.TwistStamped:
			r.actuate(VelocityOf(&m.Twist))
		}
	}
	if r.OnPublish != nil {
		r.OnPublish(topic, message)
	}
}

// Record passes a decision to OnRecord.
func (r *Rig) Record(record *machine.Record) {
	if r.OnRecord != nil {
		r.OnRecord(record)
	}
}

// Call is never answered: a simulated base has no services.
func (*Rig) Call(string, msgs.Message, func(machine.Now, []byte)) {}

// Latch stores nothing: a simulation is never restarted.
func (*Rig) Latch(bool) {}

// Elapsed is zero: simulated time stands still while the guard thinks.
func (*Rig) Elapsed(machine.Now) time.Duration { return 0 }

// Announce does nothing, since a base leaves no will.
func (*Rig) Announce(machine.Now, string) {}
