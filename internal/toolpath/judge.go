package toolpath

import (
	"motionshield/internal/geom"
	"motionshield/pkg/gate"
	"motionshield/pkg/perception"
	"motionshield/pkg/policy"
)

// Action is the name that policies give a tool path under `on`.
const Action = "tool_path"

// Pause is the obligation that holds the tool still for as long as a decision carries it.
const Pause = "pause"

// Limits on an envelope.
const (
	MaxWaypoints = 256
	maxLength    = 5 // m; it bounds the time that the arm's own check takes
)

// Names under which the engine refuses a tool path.
const (
	Malformed       = "tool_path_malformed"
	LeavesWorkspace = "workspace_bounds"
	EntersZone      = "restricted_zone_intersection"
)

// Envelope is all that a proposer says. The tool goes from where it is through each waypoint in turn,
// so segment i is the one that ends at waypoint i.
type Envelope struct {
	Waypoints []geom.Vec3
	Speed     float64 // m/s
	Force     float64 // N
	Claimed   Class   // it can only make the check stricter
}

// Judge rules on tool paths under one policy.
type Judge struct {
	gate     *gate.Gate
	proposal proposal
}

// NewJudge makes a judge.
func NewJudge(g *gate.Gate) *Judge {
	return &Judge{g, proposal{
		speed: g.Slot("speed"), force: g.Slot("tool_force"), class: g.Slot("object_class"), caution: g.Slot("in_caution_zone"),
		person: g.Slot("nearest_person"), tracked: g.Slot("people_tracked"), age: g.Slot("sensor_age"),
	}}
}

// Check decides an envelope, without allocating.
func (j *Judge) Check(envelope *Envelope, scene *Scene, world *perception.WorldState, d *gate.Decision) {
	p := &j.proposal
	p.Envelope, p.scene, p.hint, p.repair = envelope, scene, "", nil
	p.path = append(append(p.path[:0], scene.Tool), envelope.Waypoints...)
	j.gate.Decide(p, world, d)
}

// Advise is Check, with waypoints that pass in the counterexample of a path that does not.
func (j *Judge) Advise(envelope *Envelope, scene *Scene, world *perception.WorldState, d *gate.Decision) {
	if j.Check(envelope, scene, world, d); !d.Violates(EntersZone) && !d.Violates(LeavesWorkspace) {
		return
	}
	p := &j.proposal
	p.hint = "The tool ends where it may not be, or no way round was found. Choose another end point."
	if !scene.clear(scene.Tool, scene.Tool) {
		p.hint = "The tool is already where no tool path may be. Take it clear with move_joint."
	} else if path := scene.repair(p.path); path != nil && len(path) <= MaxWaypoints+1 && Length(path) <= maxLength {
		p.hint = "Propose the waypoints under repair instead."
		for _, waypoint := range path[1:] {
			p.repair = append(p.repair, triple(waypoint))
		}
	}
	j.gate.Decide(p, world, d)
}

// Admitted is the envelope's speed and force, lowered to a decision's caps.
func (j *Judge) Admitted(envelope *Envelope, d *gate.Decision) (speed, force float64) {
	return d.Lowered(j.proposal.speed, envelope.Speed), d.Lowered(j.proposal.force, envelope.Force)
}

type proposal struct {
	*Envelope
	scene  *Scene
	path   []geom.Vec3
	hint   string
	repair [][3]float64

	speed, force, class, caution, person, tracked, age policy.Slot
}

func (*proposal) Action() string { return Action }

func (p *proposal) Measure(_ *perception.WorldState, e *gate.Evidence) {
	if len(p.Waypoints) == 0 || len(p.Waypoints) > MaxWaypoints || !(Length(p.path) <= maxLength && p.Speed > 0) {
		e.Refuse(Malformed, "A tool path needs 1 to 256 finite waypoints, at most 5 m in all, and a speed above zero")
		return
	}
	s := p.scene
	if zone, c := s.firstZone(true, p.path); zone != nil {
		e.Refuse(EntersZone, "The tool would touch a restricted zone")
		e.Counterexample(gate.Counterexample{Segment: c.segment, Zone: zone.Name, Point: triple(c.at), Hint: p.hint, Repair: p.repair})
	}
	if c, outside := s.leaves(p.path); outside {
		e.Refuse(LeavesWorkspace, "The tool would leave the workspace")
		e.Counterexample(gate.Counterexample{Segment: c.segment, Point: triple(c.at), Hint: p.hint, Repair: p.repair})
	}
	zone, c := s.firstZone(false, p.path)
	if e.SetBool(p.caution, zone != nil, "profile", 0); zone != nil {
		e.CounterexampleFor(p.caution, gate.Counterexample{Segment: c.segment, Zone: zone.Name, Point: triple(c.at)})
	}
	e.SetEnum(p.class, max(s.handled(p.path), p.Claimed).String(), "objects", 0)
	e.Set(p.speed, p.Speed, "proposal", 0)
	e.Set(p.force, p.Force, "proposal", 0)
	e.SetBool(p.tracked, s.Tracked, "profile", 0)
	e.Set(p.person, s.nearestPerson(p.path), "people", s.Age)
	e.Set(p.age, max(s.Age.Seconds(), 0), "world", s.Age)
}

func triple(p geom.Vec3) [3]float64 { return [3]float64{p.X, p.Y, p.Z} }
