package perception

import (
	"math"
	"time"

	"motionshield/internal/geom"
	"motionshield/pkg/msgs"
)

const (
	// The trail is thinned to one pose in this time, so that it spans five seconds at any rate.
	trailStep   = 10 * time.Millisecond
	trailLength = 512
	// No base moves this fast, in m/s or rad/s, so such a reading is a fault of the sensor.
	absurdVelocity = 100
)

// Odometry is the base's latest pose and velocity, and the trail behind it.
type Odometry struct {
	Feed
	Frame    string
	Pose     geom.Pose2
	Velocity geom.Velocity

	trail  [trailLength]waypoint
	newest int // counts up; the ring index is this modulo its length
}

type waypoint struct {
	stamp time.Duration
	pose  geom.Pose2
}

// ReadOdometry takes a new pose and velocity.
func (w *WorldState) ReadOdometry(m *msgs.Odometry) {
	o, stamp := &w.Odometry, m.Header.Stamp.Duration()
	if !w.Timely(&o.Feed, stamp) {
		return
	}
	child, ok := PoseOf(m.Pose.Pose)
	linear, angular := geom.Vec3(m.Twist.Twist.Linear), geom.Vec3(m.Twist.Twist.Angular)
	if plausible := ok && linear.Len() < absurdVelocity && angular.Len() < absurdVelocity; !plausible {
		o.Break(InvalidRule, "holds a pose or velocity that no robot can have")
		return
	}
	mount := geom.Origin3()
	if m.ChildFrameID != "" {
		t, err := w.Locate(w.profile.Frames.Base, m.ChildFrameID)
		if err != nil {
			o.Break(NoTransformRule, "cannot be used: %v (frames.base)", err)
			return
		}
		mount = t.Pose
	}
	angular = mount.Axes.Apply(angular)
	velocity := geom.Velocity{Linear: mount.Axes.Apply(linear).Add(mount.At.Cross(angular)).XY(), Turn: angular.Z}
	pose := child.Then(mount.Inverse()).Flat()
	if frame := frameName(m.Header.FrameID); !o.heard || frame != o.Frame || o.leaps(pose, velocity, stamp) {
		w.carry(pose.Then(o.Pose.Inverse()))
		o.Frame, o.newest, o.trail[0] = frame, 0, waypoint{stamp, pose}
	}
	if stamp > o.Stamp {
		w.progress = w.Now.Mono
	}
	if stamp-o.trail[o.newest%trailLength].stamp >= trailStep {
		o.newest++
		o.trail[o.newest%trailLength] = waypoint{stamp, pose}
	}
	o.Pose, o.Velocity, w.nearby.known = pose, velocity, false
	o.Accept(stamp)
}

// leaps reports a step that the base cannot have driven, as when odometry is reset.
func (o *Odometry) leaps(pose geom.Pose2, velocity geom.Velocity, stamp time.Duration) bool {
	elapsed, step := (stamp - o.Stamp).Seconds(), o.Pose.Inverse().Then(pose)
	slack, unreported := 0.15, 1.0 // m or rad, and m/s or rad/s
	// A restart shows as a silence or a return to the origin, and may be a short step. Through a silence the base is held.
	if stamp-o.Stamp > o.MaxAge || pose.At.Len() < 0.005 && pose.Heading.Y*pose.Heading.Y < 1e-4 {
		slack, unreported, elapsed = 0.02, 0, min(elapsed, o.MaxAge.Seconds()+1)
	}
	beyond := func(moved, before, after float64) bool {
		return moved > slack+(2*max(before, after)+unreported)*elapsed
	}
	return elapsed < 0 || beyond(step.At.Len(), o.Velocity.Speed(), velocity.Speed()) ||
		beyond(math.Abs(step.Heading.Angle()), o.Velocity.TurnRate(), velocity.TurnRate())
}

// carry keeps obstacles where they were relative to the base when its pose leaps, and voids the rest.
func (w *WorldState) carry(shift geom.Pose2) {
	for _, s := range w.Sources {
		for i := range s.hits {
			s.hits[i].at = shift.Apply(s.hits[i].at)
		}
		s.blank.eye = shift.Then(s.blank.eye)
		s.restart(w.Now.ROS)
	}
	w.Tracker.void()
	for i := range w.People {
		w.People[i].At = shift.Lift().Apply(w.People[i].At)
	}
	w.free.forget()
	w.dock.active = false
	w.indexAll()
}

// at is the pose at a time: between two known ones, or carried on from the latest by its velocity.
func (o *Odometry) at(stamp time.Duration) geom.Pose2 {
	if stamp >= o.Stamp {
		return o.Pose.Then(o.Velocity.After(min(stamp-o.Stamp, o.MaxAge).Seconds()))
	}
	after := waypoint{o.Stamp, o.Pose}
	for i := o.newest; i >= max(0, o.newest-trailLength+1); i-- {
		before := o.trail[i%trailLength]
		if before.stamp <= stamp {
			share := float64(stamp-before.stamp) / float64(after.stamp-before.stamp)
			step := before.pose.Inverse().Then(after.pose)
			return before.pose.Then(geom.Pose2{At: step.At.Scale(share), Heading: geom.Unit(step.Heading.Angle() * share)})
		}
		after = before
	}
	return after.pose.Then(o.Velocity.After((stamp - after.stamp).Seconds()))
}
