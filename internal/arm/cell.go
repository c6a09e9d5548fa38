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

	workspace, observed, itself, balance clearance.Subject // observed and balance may be nil
	obstacles, restricted                *clearance.Outside
	masses                               *kinematics.Masses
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
		body: body, load: held, reach: body.Reach(), masses: masses, itself: clearance.Itself(body), passing: clearance.NewOutside(body),
		workspace: clearance.Inside(body, "workspace", []solid.Box{settings.Workspace.Box()}),
		obstacles: outside(body, settings.Obstacles, isLoad), restricted: outside(body, settings.Restricted, nil),
	}
	var observed []solid.Box
	for _, volume := range settings.Observed {
		observed = append(observed, volume.Box())
	}
	if observed != nil {
		c.observed = clearance.Inside(body, "observed space", observed)
	}
	if support := settings.Support; support != nil {
		masses.Add(0, support.MassAt.Vec3(), support.Mass)
		c.balance = clearance.Balance(masses, &support.Outline)
	}
	return c
}

func outside(body *kinematics.Body, volumes []profile.Volume, spares func(*kinematics.Part) bool) *clearance.Outside {
	subject := clearance.NewOutside(body)
	for _, volume := range volumes {
		subject.Things = append(subject.Things, clearance.Thing{Name: volume.Name, Box: volume.Box(), Spares: spares})
	}
	return subject
}
