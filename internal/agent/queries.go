package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"motionshield/internal/authority"
	"motionshield/internal/geom"
)

type whoami struct{}

type standing struct {
	Name   string   `json:"name"`
	Scopes []string `json:"scopes"`
	authority.Caps
	Supervised bool     `json:"supervised,omitempty"`
	BudgetLeft float64  `json:"budget_left"`          // s
	ExpiresIn  *float64 `json:"expires_in,omitempty"` // s
	Token      string   `json:"token,omitempty"`
}

func (v *visit) standing(g *authority.Grant) standing {
	s := standing{Name: g.Name, Scopes: g.Scopes, Caps: g.Caps, Supervised: g.Supervised, BudgetLeft: rounded(g.BudgetLeft(v.now.Mono).Seconds())}
	if left, expires := g.Lasts(v.now.Mono); expires {
		s.ExpiresIn = new(rounded(left.Seconds()))
	}
	return s
}

func (*whoami) serve(v *visit) { v.reply.Result = v.standing(v.grant) }

type delegate authority.Terms

func (terms *delegate) serve(v *visit) {
	grant, err := v.registry.Narrow(v.grant, authority.Terms(*terms), v.now.Mono)
	if err != nil {
		v.decision.Refuse(CapabilityExpansion, "A grant can only be narrowed: "+err.Error())
		return
	}
	issued := v.standing(grant)
	issued.Token = v.newToken()
	v.registry.Issue(grant, issued.Token)
	v.reply.Result = issued
}

type approve struct {
	ID string `json:"id" jsonschema:"from the proposer's reply, or from the state tool, which also shows the proposal"`
}

func (a *approve) serve(v *visit) {
	held, err := v.approvals.Take(a.ID, v.grant, v.now.Mono)
	if err != nil {
		v.decision.Refuse(ApprovalRefused, err.Error())
		return
	}
	again := &visit{
		Desk: v.Desk, now: v.now, grant: held.Proposer, ended: v.ended, approval: v.grant.Name + " approved proposal " + held.ID,
		call: Call{Tool: held.Tool, Arguments: held.Arguments, request: held.Request},
	}
	again.decide()
	v.reply = again.close()
}

type audit struct {
	Count float64 `json:"count,omitempty" jsonschema:"how many calls, up to 100; 25 if left out"`
}

func (a *audit) serve(v *visit) {
	count := 25
	if a.Count >= 1 { // a model may well write 2.0
		count = int(min(a.Count, historyLength))
	}
	v.reply.Result = append([]entry{}, v.history[max(len(v.history)-count, 0):]...)
}

// stop works for anyone, whatever its arguments, the policy and the world. It leaves a gripper as it is.
type stop struct {
	Emergency bool `json:"emergency,omitempty" jsonschema:"latch the emergency stop, which only an operator can reset"`
}

// salvage finds the wish for an emergency stop among arguments that do not fit the schema.
func (s *stop) salvage(arguments []byte) {
	var loose struct{ Emergency any }
	_ = json.Unmarshal(arguments, &loose) // without it, this is a plain stop
	s.Emergency, _ = strconv.ParseBool(fmt.Sprint(loose.Emergency))
}

func (s *stop) serve(v *visit) {
	v.decision.AllowStop(Action)
	v.approvals.Clear()
	others := v.othersMoving()
	if v.Routes != nil { // also a route that still waits for its goal, or is too near its end to be watched
		v.Routes.Withdraw(v.now)
	}
	if v.running != nil {
		v.running.stop(v.now)
	}
	if v.Arm != nil {
		v.Arm.Stop(v.now)
	}
	if v.Base != nil {
		v.Base.Propose(v.now, v.Profile.Agents.Input, geom.Velocity{})
	}
	if s.Emergency || others { // a planner that is not an agent would only set off again
		v.EStop(v.now)
	}
	v.reply.Result = map[string]bool{"emergency_stop": v.World.EStopped()}
}

// othersMoving reports whether anything but the desk's own motion is asking the robot to move.
func (d *Desk) othersMoving() bool {
	ownInput := ""
	if d.running != nil {
		switch d.running.task.(type) {
		case *drive, *goTo:
			ownInput = d.Profile.Agents.Input
		}
	}
	return d.Base != nil && d.Base.OthersDriving(ownInput) || d.Arm != nil && d.othersMovingArm()
}

func (d *Desk) othersMovingArm() bool {
	if d.running == nil {
		return d.Arm.OthersMoving("")
	}
	return d.Arm.OthersMoving(d.running.grant.Name)
}

type state struct{}

type stateReport struct {
	EStop   bool             `json:"emergency_stop"`
	Held    string           `json:"held,omitempty"`
	Base    *baseReport      `json:"base,omitempty"`
	Arm     *armReport       `json:"arm,omitempty"`
	People  [][2]float64     `json:"people,omitempty"` // in the base frame
	Tracked bool             `json:"people_tracked"`
	Motion  *Progress        `json:"motion,omitempty"` // the running one, or else the last
	Waiting []authority.Held `json:"awaiting_approval,omitempty"`
}

func (*state) serve(v *visit) {
	report := stateReport{EStop: v.World.EStopped(), Motion: v.last, Waiting: slices.Clone(v.approvals.Waiting(v.now.Mono))}
	fault, held := v.World.Held()
	if v.Base != nil {
		if report.Base = v.baseReport(); !held {
			fault, _ = v.World.Blind()
		}
	}
	if report.Held = fault.Because; v.Arm != nil {
		report.Arm = v.armReport()
	}
	if _, report.Tracked = v.nearestPerson(); report.Tracked {
		for _, person := range v.World.People {
			report.People = append(report.People, pair(v.World.Odometry.Pose.Unapply(person.At.XY())))
		}
	}
	if v.running != nil {
		report.Motion = new(v.running.progress())
	}
	v.reply.Result = report
}

func pair(p geom.Vec2) [2]float64 { return [2]float64{rounded(p.X), rounded(p.Y)} }
