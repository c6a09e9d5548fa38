package arm

import (
	"math"
	"slices"
	"time"

	"motionshield/internal/spline"
)

// lateness is how long a stop holds its last point. The controller refuses a trajectory that is over on arrival.
const lateness = 0.5

// course is where the controller has the arm at each time of its clock.
type course struct {
	reach    *reach
	schedule spline.Schedule
	epoch    time.Duration // the schedule's time zero
	before   *course       // that runs until the epoch; nil from rest, or once it is long past
}

func (c *course) at(clock time.Duration) float64 { return (clock - c.epoch).Seconds() }

// running is the part of the course that is in force at a time.
func (c *course) running(clock time.Duration) *course {
	for clock < c.epoch && c.before != nil {
		c = c.before
	}
	return c
}

// commanded fills in the state that the controller asks for at a time. The velocity may be nil.
func (c *course) commanded(clock time.Duration, position, velocity []float64) {
	c = c.running(clock)
	along, rate := c.schedule.At(c.at(clock))
	if c.at(clock) < 0 || c.over(clock) {
		rate = 0
	}
	c.reach.curve.At(along, position, velocity)
	for j := range velocity {
		velocity[j] *= rate
	}
}

// over reports that the schedule has run out by a time.
func (c *course) over(clock time.Duration) bool {
	end, _ := c.schedule.End()
	return c.at(clock) >= end
}

// remainder is the stamp and points of the trajectory that follows the course from a time on.
func (c *course) remainder(clock time.Duration) (stamp time.Duration, points []spline.Point) {
	stamp = max(clock, c.running(clock).epoch)
	return stamp, c.waypoints(stamp, math.MaxInt64/2)
}

// holding keeps the arm at the last point until well after a time, by which the controller is sure to have the points.
func holding(points []spline.Point, arrival float64) []spline.Point {
	hold := points[len(points)-1]
	hold.Time = max(hold.Time, arrival) + lateness
	return append(points, hold)
}

// waypoints run from one time, from which their own count, to just before another.
func (c *course) waypoints(from, until time.Duration) []spline.Point {
	points, wait := c.schedule.Waypoints(c.at(from), c.at(until)), -c.at(from)
	if wait <= 0 {
		return points
	}
	for i := range points {
		points[i].Time += wait
	}
	before := c.running(c.epoch - 1)
	// A point with no velocity is reached in a straight line, so the old curve gets one of its own just before it.
	edge := before.schedule.Point(before.at(c.epoch) - spline.ShortestStep)
	edge.Time = wait - spline.ShortestStep
	earlier := slices.DeleteFunc(before.waypoints(from, c.epoch), func(p spline.Point) bool { return p.Time > edge.Time-spline.ShortestStep })
	if len(earlier) > 0 && points[0].Velocity == nil {
		earlier = append(earlier, edge)
	}
	return append(earlier, points...)
}
