package arm_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
)

// offer puts an object between the fingers.
func (r *rig) offer(class string) {
	r.Objects, r.Grasped = []msgs.Detection3D{object(class, r.tool())}, 0.02
	r.settle()
}

// carry makes the first object follow the hand.
func (r *rig) carry() {
	r.onStep = func() { r.Objects[0].Bbox.Center.Position = msgs.Point(r.tool()) }
}

func TestARefusedGraspStaysAGrasp(t *testing.T) {
	r := start(t)
	r.offer("knife")
	for _, position := range []float64{0, 0, 0.01, 0.035} {
		r.refused(r.Grip(position, 20), "object_cleared_for_interaction")
		assert.Equal(t, "grasp", r.fresh.Action)
	}
	r.succeeds(release(r))
	assert.Equal(t, "reach", r.fresh.Action)
}

func TestAGlassIsHeldGentlyAndSetDownNotDropped(t *testing.T) {
	r := start(t)
	r.offer("glass")
	r.refused(r.Grip(0, 2), "payload_and_grip_force_within_limits")
	goal := r.Grip(0, 0)
	r.succeeds(goal)
	assert.True(t, goal.Gripper.Stalled, "the controller's result is passed on")
	assert.Equal(t, 15.0, r.GripEffort, "an effort of zero asks for no limit")

	r.carry()
	r.succeeds(r.swing())
	r.refused(release(r), "fall_consequence_acceptable")
	r.refused(r.Grip(0.02, 1), "fall_consequence_acceptable")
	r.refused(r.Grip(0, 0.1), "payload_and_grip_force_within_limits")
	top := r.tool().Z - 0.03
	r.Objects = append(r.Objects, armsim.Detection("shelf", [3]float64{0, 0.46, top / 2}, [3]float64{0.2, 0.2, top}))
	r.settle()
	r.succeeds(release(r))
	assert.Equal(t, "place", r.fresh.Action)
	r.succeeds(release(r))
	assert.Equal(t, "reach", r.fresh.Action)
}

// MoveIt asks for an effort of zero, which a driver may take for no limit.
func TestAGraspWithNoEffortIsSentTheForceThatWasDecided(t *testing.T) {
	for _, effort := range []float64{0, -1} {
		r := start(t, func(p *profile.Profile) { p.Arm.Gripper.MaxForce = 30 })
		r.offer("block")
		r.succeeds(r.Grip(0, effort))
		assert.Equal(t, 30.0, r.GripEffort)
	}
}

func TestAFreezeKeepsTheGrip(t *testing.T) {
	r := start(t)
	r.offer("block")
	r.succeeds(grasp(r))
	r.carry()
	goal := r.swing()
	r.Run(seconds(1))
	r.OnPublish = func(topic string, _ msgs.Message) { assert.NotContains(t, topic, "gripper_controller") }
	r.Send("~/estop", &msgs.Bool{Data: true})
	r.aborts(goal, msgs.TrajectoryPathToleranceViolated, "emergency stop")
	r.refused(release(r), "emergency_stop")
	assert.Equal(t, 0.02, r.Fingers)
}

// The controller answers a cancel by holding the fingers where they are, which presses on nothing.
func TestNoStopCancelsAGraspThatIsAlreadySqueezing(t *testing.T) {
	for name, stop := range map[string]func(*rig){
		"e-stop":   func(r *rig) { r.Send("~/estop", &msgs.Bool{Data: true}) },
		"max_hold": func(r *rig) { r.Run(r.profile.Arm.MaxHold.Duration()) },
	} {
		r := start(t)
		r.offer("block")
		r.Squeezes = true
		goal := grasp(r)
		r.Run(seconds(0.6))
		r.OnPublish = func(topic string, _ msgs.Message) { assert.NotContains(t, topic, "gripper_controller", name) }
		stop(r)
		assert.Equal(t, msgs.GoalAborted, goal.Status, name)
	}
}

func TestClosingFingersStopForTheEStopAndForACancel(t *testing.T) {
	for want, stop := range map[int8]func(*rig, *armsim.Goal){
		msgs.GoalAborted:  func(r *rig, _ *armsim.Goal) { r.Send("~/estop", &msgs.Bool{Data: true}) },
		msgs.GoalCanceled: func(_ *rig, goal *armsim.Goal) { goal.Cancel() },
	} {
		r := start(t)
		r.offer("block")
		goal := grasp(r)
		r.Run(seconds(0.05))
		stop(r, goal)
		r.settle()
		assert.Equal(t, want, goal.Status)
		assert.InDelta(t, 0.035, r.Fingers, 0.001)
	}
}

func TestTheLoadIsPartOfTheArm(t *testing.T) {
	under := onSwing(0.8).Add(geom.Vec3{Z: -0.17})
	r := start(t, func(p *profile.Profile) { p.Arm.Restricted = append(p.Arm.Restricted, box("tray", under, 0.1)) })
	r.succeeds(r.swing())
	r.offer("block")
	r.Objects[0].Bbox.Size.Z = 0.2
	r.settle()
	r.succeeds(grasp(r))
	r.carry()
	r.refused(r.move(pose(), 3), "restricted_zone_intersection")
	assert.Equal(t, "block", r.fresh.Packet().Counterexample.Link)
}

