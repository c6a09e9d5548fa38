package arm_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

func TestACubicThatPeaksOverTheLimitIsRetimedOnTheSamePath(t *testing.T) {
	r := start(t, func(p *profile.Profile) { p.Arm.MaxVelocity = []float64{1.2, 2, 2, 2, 2, 2} })
	r.onStep = func() { require.InDelta(t, r.Position[pan]/2, r.Position[roll], 1e-9) }
	r.succeeds(r.move(pose(pan, 1, roll, 0.5), 1))
	assert.Equal(t, policy.AllowWithConstraints, r.fresh.Verdict)
	assert.InDelta(t, 0.9*1.2, r.topSpeed, 0.001, "as slow as needed and no slower")
}

func TestWaypointsThatAreClearDoNotExcuseTheCurveBetween(t *testing.T) {
	overshoot := func(r *rig, velocity float64) *armsim.Goal {
		goal := r.Move(pose(roll, 2.9), seconds(2))
		end := goal.Trajectory.Points[1]
		end.TimeFromStart.Sec = 4
		goal.Trajectory.Points[1].Velocities = []float64{0, 0, 0, velocity, 0, 0}
		goal.Trajectory.Points = append(goal.Trajectory.Points, end)
		return r.Follow(goal)
	}
	r := startAt(t, pose(roll, 1))
	r.refused(overshoot(r, 0.6), "joint_position_limit")
	r.succeeds(overshoot(r, 0.1))
}

func TestAThinPlateIsNotSteppedOverHoweverFastOrLateItIsMet(t *testing.T) {
	plate := func(y float64) change {
		return func(p *profile.Profile) {
			p.Arm.Obstacles = append(p.Arm.Obstacles, profile.Volume{Name: "plate", Min: profile.Point{0.4, y, 0}, Max: profile.Point{0.5, y, 0.4}})
		}
	}
	r := start(t, plate(0.2))
	for _, duration := range []float64{0.002, 1, 100} {
		goal := r.move(pose(pan, 1), duration)
		r.refused(goal, "swept_path_clear_of_obstacles")
		at := r.fresh.Packet().Counterexample
		assert.Contains(t, goal.Result.ErrorString, at.Link+" and plate")
		assert.InDelta(t, 0.45, at.Time/duration, 0.15)
		assert.InDelta(t, 0.2, at.Point[1], 0.06)
	}
	r = start(t, plate(-0.2))
	r.succeeds(r.move(pose(pan, 1), 2))
}

func TestAnAbsurdSpeedIsMeasuredAsItIsAndSlowed(t *testing.T) {
	r := start(t)
	r.succeeds(r.move(pose(pan, 0.2), 0.0025))
	assert.Greater(t, r.fact("speed"), 0.2*onSwing(0).X/0.0025)
	r.smooth()
}

func TestEachKindOfCurveRunsAndCanBePaused(t *testing.T) {
	for fields, name := range []string{"linear", "cubic", "quintic"} {
		r := start(t)
		goal := r.Move(pose(pan, 1), seconds(2))
		point := &goal.Trajectory.Points[1]
		if point.Accelerations = point.Velocities; fields < 2 {
			point.Accelerations = nil
		}
		if goal.Trajectory.Points = goal.Trajectory.Points[1:]; fields < 1 {
			point.Velocities = nil
		}
		running := r.Follow(goal)
		r.Run(seconds(1.05))
		assert.InDelta(t, []float64{0.5, 0.75, 0.9375}[fields], r.Velocity[pan], 1e-3, name)
		r.Silent["people"] = true
		require.True(t, r.RunUntil(seconds(1), r.still), name)
		assert.Less(t, r.Position[pan], 0.99, name)
		r.Silent["people"] = false
		if r.succeeds(running); fields > 0 {
			r.smooth()
		}
	}
}

