package arm_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/internal/machine"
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

func TestAGoalThatWakesTheShieldLeavesTheDeadMansStopAlone(t *testing.T) {
	r := start(t)
	r.bend()
	r.Run(seconds(1.5))
	r.Hung = true
	r.Run(seconds(0.5))
	r.Hung = false
	r.refused(r.swing(), "sensor_data_fresh")
	r.smooth()
	r.onStep = nil
	r.succeeds(r.swing())
}

func TestASlowRefusalStopsTheArmFromWhereItHasGot(t *testing.T) {
	for _, busy := range []float64{0.06, 0.08, 0.3} {
		r := start(t)
		r.bend()
		r.Run(seconds(1.5))
		r.OnRecord = func(*machine.Record) { // the refusal is recorded before the brake is sent
			r.OnRecord, r.Hung = nil, true
			r.Run(seconds(busy))
			r.Hung, r.Busy = false, seconds(busy)
		}
		r.Follow(r.onward(pose(pan, 2.9), 3))
		r.Busy = 0
		require.True(t, r.RunUntil(seconds(0.5), r.still), busy)
		assert.LessOrEqual(t, r.topAcceleration, 1.02, busy)
	}
}

func TestALapseThatTheDeadManMissedStillBrakes(t *testing.T) {
	r := start(t)
	goal := r.bend()
	r.Run(seconds(1.5))
	r.Busy = seconds(0.051) // so the heartbeat is late as the shield counts, and in time as the dead man does
	r.Run(machine.TickPeriod)
	r.Busy = 0
	r.aborts(goal, msgs.TrajectoryPathToleranceViolated, "dead man")
	r.smooth()
}

// anyMove is a line, cubic or quintic that may be stamped, start at the arm, or start or end in motion.
func (r *rig) anyMove(random *rand.Rand) *msgs.FollowJointTrajectoryGoal {
	goal := r.Move(pose(pan, 4*random.Float64()-2, elbow, 1.2+0.4*random.Float64()), seconds(0.01+3*random.Float64()))
	trajectory, fields := &goal.Trajectory, random.IntN(3)
	for i := range trajectory.Points {
		point := &trajectory.Points[i]
		if point.Velocities = nil; fields > 0 {
			point.Velocities = []float64{float64(random.IntN(2)) * random.NormFloat64() / 2, 0, 0, 0, 0, 0}
		}
		if fields > 1 {
			point.Accelerations = make([]float64, 6)
		}
	}
	if trajectory.Points = trajectory.Points[random.IntN(2):]; random.IntN(3) == 0 {
		trajectory.Header.Stamp = msgs.TimeOf(r.Now().ROS + seconds(0.2*random.NormFloat64()))
	}
	return goal
}

func TestNoSequenceOfMovesAndCancelsOutrunsAJoint(t *testing.T) {
	for seed := range uint64(6) {
		r, random := start(t), rand.New(rand.NewPCG(seed, 2))
		r.Delay = armsim.Step * time.Duration(5*seed) // up to the latency
		for i := range 150 {
			goal := r.Follow(r.anyMove(random))
			if r.Run(seconds(0.6 * random.Float64())); random.IntN(4) == 0 {
				goal.Cancel()
				r.Run(seconds(0.1 * random.Float64()))
			}
			require.LessOrEqual(t, r.topSpeed, fastestStep, "seed %d, move %d", seed, i)
		}
		assert.Greater(t, r.topSpeed, 1.0)
		r.Core.Arm().Stop(r.Now())
		r.Run(seconds(1))
		r.succeeds(r.move(pose(), 3))
	}
}

func FuzzTrajectory(f *testing.F) {
	r := start(f)
	move := func(to, duration float64) []byte {
		return msgs.Append(nil, &r.Move(pose(pan, to), seconds(duration)).Trajectory)
	}
	f.Add(move(2, 2), move(2.2, 1.6), move(1, 100), uint8(175), uint8(100))
	f.Add(move(1, 1), move(-1, 1), move(0, 1), uint8(25), uint8(25))
	f.Fuzz(func(t *testing.T, first, second, third []byte, firstPause, secondPause uint8) {
		r, pauses := start(t), []uint8{firstPause, secondPause, 100}
		for i, cdr := range [][]byte{first, second, third} {
			if trajectory := new(msgs.JointTrajectory); msgs.Unmarshal(cdr, trajectory) == nil {
				decision := r.Core.Arm().Propose(r.Now(), "fuzzer", trajectory, false)
				require.False(t, decision.Violates("check_failed"), decision.Reason())
			}
			r.Run(2 * armsim.Step * time.Duration(pauses[i]))
		}
		require.LessOrEqual(t, r.topSpeed, fastestStep)
	})
}

func TestRapidReplacementOutrunsNoJointAtAnyDelayWithinLatency(t *testing.T) {
	for seed, delay := range []float64{0, 0.01, 0.02, 0.03, 0.04, 0.048, 0.05} {
		r, random := start(t), rand.New(rand.NewPCG(uint64(seed), 3))
		r.Delay = seconds(delay)
		for range 300 {
			r.Follow(r.anyMove(random))
			r.Run(seconds(0.1 * random.Float64()))
		}
		t.Logf("%v s away: up to %.3f rad/s", delay, r.topSpeed)
		assert.LessOrEqual(t, r.topSpeed, fastestStep, "%v s away", delay)
		assert.Greater(t, r.topSpeed, 0.5, "%v s away", delay)
	}
}

func TestAStreamMovesTheArmAtAnyDelayWithinLatency(t *testing.T) {
	for _, delay := range []float64{0, 0.03, 0.05} {
		r := start(t)
		r.Delay = seconds(delay)
		r.jog(pan, 0.5, 2)
		t.Logf("%v s away: %.3f rad, at up to %.3f rad/s", delay, r.Position[pan], r.topSpeed)
		assert.Greater(t, r.Position[pan], 0.5, "%v s away", delay)
		assert.Less(t, r.topSpeed, 0.6, "%v s away", delay)
	}
}
