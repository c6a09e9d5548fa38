package replay_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/internal/bag/bagtest"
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