func TestMalformedGoalsAreRefusedAndLeaveTheRunningOneAlone(t *testing.T) {
	r := start(t)
	running := r.swing()
	for name, c := range map[string]struct {
		spoil func(*msgs.JointTrajectory)
		code  int32
	}{
		"no points":         {func(m *msgs.JointTrajectory) { m.Points = nil }, -1},
		"a joint left out":  {func(m *msgs.JointTrajectory) { m.JointNames = m.JointNames[1:] }, -2},
		"a joint twice":     {func(m *msgs.JointTrajectory) { m.JointNames = strings.Fields("pan pan elbow roll pitch spin") }, -2},
		"NaN":               {func(m *msgs.JointTrajectory) { m.Points[1].Positions[2] = math.NaN() }, -1},
		"infinite velocity": {func(m *msgs.JointTrajectory) { m.Points[1].Velocities[2] = math.Inf(1) }, -1},
		"a short list":      {func(m *msgs.JointTrajectory) { m.Points[1].Velocities = []float64{0} }, -1},
		"times that stand":  {func(m *msgs.JointTrajectory) { m.Points[1].TimeFromStart.Sec = 0 }, -1},
		"a day long":        {func(m *msgs.JointTrajectory) { m.Points[1].TimeFromStart.Sec = 86400 }, -1},
		"over long ago":     {func(m *msgs.JointTrajectory) { m.Header.Stamp.Sec = 5 }, -3},
		"velocities only":   {func(m *msgs.JointTrajectory) { m.Points[1].Positions = nil }, -1},
		"would command zero": {func(m *msgs.JointTrajectory) {
			m.Points[1].Accelerations, m.Points[1].Velocities = m.Points[1].Velocities, nil
		}, -1},
	} {
		asked := r.Move(pose(pan, -1), seconds(2))
		c.spoil(&asked.Trajectory)
		goal := r.Follow(asked)
		assert.Equal(t, msgs.GoalAborted, goal.Status, name)
		assert.Equal(t, c.code, goal.Result.ErrorCode, name)
	}
	r.succeeds(running)
}

func TestJointsMayComeInAnyOrder(t *testing.T) {
	r, home := start(t), armsim.Home()
	goal := r.Move([]float64{home[shoulder], 0.5, home[elbow], 0, home[pitch], 0}, seconds(1))
	goal.Trajectory.JointNames, goal.Trajectory.Points = strings.Fields("shoulder pan elbow roll pitch spin"), goal.Trajectory.Points[1:]
	r.succeeds(r.Follow(goal))
	assert.Equal(t, pose(pan, 0.5), r.Position)
}

func TestTheArmNeverJumpsToTheFirstPoint(t *testing.T) {
	r := start(t)
	from := func(first []float64) *msgs.FollowJointTrajectoryGoal {
		goal := r.Move(pose(pan, first[pan]+0.3, spin, first[spin]), seconds(1))
		goal.Trajectory.Points[0].Positions = first
		return goal
	}
	r.refused(r.Follow(from(pose(pan, 0.02))), "starts_at_measured_state")
	r.succeeds(r.Follow(from(pose(pan, 0.008))))

	late := from(r.Position)
	late.Trajectory.Header.Stamp = msgs.TimeOf(r.Now().ROS - seconds(0.7))
	r.succeeds(r.Follow(late))

	r.succeeds(r.Follow(from(pose(pan, r.Position[pan], spin, 2*math.Pi))))
	assert.InDelta(t, 0, r.Position[spin], 1e-9, "a whole turn of a continuous joint is the same place")
	r.smooth()
}

func writeFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestNoPolicyAdmitsContactOrLiftsAJointsLimits(t *testing.T) {
	r := start(t, func(p *profile.Profile) {
		p.Policy = writeFile(t, "anything.yaml", "rules:\n  - {name: all, on: [reach], when: speed >= 0, then: allow, because: Why not}\n")
	})
	r.refused(r.move(pose(shoulder, 1.2), 2), "no_contact")
	r.refused(r.move(pose(roll, 3.1), 2), "joint_position_limit")
	r.succeeds(r.move(pose(pan, 2), 0.1))
	assert.InDelta(t, 2, r.topSpeed, 0.01)
	r.smooth()
}

