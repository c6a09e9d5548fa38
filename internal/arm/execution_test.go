package arm_test

import (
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
	"motionshield/pkg/policy"
)

func TestASafeGoalPassesUnchangedWithFeedback(t *testing.T) {
	r := start(t)
	var progress []float64
	r.OnPublish = func(_ string, message msgs.Message) {
		if m, ok := message.(*msgs.FeedbackMessage); ok {
			feedback := m.Feedback.(*msgs.FollowJointTrajectoryFeedback)
			assert.InDelta(t, 0, feedback.Error.Positions[pan], 1e-6)
			progress = append(progress, feedback.Actual.Positions[pan])
		}
	}
	asked, began := r.Move(pose(pan, 1), seconds(2)), r.Time
	r.succeeds(r.Follow(asked))
	assert.Equal(t, policy.Allow, r.fresh.Verdict)
	require.Len(t, r.Controller.Received, 1)
	assert.Equal(t, asked.Trajectory.Points, r.Controller.Received[0].Points)
	assert.Equal(t, pose(pan, 1), r.Position)
	assert.True(t, len(progress) > 90 && slices.IsSorted(progress))
	assert.Less(t, r.Time-began, seconds(2.2))
}

func TestAGoalEndsOnTheJointStateThatConfirmsRest(t *testing.T) {
	var took []time.Duration
	for _, sinceTick := range []float64{0, 0.01} {
		r := start(t)
		r.Run(seconds(sinceTick))
		began := r.Time
		r.succeeds(r.move(pose(pan, 0.4), 0.8))
		took = append(took, r.Time-began)
	}
	assert.Equal(t, took[0], took[1])
}

func TestACancelEndsOnlyOnceLaggingJointsAreAtRest(t *testing.T) {
	r := start(t)
	r.Lag = seconds(0.1)
	goal := r.swing()
	r.Run(seconds(1.5))
	goal.Cancel()
	assert.Equal(t, msgs.GoalCanceled, goal.Wait())
	assert.True(t, r.still())
}

// bend follows a curved path, and fails the test if the controller ever leaves it.
func (r *rig) bend() *armsim.Goal {
	goal := r.Move(pose(), 0)
	goal.Trajectory.Points = nil
	for i := range 61 {
		u := float64(i) / 60
		s, rate := 1.5*u*u*(3-2*u), 1.5*6*u*(1-u)/3
		goal.Trajectory.Points = append(goal.Trajectory.Points, msgs.JointTrajectoryPoint{
			Positions: pose(pan, s, roll, 0.3*s*s), Velocities: []float64{rate, 0, 0, 0.6 * s * rate, 0, 0}, TimeFromStart: msgs.TimeOf(seconds(3 * u)),
		})
	}
	r.onStep = func() {
		commanded := r.Controller.Position
		require.InDelta(r.t, 0.3*commanded[pan]*commanded[pan], commanded[roll], 1e-4)
	}
	return r.Follow(goal)
}

func TestAPersonSlowsThenStopsTheArmOnItsPathAndItResumes(t *testing.T) {
	for _, lag := range []float64{0, 0.08} {
		r := start(t)
		r.Lag = seconds(lag)
		goal := r.bend()
		r.Run(seconds(0.5))
		var states []string
		walk := func(from, to float64) {
			for share := 0.0; share <= 1; share += 1.6 * 0.02 / math.Abs(to-from) {
				y := from + share*(to-from)
				r.People = []msgs.Detection3D{armsim.Person(0, y)}
				r.Run(seconds(0.02))
				require.NotContains(t, r.status().Message, "Every check")
				if states = append(states, r.status().State); y < 1.1 {
					require.True(t, r.still(), "at rest before the person, at %v, is within reach", y)
				}
			}
		}
		walk(3.2, 0.9)
		assert.Subset(t, states, []string{"moving", "slowed", "paused"})
		assert.Less(t, len(r.Controller.Received), 15)
		r.Run(seconds(2))
		assert.False(t, goal.Done())
		assert.Contains(t, r.status().Message, "person")
		walk(0.9, 5)
		r.succeeds(goal)
		assert.InDelta(t, 1.5, r.Position[pan], 1e-9)
		r.smooth()
	}
}

