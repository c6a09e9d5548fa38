package sim

import (
	"math/rand/v2"
	"time"

	"motionshield/internal/geom"
)

// Step is how far one step advances time. Periods and delays are multiples of it.
const (
	Step        = 10 * time.Millisecond
	stepSeconds = float64(Step) / float64(time.Second)
)

// Setup is all that decides a simulation, but for the commands.
type Setup struct {
	Robot
	World  *World
	Start  geom.Pose2
	People []Person
	Seed   uint64
}

// Contact is the start of a touch.
type Contact struct {
	Time     time.Duration
	Pose     geom.Pose2
	Velocity geom.Velocity
	Person   bool
	// The rest is about a person.
	Closing            float64       // m/s at which the robot's own motion narrowed the gap; negative if it widened it
	InView             time.Duration // how long they had been in the tracker's line of sight
	VelocityWhenWarned geom.Velocity // the robot's, when the first report of them could have reached its wheels
}

// Sim is a running simulation. The exported fields are its ground truth.
type Sim struct {
	Setup
	Time     time.Duration
	Pose     geom.Pose2
	Velocity geom.Velocity
	Bodies   []Post // of the people present
	Contacts []Contact

	// Outage may be changed at any time.
	Outage Outage
	// Epoch is the ROS time at the start.
	Epoch time.Duration
	// Listener takes each sensor message as it arrives, and must not keep cdr. With none, nothing is sensed.
	Listener func(topic string, cdr []byte)

	sensors
	random       *rand.Rand
	walkers      []walker
	command      geom.Velocity
	pending      []order
	reach        float64
	leeway       float64 // how far any point of the body can still move without touching an obstacle
	blocked      bool
	touch, sight vicinity
}

type order struct {
	due      time.Duration
	velocity geom.Velocity
}

// New starts a simulation with the robot at rest.
func New(setup Setup) *Sim {
	s := &Sim{
		Setup: setup, Pose: setup.Start, Epoch: 1000 * time.Second,
		random: rand.New(rand.NewPCG(setup.Seed, 0)), reach: setup.Reach(),
	}
	s.scanner.Lidar, s.reckoned = &s.Lidar, setup.Start
	for _, person := range setup.People {
		s.walkers = append(s.walkers, walker{Person: person, at: person.From})
	}
	return s
}

// Command sends the base a velocity, which it obeys from its latency on until it gets another.
func (s *Sim) Command(v geom.Velocity) { s.pending = append(s.pending, order{s.Time + s.Latency, v}) }

// Step advances time by Step.
func (s *Sim) Step() {
	arrived := 0
	for ; arrived < len(s.pending) && s.pending[arrived].due <= s.Time; arrived++ {
		s.command = s.pending[arrived].velocity
	}
	s.pending = s.pending[:copy(s.pending, s.pending[arrived:])]
	s.Time += Step
	before := s.Pose
	s.move()
	s.walk(before)
	if s.Listener != nil {
		s.sense()
	}
}

// Clearance is the distance from the body to the nearest wall or post.
func (s *Sim) Clearance() float64 { return s.Gap(s.Pose, s.World) }

// Dismiss sends everyone out of the world.
func (s *Sim) Dismiss() { s.walkers, s.Bodies = nil, nil }

// move stops the robot dead where it would touch a wall or a post.
func (s *Sim) move() {
	const horizon = 0.5 // obstacles further than this from the body are not looked at
	velocity := s.accelerate(s.Velocity, s.command)
	mean := s.Velocity.Add(velocity).Scale(0.5)
	if mean.IsZero() {
		s.Velocity = velocity
		return
	}
	pose := advance(s.Pose, mean)
	if s.leeway -= (mean.Speed() + mean.TurnRate()*s.reach) * stepSeconds; !(s.leeway > 0) {
		s.leeway = min(s.Gap(pose, s.touch.around(s.World, pose.At, s.reach+horizon)), horizon)
	}
	if !(s.leeway > 0) {
		if !s.blocked {
			s.Contacts = append(s.Contacts, Contact{Time: s.Time, Pose: pose, Velocity: mean})
		}
		s.Velocity, s.blocked = geom.Velocity{}, true
		return
	}
	const parted = 0.05 // a touch lasts until the body is this far from everything
	s.Pose, s.Velocity, s.blocked = pose, velocity, s.blocked && s.leeway < parted
	s.reckoned = advance(s.reckoned, mean.Scale(1+s.Odometer.Slip))
}
