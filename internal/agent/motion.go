package agent

import (
	"math"
	"reflect"
	"time"

	"motionshield/internal/authority"
	"motionshield/internal/machine"
	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

// The states of a motion.
const (
	Running  = "running"
	Done     = "done"
	Halted   = "halted"   // by a decision, which the progress then holds
	Stopped  = "stopped"  // by someone's stop
	Replaced = "replaced" // by its principal's next motion
)

// task is a call that moves the robot.
type task interface {
	// demand takes the caller's caps, so that what the call leaves open can default to no more than those.
	demand(d *Desk, caps authority.Caps) demand
	// check decides the motion itself at the admitted caps, with no effect.
	check(m *motion) *gate.Decision
	// advance runs at the start and on every event after it. A decision that is returned halts the motion.
	advance(m *motion) (done bool, denial *gate.Decision)
	halt(m *motion)
}

// Progress is how a motion stands or how it ended.
type Progress struct {
	Principal string       `json:"principal"`
	Tool      string       `json:"tool"`
	State     string       `json:"state"`
	Seconds   float64      `json:"seconds"`
	Travelled float64      `json:"travelled,omitempty"` // by the base, m
	Because   string       `json:"because,omitempty"`
	Decision  *gate.Packet `json:"decision,omitempty"` // what halted it, or last held it back
}

// motion is an admitted task. Its caller's authority is decided again at every event until it ends.
type motion struct {
	*visit
	task           task
	asked          demand
	caps           authority.Caps
	began, charged time.Duration
	travelled      float64
	review         gate.Decision
	restraint      *gate.Decision // the latest that gave less than was asked
	outcome        *Progress
}

func (m *motion) start() {
	if before := m.running; before != nil {
		if before.now = m.now; !takesOver(m.task, before.task) {
			before.task.halt(before)
		}
		before.end(Replaced, nil)
	}
	m.began, m.charged, m.running = m.now.Mono, m.now.Mono, m
	ended := m.ended
	m.ended = nil // a motion that ends at once says so in the reply
	m.step()
	m.reply.Motion, m.ended = new(m.progress()), ended
}

// takesOver reports whether a task carries on from the one before it, so that the base need not stop in between.
func takesOver(next, before task) bool {
	switch next.(type) {
	case *drive, *goTo, *forward:
		return reflect.TypeOf(next) == reflect.TypeOf(before)
	}
	return false
}

func (m *motion) elapsed() time.Duration { return m.now.Mono - m.began }

func (m *motion) step() {
	spent := m.now.Mono - m.charged
	m.grant.Spend(m.now.Mono, spent)
	m.charged, m.travelled = m.now.Mono, m.travelled+m.World.Odometry.Velocity.Speed()*spent.Seconds()

	left := m.asked
	left.duration = max(left.duration-m.elapsed().Seconds(), 0)
	denial, done := &m.review, false
	if fault, held := m.World.Held(); held {
		denial.Deny(Action, fault.Rule, fault.Because)
	} else if m.clerk.decide(m.visit, left, denial); denial.Verdict.Admits() {
		m.caps = m.clerk.admitted(m.asked.Caps, denial)
		done, denial = m.task.advance(m)
	}
	switch {
	case denial != nil:
		m.restrained(denial)
		m.task.halt(m)
		m.record(m.restraint, false)
		m.end(Halted, m.restraint)
	case done:
		m.end(Done, m.restraint)
	}
}

// restrained keeps a decision that gave less than was asked, to explain the motion afterwards.
func (m *motion) restrained(d *gate.Decision) {
	if d.Verdict == policy.Allow {
		return
	}
	if m.restraint == nil {
		m.restraint = new(gate.Decision)
	}
	d.CopyTo(m.restraint)
}

func (m *motion) progress() Progress {
	if m.outcome != nil {
		return *m.outcome
	}
	return Progress{Principal: m.grant.Name, Tool: m.call.Tool, State: Running, Seconds: rounded(m.elapsed().Seconds()), Travelled: rounded(m.travelled)}
}

func rounded(x float64) float64 { return math.Round(x*1000) / 1000 }

func (m *motion) end(state string, because *gate.Decision) {
	outcome := m.progress()
	if outcome.State = state; because != nil {
		outcome.Decision = new(because.Packet())
		outcome.Because = outcome.Decision.Reason()
	}
	m.outcome, m.last, m.running = &outcome, &outcome, nil
	if m.ended != nil {
		m.ended(outcome)
	}
}

// Abandon stops the motion that a reply started, if it is still running, because its caller has gone away.
func (d *Desk) Abandon(now machine.Now, reply *Reply) {
	if m := d.running; m != nil && m.reply.Motion == reply.Motion {
		m.stop(now)
	}
}

func (m *motion) stop(now machine.Now) {
	m.now = now
	m.task.halt(m)
	m.end(Stopped, nil)
}

// Redecide implements machine.Machine.
func (d *Desk) Redecide(now machine.Now) {
	if d.running != nil {
		d.running.now = now
		d.running.step()
	}
}

// Tick implements machine.Machine.
func (d *Desk) Tick(now machine.Now) { d.Redecide(now) }

// Status implements machine.Machine.
func (d *Desk) Status(now machine.Now) machine.Status {
	status := machine.Status{Name: "agents", State: "idle", Message: "no agent is moving the robot"}
	if m := d.running; m != nil {
		status.State = m.grant.Name + " runs " + m.call.Tool
		status.Message = status.State
	} else if waiting := d.approvals.Waiting(now.Mono); len(waiting) > 0 {
		status.Level, status.State = machine.Warn, "approval "+waiting[0].ID
		status.Message = waiting[0].Tool + " by " + waiting[0].Principal + " awaits approval as " + waiting[0].ID
	}
	return status
}