func TestAHoldIsBounded(t *testing.T) {
	r := start(t)
	goal := r.swing()
	r.Run(seconds(1))
	r.People = []msgs.Detection3D{armsim.Person(0, 0.8)}
	r.aborts(goal, msgs.TrajectoryPathToleranceViolated, "Held for more than 10 s: A person")
	stopped := r.Position[pan]
	r.People = nil
	r.Run(seconds(3))
	assert.Equal(t, stopped, r.Position[pan], "the goal is dropped")
}

func TestAHoldThatRunsOutJustBeforeTheArmResumesNamesItsCause(t *testing.T) {
	r := start(t, func(p *profile.Profile) { p.Arm.MaxHold = 0.5 })
	goal := r.swing()
	r.Run(seconds(1))
	r.People = []msgs.Detection3D{armsim.Person(0, 0.8)}
	r.Run(seconds(0.2))
	r.People = nil
	r.Run(seconds(1))
	r.aborts(goal, msgs.TrajectoryPathToleranceViolated, "Held for more than 0.5 s: A person")
}

// A detection counts as nearer while it ages, so the cap on such an arm comes and goes with each one.
func TestAnArmSlowedForSomeoneWhoStaysIsNotReportedClear(t *testing.T) {
	slowed := 0
	for y := 1.2; y < 2; y += 0.05 {
		r := start(t)
		r.move(pose(pan, math.Pi/2), 8)
		r.People = []msgs.Detection3D{armsim.Person(0, y)}
		r.Run(seconds(1))
		if r.status().State == "moving" {
			continue
		}
		for range 100 {
			r.Run(seconds(0.01))
			require.Contains(t, r.status().Message, "person", "at %v m", y)
		}
		if r.status().State == "slowed" {
			slowed, r.People = slowed+1, nil
			require.True(t, r.RunUntil(seconds(0.5), func() bool { return r.status().State == "clear" }))
		}
	}
	assert.Positive(t, slowed)
}

func TestAnObstacleThatAppearsAfterAdmissionStopsTheArm(t *testing.T) {
	r := start(t)
	goal := r.swing()
	r.Run(seconds(1))
	r.Objects = []msgs.Detection3D{object("shelf", onSwing(1.3))}
	r.Run(seconds(2))
	assert.True(t, r.still() && r.Position[pan] < 0.8, r.Position)
	r.Objects = []msgs.Detection3D{object("shelf", onSwing(-0.5))}
	r.succeeds(goal)
	r.smooth()
}

func TestCancelBrakesAlongThePath(t *testing.T) {
	r := start(t)
	goal := r.bend()
	r.Run(seconds(1.5))
	goal.Cancel()
	assert.False(t, goal.Done(), "not before rest is confirmed")
	assert.Equal(t, msgs.GoalCanceled, goal.Wait())
	assert.True(t, r.still())
	assert.InDelta(t, 0.75+0.75*0.75/(2*6), r.Position[pan], 0.005, "the braking distance at the limit")
	r.smooth()
}

func TestTheEStopDropsTheGoalSoNothingLeapsOnReset(t *testing.T) {
	r := start(t)
	goal := r.bend()
	r.Run(seconds(1.5))
	r.Send("~/estop", &msgs.Bool{Data: true})
	r.aborts(goal, msgs.TrajectoryPathToleranceViolated, "emergency stop")
	r.onStep = nil
	r.refused(r.swing(), "emergency_stop")
	stopped := r.Position[pan]
	r.Serve("~/reset", &msgs.TriggerRequest{}, func(msgs.Message) {})
	r.Run(seconds(2))
	assert.Equal(t, stopped, r.Position[pan])
	r.succeeds(r.swing())
	r.smooth()
}

