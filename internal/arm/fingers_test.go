package arm_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
)

// slowFingers gives the gripper a stroke that takes two seconds.
func slowFingers(p *profile.Profile) { p.Arm.Gripper.Open = 0.2 }

func TestClosingFingersHaltForAPersonAndForAStaleSource(t *testing.T) {
	for rule, event := range map[string]func(*rig){
		"swept_path_clear_of_agents": func(r *rig) { r.People = []msgs.Detection3D{armsim.Person(0.8, 0)} },
		"sensor_data_fresh":          func(r *rig) { r.Silent["people"] = true },
		"":                           func(r *rig) { r.People = []msgs.Detection3D{armsim.Person(1.5, 0)} },
	} {
		r := start(t, slowFingers)
		r.offer("block")
		goal := grasp(r)
		r.Run(seconds(0.1))
		if event(r); rule == "" {
			r.succeeds(goal)
			continue
		}
		assert.Equal(t, msgs.GoalAborted, goal.Wait(), rule)
		assert.Contains(t, r.latest.Packet().Violations, rule)
		r.Run(seconds(2))
		assert.Greater(t, r.Fingers, 0.1, rule)

		r.People, r.Silent["people"] = nil, false
		r.settle()
		r.succeeds(grasp(r))
	}
}

func TestOpeningFingersHaltForAStaleSourceButNotForAPerson(t *testing.T) {
	for _, stale := range []bool{true, false} {
		r := start(t, slowFingers)
		r.offer("block")
		r.succeeds(grasp(r))
		goal := r.Grip(0.2, 0)
		r.People, r.Silent["people"] = []msgs.Detection3D{armsim.Person(0.8, 0)}, stale
		r.Run(seconds(2))
		assert.Equal(t, stale, goal.Status == msgs.GoalAborted)
		assert.Equal(t, stale, r.Fingers < 0.2)
	}
}

// unfinishedGrasps leave the fingers short of the object that they were to close on.
func unfinishedGrasps() map[string]func(*rig) {
	return map[string]func(*rig){
		"cancelled": func(r *rig) {
			goal := grasp(r)
			r.Run(seconds(0.05))
			goal.Cancel()
		},
		"part of the way": func(r *rig) { r.succeeds(r.Grip(0.035, 20)) },
		"refused by the controller": func(r *rig) {
			r.Absent = true
			require.Equal(r.t, msgs.GoalAborted, grasp(r).Wait())
			r.Absent = false
		},
	}
}

func TestAGraspThatCaughtNothingDoesNotVouchForTheNext(t *testing.T) {
	for name, unfinished := range unfinishedGrasps() {
		t.Run(name, func(t *testing.T) {
			r := start(t)
			r.offer("block")
			unfinished(r)
			r.offer("knife")
			r.refused(r.Grip(0, 60), "object_cleared_for_interaction")
			r.offer("glass")
			r.succeeds(r.Grip(0, 60))
			assert.Equal(t, 15.0, r.GripEffort)

			r.offer("block") // the detector's mistake, now that the glass is held
			r.succeeds(r.Grip(0, 60))
			assert.Equal(t, 15.0, r.GripEffort)
		})
	}
}

func TestFingersThatStoodShortOfTheirObjectStillHaltOnAnEStop(t *testing.T) {
	for name, unfinished := range unfinishedGrasps() {
		r := start(t)
		r.offer("block")
		unfinished(r)
		r.settle()
		grasp(r)
		r.Send("~/estop", &msgs.Bool{Data: true})
		r.settle()
		assert.Greater(t, r.Fingers, 0.03, name)
	}
}

// halts are the ways in which closing fingers come to be stopped.
func halts() map[string]func(*rig) {
	return map[string]func(*rig){
		"e-stop":   func(r *rig) { r.Send("~/estop", &msgs.Bool{Data: true}) },
		"a person": func(r *rig) { r.see(armsim.Person(0.8, 0)) },
		"a crash":  (*rig).kill,
	}
}

func (r *rig) grips() bool { return r.Fingers == r.Grasped && r.FingersTo < r.Fingers }

func TestAKillBetweenAnyTwoMessagesHaltsClosingFingers(t *testing.T) {
	for sent := range 6 {
		r := start(t)
		r.offer("block")
		r.before(sent, r.kill)
		grasp(r)
		r.Run(seconds(1))
		assert.Greater(t, r.Fingers, 0.04-0.1*(0.06+0.07), "their speed, for three ticks and the timeout: %d", sent)
	}
}

