package drive

import (
	"math"
	"slices"
	"time"

	"motionshield/internal/geom"
	"motionshield/pkg/perception"
)

// retreats reports whether a command takes the body away from a person at a point of the base frame.
func (j *judge) retreats(command geom.Velocity, p geom.Vec2, walking bool) bool {
	return j.recedes(command, p) && (!walking || j.leavesBehind(command, p))
}

// recedes reports whether a command takes every part of the body away from a point.
func (j *judge) recedes(command geom.Velocity, p geom.Vec2) bool {
	const leastSlope = 0.3 // of the speed: driving past is not moving away, and the point is not known exactly
	body := j.sweeper.Body
	for _, corner := range body.Corners {
		if command.At(corner).Dot(p.Sub(corner)) >= 0 {
			return false
		}
	}
	swing := command.TurnRate() * body.Reach // of a disc too, whose wheels may turn it before they move it
	boundary, outward := body.Nearest(p)
	return -command.Linear.Dot(p) > (swing+leastSlope*command.Speed())*p.Len() &&
		-command.At(boundary).Dot(outward) > leastSlope*(swing+command.Speed())
}

// leavesBehind reports whether a point stays in the lane behind the body until the base could stop.
// A walker is faster than a retreat. From that lane they can only catch up; from beside it they can cut in.
func (j *judge) leavesBehind(command geom.Velocity, p geom.Vec2) bool {
	body, across := j.sweeper.Body, command.Linear.Left().Scale(1/command.Speed())
	left, right := math.Inf(-1), math.Inf(1)
	for _, corner := range body.Corners {
		left, right = max(left, corner.Dot(across)), min(right, corner.Dot(across))
	}
	turned := command.TurnRate() * (j.motion.Lead + j.unattended().Seconds() + j.sweeper.StopTime(command))
	leeway := body.Radius + j.profile.People.Radius/2 - turned*p.Len()
	return p.Dot(across) < left+leeway && p.Dot(across) > right-leeway
}

// walkers tells those who walk from those who stand, by where people were a little earlier.
type walkers struct {
	earlier, later []geom.Vec2
	stamp          time.Duration // of later
	started        bool
}

func (k *walkers) update(w *perception.WorldState) {
	const interval = 150 * time.Millisecond
	if since := w.Tracker.Stamp - k.stamp; k.started && since >= 0 && since < interval {
		return
	}
	k.earlier, k.later, k.stamp = k.later, k.earlier[:0], w.Tracker.Stamp
	for i := range w.People {
		k.later = append(k.later, w.People[i].At.XY())
	}
	k.started = true
}

// walks is true of someone who is new, too.
func (k *walkers) walks(person *perception.Person) bool {
	const stride = 0.12 // m; more than a tracker's noise
	return !slices.ContainsFunc(k.earlier, func(was geom.Vec2) bool { return was.Sub(person.At.XY()).Len() < stride })
}
