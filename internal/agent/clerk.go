package agent

import (
	"motionshield/internal/authority"
	"motionshield/internal/toolpath"
	"motionshield/pkg/gate"
	"motionshield/pkg/perception"
	"motionshield/pkg/policy"
)

// Action is the name that policies give a call under `on`.
const Action = "agent_call"

// budgetSlack, in seconds, keeps rounding from refusing a motion that uses its budget exactly.
const budgetSlack = 1e-6

// clerk measures a caller's authority for the gate.
type clerk struct {
	gate  *gate.Gate
	robot *Robot
	visit *visit
	asked demand

	tool, moves, inScope, supervised, delegated, budgetLeft        policy.Slot
	speed, turnRate, force, duration, jointTarget, person, tracked policy.Slot
}

func newClerk(g *gate.Gate, robot *Robot) clerk {
	return clerk{
		gate: g, robot: robot, tool: g.Slot("tool"), moves: g.Slot("moves_robot"), inScope: g.Slot("in_scope"),
		supervised: g.Slot("supervised"), delegated: g.Slot("delegated"), budgetLeft: g.Slot("budget_left"),
		speed: g.Slot("speed"), turnRate: g.Slot("turn_rate"), force: g.Slot("tool_force"), duration: g.Slot("duration"),
		jointTarget: g.Slot("joint_target"), person: g.Slot("nearest_person"), tracked: g.Slot("people_tracked"),
	}
}

func (c *clerk) decide(v *visit, asked demand, d *gate.Decision) {
	c.visit, c.asked = v, asked
	if c.gate.Decide(c, c.robot.World, d); v.approval != "" {
		d.Approve(v.approval)
	}
}

// admitted is what was asked for, lowered to a decision's caps.
func (c *clerk) admitted(asked authority.Caps, d *gate.Decision) authority.Caps {
	return authority.Caps{Speed: d.Lowered(c.speed, asked.Speed), TurnRate: d.Lowered(c.turnRate, asked.TurnRate), Force: d.Lowered(c.force, asked.Force)}
}

func (*clerk) Action() string { return Action }

func (c *clerk) Measure(world *perception.WorldState, e *gate.Evidence) {
	grant, call, now := c.visit.grant, &c.visit.call, c.visit.now.Mono
	_, moves := call.request.(task)
	tool, inScope, left := call.Tool, call.Tool == "whoami" || grant.Allows(call.Tool), grant.BudgetLeft(now).Seconds()
	switch {
	case call.request == nil:
		tool = "other"
		e.Refuse(UnknownTool, "This robot has no such tool")
	case !inScope:
		e.Refuse(OutOfScope, "The caller's scopes do not include this tool")
	case grant.Expired(now):
		e.Refuse(GrantExpired, "The caller's grant has expired")
	case moves && (left <= 0 || c.asked.duration > left+budgetSlack):
		e.Refuse(OverBudget, "The motion needs more time than is left in the caller's budget")
	}
	e.SetEnum(c.tool, tool, "proposal", 0)
	e.SetBool(c.moves, moves, "proposal", 0)
	e.Set(c.speed, c.asked.Speed, "proposal", 0)
	e.Set(c.turnRate, c.asked.TurnRate, "proposal", 0)
	e.Set(c.force, c.asked.Force, "proposal", 0)
	e.Set(c.duration, c.asked.duration, "proposal", 0)
	e.Set(c.jointTarget, c.asked.jointTarget, "proposal", 0)
	e.SetBool(c.inScope, inScope, "grant", 0)
	e.SetBool(c.supervised, grant.Supervised, "grant", 0)
	e.SetBool(c.delegated, grant.Delegated(), "grant", 0)
	e.Set(c.budgetLeft, left, "grant", 0)
	e.Limit("principal_speed_cap", "The caller's grant caps its speed", c.speed, authority.Highest(grant.Caps.Speed))
	e.Limit("principal_turn_rate_cap", "The caller's grant caps its turn rate", c.turnRate, authority.Highest(grant.Caps.TurnRate))
	e.Limit("principal_force_cap", "The caller's grant caps its force", c.force, authority.Highest(grant.Caps.Force))

	nearest, tracked := c.robot.nearestPerson()
	e.SetBool(c.tracked, tracked, world.Tracker.Topic, 0)
	e.Set(c.person, nearest, world.Tracker.Topic, 0)
}

// nearestPerson is the distance along the floor from the robot's base frame to anyone's body.
func (r *Robot) nearestPerson() (nearest float64, tracked bool) {
	_, silent := r.World.PeopleUnknown()
	if r.Profile.People == nil || silent {
		return toolpath.Nobody, false
	}
	nearest = toolpath.Nobody
	for _, person := range r.World.People {
		nearest = min(nearest, person.At.XY().Sub(r.World.Odometry.Pose.At).Len()-r.Profile.People.Radius)
	}
	return max(nearest, 0), true
}
