package drive

import (
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/sweep"
	"motionshield/pkg/gate"
	"motionshield/pkg/perception"
)

const keepOutRule = "keep_out_zone"

// mindSurroundings applies people, zones and docking, and sets up the fields for the sweep.
// It reports false if the base cannot be placed among the zones.
func (j *judge) mindSurroundings(w *perception.WorldState, e *gate.Evidence) bool {
	j.resetFields(w)
	if j.profile.People != nil {
		j.mindPeople(w, e)
	}
	if w.Docking() {
		j.lower(e, "docking", "the docking mask is in force", j.profile.Docking.MaxSpeed/j.sweeper.Fastest(j.command))
	}
	for _, trigger := range w.Triggers() {
		if j.lower(e, "robot_zone", trigger.Zone.Because, j.triggeredScale(trigger)) {
			j.binding.place(gate.Counterexample{Zone: trigger.Zone.Settings.Name, Point: [3]float64{trigger.Point.X, trigger.Point.Y}})
		}
	}
	shared := false
	if w.HasMapZones() {
		pose, err := w.InMap()
		if err != nil {
			e.Refuse(perception.NoTransformRule, "the zones cannot be placed: "+err.Error())
			return false
		}
		for _, z := range w.Zones {
			switch z.Settings.Type {
			case profile.KeepOut:
				j.mindKeepOut(e, z, pose)
			case profile.Shared, profile.Speed:
				shared = shared || z.Settings.Type == profile.Shared && j.overlaps(z, pose)
				j.lower(e, "speed_zone", z.Because, j.speedZoneScale(z, pose, &j.motion, j.scale))
			}
		}
	}
	e.SetBool(j.slots.inSharedZone, shared, j.profile.Frames.Map, 0)
	return true
}

// triggeredScale is what a robot-fixed zone leaves of the command. Even a stop zone lets the base back away.
func (j *judge) triggeredScale(t perception.Trigger) float64 {
	switch z := t.Zone.Settings; {
	case z.Type == profile.Slow:
		return z.Ratio * j.rated()
	case z.Type == profile.Limit && z.MaxTurnRate > 0:
		return min(z.MaxSpeed/j.command.Speed(), z.MaxTurnRate/j.command.TurnRate())
	case z.Type == profile.Limit:
		return z.MaxSpeed / j.command.Speed()
	case j.recedes(j.command, t.Point):
		return j.profile.Base.EscapeSpeed / j.sweeper.Fastest(j.command)
	}
	return 0
}

// rated is the scale at which the command is within the base's ratings.
func (j *judge) rated() float64 {
	return min(1, j.profile.Base.MaxSpeed/j.command.Speed(), j.profile.Base.MaxTurnRate/j.command.TurnRate())
}

func (j *judge) overlaps(z *perception.Zone, pose geom.Pose2) bool {
	_, gap := z.Edge.Nearest(j.sweeper.Body, pose, 0)
	return gap < 0 || z.Contains(pose.At)
}

// mindKeepOut makes a zone's edge an obstacle. A base that is in the zone already may slowly turn on the spot, or leave.
func (j *judge) mindKeepOut(e *gate.Evidence, z *perception.Zone, pose geom.Pose2) {
	if !j.overlaps(z, pose) {
		j.zones = append(j.zones, z)
		j.fields = append(j.fields, sweep.Field{Points: &z.Edge, Pose: pose, Margin: perception.EdgeSpacing})
		return
	}
	edge, _ := z.Edge.NearestTo(pose.At)
	edge = pose.Unapply(edge)
	scale := 0.0
	if j.command.Speed() == 0 || j.leaves(z, pose, edge) {
		scale = j.profile.Base.EscapeSpeed / j.sweeper.Fastest(j.command)
	}
	if j.lower(e, keepOutRule, z.Because, scale) {
		j.binding.place(gate.Counterexample{Zone: z.Settings.Name, Point: [3]float64{edge.X, edge.Y}, Hint: "the base is in the zone, and may only leave it"})
	}
}

// leaves reports whether the command drives a base out of a zone. The edge is the zone's nearest to its centre.
func (j *judge) leaves(z *perception.Zone, pose geom.Pose2, edge geom.Vec2) bool {
	const (
		leastSlope = 0.1 // of the speed; driving along the edge is not leaving
		stride     = 3 * perception.EdgeSpacing
	)
	course := j.command.Linear.Scale(1 / j.command.Speed())
	ahead := geom.Pose2{At: pose.Apply(course.Scale(stride)), Heading: pose.Heading}
	if edge.Len() < perception.EdgeSpacing { // on the edge, where its nearest point gives no direction
		_, gained := z.Edge.NearestTo(ahead.At)
		return !z.Contains(ahead.At) && gained > perception.EdgeSpacing
	}
	if z.Contains(pose.At) {
		return course.Dot(edge) >= leastSlope*edge.Len()
	}
	// The edge that cuts the body need not be the one nearest to its centre.
	_, before := z.Edge.Nearest(j.sweeper.Body, pose, stride)
	_, after := z.Edge.Nearest(j.sweeper.Body, ahead, stride)
	if math.Abs(after-before) > perception.EdgeSpacing {
		return after > before && !z.Contains(ahead.At)
	}
	return -course.Dot(edge) >= leastSlope*edge.Len()
}

// speedZoneScale is the largest scale, up to most, at which the base is down to the zone's limit by its edge.
func (j *judge) speedZoneScale(z *perception.Zone, pose geom.Pose2, m *sweep.Motion, most float64) float64 {
	within := z.MaxSpeed / m.Command.Speed()
	if binds := within < most; !binds {
		return most
	}
	if z.Contains(pose.At) {
		return within
	}
	approach := sweep.Motion{Command: m.Command, Hold: m.Lead + m.Hold, SlowTo: within}
	edge := [1]sweep.Field{{Points: &z.Edge, Pose: pose, Margin: perception.EdgeSpacing}}
	return max(within, j.sweeper.Clear(&approach, most, edge[:]).Scale)
}
