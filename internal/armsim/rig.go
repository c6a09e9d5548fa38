// Package armsim simulates an arm, its controllers and its sensors around the shield's core, in process.
package armsim

import (
	_ "embed"
	"math"
	"slices"
	"sort"
	"time"

	"motionshield/config"
	"motionshield/internal/core"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

// Periods of the simulation.
const (
	Step          = 2 * time.Millisecond
	jointsPeriod  = 10 * time.Millisecond
	sensorsPeriod = 50 * time.Millisecond
)

var (
	//go:embed arm.urdf
	description string
	//go:embed arm.yaml
	stockProfile string
)

// Description is the URDF of the simulated arm.
func Description() string { return description }

// Profile is the simulated arm's profile.
func Profile() (*profile.Profile, error) {
	return profile.Parse(config.File{Name: "the simulated arm", Text: []byte(stockProfile)})
}

// Home holds the simulated arm's hand over the table, pointing down.
func Home() []float64 { return []float64{0, 0.3, 1.5, 0, math.Pi - 1.8, 0} }

// Rig is the simulation, and the core's machine.Sink. Its exported fields may be changed between steps.
type Rig struct {
	Gripper
	Core       *core.Core
	Controller Controller
	Time       time.Duration
	Epoch      time.Duration // ROS time at the start

	Position, Velocity, Effort []float64 // of the joints
	People, Objects            []msgs.Detection3D

	Delay     time.Duration   // of every message to the controllers and back
	Lag       time.Duration   // of the joints behind the controller
	Stalled   bool            // the joints do not move, as in a protective stop
	Absent    bool            // the controllers refuse every goal
	GoalsLost bool            // on their way to the controllers
	GoalDelay time.Duration   // of a call, beyond Delay
	Hung      bool            // the shield gets no events, so the dead man acts
	Killed    bool            // nothing more leaves the shield, even from the event that it is in
	Busy      time.Duration   // how long each decision seems to take
	Silent    map[string]bool // topics that are not sent

	OnStep      func()
	OnSend      func()                 // before each heartbeat, and each message to a controller
	OnAnnounced func()                 // between a command's heartbeat and the command
	OnJoints    func(*msgs.JointState) // may spoil the message
	OnRecord    func(*machine.Record)
	OnPublish   func(topic string, message msgs.Message)

	profile   *profile.Profile
	ports     machine.Ports
	commanded [][2][]float64 // recent positions and velocities, oldest first
	due       []event
	deadMan   deadMan
	served    [2]served // by the arm's controller and the gripper's
	goals     uint64
}

type event struct {
	at  time.Duration
	run func()
}

// New starts an arm at rest, and runs until the shield has seen that it is. The URDF, if any, is sent on its topic.
func New(p *profile.Profile, rules *policy.Policy, urdf string, start []float64) (*Rig, error) {
	n := len(start)
	r := &Rig{
		Controller: Controller{Position: slices.Clone(start), Velocity: make([]float64, n)},
		Position:   slices.Clone(start), Velocity: make([]float64, n), Effort: make([]float64, n),
		Epoch: time.Hour, Delay: 2 * Step, Silent: map[string]bool{}, profile: p,
	}
	if g := p.Arm.Gripper; g != nil {
		r.Fingers, r.FingersTo = g.Open, g.Open
	}
	var err error
	if r.Core, err = core.New(p, rules, r); err != nil {
		return nil, err
	}
	r.ports, r.deadMan.Timeout = r.Core.Ports(), p.DeadMan.Timeout.Duration()
	if urdf != "" {
		r.Send(p.Arm.DescriptionTopic, &msgs.String{Data: urdf})
	}
	r.Run(100 * time.Millisecond)
	return r, nil
}

// Now is the present time, as the core is told it.
func (r *Rig) Now() machine.Now { return machine.Now{ROS: r.Epoch + r.Time, Mono: r.Time} }

// Header is stamped now, in the arm's base frame.
func (r *Rig) Header() msgs.Header {
	return msgs.Header{Stamp: msgs.TimeOf(r.Now().ROS), FrameID: r.profile.Frames.Base}
}

// Send delivers a message to the core.
func (r *Rig) Send(topic string, message msgs.Message) {
	for i := range r.ports.Inputs {
		if in := &r.ports.Inputs[i]; in.Topic == topic && !r.Hung && !r.Silent[topic] {
			in.Deliver(r.Now(), msgs.Append(nil, message))
		}
	}
}

// Run lets time pass.
func (r *Rig) Run(span time.Duration) { r.RunUntil(span, func() bool { return false }) }

// RunUntil lets time pass until a condition holds, or for at most a span, and reports whether it holds.
func (r *Rig) RunUntil(span time.Duration, done func() bool) bool {
	for end := r.Time + span; r.Time < end && !done(); {
		r.endEvent()
		r.Time += Step
		r.move()
		for len(r.due) > 0 && r.due[0].at <= r.Time {
			next := r.due[0]
			r.due = r.due[1:]
			next.run()
		}
		if r.OnStep != nil {
			r.OnStep()
		}
		r.sense()
		r.tick()
	}
	return done()
}

// later keeps the order of messages that are equally delayed.
func (r *Rig) later(extra time.Duration, run func()) {
	at := r.Time + r.Delay + extra
	r.due = slices.Insert(r.due, sort.Search(len(r.due), func(i int) bool { return r.due[i].at > at }), event{at, run})
}

func (r *Rig) move() {
	r.Controller.Update(r.Now().ROS)
	r.commanded = append(r.commanded, [2][]float64{slices.Clone(r.Controller.Position), slices.Clone(r.Controller.Velocity)})
	r.commanded = r.commanded[max(0, len(r.commanded)-1-int(r.Lag/Step)):]
	if r.Stalled {
		clear(r.Velocity)
	} else {
		r.Position, r.Velocity = r.commanded[0][0], r.commanded[0][1]
	}
	if !r.Controller.Running() {
		r.finish(&r.served[0], msgs.GoalSucceeded, &msgs.FollowJointTrajectoryResult{})
	}
	if result := r.moveFingers(); result != nil {
		r.finish(&r.served[1], msgs.GoalSucceeded, result)
	}
}

func (r *Rig) sense() {
	arm := r.profile.Arm
	if r.Time%jointsPeriod == 0 {
		state := msgs.JointState{
			Header: r.Header(), Name: slices.Clone(arm.Joints),
			Position: slices.Clone(r.Position), Velocity: slices.Clone(r.Velocity), Effort: slices.Clone(r.Effort),
		}
		if arm.Gripper != nil {
			state.Name, state.Position = append(state.Name, arm.Gripper.Joint), append(state.Position, r.Fingers)
			state.Velocity, state.Effort = append(state.Velocity, 0), append(state.Effort, 0)
		}
		if r.OnJoints != nil {
			r.OnJoints(&state)
		}
		r.Send(arm.JointStates, &state)
	}
	if r.Time%sensorsPeriod == 0 && r.profile.People != nil {
		r.Send(r.profile.People.Topic, &msgs.Detection3DArray{Header: r.Header(), Detections: r.People})
	}
	if r.Time%sensorsPeriod == 0 && arm.Objects != nil {
		r.Send(arm.Objects.Topic, &msgs.Detection3DArray{Header: r.Header(), Detections: r.Objects})
	}
}

func (r *Rig) tick() {
	if r.playDeadMan(); r.Hung || r.Time%machine.TickPeriod != 0 {
		return
	}
	if r.Core.Tick(r.Now()); !r.Hung {
		r.Announce(r.Now(), "")
	}
}

// Detection is an upright box of a class, seen with confidence.
func Detection(class string, centre, size [3]float64) msgs.Detection3D {
	return msgs.Detection3D{
		Results: []msgs.ObjectHypothesisWithPose{{Hypothesis: msgs.ObjectHypothesis{ClassID: class, Score: 0.9}}},
		Bbox: msgs.BoundingBox3D{
			Center: msgs.Pose{Position: msgs.Point{X: centre[0], Y: centre[1], Z: centre[2]}, Orientation: msgs.Quaternion{W: 1}},
			Size:   msgs.Vector3{X: size[0], Y: size[1], Z: size[2]},
		},
	}
}

// Person is an adult standing beside a table that is 0.75 m high.
func Person(x, y float64) msgs.Detection3D {
	return Detection("person", [3]float64{x, y, 0.125}, [3]float64{0.5, 0.5, 1.75})
}