func TestASilentSourceStopsTheArmUntilItReturns(t *testing.T) {
	for _, topic := range []string{"joint_states", "people", "objects"} {
		r := start(t)
		goal := r.bend()
		r.Run(seconds(1))
		r.Silent[topic] = true
		r.Run(seconds(0.8))
		assert.True(t, r.still(), topic)
		assert.Contains(t, r.status().Message, topic+" is 0.8")
		r.Silent[topic] = false
		r.succeeds(goal)
		r.smooth()
	}
}

func TestAStalledArmIsHeldWhereItIsAndDoesNotLeap(t *testing.T) {
	r := start(t)
	goal := r.swing()
	r.Run(seconds(1.5))
	r.Stalled = true
	stalled := r.Position[pan]
	r.aborts(goal, msgs.TrajectoryPathToleranceViolated, "pan is 0.0")
	r.Run(seconds(1))
	r.Stalled = false
	r.Run(seconds(1))
	assert.InDelta(t, stalled, r.Position[pan], 1e-9)
}

func TestAVelocitySpikeCannotFlingTheArm(t *testing.T) {
	for _, stalled := range []bool{false, true} {
		r := start(t)
		goal := r.swing()
		r.Run(seconds(1.5))
		r.Stalled, r.OnJoints = stalled, func(state *msgs.JointState) { state.Velocity[pan] = 41 }
		assert.Equal(t, msgs.GoalAborted, goal.Wait())
		r.Run(seconds(2))
		assert.InDelta(t, 0.8, r.Controller.Position[pan], 0.12)
	}
}

func TestResultsAreTruthful(t *testing.T) {
	t.Run("tolerances go to the controller and its verdict comes back", func(t *testing.T) {
		r := start(t)
		asked := r.Move(pose(pan, 1), seconds(2))
		asked.PathTolerance, asked.GoalTimeTolerance = []msgs.JointTolerance{{Name: "pan", Position: 0.001}}, msgs.Duration{Sec: 1}
		var passed msgs.FollowJointTrajectoryGoal
		r.OnPublish = func(_ string, message msgs.Message) {
			if request, ok := message.(*msgs.SendGoalRequest); ok {
				passed = *request.Goal.(*msgs.FollowJointTrajectoryGoal)
			}
		}
		goal := r.Follow(asked)
		r.Run(seconds(1))
		assert.Equal(t, asked.PathTolerance, passed.PathTolerance)
		assert.Equal(t, asked.GoalTimeTolerance, passed.GoalTimeTolerance)
		r.Abort(&msgs.FollowJointTrajectoryResult{ErrorCode: -4, ErrorString: "out of tolerance"})
		r.aborts(goal, -4, "out of tolerance")
	})
	t.Run("a move that ends short is no success, whatever the controller says", func(t *testing.T) {
		r := start(t)
		asked := r.Move(pose(pan, 0.02), seconds(1))
		asked.GoalTolerance, r.Stalled = []msgs.JointTolerance{{Name: "pan", Position: 0.005}}, true
		r.aborts(r.Follow(asked), msgs.TrajectoryGoalToleranceViolated, "pan ended 0.02 from its goal")
	})
	t.Run("the controller refuses", func(t *testing.T) {
		r := start(t)
		r.Absent = true
		r.aborts(r.swing(), msgs.TrajectoryInvalidGoal, "arm_controller refused the goal")
	})
	t.Run("a stop that is refused as a goal goes by topic", func(t *testing.T) {
		r := start(t)
		goal := r.bend()
		r.Run(seconds(1.5))
		r.Absent = true
		goal.Cancel()
		assert.Equal(t, msgs.GoalCanceled, goal.Wait())
		r.smooth()
	})
}

func TestAPauseThatIsRefusedBrakesOnThePathThoughTheJointsAreStale(t *testing.T) {
	r := start(t)
	goal := r.bend()
	r.Run(seconds(1.3))
	r.Absent, r.Silent["joint_states"] = true, true
	r.Run(seconds(1))
	r.Silent["joint_states"] = false
	r.aborts(goal, msgs.TrajectoryInvalidGoal, "refused the goal")
	r.smooth()
}

