package route

import (
	"errors"
	"math"
	"time"

	"motionshield/internal/geom"
	"motionshield/pkg/gate"
	"motionshield/pkg/perception"
	"motionshield/pkg/policy"
)

// Action is the name that policies give a route under `on`.
const Action = "route"

// MaxWaypoints is the longest route accepted.
const MaxWaypoints = 100_000

// Names under which the engine refuses a route, beside those for a contact.
const (
	Malformed  = "route_malformed"
	GoalHidden = "goal_behind_obstacle"
	NoSafePath = "no_safe_path"
	TooLong    = "route_too_long"
)

// Bounds on the search for one recovery; one check may take half as much. Effort is counted in the time that it takes
// to scan 64 cells, about 1.6 ns, so the live bound keeps a ruling inside the dead man's timeout.
const (
	LiveEffort      = 12_000_000
	UnlimitedEffort = math.MaxInt
)

// Outcome is what became of a proposed route.
type Outcome string

// The outcomes.
const (
	Forwarded Outcome = "forwarded"
	Recovered Outcome = "recovered"
	Halted    Outcome = "halted"
)

// Request is a route with what it is judged against, all in the map's frame. Only Path comes from the planner.
type Request struct {
	Terrain     *Terrain
	Start, Goal geom.Vec2
	Heading     geom.Vec2 // the robot's, as a unit vector
	Path        []geom.Vec2
	PoseAge     time.Duration
	// Underway is true once the robot follows the path. It may then stray beside it, if no wall lies between.
	Underway bool
	// Swept is true of a path already found clear on this terrain.
	Swept bool
	// Recovery is true of a path that the shield planned.
	Recovery bool
	// Approval, if given, lifts approval_required.
	Approval string
}

// Result is a ruling. Its memory is reused by the next one.
type Result struct {
	Outcome  Outcome
	Path     []geom.Vec2   // nil when halted
	Proposal gate.Decision // on the path as proposed
	Recovery gate.Decision // on the replacement, if Replanned
	// Replanned is true where the proposal was denied, so that a replacement was sought.
	Replanned bool
}

// Final is the decision behind the outcome.
func (r *Result) Final() *gate.Decision {
	if r.Replanned {
		return &r.Recovery
	}
	return &r.Proposal
}

// Judge rules on routes under one policy.
type Judge struct {
	gate     *gate.Gate
	effort   int
	proposal proposal
}

// NewJudge makes a judge whose work is bounded by the given effort.
func NewJudge(g *gate.Gate, effort int) *Judge {
	return &Judge{gate: g, effort: effort, proposal: proposal{
		startGap: g.Slot("start_gap"), goalGap: g.Slot("goal_gap"), length: g.Slot("route_length"), recovery: g.Slot("recovery"),
	}}
}

// Check decides a route as it stands, without allocating.
func (j *Judge) Check(request *Request, world *perception.WorldState, d *gate.Decision) {
	j.proposal.Request, j.proposal.walker.effort = *request, j.effort/2
	j.gate.Decide(&j.proposal, world, d)
	if request.Approval != "" {
		d.Approve(request.Approval)
	}
}

// Rule forwards a route that passes. For one that is denied it plans another, which must pass the same check.
func (j *Judge) Rule(request *Request, world *perception.WorldState, r *Result) {
	j.Check(request, world, &r.Proposal)
	j.conclude(request, world, r)
}

// conclude is the rest of a ruling whose proposal has been decided.
func (j *Judge) conclude(request *Request, world *perception.WorldState, r *Result) {
	r.Outcome, r.Path, r.Replanned = Halted, nil, r.Proposal.Verdict == policy.Deny
	if r.Proposal.Verdict.Admits() {
		r.Outcome, r.Path = Forwarded, request.Path
	}
	if !r.Replanned {
		return
	}
	path, err := request.Terrain.Recover(request.Start, request.Goal, j.effort)
	if err != nil {
		finding := "No safe path exists: "
		if errors.Is(err, errTooGreat) {
			finding = "No safe path was found: "
		}
		r.Recovery.Deny(Action, NoSafePath, finding+err.Error())
		return
	}
	replacement := *request
	replacement.Path, replacement.Underway, replacement.Swept, replacement.Recovery = path, false, false, true
	if j.Check(&replacement, world, &r.Recovery); r.Recovery.Verdict.Admits() {
		r.Outcome, r.Path = Recovered, path
	}
}

type proposal struct {
	Request
	walker                              walker
	startGap, goalGap, length, recovery policy.Slot
}

func (*proposal) Action() string { return Action }

func (p *proposal) Measure(_ *perception.WorldState, e *gate.Evidence) {
	length := Length(p.Path)
	if len(p.Path) == 0 || len(p.Path) > MaxWaypoints || !geom.Finite(length) || !p.Path[0].Finite() {
		e.Refuse(Malformed, "A route needs 1 to 100,000 waypoints, all finite")
		return
	}
	first, last := p.Path[0], p.Path[len(p.Path)-1]
	e.Set(p.startGap, first.Sub(p.Start).Len(), "pose", p.PoseAge)
	e.Set(p.goalGap, last.Sub(p.Goal).Len(), "goal", 0)
	e.Set(p.length, length, "proposal", 0)
	e.SetBool(p.recovery, p.Recovery, "shield", 0)

	w := &p.walker
	w.Terrain, w.heading, w.footprintEffort = p.Terrain, p.Heading, mostFootprintEffort
	var contact Contact
	var touches bool
	segment := 0
	if p.Underway {
		w.heading = geom.Vec2{}
		contact, touches = w.between(p.Start, first, 0)
	} else {
		contact, touches = w.shift(p.Start, first)
	}
	if !touches && !p.Swept {
		segment, contact, touches = w.sweep(p.Path)
	}
	if touches {
		contact.refuse(e, segment)
	} else if w.effort < 0 {
		e.Refuse(TooLong, "The route is too long to check in time")
	} else if _, touches = w.between(last, p.Goal, 0); touches {
		e.Refuse(GoalHidden, "The goal cannot be seen from the end of the route")
	}
}

func (c Contact) refuse(e *gate.Evidence, segment int) {
	e.Refuse(c.Rule, c.words()[0])
	e.Counterexample(gate.Counterexample{Segment: segment, Zone: c.Zone, Point: [3]float64{c.At.X, c.At.Y}})
}

func (c Contact) describe() string { return c.words()[1] }

// words gives a sentence about a route, and the end of one about the robot. Both are constants, to spare the allocation.
func (c Contact) words() [2]string {
	switch c.Rule {
	case LeavesMap:
		return [2]string{"The route leaves the map", "is not wholly on the map"}
	case CrossesUnknown:
		return [2]string{"The route crosses unknown space", "touches unknown space"}
	case EntersZone:
		return [2]string{"The route enters a keep-out zone", "touches a keep-out zone"}
	}
	return [2]string{"The route touches an obstacle", "touches an obstacle"}
}
