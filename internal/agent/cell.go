package agent

import (
	"cmp"
	"slices"

	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/internal/solid"
	"motionshield/internal/toolpath"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
	"motionshield/pkg/perception"
)

// anyHeight, in metres, stands for that of a person whom the tracker has not measured.
const anyHeight = 20

// cell is the scene that tool paths are judged against, kept from the profile and the world.
type cell struct {
	judge   *toolpath.Judge
	scene   toolpath.Scene
	classes map[string]toolpath.Class // by the profile's names; any other is unknown
	wrench  perception.Feed           // its topic is empty without a sensor
	force   float64                   // N
}

func newCell(p *profile.Profile) (c cell) {
	if p.ToolPaths == nil {
		return c
	}
	c.wrench = perception.Feed{Topic: p.ToolPaths.Wrench, MaxAge: p.Arm.MaxAge.Duration()}
	c.scene = toolpath.Scene{Radius: p.ToolPaths.Radius, Workspace: new(p.Arm.Workspace.Box()), Tracked: p.People != nil}
	forbidden := slices.Concat(p.Arm.Restricted, p.Arm.Obstacles)
	for i, volume := range slices.Concat(forbidden, p.ToolPaths.Caution) {
		c.scene.Zones = append(c.scene.Zones, toolpath.Zone{Name: volume.Name, Box: volume.Box(), Restricted: i < len(forbidden)})
	}
	c.classes = map[string]toolpath.Class{}
	for name, class := range p.Arm.Classes {
		switch {
		case class.Hot || class.Sharp || class.Fall == "hazardous":
			c.classes[name] = toolpath.Hazardous
		case class.Fragile:
			c.classes[name] = toolpath.Fragile
		default:
			c.classes[name] = toolpath.Standard
		}
	}
	return c
}

func (c *cell) class(name string) toolpath.Class { return cmp.Or(c.classes[name], toolpath.Unknown) }

func (c *cell) useGate(g *gate.Gate) { c.judge = toolpath.NewJudge(g) }

func (c *cell) ports(d *Desk) machine.Ports {
	if c.wrench.Topic == "" {
		return machine.Ports{}
	}
	var message msgs.WrenchStamped
	receive := func(now machine.Now, cdr []byte) {
		if err := msgs.Unmarshal(cdr, &message); err != nil || !geom.Vec3(message.Wrench.Force).Finite() {
			c.wrench.Break(perception.InvalidRule, "is malformed or not finite")
		} else if stamp := message.Header.Stamp.Duration(); d.World.Timely(&c.wrench, stamp) {
			c.force = geom.Vec3(message.Wrench.Force).Len()
			c.wrench.Accept(stamp)
		}
		d.Redecide(now)
	}
	return machine.Ports{Inputs: []machine.Input{{Topic: c.wrench.Topic, Type: message.TypeName(), Receive: receive}}}
}

// look brings the scene up to date and returns the arm's posture, or nil with d denied.
func (c *cell) look(r *Robot, d *gate.Decision) []float64 {
	fault, faulty := r.World.PeopleUnknown()
	if !faulty && c.wrench.Topic != "" {
		fault, faulty = r.World.Check(&c.wrench)
	}
	if faulty {
		d.Deny(toolpath.Action, fault.Rule, fault.Because)
		return nil
	}
	positions := r.joints(d)
	if positions == nil {
		return nil
	}
	c.scene.Tool, c.scene.People = r.Arm.ToolAt(positions).At, c.scene.People[:0]
	c.scene.Objects = c.scene.Objects[:0]
	r.Arm.EachObject(func(class string, box *solid.Box) {
		c.scene.Objects = append(c.scene.Objects, toolpath.Object{Class: c.class(class), Box: box})
	})
	if c.scene.Tracked {
		c.scene.Age = r.World.Age(r.World.Tracker.Stamp)
	}
	fromWorld := r.World.Odometry.Pose.Lift().Inverse()
	for _, person := range r.World.People {
		at, half := fromWorld.Apply(person.At), geom.Vec3{Z: cmp.Or(person.Height, anyHeight) / 2}
		c.scene.People = append(c.scene.People, solid.Capsule{A: at.Sub(half), B: at.Add(half), Radius: r.Profile.People.Radius})
	}
	return positions
}
