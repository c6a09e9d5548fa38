package drive

import (
	"math"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/internal/sweep"
	"motionshield/pkg/fallback"
	"motionshield/pkg/gate"
	"motionshield/pkg/perception"
	"motionshield/pkg/policy"
)

// judge puts one command through the gate. It is the gate's Proposal.
type judge struct {
	profile  *profile.Profile
	ramp     *fallback.Ramp
	sweeper  *sweep.Sweeper
	gate     *gate.Gate
	slots    slots
	decision gate.Decision
	creep    creep
	walkers  walkers

	// Of the command in hand.
	command  geom.Velocity
	input    *profile.Input
	scale    float64 // what the engine admits of it
	binding  binding // the limit that sets scale
	heldBack bool    // by the world or the ramp, not by a fixed limit
	judged   bool    // the sweep ran, so what follows is set
	motion   sweep.Motion
	fields   []sweep.Field
	zones    []*perception.Zone // of fields[keepOutFields:]
	limit    sweep.Limit
	sent     geom.Velocity
}

// binding is an engine limit. Only the lowest is reported, so that a reason names one cause.
type binding struct {
	rule, because string
	slot          policy.Slot
	highest       float64
	placed        bool
	example       gate.Counterexample
}

func (b *binding) place(example gate.Counterexample) { b.placed, b.example = true, example }

type slots struct {
	speed, turnRate, measuredSpeed, stoppableSpeed, stoppableTurnRate policy.Slot
	clearance, sensorAge, unknownAhead, reversing, humanDistance      policy.Slot
	inSharedZone                                                      policy.Slot
	usesClearance                                                     bool
}

func newJudge(p *profile.Profile, ramp *fallback.Ramp) *judge {
	b := p.Base
	sweeper := sweep.New(&b.Outline, b.Braking, b.TurnBraking, b.EscapeSpeed)
	if sweeper.Actuation = sweep.ByWheel; b.Drive == profile.Holonomic {
		sweeper.Actuation = sweep.ByAxis
	}
	return &judge{profile: p, ramp: ramp, sweeper: sweeper}
}

func (j *judge) useGate(g *gate.Gate) {
	j.gate = g
	j.slots = slots{
		speed: g.Slot("speed"), turnRate: g.Slot("turn_rate"), measuredSpeed: g.Slot("measured_speed"),
		stoppableSpeed: g.Slot("stoppable_speed"), stoppableTurnRate: g.Slot("stoppable_turn_rate"),
		clearance: g.Slot("clearance"), sensorAge: g.Slot("sensor_age"), unknownAhead: g.Slot("unknown_ahead"),
		reversing: g.Slot("reversing"), humanDistance: g.Slot("human_distance"), inSharedZone: g.Slot("in_shared_zone"),
	}
	j.slots.usesClearance = g.Uses(Action, j.slots.clearance)
}

// admit is what may be sent for a command that is not zero.
func (j *judge) admit(w *perception.WorldState, command geom.Velocity, input *profile.Input) geom.Velocity {
	j.command, j.input, j.scale, j.heldBack, j.judged, j.sent = command, input, 1, false, false, geom.Velocity{}
	j.binding.rule, j.binding.placed = "", false
	j.gate.Decide(j, w, &j.decision)
	if !j.decision.Verdict.Admits() {
		j.heldBack = true
		return j.sent
	}
	scale := j.capped(j.scale, j.slots.speed, geom.Velocity.Speed)
	scale = j.capped(scale, j.slots.turnRate, geom.Velocity.TurnRate)
	if scale < j.scale*(1-1e-9) {
		// The policy slowed it further. A slower command takes a different path from the measured motion.
		j.heldBack = true
		j.decision.OmitLimits()
		if scale = j.sweep(w, scale); scale == 0 {
			j.decision.Refuse(stoppingRule, "at the policy's cap the base could not stop in free space")
			return j.sent
		}
	}
	j.sent = command.Scale(scale)
	return j.sent
}

// capped lowers a scale until a magnitude of the scaled command is within the decision's cap, to the last bit.
func (j *judge) capped(scale float64, slot policy.Slot, magnitude func(geom.Velocity) float64) float64 {
	highest, isCapped := j.decision.Cap(slot)
	if !isCapped || magnitude(j.command.Scale(scale)) <= highest {
		return scale
	}
	scale = highest / magnitude(j.command)
	for step := 0x1p-53; magnitude(j.command.Scale(scale)) > highest; step *= 2 {
		scale *= 1 - step
	}
	return scale
}

// Action implements gate.Proposal.
func (j *judge) Action() string { return Action }

