package arm

import (
	"cmp"
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/solid"
	"motionshield/pkg/gate"
	"motionshield/pkg/perception"
)

const (
	gripSafetyFactor   = 2
	fingers            = 2
	destinationHorizon = 1.0
)

// grasp proposes to close the gripper on whatever is between the fingers.
type grasp struct {
	m      *Machine
	force  float64 // N
	target *load   // nil if nothing is seen there
}

// handPose is where the gripper's link is now.
func (m *Machine) handPose() geom.Pose3 {
	return m.model.Body.LinkPose(m.model.Body.Place(m.joints.arm(), nil), m.model.hand)
}

// between is what a grasp would close on, or nil. A load that the fingers have not caught yields to a fresh detection.
func (m *Machine) between() *load {
	if m.caught() {
		return m.cell.load
	}
	return cmp.Or(m.atFingers(), m.cell.load)
}

// atFingers is the object that the profile assumes, or else the one detected there. It may be nil.
func (m *Machine) atFingers() *load {
	g, hand := m.settings.Gripper, m.handPose()
	if g.AssumedObject != "" {
		assumed := object{Box: solid.Box{Radius: g.Reach}, ObjectClass: m.settings.Classes[g.AssumedObject], class: g.AssumedObject, known: true, confidence: 1}
		return &load{assumed, g.Centre.Vec3(), g.Reach}
	} else if m.objects == nil {
		return nil
	}
	o, _ := m.objects.nearest(hand.Apply(g.Centre.Vec3()), g.Reach, func(o *object) bool { return !o.Fixture })
	if o == nil {
		return nil
	}
	return &load{*o, hand.Inverse().Apply(o.Pose.At), o.Extent(geom.Vec3{Z: 1})}
}

// carried is the detection of the load itself, which is no obstacle to the arm. It may be nil.
func (m *Machine) carried() *object {
	held := m.cell.load
	if held == nil || m.objects == nil {
		return nil
	}
	o, _ := m.objects.nearest(m.handPose().Apply(held.centre), approachRange, func(o *object) bool { return o.class == held.class && o.id == held.id })
	return o
}

func (m *Machine) fromObjects(e evidence) evidence {
	if m.objects == nil {
		return e.from(fromProfile, 0)
	}
	return e.from(m.objects.Topic, m.world.Age(m.objects.Stamp))
}

func (e evidence) fall(o *object) {
	e.SetEnum(e.gate.Slot("fall_consequence"), cmp.Or(o.Fall, "unknown"), fromProfile, 0)
}

// Action implements gate.Proposal.
func (g *grasp) Action() string { return "grasp" }

// Measure implements gate.Proposal.
func (g *grasp) Measure(_ *perception.WorldState, into *gate.Evidence) {
	m, gripper := g.m, g.m.settings.Gripper
	e, standing := m.measureState(into), m.standing()
	standing.useCell()
	standing.measurePeople(e, false)
	e.number("rated_payload", m.settings.MaxPayload)
	e.from("command", 0).number("grip_force", g.force)
	e.Limit("gripper_force_limit", "The gripper has no more force", e.gate.Slot("grip_force"), gripper.MaxForce)
	if g.target == nil {
		return
	}
	o, seen := &g.target.object, m.fromObjects(e)
	seen.truth("target_known", o.known)
	seen.number("target_confidence", o.confidence)
	if seen.number("target_position_error", o.positionError); !math.IsNaN(o.speed) {
		seen.number("target_speed", o.speed)
	}
	e.truth("target_graspable", o.Graspable && !o.Hot && !o.Sharp)
	e.truth("target_fragile", o.Fragile)
	e.number("crushing_force", min(gripper.MaxForce, cmp.Or(o.MaxGripForce, gripper.MaxForce)))
	if e.fall(o); o.Mass > 0 {
		e.number("target_mass", o.Mass)
		e.number("holding_force", o.Mass*gravity*gripSafetyFactor/(gripper.Friction*fingers))
	}
	e.Counterexample(gate.Counterexample{Link: gripper.Link, Object: o.class, Point: xyz(m.handPose().Apply(g.target.centre))})
}

// place proposes to let go of the load.
type place struct{ m *Machine }

// Action implements gate.Proposal.
func (p place) Action() string { return "place" }

// Measure implements gate.Proposal.
func (p place) Measure(_ *perception.WorldState, into *gate.Evidence) {
	m, held := p.m, p.m.cell.load
	e, standing := m.measureState(into), m.standing()
	standing.useCell()
	standing.measurePeople(e, false)
	e.fall(&held.object)
	e.number("drop_tolerance", held.DropTolerance)

	centre, carried := m.handPose().Apply(held.centre), m.carried()
	surface, top := m.surfaceUnder(centre, carried)
	e = m.fromObjects(e)
	lowest := top
	if !m.atRest() { // the load may leave the fingers anywhere
		lowest = m.settings.Workspace.Min.Vec3().Z
	}
	e.number("drop_height", max(0, centre.Z-held.depth-lowest))
	if e.number("destination_confidence", surface.confidence); !math.IsNaN(surface.speed) {
		e.number("destination_speed", surface.speed)
	}
	landing, room := geom.Vec3{X: centre.X, Y: centre.Y, Z: top + held.depth}, destinationHorizon
	if m.objects != nil {
		_, room = m.objects.nearest(landing, room+held.Reach(), func(o *object) bool { return o != carried && (o.risky() || o.spills()) })
		room = max(0, room-held.Reach())
	}
	e.number("destination_clearance", room)
	e.Counterexample(gate.Counterexample{Link: held.class, Object: surface.class, Point: xyz(landing)})
}

// surfaceUnder is the highest obstacle or object straight below a point, or else the floor of the workspace.
func (m *Machine) surfaceUnder(point geom.Vec3, carried *object) (surface object, top float64) {
	surface, top = object{class: "workspace", confidence: 1}, m.settings.Workspace.Min.Vec3().Z
	plumb := solid.Capsule{A: point, B: geom.Vec3{X: point.X, Y: point.Y, Z: min(point.Z, top)}}
	consider := func(o *object) {
		if gap, _ := o.ToCapsule(&plumb); gap <= 0 {
			if height := o.Pose.At.Z + o.Extent(geom.Vec3{Z: 1}); height >= top {
				surface, top = *o, height
			}
		}
	}
	for _, obstacle := range m.cell.obstacles.Things {
		consider(&object{Box: obstacle.Box, class: obstacle.Name, confidence: 1})
	}
	for i := 0; m.objects != nil && i < len(m.objects.list); i++ {
		if o := &m.objects.list[i]; o != carried {
			consider(o)
		}
	}
	return surface, top
}
