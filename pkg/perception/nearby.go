package perception

import (
	"math"

	"motionshield/internal/geom"
)

// nearby caches what depends on the world alone, so that it is not measured again for each command.
type nearby struct {
	known     bool
	measured  bool
	clearance float64
	triggers  []Trigger
}

// Trigger is a robot-fixed zone with enough obstacle points in it.
type Trigger struct {
	Zone  *Zone
	Point geom.Vec2 // the one nearest the body, in the base frame
}

// Triggers lists the robot-fixed zones that are set off.
func (w *WorldState) Triggers() []Trigger {
	n := &w.nearby
	if n.known {
		return n.triggers
	}
	n.known, n.measured, n.triggers = true, false, n.triggers[:0]
	for _, z := range w.Zones {
		if !z.Settings.RobotFixed() {
			continue
		}
		trigger, count, least := Trigger{Zone: z}, 0, math.Inf(1)
		for _, p := range w.Obstacles.All {
			if p = w.Odometry.Pose.Unapply(p); p.Len() <= z.Settings.Outline.Reach && z.Contains(p) {
				count++
				if distance := w.body.Distance(p); distance < least {
					trigger.Point, least = p, distance
				}
			}
		}
		if count >= z.Settings.MinPoints {
			n.triggers = append(n.triggers, trigger)
		}
	}
	return n.triggers
}

// Clearance is the distance from the body to the nearest obstacle, up to ClearanceHorizon.
func (w *WorldState) Clearance() float64 {
	w.Triggers()
	if n := &w.nearby; !n.measured {
		_, distance := w.Obstacles.Nearest(w.body, w.Odometry.Pose, ClearanceHorizon)
		n.measured, n.clearance = true, max(0, distance)
	}
	return w.nearby.clearance
}
