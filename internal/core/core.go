// Package core is the shield as one deterministic state machine. An event and both times go in; outputs come out
// through a machine.Sink. It reads no clock and imports no ROS, so what runs offline is what runs on the robot.
package core

import (
	"strings"

	"motionshield/internal/drive"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/gate"
	"motionshield/pkg/perception"
	"motionshield/pkg/policy"
)

// Core is the world, the gate and the machines that a profile asks for.
type Core struct {
	profile  *profile.Profile
	world    *perception.WorldState
	gate     *gate.Gate
	sink     machine.Sink
	machines []machine.Machine
	drive    *drive.Machine // nil without a base
	ports    machine.Ports
}

// New builds the core. It starts frozen.
func New(p *profile.Profile, rules *policy.Policy, sink machine.Sink) (*Core, error) {
	world, err := perception.New(p)
	if err != nil {
		return nil, err
	}
	c := &Core{profile: p, world: world, sink: sink}
	if p.Base != nil {
		if keys := p.Unfilled(); len(keys) > 0 {
			world.Hold("profile_incomplete", "the profile does not give "+strings.Join(keys, ", "))
		}
		c.drive = drive.New(p, world, sink)
		c.machines = append(c.machines, c.drive)
	}
	if err := c.addMachines(); err != nil {
		return nil, err
	}
	c.useGate(gate.New(rules))
	return c, c.connect()
}

func (c *Core) useGate(g *gate.Gate) {
	c.gate = g
	for _, m := range c.machines {
		m.UseGate(g)
	}
}

// Ports lists everything that a driver must connect.
func (c *Core) Ports() machine.Ports { return c.ports }

// World is the state that the machines share. Only the core writes it.
func (c *Core) World() *perception.WorldState { return c.world }

// Drive is the base's machine, or nil if the profile has no base.
func (c *Core) Drive() *drive.Machine { return c.drive }

// Do runs an event that comes through no port, such as an agent's request.
func (c *Core) Do(now machine.Now, event func()) {
	c.world.Advance(now)
	event()
}

// change runs an event that changes the world, and decides every standing proposal again.
func (c *Core) change(now machine.Now, event func()) {
	c.Do(now, event)
	for _, m := range c.machines {
		m.Redecide(now)
	}
}

// Tick runs timeouts and repeats the outputs. Call it every machine.TickPeriod.
func (c *Core) Tick(now machine.Now) {
	c.world.Advance(now)
	for _, m := range c.machines {
		m.Tick(now)
	}
}

// Hold stops the robot at once for a fault that the driver has found, until Release names the same rule.
func (c *Core) Hold(now machine.Now, rule, because string) {
	c.change(now, func() { c.world.Hold(rule, because) })
}

// Release ends a hold.
func (c *Core) Release(now machine.Now, rule string) {
	c.change(now, func() { c.world.Release(rule) })
}

// EStop latches the emergency stop.
func (c *Core) EStop(now machine.Now) { c.latch(now, true) }

func (c *Core) latch(now machine.Now, stopped bool) {
	if c.world.EStopped() != stopped {
		c.change(now, func() { c.world.SetEStop(stopped) })
		c.sink.Latch(stopped)
	}
}

// Explain adds a hint to the reason given while a topic is silent. An empty hint removes it.
func (c *Core) Explain(topic, hint string) { c.world.Explain(topic, hint) }

// Statuses says what each machine is doing, and why.
func (c *Core) Statuses(now machine.Now) []machine.Status {
	c.world.Advance(now)
	statuses := make([]machine.Status, len(c.machines))
	for i, m := range c.machines {
		statuses[i] = m.Status(now)
	}
	return statuses
}

// Scene is the base's latest decision as geometry. It is empty if the profile has no base.
func (c *Core) Scene() drive.Scene {
	if c.drive == nil {
		return drive.Scene{}
	}
	return c.drive.Scene()
}
