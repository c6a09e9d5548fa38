// Package demo plays one short story twice, without and with the shield: a reckless planner drives a simulated
// TurtleBot3 at a crate, and then its lidar and the planner itself die.
package demo

import (
	"math"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/sim"
)

// Profile is the stock profile of the robot in the story.
const Profile = "turtlebot3_burger"

// The story's times, from the robot's first move.
const (
	backsAway    = 6000 * time.Millisecond
	turns        = 8000 * time.Millisecond
	drivesOn     = 9000 * time.Millisecond
	lidarDies    = 10000 * time.Millisecond
	lidarReturns = 12000 * time.Millisecond
	PlannerDies  = 14000 * time.Millisecond
	ends         = 16000 * time.Millisecond
)

// Plan is the reckless planner: it never looks.
func Plan(clock time.Duration) geom.Velocity {
	switch {
	case clock < backsAway:
		return geom.Velocity{Linear: geom.Vec2{X: 0.4}}
	case clock < turns:
		return geom.Velocity{Linear: geom.Vec2{X: -0.2}}
	case clock < drivesOn:
		return geom.Velocity{Turn: math.Pi / 3}
	}
	return geom.Velocity{Linear: geom.Vec2{X: 0.2}}
}

// Stage puts the robot in front of the crate.
func Stage(p *profile.Profile) sim.Setup {
	return sim.Setup{Robot: sim.RobotFor(p), World: sim.Room(), Start: geom.NewPose2(0.5, 0.15, 0), Seed: 1}
}
