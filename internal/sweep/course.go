package sweep

import (
	"math"

	"motionshield/internal/geom"
)

// course is one manner at one scale.
type course struct {
	how       manner
	start     geom.Pose2
	from      geom.Velocity
	seconds   float64 // an arc's, or a family's Hold
	slack     float64 // m, all along it
	leastCuts uint8   // after so many, no link turns more than three quarters of a lap, so its ends show how far

	rates       *rates
	wheels      Actuation
	early, late geom.Velocity        // the change in each phase of the take-up
	first       float64              // s, of the first phase
	times       [takenUp + 1]float64 // s into the slowest take-up: its start, the ends of the first phase and of Hold, and its end
}

// steer makes a course a single arc.
func (c *course) steer(start geom.Pose2, v geom.Velocity, seconds float64) {
	turning := v.TurnRate() * seconds
	if turning > 4*math.Pi { // further laps sweep nothing new
		turning = 2*math.Pi + math.Mod(turning, 2*math.Pi)
		seconds = turning / v.TurnRate()
	}
	c.start, c.from, c.seconds, c.leastCuts = start, v, seconds, cutsFor(turning)
}

func cutsFor(turning float64) (cuts uint8) {
	for ; turning > 3*math.Pi/2 && cuts < math.MaxUint8; turning /= 2 {
		cuts++
	}
	return cuts
}

// takeUp makes a course a family.
func (c *course) takeUp(start geom.Pose2, m *Motion, target geom.Velocity) {
	change := target.Sub(m.Measured)
	early, first, second := c.rates.phases(change, c.wheels)
	whole := first + second
	c.start, c.from, c.seconds, c.early, c.late, c.first = start, m.Measured, m.Hold, early, change.Sub(early), first
	c.times[1], c.times[2], c.times[takenUp] = min(first, m.Hold), min(max(first, m.Hold), whole), whole
	// Speed and turn rate each stay between the measured and the commanded one.
	rightmost, leftmost := stretch(0, 0, m.Measured.Turn)
	rightmost, leftmost = stretch(rightmost, leftmost, target.Turn)
	stopping := max(m.Measured.Speed(), target.Speed())/c.rates.braking + (leftmost-rightmost)/c.rates.turnBraking
	c.leastCuts = cutsFor((leftmost - rightmost) * (m.Hold + stopping))
}

// at is the pose of a choice.
func (c *course) at(pick choice) geom.Pose2 {
	if c.how < evenly {
		return c.start.Then(c.from.After(pick.progress * c.seconds))
	}
	onset, v := c.onset(pick.progress, pick.slowness)
	return c.stop(onset, v, pick.gentleness, pick.braked)
}

// onset is the pose and the velocity at which the stop comes.
func (c *course) onset(progress, slowness float64) (geom.Pose2, geom.Velocity) {
	elapsed := c.times[takenUp]
	if knot := int(progress); knot < takenUp {
		elapsed = c.times[knot] + (progress-float64(knot))*(c.times[knot+1]-c.times[knot])
	}
	pace := slowness
	if elapsed > c.seconds { // only a quicker base gets so far within Hold
		pace *= c.seconds / elapsed
	}
	pose, v := c.start, c.from
	if seconds := min(elapsed, c.first); seconds > 0 {
		change := c.early.Scale(seconds / c.first)
		pose, v = pose.Then(v.Gliding(change, seconds*pace)), v.Add(change)
	}
	if seconds := elapsed - c.first; seconds > 0 {
		change := c.late.Scale(seconds / (c.times[takenUp] - c.first))
		pose, v = pose.Then(v.Gliding(change, seconds*pace)), v.Add(change)
	}
	if progress > takenUp {
		pose = c.hold(pose, v, slowness, progress-takenUp)
	}
	return pose, v
}

// hold is the pose after a share of what a take-up has left of Hold.
func (c *course) hold(pose geom.Pose2, v geom.Velocity, slowness, share float64) geom.Pose2 {
	return pose.Then(v.After(share * (c.seconds - slowness*min(c.seconds, c.times[takenUp]))))
}

// stop is the pose that a stop from a velocity has reached.
func (c *course) stop(pose geom.Pose2, v geom.Velocity, gentleness, braked float64) geom.Pose2 {
	early, first, second := c.rates.phases(v, c.wheels)
	if braked <= 1 {
		return pose.Then(v.Gliding(early.Scale(-braked), first*braked*gentleness))
	}
	if first > 0 {
		pose = pose.Then(v.Gliding(early.Scale(-1), first*gentleness))
	}
	left := atRest - braked // the second phase keeps to one arc
	return pose.Then(v.Sub(early).After(second * gentleness * (1 - left*left) / 2))
}
