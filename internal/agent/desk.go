package agent

import (
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"motionshield/internal/authority"
	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/internal/route"
	"motionshield/pkg/gate"
	"motionshield/pkg/perception"
	"motionshield/pkg/policy"
)

// Names under which the desk refuses a call.
const (
	Unauthenticated     = "unauthenticated"
	UnknownTool         = "unknown_tool"
	MalformedCall       = "call_malformed"
	TooManyCalls        = "too_many_calls"
	OutOfScope          = "out_of_scope"
	GrantExpired        = "grant_expired"
	OverBudget          = "over_budget"
	Busy                = "robot_busy"
	ApprovalRefused     = "approval_refused"
	CapabilityExpansion = "capability_expansion"
)

// callsPerSecond, for a principal and its delegates together, keeps agents from crowding out the robot's own events.
const callsPerSecond = 20

// Base is the guard of a mobile base.
type Base interface {
	// Propose acts as if the command had come on the named input. Try only decides it.
	Propose(now machine.Now, input string, v geom.Velocity) *gate.Decision
	Try(input string, v geom.Velocity) *gate.Decision
	OthersDriving(input string) bool
}

// Robot is what the desk can move. A part is nil if the profile does not have it.
type Robot struct {
	Profile *profile.Profile
	World   *perception.WorldState
	Base    Base
	Routes  *route.Machine
	Arm     Arm
	EStop   func(now machine.Now)
}

// Desk answers calls. Like every machine it takes one event at a time.
type Desk struct {
	Robot
	sink      machine.Sink
	tools     []Tool
	registry  *authority.Registry
	approvals authority.Approvals
	limiters  map[string]*rate.Limiter // by root principal
	newToken  func() string
	clerk     clerk
	cell      cell
	running   *motion
	last      *Progress // of the latest motion
	history   []entry
}

// NewDesk builds the desk for a profile with an agents section. newToken makes the secrets of delegated grants.
func NewDesk(robot Robot, sink machine.Sink, newToken func() string) (*Desk, error) {
	settings := robot.Profile.Agents
	d := &Desk{
		Robot: robot, sink: sink, newToken: newToken, registry: authority.NewRegistry(settings.Principals),
		approvals: authority.Approvals{Timeout: settings.ApprovalTimeout.Duration()}, limiters: map[string]*rate.Limiter{},
		cell: newCell(robot.Profile),
	}
	for _, principal := range settings.Principals {
		d.limiters[principal.Name] = rate.NewLimiter(callsPerSecond, callsPerSecond)
	}
	if robot.Routes != nil && robot.Profile.Routes.Principal != "" {
		robot.Routes.Intake = d.takeRoute
	}
	var err error
	d.tools, err = toolsFor(&d.Robot)
	return d, err
}

// UseGate implements machine.Machine.
func (d *Desk) UseGate(g *gate.Gate) {
	d.clerk = newClerk(g, &d.Robot)
	d.cell.useGate(g)
}

// Caller is who is asking, as the channel establishes it.
type Caller struct {
	grant *authority.Grant
	fault error
}

// ByToken is the holder of a token. The wall time serves only to read the expiry dates in the profile.
func (d *Desk) ByToken(now machine.Now, token string, wall time.Time) Caller {
	grant, err := d.registry.Authenticate(token, wall, now.Mono)
	return Caller{grant, err}
}

// ByChannel is the principal that the profile, or the operator's own command line, ties to a channel.
func (d *Desk) ByChannel(principal string) Caller {
	if grant := d.registry.Named(principal); grant != nil {
		return Caller{grant: grant}
	}
	return Caller{fault: fmt.Errorf("the profile has no principal %q", principal)}
}

// Handle answers a call. If the reply has a running motion, ended is called once when that is over.
func (d *Desk) Handle(now machine.Now, caller Caller, call Call, ended func(Progress)) Reply {
	v := &visit{Desk: d, now: now, grant: caller.grant, call: call, ended: ended}
	halt, stops := call.request.(*stop)
	switch {
	case stops:
		halt.serve(v)
	case caller.fault != nil:
		v.decision.Deny(Action, Unauthenticated, "Nobody is signed in: "+caller.fault.Error())
	case !d.limiters[v.grant.Root()].AllowN(time.Time{}.Add(now.Mono), 1):
		v.decision.Deny(Action, TooManyCalls, fmt.Sprintf("A principal may make %d calls a second", callsPerSecond))
	case call.fault != nil:
		v.decision.Deny(Action, MalformedCall, fmt.Sprintf("The arguments cannot be used: %.300s", call.fault))
	default:
		v.decide()
	}
	return v.close()
}

// visit is one call on its way through the desk.
type visit struct {
	*Desk
	now      machine.Now
	grant    *authority.Grant // nil if nobody is signed in
	call     Call
	approval string // says who approved; empty if nobody did
	ended    func(Progress)

	decision gate.Decision  // on the caller's authority
	guard    *gate.Decision // on the motion itself, if it came to that
	reply    Reply
}

// query is a call that moves nothing.
type query interface{ serve(v *visit) }

func (v *visit) decide() {
	work, moves := v.call.request.(task)
	var asked demand
	if moves {
		asked = work.demand(v.Desk, v.grant.Caps)
	}
	v.clerk.decide(v, asked, &v.decision)
	if moves && v.running != nil && v.running.grant.Root() != v.grant.Root() {
		v.decision.Refuse(Busy, v.running.grant.Name+" is moving the robot; wait for that to end, or stop it")
	}
	if v.decision.Verdict == policy.Deny {
		return
	}
	var m *motion
	if moves {
		m = &motion{visit: v, task: work, asked: asked, caps: v.clerk.admitted(asked.Caps, &v.decision)}
		v.guard = new(gate.Decision)
		work.check(m).CopyTo(v.guard)
	}
	switch verdict := v.verdict(); {
	case verdict == policy.Deny || v.call.dryRun:
	case verdict == policy.ApprovalRequired && !moves: // its result, which may be a token, would go to the approver
		v.decision.Refuse(ApprovalRefused, "Only a motion can be held for approval")
	case verdict == policy.ApprovalRequired:
		v.hold()
	case moves:
		m.start()
	default:
		v.call.request.(query).serve(v)
	}
}

func (v *visit) verdict() policy.Verdict {
	if v.guard != nil {
		return min(v.decision.Verdict, v.guard.Verdict)
	}
	return v.decision.Verdict
}

func (v *visit) hold() {
	held := authority.Held{Tool: v.call.Tool, Arguments: v.call.Arguments, Because: v.packet().Reason(), Proposer: v.grant, Request: v.call.request}
	var err error
	if v.reply.ApprovalID, err = v.approvals.Hold(held, v.now.Mono); err != nil {
		v.decision.Refuse(ApprovalRefused, err.Error())
	}
}