// Measure implements gate.Proposal.
func (j *judge) Measure(w *perception.WorldState, e *gate.Evidence) {
	speed, turnRate := j.command.Speed(), j.command.TurnRate()
	e.Set(j.slots.speed, speed, j.input.Topic, 0)
	e.Set(j.slots.turnRate, turnRate, j.input.Topic, 0)
	fault, faulty := w.Held()
	if !faulty {
		fault, faulty = w.Blind()
	}
	if faulty {
		e.Refuse(fault.Rule, fault.Because)
		return
	}
	source, age := w.Oldest()
	j.describe(w, e, source.Topic, age)

	base := j.profile.Base
	j.bound("max_speed", "the base is rated no faster", j.slots.speed, speed, base.MaxSpeed)
	j.bound("max_turn_rate", "the base is rated no faster", j.slots.turnRate, turnRate, base.MaxTurnRate)
	j.bound("input_limit", "this input may go no faster", j.slots.speed, speed, j.input.MaxSpeed)
	j.bound("input_limit", "this input may go no faster", j.slots.turnRate, turnRate, j.input.MaxTurnRate)

	j.motion = j.plan(w, j.command, age)
	if !j.mindSurroundings(w, e) {
		return
	}
	ramped := min(j.scale, j.ramp.Up(j.command, w.Clock()))
	stoppable := j.sweep(w, ramped)
	e.Set(j.slots.stoppableSpeed, stoppable*speed, source.Topic, age)
	e.Set(j.slots.stoppableTurnRate, stoppable*turnRate, source.Topic, age)
	if stoppable < ramped {
		j.explainSweep(w, e, stoppable)
	} else {
		j.lower(e, "ramp_up", "speed builds up gradually", ramped)
	}
	if b := &j.binding; b.rule != "" && j.scale > 0 {
		e.Limit(b.rule, b.because, b.slot, b.highest)
	}
	if j.binding.placed {
		e.Counterexample(j.binding.example)
	}
}

// describe states the facts that only the policy acts on.
func (j *judge) describe(w *perception.WorldState, e *gate.Evidence, source string, age time.Duration) {
	e.Set(j.slots.measuredSpeed, w.Odometry.Velocity.Speed(), w.Odometry.Topic, w.Age(w.Odometry.Stamp))
	e.Set(j.slots.sensorAge, age.Seconds(), source, age)
	e.Set(j.slots.unknownAhead, w.UnknownAhead(j.command.Linear), source, age)
	e.SetBool(j.slots.reversing, j.command.Linear.X < 0, j.input.Topic, 0)
	if j.slots.usesClearance {
		e.Set(j.slots.clearance, w.Clearance(), source, age)
	}
}

// plan times a command. The measured motion lasts from the odometry's stamp until the wheels obey. The command
// lasts until a stop could reach them, by the dead man if need be, and for the age of the evidence besides: that
// covers what odometry has missed since the scan, and commands still on their way.
func (j *judge) plan(w *perception.WorldState, command geom.Velocity, evidenceAge time.Duration) sweep.Motion {
	reaction := j.profile.Base.ReactionTime.Duration()
	return sweep.Motion{
		Measured: w.Odometry.Velocity, Command: command,
		Lead: (w.Age(w.Odometry.Stamp) + reaction).Seconds(),
		Hold: (j.unattended() + reaction + evidenceAge).Seconds(),
	}
}

// unattended is the longest time from a decision to the next, or to the stop that stands in for it.
func (j *judge) unattended() time.Duration {
	return j.profile.Unattended().Duration() + machine.TickPeriod
}

// bound applies a fixed limit; zero is none.
func (j *judge) bound(rule, because string, slot policy.Slot, value, highest float64) {
	if highest > 0 && value > highest && highest/value <= j.scale {
		j.scale, j.binding = highest/value, binding{rule: rule, because: because, slot: slot, highest: highest}
	}
}

// lower applies a limit that the world sets, if it is the lowest so far. It reports whether it is.
func (j *judge) lower(e *gate.Evidence, rule, because string, scale float64) bool {
	if scale >= j.scale {
		return false
	}
	b := &j.binding
	j.scale, j.heldBack, b.rule, b.because, b.placed = scale, true, rule, because, false
	switch speed := j.command.Speed(); {
	case scale <= 0 || math.IsNaN(scale):
		j.scale = 0
		e.Refuse(rule, because)
	case speed > 0:
		b.slot, b.highest = j.slots.speed, scale*speed
	default:
		b.slot, b.highest = j.slots.turnRate, scale*j.command.TurnRate()
	}
	return true
}
