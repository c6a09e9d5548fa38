package arm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
)

// fastestStep is the joints' limit, in rad/s.
const fastestStep = 2.0

// onward is a move that leaves its start to the controller.
func (r *rig) onward(to []float64, duration float64) *msgs.FollowJointTrajectoryGoal {
	goal := r.Move(to, seconds(duration))
	goal.Trajectory.Points = goal.Trajectory.Points[1:]
	return goal
}

func TestAMoveThatTookOverIsStoppedWithoutAStep(t *testing.T) {
	for name, stop := range map[string]func(*rig){
		"e-stop":       func(r *rig) { r.Send("~/estop", &msgs.Bool{Data: true}) },
		"dead man":     func(r *rig) { r.Hung = true },
		"refused goal": func(r *rig) { r.move(pose(pan, 1), 100) },
	} {
		for _, delay := range []float64{0.004, 0.02, 0.04} {
			r := start(t)
			r.Delay = seconds(delay)
			r.move(pose(pan, 2), 2)
			r.Run(seconds(0.706))
			r.Follow(r.onward(pose(pan, 2.2), 1.6))
			r.Run(seconds(0.4))
			require.Greater(t, r.Velocity[pan], 1.0, "it took over without stopping")
			r.topAcceleration = 0
			stop(r)
			require.True(t, r.RunUntil(seconds(0.5), r.still), name)
			assert.Less(t, r.topSpeed, 1.6, "%s, %v s away", name, delay)
			assert.LessOrEqual(t, r.topAcceleration, 1.02, "%s, %v s away", name, delay)
		}
	}
}

func TestAStopCallsOffATakeoverThatHasYetToBegin(t *testing.T) {
	stopsAt := func(takeover bool) float64 {
		r := start(t)
		r.move(pose(pan, 2), 2)
		r.Run(seconds(0.7))
		if takeover {
			r.Follow(r.onward(pose(pan, 2.2), 1.6))
		}
		r.Send("~/estop", &msgs.Bool{Data: true})
		r.Run(seconds(1))
		r.smooth()
		return r.Position[pan]
	}
	assert.InDelta(t, stopsAt(false), stopsAt(true), 1e-9)
}

// The controller takes a waiting topic message before a waiting goal.
func TestATopicMessageDoesNotOvertakeTheGoalThatItReplaces(t *testing.T) {
	r := start(t)
	r.GoalDelay = seconds(0.01)
	r.swing()
	r.Send("shielded_arm/joint_trajectory", &r.onward(pose(pan, -0.5), 2).Trajectory)
	r.Run(seconds(2.5))
	assert.InDelta(t, -0.5, r.Position[pan], 1e-9)
	r.smooth()
}

// anyMove may be stamped, start at the arm, or start or end in motion. It has 1, 2 or 3 fields: it is a line, cubic or quintic.
func (r *rig) anyMove(random *rand.Rand, fields int) *msgs.FollowJointTrajectoryGoal {
	reach := math.Pow(10, -2*random.Float64())
	to := pose(pan, r.Position[pan]+reach*(4*random.Float64()-2-r.Position[pan]), elbow, r.Position[elbow]+reach*(1.2+0.4*random.Float64()-r.Position[elbow]))
	goal := r.Move(to, seconds(0.01+3*reach*random.Float64()))
	trajectory := &goal.Trajectory
	for i := range trajectory.Points {
		point := &trajectory.Points[i]
		if point.Velocities = nil; fields > 1 {
			point.Velocities = []float64{float64(random.IntN(2)) * random.NormFloat64() / 2, 0, 0, 0, 0, 0}
		}
		if fields > 2 {
			point.Accelerations = make([]float64, 6)
		}
	}
	if trajectory.Points = trajectory.Points[random.IntN(2):]; random.IntN(3) == 0 {
		trajectory.Header.Stamp = msgs.TimeOf(r.Now().ROS + seconds(0.2*random.NormFloat64()))
	}
	return goal
}

// harry sends goals and topic messages at up to a pause apart, and disturbs some of them.
func (r *rig) harry(random *rand.Rand, pause float64, fields func() int) {
	for range 150 {
		move := r.anyMove(random, fields())
		if random.IntN(3) == 0 {
			r.Send("shielded_arm/joint_trajectory", &move.Trajectory)
		} else if goal := r.Follow(move); random.IntN(4) == 0 {
			r.Run(seconds(pause * random.Float64()))
			goal.Cancel()
		}
		r.Run(seconds(pause * random.Float64()))
		switch random.IntN(20) {
		case 0:
			r.People = []msgs.Detection3D{armsim.Person(0, 1.2+1.5*random.Float64())}
		case 1, 2, 3:
			r.People = nil
		case 4:
			r.Run(armsim.Step) // for the heartbeat
			r.Hung = true
			r.Run(seconds(0.2 * random.Float64()))
			r.Hung = false
		}
	}
	r.People = nil
	r.Send("shielded_arm/joint_trajectory", &msgs.JointTrajectory{})
	r.Run(seconds(1))
}

func TestNoSequenceOfMovesOutrunsAJoint(t *testing.T) {
	for seed := range uint64(18) {
		delay, pause := armsim.Step*time.Duration(seed%6*23/5), []float64{0.6, 0.1, 0.01}[seed/6%3]
		t.Run(fmt.Sprintf("seed %d, %v away, %v s apart", seed, delay, pause), func(t *testing.T) {
			r, random := start(t, timingOut([]profile.Seconds{0.07, 0.15}[seed/3%2])), rand.New(rand.NewPCG(seed, 2))
			r.Delay = delay
			r.harry(random, pause, func() int { return 2 + random.IntN(2) })
			r.smooth()
			r.harry(random, pause, func() int { return 1 + random.IntN(3) })
			assert.LessOrEqual(t, r.topSpeed, fastestStep)
			assert.Greater(t, r.topSpeed, 0.2)
			r.succeeds(r.move(pose(), 3))
		})
	}
}

func TestLinesInQuickSuccessionCannotAddUpTheirCorners(t *testing.T) {
	const corner, window = 0.9 * 6 * 0.1, int(100 * time.Millisecond / armsim.Step) // rad/s
	for name, c := range map[string]struct {
		pause      float64
		velocities []float64
	}{
		"at once":      {0, []float64{0, -0.4}},
		"in a zig-zag": {0.02, slices.Repeat([]float64{0, 0.4}, 8)},
	} {
		r := start(t)
		line := func(velocity float64) {
			goal := r.onward(pose(pan, r.Position[pan]+5*velocity), 5)
			goal.Trajectory.Points[0].Velocities = nil
			r.Follow(goal)
		}
		line(0.4)
		r.Run(seconds(0.5))
		turned, before := make([]float64, window), r.Velocity[pan]
		r.onStep = func() {
			jump := math.Abs(r.Velocity[pan] - before)
			turned, before = append(turned, turned[len(turned)-1]+jump), r.Velocity[pan]
			require.LessOrEqual(t, jump, corner, name)
			require.LessOrEqual(t, turned[len(turned)-1]-turned[len(turned)-1-window], 2*corner, name)
		}
		for _, velocity := range c.velocities {
			line(velocity)
			r.Run(seconds(c.pause))
		}
		r.Run(seconds(1))
		assert.Greater(t, r.Velocity[pan]/c.velocities[len(c.velocities)-1], 0.3, name)
	}
}