func TestLinksKeep20mmApartUnlessTheyAreBuiltCloser(t *testing.T) {
	r := start(t)
	r.refused(r.move(pose(pitch, 1.95), 2), "self_collision_clear")
	assert.InDelta(t, 0.015, r.fact("fold_clearance"), 0.005)
	r.succeeds(r.move(pose(pitch, 1.8), 2))

	// A ball on the turret's axis, two joints away, that stays at one distance from a ball on the base.
	withBall := func(gap float64) *rig {
		p, err := armsim.Profile()
		require.NoError(t, err)
		p.Arm.Joints, p.Arm.MaxAcceleration, p.Arm.Gripper, p.Arm.Obstacles = []string{"first", "second"}, []float64{6, 6}, nil, nil
		p.Arm.Stated.EffortShare = new(0.0)
		ball := `<collision><origin xyz="0 0 %v"/><geometry><sphere radius="0.05"/></geometry></collision>`
		joint := `<joint name="%s" type="continuous"><parent link="%s"/><child link="%s"/><axis xyz="0 0 1"/><limit velocity="2"/></joint>`
		return watch(t, p, fmt.Sprintf(`<robot><link name="base_link">`+ball+`</link><link name="b"/><link name="c">`+ball+`</link>`+joint+joint+`</robot>`,
			0.1, 0.2+gap, "first", "base_link", "b", "second", "b", "c"), []float64{0, 0})
	}
	r = withBall(0.014)
	r.succeeds(r.move([]float64{1, 1}, 2))
	assert.Equal(t, policy.Allow, r.fresh.Verdict)
	assert.Len(t, r.Core.Arm().Model().Body.ClosePairs, 1)
	assert.Empty(t, withBall(0.026).Core.Arm().Model().Body.ClosePairs)
}

func TestACurveFarPastALimitIsRefusedForThatAlone(t *testing.T) {
	r := start(t)
	r.refused(r.move(pose(pan, 5000, shoulder, 3000), 2), "joint_position_limit")
	assert.Equal(t, []string{"joint_position_limit"}, r.fresh.Packet().Violations)
}

func TestAnSRDFExcusesAPair(t *testing.T) {
	folded := pose(shoulder, -0.3, elbow, 2.95, pitch, -1)
	r := start(t)
	r.refused(r.move(folded, 3), "self_collision_clear")
	r = start(t, func(p *profile.Profile) {
		p.Arm.SRDF = writeFile(t, "arm.srdf", `<robot><disable_default_collisions link="upper_arm"/><disable_default_collisions link="turret"/></robot>`)
	})
	r.succeeds(r.move(folded, 3))
}

func TestTheArmIsHeldUntilItsDescriptionCanBeUsed(t *testing.T) {
	p, err := armsim.Profile()
	require.NoError(t, err)
	r := watch(t, p, strings.Replace(armsim.Description(), `<sphere radius="0.06"/>`, `<mesh filename="package://absent/turret.stl"/>`, 1), armsim.Home())
	assert.Contains(t, r.status().Message, `link "turret": cannot find package://absent/turret.stl: source the workspace`)
	r.refused(r.swing(), "robot_description_missing")
	r.refused(r.Grip(0, 10), "robot_description_missing")
	r.Send("robot_description", &msgs.String{Data: armsim.Description()})
	r.settle()
	r.succeeds(r.swing())
}

func TestADryRunMovesNothing(t *testing.T) {
	r := start(t)
	assert.Equal(t, policy.Allow, r.Core.Arm().Propose(r.Now(), "agent", &r.Move(pose(pan, 1), seconds(2)).Trajectory, true).Verdict)
	assert.Equal(t, policy.Deny, r.Core.Arm().Propose(r.Now(), "agent", &r.Move(pose(pan, 2.9), seconds(2)).Trajectory, true).Verdict)
	r.settle()
	assert.Empty(t, r.Controller.Received)
}

func TestATrajectoryTooLongToCheckIsRefused(t *testing.T) {
	r := start(t, func(p *profile.Profile) { p.Arm.Workspace.Max[2] = 0.64 }) // just over the elbow
	waving := func(points int) *msgs.FollowJointTrajectoryGoal {
		goal := r.Move(nil, 0)
		for i := range points {
			goal.Trajectory.Points = append(goal.Trajectory.Points[:i+1], msgs.JointTrajectoryPoint{
				Positions: pose(pan, float64(i%2*4-2)), Velocities: make([]float64, 6), TimeFromStart: msgs.TimeOf(seconds(0.1 * float64(i+1))),
			})
		}
		return goal
	}
	r.refused(r.Follow(waving(30_000)), "trajectory_too_long")
	r.succeeds(r.Follow(waving(3)))
}
