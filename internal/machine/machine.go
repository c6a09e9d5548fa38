// Package machine is the contract between the deterministic core and what drives it: the live node, bag replay,
// the simulator and the agent tools. A driver makes one call at a time; only Input.Reduce may run beside the rest.
package machine

import (
	"time"

	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
	"motionshield/pkg/perception"
)

// Now is both times of an event.
type Now = perception.Now

// TickPeriod is how often, in monotonic time, a driver ticks the core.
const TickPeriod = 20 * time.Millisecond

// Grace is how long the dead man waits to hear that an announced command has been sent.
const Grace = 5 * time.Millisecond

// Machine governs one kind of proposal: base commands, arm trajectories or routes.
// It is built with the profile, the shared WorldState and the Sink, and is given its gate before any event.
type Machine interface {
	Ports() Ports
	// UseGate sets the policy to decide by, at the start and on each reload.
	UseGate(g *gate.Gate)
	// Redecide follows each change of the world: new evidence, an e-stop, a hold.
	Redecide(now Now)
	// Tick runs timeouts and repeats the standing output.
	Tick(now Now)
	// Status describes the present state. It may allocate, so drivers call it off the command path.
	Status(now Now) Status
}

// Sink takes a machine's outputs. Messages and records are valid only during the call.
type Sink interface {
	// Publish sends a message at once on one of the declared outputs.
	Publish(topic string, message msgs.Message)
	// Call sends a request through one of the declared clients. The reply, if one comes, is a later event.
	Call(service string, request msgs.Message, reply func(now Now, cdr []byte))
	// Announce sends the dead man a heartbeat now, with each will as it stands. Naming an output says that a command on
	// it comes next. Unless the event then ends within Grace, the dead man publishes that output's will at once.
	Announce(now Now, output string)
	// Record takes every decision, after its output has been published. It must not block.
	Record(record *Record)
	// Latch stores the e-stop, so that it outlasts a restart.
	Latch(stopped bool)
	// Elapsed is the monotonic time since the event began. Offline drivers answer zero.
	Elapsed(since Now) time.Duration
}

// Record is one decision with its cause and effect.
type Record struct {
	Time      Now
	Action    string
	Principal string       // the input or token that proposed; empty if nobody did
	Fresh     bool         // a new proposal, not a standing one decided again
	Proposal  msgs.Message // nil if nobody proposed
	Output    msgs.Message // nil if nothing was sent
	Decision  *gate.Decision
}

// Level grades a status, with the values of diagnostic_msgs.
type Level uint8

// Levels: idle or passing commands; slowing or stopping for the world; held by a fault.
const (
	OK Level = iota
	Warn
	Error
)

// Status says what a machine is doing and why.
type Status struct {
	Name    string // "base", "arm", "scan"
	Level   Level
	State   string // stays the same while only figures change: log Message when this changes
	Message string // one line for people
}
