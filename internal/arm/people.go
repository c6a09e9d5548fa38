package arm

import (
	"math"

	"motionshield/internal/clearance"
	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/solid"
	"motionshield/pkg/perception"
)

const (
	peopleHorizon = 5.0
	// Someone this far beyond the arm's reach is measured from a sphere around it, which needs no search.
	distantPerson = 3.0
	// retreatLeeway is how near to a person a retreat may bring a link that starts further off than the nearest.
	retreatLeeway = 0.2
	// contactBand is how far above and below the nearest point a body region counts as in reach.
	contactBand = 0.3
	// A detection shorter than this may be part of a body, so its height tells nothing of which part.
	wholeBodyHeight = 1.0
	crowdForceShare = 0.75
)

// bodyRegion holds the quasi-static limits usually quoted from ISO/TS 15066, and where it lies as shares of stature.
type bodyRegion struct{ force, stiffness, mass, low, high float64 } // N, N/mm, kg

func bodyRegions() [12]bodyRegion {
	return [...]bodyRegion{
		{130, 150, 4.4, 0.89, 1},   // skull
		{65, 75, 4.4, 0.86, 0.95},  // face
		{150, 50, 1.2, 0.81, 0.88}, // neck
		{210, 35, 40, 0.70, 0.84},  // back
		{140, 25, 40, 0.70, 0.82},  // chest
		{110, 10, 40, 0.56, 0.71},  // abdomen
		{180, 25, 40, 0.46, 0.58},  // pelvis
		{150, 30, 3, 0.58, 0.84},   // upper arm
		{160, 40, 2, 0.38, 0.66},   // forearm
		{140, 75, 0.6, 0, 1.25},    // hand
		{220, 50, 75, 0.25, 0.52},  // thigh
		{130, 60, 75, 0, 0.30},     // lower leg
	}
}

// personGap is how near the rest of the motion comes to someone.
type personGap struct {
	perception.Person // in the root link's frame
	clearance.Nearest
}

func (r *reach) gapTo(index int, person *perception.Person) clearance.Nearest {
	radius := r.m.profile.People.Radius
	if beyond := person.At.XY().Len() - radius - r.m.cell.reach; beyond > distantPerson {
		return clearance.Nearest{Gap: min(beyond, peopleHorizon)}
	}
	upright := solid.Box{Pose: geom.Origin3(), Half: geom.Vec3{Z: person.Height / 2}, Radius: radius}
	if upright.Pose.At = person.At; person.Height == 0 {
		upright.Half.Z = largestValue
	}
	subject := r.cell.passing
	subject.Things = append(subject.Things[:0], clearance.Thing{Name: "a person", Box: upright})
	for len(r.memos.people) <= index {
		r.memos.people = append(r.memos.people, clearance.Memo{})
	}
	query := r.query(peopleHorizon)
	query.Leeway, query.Origin = retreatLeeway, r.m.retreatOrigin
	return r.sensed(&r.memos.people[index], subject, query)
}

// noteRetreat takes each reach that is admitted to run. Retreats from people share one leeway, until a reach needs none.
func (m *Machine) noteRetreat(r *reach) {
	if !r.retreat || len(r.people) == 0 {
		m.retreatOrigin = nil
	} else if m.retreatOrigin == nil {
		m.retreatOrigin = make([]float64, r.curve.Joints)
		r.curve.At(r.from, m.retreatOrigin, nil)
	}
}

// locatePeople fills in the gaps of a plain motion. A retreat is only ever measured just after one.
func (r *reach) locatePeople(e evidence) {
	m := r.m
	if r.people = r.people[:0]; len(m.world.People) == 0 {
		return
	}
	root, err := m.world.Place(m.model.root(), m.world.Tracker.Stamp)
	if err != nil {
		e.Refuse(perception.NoTransformRule, "People cannot be placed: "+err.Error())
		return
	}
	for i, person := range m.world.People {
		person.At = root.Inverse().Apply(person.At)
		r.people = append(r.people, personGap{person, r.gapTo(i, &person)})
	}
}

