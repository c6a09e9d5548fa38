package sweep

import "motionshield/internal/geom"

// Motion is a command, and what the base does before and after it. All is in the body frame of the latest pose.
//
// The base keeps its measured velocity for Lead. Then it obeys the command for up to Hold, and then it brakes. It may
// change velocity at once, or as slowly as it brakes, and it need not keep to its arc meanwhile: see Actuation.
type Motion struct {
	Measured, Command geom.Velocity
	Lead, Hold        float64 // s
	// SlowTo is the scale of the command that braking must reach; zero is a stop.
	SlowTo float64
}

// manner is one of the ways in which a base may carry out a motion.
type manner uint8

const (
	stopsFirst manner = iota // it does not depend on the scale, and starts where the body stands; the rest start after the lead
	promptly
	evenly // this and the next are families, which hold every moment to stop at and every quicker rate
	unevenly
	manners
)

// choice picks one pose of a manner. The first two manners are single arcs, which progress runs along from 0 to 1.
type choice struct {
	progress   float64 // when the stop comes: 0 to takenUp counts the course's times, and held is the end of Hold
	slowness   float64 // of the take-up: 0 is at once, and 1 is as slowly as the profile and Hold allow
	gentleness float64 // of the stop, likewise
	braked     float64 // how many of the stop's two phases are over
}

const takenUp, held, atRest = 3, 4, 2

// part names one of a choice's.
type part uint8

const (
	progress part = iota
	slowness
	gentleness
	braked
)

// step raises one part of a choice by 1, or by what is left of that after halving it.
type step struct {
	along part
	cuts  uint8
}

// back is the choice that comes some steps earlier.
func (c choice) back(step step, steps float64) choice {
	switch by := steps / float64(int64(1)<<step.cuts); step.along {
	case progress:
		c.progress -= by
	case slowness:
		c.slowness -= by
	case gentleness:
		c.gentleness -= by
	case braked:
		c.braked -= by
	}
	return c
}

// The steps that a whole link can take.
var (
	later   = step{along: progress}
	slower  = step{along: slowness}
	gentler = step{along: gentleness}
	braking = step{along: braked}
)
