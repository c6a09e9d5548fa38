package arm

import (
	"motionshield/internal/clearance"
	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
	"motionshield/internal/profile"
	"motionshield/internal/solid"
)

// load is an object in the gripper.
type load struct {
	object
	centre geom.Vec3 // in the hand's frame
	depth  float64   // from its centre to its bottom, as it stood when grasped
}

// cell is the arm, with its load if it has one, among the things that the profile fixes.
type cell struct {
	body  *kinematics.Body
	load  *load
	reach float64 // from the root, in any posture

	workspace, observed, balance clearance.Subject // observed and balance may be nil
	foldingLinks, closeLinks     clearance.Subject
	obstacles, restricted        *clearance.Outside
	masses                       *kinematics.Masses
	// passing is refilled for each query about things that move.
	passing *clearance.Outside
}

func isLoad(part *kinematics.Part) bool { return part.Load }

func newCell(settings *profile.Arm, model *Model, held *load) *cell {
	body, masses := model.Body, model.Body.Masses()
	if held != nil {
		body = body.Carrying(held.class, model.hand, held.centre, held.Reach())
		masses.Add(model.hand, held.centre, held.Mass)
	}
	c := &cell{
		body: body, load: held, reach: body.Reach(), masses: masses, passing: clearance.NewOutside(body),
		foldingLinks: clearance.Itself(body, body.Pairs), closeLinks: clearance.Itself(body, body.ClosePairs),
		workspace: clearance.Inside(body, "workspace", []solid.Box{settings.Workspace.Box()}),
		obstacles: outside(body, settings.Obstacles), restricted: outside(body, settings.Restricted),
	}
	for i := range c.obstacles.Things {
		c.obstacles.Things[i].Spares = restingOn(body, &c.obstacles.Things[i].Box)
	}
	if len(settings.Observed) > 0 {
		c.observed = clearance.Inside(body, "observed space", boxes(settings.Observed))
	}
	if support := settings.Support; support != nil {
		masses.Add(0, support.MassAt.Vec3(), support.Mass)
		c.balance = clearance.Balance(masses, &support.Outline)
	}
	return c
}

// restingOn spares the load, which must be free to touch a table, and a first link that only turns where it is mounted.
func restingOn(body *kinematics.Body, obstacle *solid.Box) func(*kinematics.Part) bool {
	mounted := map[int]bool{}
	for i := range body.Parts {
		if part := &body.Parts[i]; part.Frame == 1 && body.AlwaysAt(part, obstacle) {
			mounted[part.Link] = true
		}
	}
	return func(part *kinematics.Part) bool { return part.Load || part.Frame == 1 && mounted[part.Link] }
}

func boxes(volumes []profile.Volume) (all []solid.Box) {
	for _, volume := range volumes {
		all = append(all, volume.Box())
	}
	return all
}

func outside(body *kinematics.Body, volumes []profile.Volume) *clearance.Outside {
	subject := clearance.NewOutside(body)
	for _, volume := range volumes {
		subject.Things = append(subject.Things, clearance.Thing{Name: volume.Name, Box: volume.Box()})
	}
	return subject
}
