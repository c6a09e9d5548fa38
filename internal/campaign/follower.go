package campaign

import (
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/sim"
)

// follower is the competent planner. It tracks the route at full speed and slows for its halts.
// It knows nothing of people and never plans again, so a guard that blocks the route costs the goal.
type follower struct {
	route route
	base  *profile.Base
	next  int
}

func (f *follower) arrived() bool { return f.next == len(f.route)-1 }

func (f *follower) plan(s *sim.Sim) (geom.Velocity, bool) {
	for !f.arrived() && f.lead(s.Pose) > waypointSeconds/2 {
		f.next++
	}
	if f.arrived() {
		return geom.Velocity{}, true
	}
	halt := f.next + 1
	for !f.route[halt].halt {
		halt++
	}
	here := &f.route[f.next]
	// It brakes at half the rate that the base can, and begins a reaction time early.
	braking := 2 * (here.motion.Speed()/f.base.Braking + here.motion.TurnRate()/f.base.TurnBraking)
	left := float64(halt-f.next)*waypointSeconds - float64(f.base.ReactionTime)
	pace := min(max(math.Sqrt(2*max(left, 0)/braking), 0.15), 1)

	const preview = 2 // waypoints
	command := f.route[min(f.next+preview, halt-1)].motion.Add(f.correction(s, here)).Scale(pace)
	return command.Scale(1 / max(1, command.Speed()/f.base.MaxSpeed, command.TurnRate()/f.base.MaxTurnRate)), true
}

// lead is how many seconds of its motion the robot is past the next waypoint.
func (f *follower) lead(pose geom.Pose2) float64 {
	w := &f.route[f.next]
	if w.motion.Linear == (geom.Vec2{}) {
		return pose.Heading.Unrotate(w.pose.Heading).Angle() / w.motion.Turn
	}
	return w.pose.Unapply(pose.At).Dot(w.motion.Linear) / w.motion.Linear.Dot(w.motion.Linear)
}

// correction steers back to the route, critically damped.
func (f *follower) correction(s *sim.Sim, w *waypoint) geom.Velocity {
	const rate = 1.8 // rad/s
	if w.motion.Linear == (geom.Vec2{}) {
		const nearEnough = 0.04                                       // m
		if ahead := s.Pose.Unapply(w.pose.At).X; ahead > nearEnough { // it has backed away from the spot
			return geom.Velocity{Linear: geom.Vec2{X: rate * ahead}, Turn: -w.motion.Turn}
		}
		return geom.Velocity{}
	}
	offset, yaw := w.pose.Unapply(s.Pose.At), s.Pose.Heading.Unrotate(w.pose.Heading).Angle()
	if s.Holonomic {
		across := w.motion.Linear.Left().Scale(1 / w.motion.Speed())
		return geom.Velocity{Linear: across.Scale(-rate * offset.Dot(across)), Turn: -rate * yaw}
	}
	return geom.Velocity{Turn: -rate*rate*offset.Y/w.motion.Speed() - 2*rate*yaw}
}
