package arm

import (
	"math"
	"slices"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
	"motionshield/pkg/perception"
)

// The arm is at rest once no joint has moved by the profile's rest_tolerance for this long. Positions decide,
// because hardware may report no velocity, a noisy one, or zero while it moves.
const restTime = 60 * time.Millisecond

// joints is what the joint states have said: the arm's joints, then the gripper's if there is one.
// Their messages may come from different publishers.
type joints struct {
	perception.Feed
	names                      []string
	count                      int // of the arm's own
	position, velocity, effort []float64
	stamps                     []time.Duration // negative until heard
	anchor                     []float64       // where the arm has been since anchored
	anchored                   time.Duration
	tolerance                  float64
	message                    msgs.JointState
}

func newJoints(arm *profile.Arm) joints {
	names, count := arm.Joints, len(arm.Joints)
	if arm.Gripper != nil {
		names = append(slices.Clone(names), arm.Gripper.Joint)
	}
	n := len(names)
	return joints{
		Feed: perception.Feed{Topic: arm.JointStates, MaxAge: arm.MaxAge.Duration()}, names: names, count: count, tolerance: arm.RestTolerance,
		position: make([]float64, n), velocity: make([]float64, n), effort: make([]float64, n),
		stamps: slices.Repeat([]time.Duration{-1}, n), anchor: slices.Repeat([]float64{math.Inf(1)}, count),
	}
}

// read reports whether the message told anything new.
func (j *joints) read(world *perception.WorldState, cdr []byte) bool {
	m := &j.message
	if err := msgs.Unmarshal(cdr, m); err != nil {
		j.Break(perception.InvalidRule, "cannot be read: %v", err)
		return false
	}
	stamp := m.Header.Stamp.Duration()
	if !slices.ContainsFunc(m.Name, func(name string) bool { return slices.Contains(j.names, name) }) {
		j.complete()
		return false
	} else if !world.Timely(&j.Feed, stamp) {
		return false
	}
	for i, name := range m.Name {
		k := slices.Index(j.names, name)
		if k < 0 {
			continue
		}
		if j.stamps[k] = -1; len(m.Position) == len(m.Name) && math.Abs(m.Position[i]) < largestValue {
			j.stamps[k], j.position[k] = stamp, m.Position[i]
		}
		if j.velocity[k] = entry(m.Velocity, i, len(m.Name)); math.IsNaN(j.velocity[k]) {
			j.velocity[k] = 0 // as the controller takes it
		}
		j.effort[k] = entry(m.Effort, i, len(m.Name))
	}
	if !j.complete() {
		return false
	}
	j.Accept(slices.Min(j.stamps))
	for k, position := range j.arm() {
		if math.Abs(position-j.anchor[k]) > j.tolerance || j.armStamp() < j.anchored {
			copy(j.anchor, j.position)
			j.anchored = j.armStamp()
		}
	}
	return true
}

// entry is NaN, which is also how ros2_control writes "not measured", where a list does not match the names.
func entry(list []float64, i, names int) float64 {
	if len(list) != names {
		return math.NaN()
	}
	return list[i]
}

func (j *joints) complete() bool {
	k := slices.IndexFunc(j.stamps, func(stamp time.Duration) bool { return stamp < 0 })
	if k >= 0 {
		j.Break(perception.InvalidRule, "gives no finite position for joint %s", j.names[k])
	}
	return k < 0
}

func (j *joints) arm() []float64          { return j.position[:j.count] }
func (j *joints) armStamp() time.Duration { return slices.Min(j.stamps[:j.count]) }
func (j *joints) still() bool             { return j.armStamp()-j.anchored >= restTime }

// plausible is false if a joint reports a velocity that it cannot have, as a glitch in a driver does.
func (j *joints) plausible(limits []float64) bool {
	for k, limit := range limits {
		if math.Abs(j.velocity[k]) > 2*limit {
			return false
		}
	}
	return true
}

// effortShare reports false unless every joint has both a limit and a reading.
func (j *joints) effortShare(model *Model) (share float64, known bool) {
	known = true
	for k, joint := range model.Body.Joints {
		if math.IsNaN(j.effort[k]) || joint.Effort == 0 {
			known = false
		} else {
			share = max(share, math.Abs(j.effort[k])/joint.Effort)
		}
	}
	return share, known || !geom.Finite(share)
}
