package armsim

import (
	"math"
	"time"

	"motionshield/pkg/msgs"
)

const fingerSpeed = 0.1 // m/s

// Gripper behaves as ros2_control's GripperActionController does, with fingers that close towards zero.
// Its last command stands after the result, so they press on what they meet until they are told otherwise.
type Gripper struct {
	Fingers, FingersTo float64 // where they are, and where they are sent
	Grasped            float64 // the position at which they meet something
	GripEffort         float64 // the last that it was sent

	Squeezes      bool          // it reports no result while it presses on something
	GoalTolerance float64       // it reports success this far from the goal
	Impatient     bool          // it reports a stall for fingers that have yet to start
	Hesitates     time.Duration // before it next moves
}

// moveFingers runs one step, and returns the result if a goal would end in it.
func (g *Gripper) moveFingers() *msgs.GripperCommandResult {
	stop, stride := max(g.FingersTo, min(g.Grasped, g.Fingers)), fingerSpeed*Step.Seconds()
	if g.Hesitates > 0 && g.Fingers != stop {
		g.Hesitates -= Step
	} else {
		g.Fingers = max(g.Fingers-stride, min(stop, g.Fingers+stride))
	}
	reached := math.Abs(g.Fingers-g.FingersTo) <= g.GoalTolerance
	if reached || g.Fingers == stop && !g.Squeezes || g.Hesitates > 0 && g.Impatient {
		return &msgs.GripperCommandResult{Position: g.Fingers, Stalled: !reached, ReachedGoal: reached}
	}
	return nil
}
