// Package drive governs a mobile base: it takes velocity proposals and sends on what the gate admits.
package drive

import (
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/fallback"
	"motionshield/pkg/gate"
	"motionshield/pkg/perception"
)

// Action is the action type of a velocity proposal.
const Action = "drive"

// repeatPeriod is the longest gap between outputs, so that a base with a timeout of its own keeps going.
const repeatPeriod = 40 * time.Millisecond

// The names under which the machine denies without measuring.
const (
	timeoutRule = "command_timeout"
	lockRule    = "input_locked"
	flawRule    = "command_invalid"
	lateRule    = "decision_within_deadline"
)

// Machine is the state machine of a base.
type Machine struct {
	profile  *profile.Profile
	world    *perception.WorldState
	sink     machine.Sink
	watchdog *fallback.Watchdog
	ramp     *fallback.Ramp
	judge    *judge
	trial    *judge // for dry runs, which must leave the standing decision alone

	wires        []wire // one for each input
	out          wire
	output       geom.Velocity
	driver       *fallback.Standing // nil while all inputs are silent
	sentAt       time.Duration      // monotonic
	blockedSince time.Duration      // monotonic; when a proposal was last let through, or there was none
	jumps        int
	advice       advice
	record       machine.Record
}

// New makes the machine for a profile that has a base. It starts frozen.
func New(p *profile.Profile, world *perception.WorldState, sink machine.Sink) *Machine {
	m := &Machine{
		profile: p, world: world, sink: sink, watchdog: fallback.NewWatchdog(p), ramp: fallback.NewRamp(p.Base),
		out: wire{stamped: p.Output.Type == profile.TwistStamped}, sentAt: -repeatPeriod,
		advice: advice{sentAt: -adviceRepeat},
	}
	m.judge, m.trial = newJudge(p, m.ramp), newJudge(p, m.ramp)
	m.judge.decision.Deny(Action, timeoutRule, "no command has arrived")
	m.out.Header.FrameID = p.Frames.Base
	for _, in := range p.Inputs {
		m.wires = append(m.wires, wire{stamped: in.Type == profile.TwistStamped})
	}
	return m
}

// UseGate implements machine.Machine.
func (m *Machine) UseGate(g *gate.Gate) {
	m.judge.useGate(g)
	m.trial.useGate(g)
}

// Redecide implements machine.Machine.
func (m *Machine) Redecide(now machine.Now) {
	// With nothing asked and a stop standing there is nothing to decide.
	if m.notice(); m.driver != nil || !m.output.IsZero() {
		m.step(now, nil)
	}
	m.withdrawAdvice(now)
}

// Tick implements machine.Machine.
func (m *Machine) Tick(now machine.Now) {
	m.notice()
	m.step(now, nil)
	m.advise(now)
}

// notice drops the proposals that must not outlast an e-stop or a jump of the clock.
func (m *Machine) notice() {
	if m.jumps != m.world.Jumps {
		m.jumps = m.world.Jumps
		m.watchdog.Rewind()
	}
	if m.world.EStopped() {
		m.watchdog.Forget()
	}
}

// propose takes a proposal. It reports false if an input of higher priority is driving.
func (m *Machine) propose(now machine.Now, in *fallback.Standing, command geom.Velocity, stamp time.Duration, flaw string) bool {
	m.notice()
	in.Command, in.Stamp, in.Flaw, in.Heard = command, stamp, flaw, true
	if m.watchdog.Driver(m.world.Clock()) != in {
		m.Redecide(now) // the input may have been driving until this proposal, which came too late
		return false
	}
	m.step(now, in)
	m.notice()
	return true
}

// step decides, and sends the outcome if it answers a fresh proposal, has changed, or is due again.
func (m *Machine) step(now machine.Now, fresh *fallback.Standing) {
	clock, decision := m.world.Clock(), &m.judge.decision
	last := m.driver
	m.driver = m.watchdog.Driver(clock)
	output, heldBack := m.decide(m.judge, m.driver)
	if !output.IsZero() && m.sink.Elapsed(now) > m.profile.Timing.Deadline.Duration() {
		output, heldBack = geom.Velocity{}, true
		decision.Refuse(lateRule, "the decision took longer than timing.deadline")
	}
	m.ramp.Sent(output, heldBack, clock)
	if !output.IsZero() || !heldBack {
		m.blockedSince = now.Mono
	}
	if fresh == nil && output == m.output && m.driver == last && now.Mono-m.sentAt < repeatPeriod {
		return
	}
	m.output, m.sentAt = output, now.Mono
	m.out.set(output, now.ROS)
	m.sink.Publish(m.profile.Output.Topic, m.out.message())
	m.record = machine.Record{Time: now, Action: Action, Fresh: fresh != nil, Output: m.out.message(), Decision: decision}
	for i := range m.wires {
		if m.driver == &m.watchdog.Inputs[i] {
			m.record.Principal, m.record.Proposal = m.driver.Settings.Name, m.wires[i].message()
		}
	}
	m.sink.Record(&m.record)
}

// decide is what to send for an input's proposal, and whether the world keeps that under what was asked.
func (m *Machine) decide(j *judge, in *fallback.Standing) (output geom.Velocity, heldBack bool) {
	stops := &m.profile.Stops
	if in == nil {
		output = m.stop(j, stops.Silence)
		if fault, held := m.world.Held(); held {
			j.decision.Deny(Action, fault.Rule, fault.Because)
		} else {
			j.decision.Deny(Action, timeoutRule, "no input has sent a command within its timeout")
		}
		return output, false
	}
	j.judged = false
	lock := m.watchdog.LockOn(in, m.world.Clock())
	switch {
	case in.Flaw != "":
		j.decision.Deny(Action, flawRule, in.Flaw)
		return geom.Velocity{}, true
	case in.Command.IsZero():
		output = m.stop(j, stops.Zero)
		j.decision.AllowStop(Action)
		return output, false
	case lock != nil:
		output = m.stop(j, stops.Lock)
		because := "lock " + lock.Settings.Name + " is raised"
		if lock.Silent(m.world.Clock()) {
			because = m.world.Explained(lock.Settings.Topic, "lock "+lock.Settings.Name+" is silent, which counts as raised")
		}
		j.decision.Deny(Action, lockRule, because)
		return output, true
	}
	return j.admit(m.world, in.Command, in.Settings), j.heldBack
}

// stop is the next output of a stop. A ramped one passes the gate like any command, so a hazard cuts it short.
func (m *Machine) stop(j *judge, kind string) geom.Velocity {
	j.judged = false
	if kind == profile.Ramped {
		if slower := m.ramp.Down(m.world.Clock()); !slower.IsZero() {
			return j.admit(m.world, slower, &profile.Input{})
		}
	}
	return geom.Velocity{}
}
