package arm_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/internal/deadman"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
)

func TestTheDeadManBrakesOnThePathAndAWakingShieldLeavesItSo(t *testing.T) {
	for _, asleep := range []float64{0.1, 0.2, 1} {
		r := start(t)
		goal := r.bend()
		r.Run(seconds(1.5))
		r.Hung = true
		r.Run(seconds(asleep))
		r.Hung = false
		r.aborts(goal, msgs.TrajectoryPathToleranceViolated, "dead man")
		assert.InDelta(t, 0.75+0.75*0.07+0.75*0.75/(2*6), r.Position[pan], 0.005, "its timeout, then the braking distance")
		r.smooth()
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

func timingOut(after profile.Seconds) change {
	return func(p *profile.Profile) { p.DeadMan.Timeout = after }
}

func TestAMoveThatTheDeadManNeverHeardOfLeavesTheArmWhereItWas(t *testing.T) {
	for name, before := range map[string]func(*rig){
		"idle": func(*rig) {},
		"at the end of a move": func(r *rig) {
			r.move(pose(), 0.5)
			r.Run(seconds(0.58))
		},
	} {
		for _, delay := range []float64{0, 0.046} {
			r := start(t)
			before(r)
			r.Delay, r.Silent[deadman.HeartbeatTopic] = seconds(delay), true
			r.move(pose(pan, 1), 1.2)
			r.Hung = true
			r.onStep = func() { require.Less(t, r.Position[pan], 0.03, name) }
			r.Run(seconds(2))
			r.Hung = false
			r.Run(seconds(1))
			assert.InDelta(t, 0, r.Position[pan], 1e-9, name)
		}
	}
}

func TestATrajectoryThatOutlastsTheHeartbeatIsNotSent(t *testing.T) {
	for busy, status := range map[float64]int8{0.045: msgs.GoalSucceeded, 0.055: msgs.GoalAborted} {
		r := start(t, func(p *profile.Profile) { p.Timing.Deadline = 0.1 })
		r.Run(machine.TickPeriod - armsim.Step)
		r.Busy = seconds(busy)
		goal := r.swing()
		r.Run(armsim.Step)
		r.Busy = 0
		assert.Equal(t, status, goal.Wait(), "after %v s: %s", busy, goal.Result.ErrorString)
		assert.Equal(t, status == msgs.GoalSucceeded, r.Position[pan] > 0)
	}
}
