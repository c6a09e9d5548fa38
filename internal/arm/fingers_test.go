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