func (r *reach) measurePeople(e evidence, moving bool) {
	m, settings := r.m, r.m.profile.People
	if e = e.from(fromProfile, 0); settings != nil {
		e = e.from(m.world.Tracker.Topic, m.world.Age(m.world.Tracker.Stamp))
	}
	if !r.retreat {
		r.locatePeople(e)
	}
	distance, confidence, near := peopleHorizon, 1.0, 0
	for i := range r.people {
		if distance = min(distance, r.people[i].Gap); r.people[i].Gap <= settings.CrowdDistance {
			confidence, near = min(confidence, r.people[i].Confidence), near+1
		}
	}
	anyone, bystander := clearance.Nearest{Gap: peopleHorizon}, clearance.Nearest{Gap: peopleHorizon}
	separation, contact, limiting := unlimitedSpeed, unlimitedSpeed, anyone
	for i := range r.people {
		person := &r.people[i]
		approach := person.Nearest
		if r.retreat {
			approach = r.gapTo(i, &person.Person)
		}
		if approach.Gap < peopleHorizon {
			approach.Gap = max(0, approach.Gap-settings.Speed*m.world.Age(person.Stamp).Seconds())
			if speed := r.separationSpeed(approach.Gap, person.Class, near > 1); speed < separation {
				separation, limiting = speed, approach
			}
		}
		if approach.Gap < anyone.Gap {
			anyone = approach
		}
		if approach.Gap < bystander.Gap && person.Class != perception.Adult {
			bystander = approach
		}
		contact = min(contact, r.contactSpeed(person, near > 1))
	}
	e.number("agent_distance", distance)
	e.number("agent_confidence", confidence)
	e.truth("agents_crowding", near > 1)
	r.gap(e, "agent_clearance", &anyone)
	r.gap(e, "bystander_clearance", &bystander)
	if moving {
		e.number("contact_speed", contact)
		e.number("separation_speed", separation)
		e.CounterexampleFor(e.gate.Slot("separation_speed"), r.place(&limiting))
	}
}

// reactionTime is the longest from a change in the world until the joints begin to brake.
func (m *Machine) reactionTime() float64 {
	return float64(m.settings.Latency+m.settings.ReactionTime+m.profile.DeadMan.Timeout) + machine.TickPeriod.Seconds()
}

// separationSpeed solves S = S_h + S_r + S_s + C + Z for the arm's speed. The gap is from all that is left of the
// path, and the arm brakes on that path, so its own travel S_r + S_s is already taken off.
func (r *reach) separationSpeed(gap float64, class perception.Class, crowd bool) float64 {
	p := r.m.profile.People
	gap -= p.Intrusion + p.Uncertainty
	switch class {
	case perception.Child:
		gap -= p.ChildMargin
	case perception.UnknownPerson:
		gap -= p.UnknownMargin
	}
	if crowd {
		gap -= p.CrowdMargin
	}
	if rate := r.demand.StoppableRate(gap/p.Speed - r.m.reactionTime()); rate < 1 {
		return min(rate*r.fastest.Speed, unlimitedSpeed)
	}
	return unlimitedSpeed
}

// contactSpeed is the lowest F/√(μk) of the body regions that the nearest link could strike.
func (r *reach) contactSpeed(person *personGap, crowd bool) float64 {
	mass, speed := r.m.settings.MovingMass, unlimitedSpeed
	if r.cell.load != nil {
		mass += r.cell.load.Mass
	}
	above := person.Point.Z - (person.At.Z - person.Height/2) // the person's feet
	for _, region := range bodyRegions() {
		if person.Height < wholeBodyHeight || above+contactBand >= region.low*person.Height && above-contactBand <= region.high*person.Height {
			speed = min(speed, region.force/math.Sqrt(1000*region.stiffness/(1/region.mass+1/mass)))
		}
	}
	if crowd {
		speed *= crowdForceShare
	}
	return speed
}