func TestACrashHaltsOpeningFingers(t *testing.T) {
	r := start(t)
	r.offer("block")
	r.succeeds(grasp(r))
	release(r)
	r.kill()
	r.Run(seconds(1))
	assert.InDelta(t, 0.027, r.Fingers, 0.001)
}

func TestNoHaltLoosensAGrip(t *testing.T) {
	for name, halt := range halts() {
		for grip, take := range map[string]func(*rig){
			"just reported":      func(r *rig) { r.succeeds(grasp(r)) },
			"reported too early": func(r *rig) { r.GoalTolerance = 0.03; r.succeeds(grasp(r)) },
			"never reported":     func(r *rig) { r.Squeezes = true; grasp(r); r.Run(seconds(0.6)) },
			"being tightened":    func(r *rig) { r.succeeds(grasp(r)); r.Squeezes = true; r.Grip(0, 60) },
			"begun in contact":   func(r *rig) { r.Squeezes, r.Grasped = true, r.Fingers; grasp(r); r.Run(seconds(2.1)) },
		} {
			r := start(t)
			r.offer("block")
			take(r)
			halt(r)
			r.settle()
			assert.True(t, r.grips(), "%s, %s", name, grip)
		}
	}
}

func TestAShieldThatWakesDoesNotTakeHaltedFingersForAGrip(t *testing.T) {
	r := start(t)
	r.offer("block")
	goal := grasp(r)
	r.Run(seconds(0.05))
	r.sleep(0.5)
	r.Run(seconds(0.1))
	assert.Equal(t, msgs.GoalAborted, goal.Status)
	r.offer("knife")
	r.refused(grasp(r), "object_cleared_for_interaction")
	r.offer("block")
	r.succeeds(grasp(r))
}

func TestAGripperThatIsSlowToStartStillHalts(t *testing.T) {
	for name, halt := range halts() {
		r := start(t)
		r.offer("block")
		r.Hesitates = seconds(1.5)
		grasp(r)
		r.Run(seconds(1))
		halt(r)
		r.Run(seconds(1))
		assert.InDelta(t, 0.04, r.Fingers, 1e-9, name)
	}
}

func TestAStallFromBeforeTheFingersStartedIsNoGrip(t *testing.T) {
	for name, halt := range halts() {
		for _, halted := range []bool{true, false} {
			r := start(t)
			r.offer("block")
			r.Hesitates, r.Impatient = seconds(0.5), true
			goal := grasp(r)
			if r.Run(seconds(0.55)); !halted {
				r.succeeds(goal)
			}
			halt(r)
			r.settle()
			assert.Equal(t, !halted, r.grips(), name)
		}
	}
}

func TestFingersThatWereTakenToPressHaltOnceTheyStart(t *testing.T) {
	for _, stopped := range []bool{true, false} {
		r := start(t)
		r.offer("block")
		r.Hesitates = seconds(3)
		goal := grasp(r)
		if r.Run(seconds(2.5)); !stopped {
			r.succeeds(goal)
			assert.True(t, r.grips())
			continue
		}
		halts()["e-stop"](r)
		r.Run(seconds(1))
		assert.Greater(t, r.Fingers, 0.037)
	}
}

// ros2_control reports success within its goal_tolerance, a quarter of a Panda's stroke by default, and then ignores a cancel.
func TestFingersThatCloseOnAfterTheControllersResultStillHalt(t *testing.T) {
	for name, halt := range halts() {
		r := start(t, slowFingers)
		r.offer("block")
		r.GoalTolerance = 0.15
		goal := grasp(r)
		r.Run(seconds(1))
		require.False(t, goal.Done())
		halt(r)
		r.Run(seconds(1))
		assert.InDelta(t, 0.1, r.Fingers, 0.01, name)
	}
}

func TestACommandThatTheControllerRefusesLeavesNoFingersClosing(t *testing.T) {
	for _, gripping := range []bool{false, true} {
		r := start(t)
		r.offer("block")
		r.Squeezes = true
		grasp(r)
		if r.Run(seconds(0.05)); gripping {
			r.Run(seconds(0.6))
		}
		r.Absent = true
		assert.Equal(t, msgs.GoalAborted, grasp(r).Wait())
		r.settle()
		assert.Equal(t, gripping, r.grips())
	}
}