func TestAStopThatIsLostAsAGoalGoesByTopic(t *testing.T) {
	r := start(t)
	goal := r.swing()
	r.Run(seconds(1))
	r.GoalsLost = true
	goal.Cancel()
	assert.Equal(t, msgs.GoalCanceled, goal.Wait())
	assert.Less(t, r.Position[pan], 0.7)
}

func TestAPauseInTheLastMomentOfAMoveDoesNotFailIt(t *testing.T) {
	r := start(t)
	r.Delay = seconds(0.04)
	goal := r.move(pose(pan, 0.5), 1)
	r.Run(seconds(1.03))
	r.Send("people", &msgs.Detection3DArray{Header: r.Header(), Detections: []msgs.Detection3D{armsim.Person(0, 0.8)}})
	require.Equal(t, policy.Deny, r.latest.Verdict)
	r.succeeds(goal)
}

func TestANewGoalPreemptsTheOld(t *testing.T) {
	r := start(t)
	old := r.swing()
	r.Run(seconds(1.5))
	asked := r.Move(pose(pan, -0.5), seconds(3))
	asked.Trajectory.Points = asked.Trajectory.Points[1:]
	next := r.Follow(asked)
	assert.Equal(t, msgs.GoalAborted, old.Status)
	assert.Equal(t, msgs.TrajectoryInvalidGoal, old.Result.ErrorCode)
	r.succeeds(next)
	assert.Len(t, r.Controller.Received, 2, "the arm turned without stopping first")
}

func TestARefusedGoalStillStopsTheOneItReplaces(t *testing.T) {
	r := start(t)
	r.swing()
	r.Run(seconds(1.5))
	asked := r.Move(pose(pan, 2.9), seconds(3))
	asked.Trajectory.Points = asked.Trajectory.Points[1:]
	r.aborts(r.Follow(asked), msgs.TrajectoryInvalidGoal, "inspection_station")
	assert.Less(t, r.Position[pan], 1.0)
	r.smooth()
}

func TestEveryOneOfManyOverlappingGoalsEnds(t *testing.T) {
	r, random := start(t), rand.New(rand.NewPCG(1, 1))
	var goals []*armsim.Goal
	for range 1000 {
		asked := r.Move(pose(pan, 2*random.Float64()-1, elbow, 1.2+0.4*random.Float64()), seconds(0.05+2*random.Float64()))
		asked.Trajectory.Points = asked.Trajectory.Points[random.IntN(2):]
		if goals = append(goals, r.Follow(asked)); random.IntN(2) == 0 {
			goals[max(0, len(goals)-1-random.IntN(3))].Cancel()
		}
		r.Run(seconds(0.05 * random.Float64()))
	}
	r.Run(seconds(10))
	assert.False(t, slices.ContainsFunc(goals, func(goal *armsim.Goal) bool { return !goal.Done() }))
	assert.LessOrEqual(t, r.topSpeed, 2.0)
	r.succeeds(r.swing())
}

func TestAnEmptyTrajectoryStopsTheArm(t *testing.T) {
	r := start(t)
	goal := r.bend()
	r.Run(seconds(1.5))
	r.Send("shielded_arm/joint_trajectory", &msgs.JointTrajectory{})
	r.aborts(goal, msgs.TrajectoryInvalidGoal, "Stopped")
	assert.Less(t, r.Position[pan], 0.9)
	r.smooth()
}

func TestAClockThatGoesBackEndsTheMoveAndVoidsTheEvidence(t *testing.T) {
	r := start(t)
	goal := r.swing()
	r.Run(seconds(1.5))
	r.Epoch -= seconds(600)
	r.aborts(goal, msgs.TrajectoryPathToleranceViolated, "time went back")
	r.settle()
	r.succeeds(r.move(pose(), 2))

	r.Silent["joint_states"], r.Epoch = true, r.Epoch-seconds(600)
	r.refused(r.swing(), "robot_state_confirmed")
}