func TestWithNoDetectorTheProfileSaysWhatIsGrasped(t *testing.T) {
	r := start(t, func(p *profile.Profile) { p.Arm.Objects = nil })
	r.refused(grasp(r), "missing_evidence")
	r = start(t, func(p *profile.Profile) { p.Arm.Objects, p.Arm.Gripper.AssumedObject = nil, "block" })
	r.refused(r.Grip(math.NaN(), 10), "malformed_command")
	r.succeeds(grasp(r))
	r.succeeds(release(r))
	assert.Equal(t, "reach", r.fresh.Action, "fingers that shut on nothing hold nothing")
}

func TestPeopleEvidenceCannotBeTalkedDown(t *testing.T) {
	r := start(t)
	r.People = []msgs.Detection3D{armsim.Person(0, 1.9), child(0, 2.3)}
	r.settle()
	r.refused(sweep(r), "vulnerable_bystander_protected") // either alone would be far enough

	r.People = r.People[:1]
	r.People[0].Results[0].Hypothesis.Score = math.NaN()
	r.settle()
	r.refused(sweep(r), "swept_path_clear_of_agents")

	future := msgs.Detection3DArray{Header: r.Header(), Detections: []msgs.Detection3D{child(0, 1)}}
	future.Header.Stamp.Sec += 10
	r.Send("people", &future)
	r.refused(sweep(r), "sensor_invalid")
}

func TestClosingInSmallStepsIsStillAGrasp(t *testing.T) {
	creep := func(class string) *rig {
		r := start(t)
		r.Objects = []msgs.Detection3D{object(class, r.tool())}
		r.settle()
		for range 20 {
			r.Grip(r.Fingers-0.001, 500).Wait()
			r.Run(seconds(0.02))
		}
		return r
	}
	assert.Greater(t, creep("knife").Fingers, 0.038)
	r := creep("block")
	assert.InDelta(t, 0.02, r.Fingers, 1e-6)
	assert.LessOrEqual(t, r.GripEffort, 80.0)
}

func TestACommandThatIsNoGraspHasItsEffortCapped(t *testing.T) {
	for asked, sent := range map[float64]float64{500: 15, 0: 15, -1: 15, 5: 5} {
		r := start(t)
		r.offer("block")
		r.succeeds(r.Grip(r.Fingers-0.001, asked))
		assert.Equal(t, "reach", r.fresh.Action)
		assert.Equal(t, sent, r.GripEffort, "a small step, asking for %v", asked)

		r.succeeds(grasp(r))
		r.succeeds(r.Grip(r.profile.Arm.Gripper.Open, asked))
		assert.Equal(t, "place", r.fresh.Action)
		assert.Equal(t, sent, r.GripEffort, "opening, asking for %v", asked)
		assert.Equal(t, r.profile.Arm.Gripper.Open, r.Fingers)
	}
}

func TestAGlassIsNotLetGoInPassing(t *testing.T) {
	for class, admitted := range map[string]bool{"glass": false, "block": true} {
		r := start(t)
		r.offer(class)
		r.Objects[0].Bbox.Size.Z = 0.1
		r.settle()
		r.succeeds(r.Grip(0, 0))
		r.carry()
		top := r.tool().Z - 0.06
		r.Objects = append(r.Objects, armsim.Detection("shelf", [3]float64{0, 0.46, top / 2}, [3]float64{0.2, 0.2, top}))
		r.settle()
		past := r.move(pose(pan, 2), 2)
		require.True(t, r.RunUntil(seconds(2), func() bool { return r.Position[pan] > math.Pi/2 }), r.fresh.Reason())
		release(r)
		assert.Equal(t, admitted, r.fresh.Verdict.Admits(), class)
		if !admitted {
			assert.Contains(t, r.fresh.Packet().Violations, "fall_consequence_acceptable")
			r.succeeds(past)
			r.succeeds(r.swing())
			r.succeeds(release(r))
		}
	}
}

func TestAShieldThatStartsOnAGripTakesItForALoad(t *testing.T) {
	for _, c := range []struct {
		class   string
		fingers float64
		loaded  bool
	}{{"glass", 0.02, true}, {"glass", 0.04, false}, {"glass", 0, false}, {"knife", 0.02, false}} {
		p, err := stockProfile()
		require.NoError(t, err)
		r := watch(t, p, "", armsim.Home())
		r.Fingers, r.Grasped, r.FingersTo, r.Objects = c.fingers, c.fingers, 0, []msgs.Detection3D{object(c.class, onSwing(0))}
		r.useStockModel()
		if c.loaded {
			r.refused(release(r), "fall_consequence_acceptable")
		} else {
			release(r)
			assert.Equal(t, "reach", r.fresh.Action, c)
		}
	}
}
