package replay_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/internal/bag/bagtest"
	"motionshield/internal/profile"
	"motionshield/internal/replay"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

// An unshielded arm is told to turn its base joint, at 1 s by 0.3 rad, which it does, and at 4 s far past the joint's limit.
func TestAnArmReplays(t *testing.T) {
	p, err := armsim.Profile()
	require.NoError(t, err)
	turned := func(angle float64) []float64 {
		positions := armsim.Home()
		positions[0] += angle
		return positions
	}
	turn := func(at time.Duration, angle float64) bagtest.Entry {
		return bagtest.Of("/arm_controller/joint_trajectory", today+at, &msgs.JointTrajectory{
			JointNames: p.Arm.Joints,
			Points: []msgs.JointTrajectoryPoint{
				{Positions: turned(angle / 2), Velocities: []float64{angle * 0.75, 0, 0, 0, 0, 0}, TimeFromStart: msgs.Duration{Sec: 1}},
				{Positions: turned(angle), Velocities: make([]float64, 6), TimeFromStart: msgs.Duration{Sec: 2}},
			},
		})
	}
	entries := []bagtest.Entry{
		bagtest.Of("/robot_description", today, &msgs.String{Data: armsim.Description()}), turn(time.Second, 0.3), turn(4*time.Second, 20),
	}
	for at := time.Duration(0); at < 6*time.Second; at += 10 * time.Millisecond {
		header := msgs.Header{Stamp: msgs.TimeOf(today + at), FrameID: "base_link"}
		share := min(max((at.Seconds()-1)/2, 0), 1)
		entries = append(entries,
			bagtest.Of("/joint_states", today+at, &msgs.JointState{
				Header: header, Name: append(p.Arm.Joints[:6:6], "finger"), Effort: make([]float64, 7),
				Position: append(turned(0.3*share*share*(3-2*share)), 0.04), Velocity: []float64{0.9 * share * (1 - share), 0, 0, 0, 0, 0, 0},
			}),
			bagtest.Of("/people", today+at, &msgs.Detection3DArray{Header: header}),
			bagtest.Of("/objects", today+at, &msgs.Detection3DArray{Header: header}))
	}

	result := run(t, entries, replay.Options{Profile: p, Scenes: true})
	require.Equal(t, 2, result.Proposals)
	require.Equal(t, 1, result.Decisions[policy.Allow])
	require.InDelta(t, 0.225, result.Admitted.JointSpeed, 1e-6)
	require.InDelta(t, 15, result.Proposed.JointSpeed, 1e-6)
	require.Len(t, result.Interventions, 1)
	refusal := result.Interventions[0]
	require.Equal(t, policy.Deny, refusal.Packet.Decision)
	require.Equal(t, []float64{4, 4}, []float64{refusal.Start, refusal.End})
	require.Zero(t, result.Samples[len(result.Samples)-1].Proposed)
}

// recordGoals records the simulated arm as its controller runs some goals, with no shield in the way.
func recordGoals(t *testing.T, p *profile.Profile, angles ...float64) []bagtest.Entry {
	rules, err := policy.Load(p.PolicyName())
	require.NoError(t, err)
	r, err := armsim.New(p, rules, "", armsim.Home())
	require.NoError(t, err)
	entries := []bagtest.Entry{bagtest.Of("/robot_description", r.Now().ROS, &msgs.String{Data: armsim.Description()})}
	record := func(topic string, m msgs.Message) { entries = append(entries, bagtest.Of(topic, r.Now().ROS, m)) }
	jitter := rand.New(rand.NewPCG(1, 1))
	r.OnJoints = func(state *msgs.JointState) {
		record("/joint_states", state)
		record("/people", &msgs.Detection3DArray{Header: state.Header})
		record("/objects", &msgs.Detection3DArray{Header: state.Header})
		if r.Time%(20*time.Millisecond) == 0 {
			record("/arm_controller/controller_state", &msgs.ControllerReference{
				Header:     msgs.Header{Stamp: msgs.TimeOf(r.Now().ROS + time.Duration(jitter.IntN(1e6)))},
				JointNames: p.Arm.Joints, Reference: msgs.JointTrajectoryPoint{Positions: r.Controller.Position, Velocities: r.Controller.Velocity},
			})
		}
	}
	for _, angle := range angles {
		r.Run(time.Second)
		to := armsim.Home()
		to[0] = angle
		r.Publish(p.Arm.TrajectoryTopic(), &r.Move(to, 2500*time.Millisecond).Trajectory)
		r.Run(3 * time.Second)
	}
	return entries
}

func TestGoalsReplayFromTheControllersState(t *testing.T) {
	p, err := armsim.Profile()
	require.NoError(t, err)
	entries := recordGoals(t, p, -1, 1, 2.9)
	result := run(t, entries, replay.Options{Profile: p, Scenes: true})
	require.Equal(t, map[policy.Verdict]int{policy.Allow: 2, policy.AllowWithConstraints: 0, policy.ApprovalRequired: 0, policy.Deny: 1}, result.Decisions)
	require.InDelta(t, 1.5*2/2.5, result.Admitted.JointSpeed, 0.02)
	require.Len(t, result.Interventions, 1)
	refusal := result.Interventions[0]
	require.Contains(t, refusal.Packet.Violations, "restricted_zone_intersection")
	require.InDelta(t, 9, refusal.Start, 0.05)
	require.Less(t, refusal.Arm.Limit[0].X, -0.35, "at the inspection station")

	elsewhere := renamed(entries, "/arm_controller/controller_state", "/other/state")
	require.Equal(t, result.Decisions, run(t, elsewhere, replay.Options{Profile: p, Names: replay.Names{Input: "/other/state"}}).Decisions)
}
