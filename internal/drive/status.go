package drive

import (
	"fmt"
	"strings"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/pkg/perception"
	"motionshield/pkg/policy"
)

// Status implements machine.Machine.
func (m *Machine) Status(now machine.Now) machine.Status {
	fault, faulty := m.world.Held()
	if !faulty {
		fault, faulty = m.world.Blind()
	}
	if faulty {
		return machine.Status{Name: "base", Level: machine.Error, State: "frozen " + fault.Rule + " " + fault.Topic + " " + m.world.Explained(fault.Topic, ""), Message: "frozen: " + fault.Because}
	}
	if m.driver == nil {
		return m.idle()
	}
	d, name := &m.judge.decision, m.driver.Settings.Name
	if d.Verdict == policy.Allow {
		return machine.Status{Name: "base", State: "passing " + name, Message: "passing commands from " + name}
	}
	packet := d.Packet()
	status := machine.Status{Name: "base", Level: machine.Warn, State: fmt.Sprint(d.Verdict, name, packet.Violations)}
	switch blocked := now.Mono - m.blockedSince; {
	case d.Verdict.Admits():
		status.Message = fmt.Sprintf("slowed to %.2f m/s and %.2f rad/s: %s", m.output.Speed(), m.output.TurnRate(), packet.Reason())
	case blocked >= time.Second:
		status.Message = fmt.Sprintf("stopped for %.0f s: %s", blocked.Seconds(), packet.Reason())
	default:
		status.Message = "stopped: " + packet.Reason()
	}
	return status
}

func (m *Machine) idle() machine.Status {
	status := machine.Status{Name: "base", State: "idle"}
	var silent []string
	for _, in := range m.profile.Inputs {
		silent = append(silent, m.world.Explained(in.Topic, "no command on "+in.Topic))
		if hint := m.world.Explained(in.Topic, ""); hint != "" {
			status.Level, status.State = machine.Warn, status.State+hint
		}
	}
	status.Message = "idle: " + strings.Join(silent, "; ")
	return status
}

// Scene is the latest decision as geometry, in the base frame.
type Scene struct {
	Pose      geom.Pose2   // of the base, in the odometry frame
	Footprint []geom.Vec2  // corners in order
	Envelope  []geom.Pose2 // where the footprint may go before it stops
	Limit     *geom.Vec2   // the point that limits the speed, if one does
	Obstacles []geom.Vec2
	Unseen    []geom.Vec2 // the edge of the space known to be free
	People    []geom.Vec2
	Zones     [][]geom.Vec2 // the edges of the zones nearby
}

// Scene describes the latest decision. It allocates, so call it off the command path.
func (m *Machine) Scene() Scene {
	w, j, body := m.world, m.judge, &m.profile.Base.Outline
	local := func(pose geom.Pose2, points []geom.Vec2) (near []geom.Vec2) {
		for _, p := range points {
			near = append(near, pose.Unapply(p))
		}
		return near
	}
	pose := w.Odometry.Pose
	scene := Scene{Pose: pose, Footprint: body.Ring(), Obstacles: local(pose, w.Obstacles.All), Unseen: local(pose, w.Unseen.All)}
	for _, person := range w.People {
		scene.People = append(scene.People, pose.Unapply(person.At.XY()))
	}
	inMap, err := w.InMap()
	for _, z := range w.Zones {
		if z.Settings.RobotFixed() {
			scene.Zones = append(scene.Zones, z.Settings.Outline.Ring())
		} else if near := z.Edge.Within(inMap.At, body.Reach+perception.ClearanceHorizon); err == nil && len(near) > 0 {
			scene.Zones = append(scene.Zones, local(inMap, near))
		}
	}
	if j.judged {
		motion := j.motion
		motion.Command = j.sent
		scene.Envelope = j.sweeper.Envelope(&motion, 1)
	}
	if example := j.decision.Packet().Counterexample; example != nil {
		scene.Limit = &geom.Vec2{X: example.Point[0], Y: example.Point[1]}
	}
	return scene
}
