package arm

import (
	"motionshield/internal/clearance"
	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
	"motionshield/internal/solid"
)

const pathLines = 64

// Lines holds the two ends of each line in turn.
type Lines []geom.Vec3

// Scene is the latest decision on a trajectory as geometry.
type Scene struct {
	Frame string
	Reach float64 // of the arm from the frame's origin
	// Body is the arm as measured, and Limited as it would be when it came to the limiting point.
	Body, Limited []solid.Capsule
	Limit         []geom.Vec3 // none, or the counterexample's point
	Path          Lines       // of the tool, over what is left of the trajectory

	Workspace, Obstacles, Restricted, Objects Lines
	People                                    []geom.Vec3
}

// Scene is nil until the robot's description has been read. It allocates, so call it off the command path.
func (m *Machine) Scene() *Scene {
	if m.model == nil {
		return nil
	}
	s := &Scene{
		Frame: m.model.root(), Reach: m.cell.reach, Workspace: edges(m.settings.Workspace.Box()),
		Obstacles: thingEdges(m.cell.obstacles), Restricted: thingEdges(m.cell.restricted),
	}
	if _, positions := m.Joints(); positions != nil {
		s.Body = capsules(m.cell.body, m.cell.body.Place(positions, nil))
	}
	if at := m.decision.Packet().Counterexample; at != nil && at.Link != "" && m.judged != nil {
		s.Limit = []geom.Vec3{{X: at.Point[0], Y: at.Point[1], Z: at.Point[2]}}
		s.Limited, s.Path = capsules(m.judged.cell.body, m.judged.postureAt(at.Time)), m.judged.toolPath()
	} else if m.motion != nil && m.motion.ending == nil {
		s.Path = m.motion.reach.toolPath()
	}
	for i := 0; m.objects != nil && i < len(m.objects.list); i++ {
		s.Objects = append(s.Objects, edges(m.objects.list[i].Box)...)
	}
	if root, err := m.world.Place(s.Frame, m.world.Tracker.Stamp); err == nil {
		for _, person := range m.world.People {
			s.People = append(s.People, root.Inverse().Apply(person.At))
		}
	}
	return s
}

func (r *reach) toolPath() (path Lines) {
	at := func(i int) geom.Vec3 {
		return r.m.tool(r.postureAt(r.from + (r.curve.Duration()-r.from)*float64(i)/pathLines)).At
	}
	for i := range pathLines {
		path = append(path, at(i), at(i+1))
	}
	return path
}

func capsules(body *kinematics.Body, posture kinematics.Posture) (placed []solid.Capsule) {
	for i := range body.Parts {
		for _, capsule := range body.Parts[i].Closest() {
			placed = append(placed, capsule.Moved(&posture[body.Parts[i].Frame]))
		}
	}
	return placed
}

func thingEdges(outside *clearance.Outside) (lines Lines) {
	for _, thing := range outside.Things {
		lines = append(lines, edges(thing.Box)...)
	}
	return lines
}

// edges joins the corners whose numbers differ in one bit, each bit being a side of one axis.
func edges(box solid.Box) (lines Lines) {
	corner := func(number int) geom.Vec3 {
		side := func(bit int) float64 { return float64(number>>bit&1*2 - 1) }
		return box.Pose.Apply(geom.Vec3{X: side(0) * box.Half.X, Y: side(1) * box.Half.Y, Z: side(2) * box.Half.Z})
	}
	for number := range 8 {
		for bit := 1; bit < 8; bit *= 2 {
			if number&bit == 0 {
				lines = append(lines, corner(number), corner(number|bit))
			}
		}
	}
	return lines
}
