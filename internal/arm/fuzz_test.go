package arm_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/pkg/msgs"
)

// FuzzTrajectory's inputs are messages, so that it reaches every value that a planner can send.
func FuzzTrajectory(f *testing.F) {
	// A message with a byte less cannot be read, so the minute that Go gives to shrinking each new input is wasted.
	require.NoError(f, flag.Set("test.fuzzminimizetime", "1x"))
	r, random := start(f), rand.New(rand.NewPCG(1, 4))
	move := func(to, duration float64) []byte {
		return msgs.Append(nil, &r.Move(pose(pan, to), seconds(duration)).Trajectory)
	}
	f.Add(move(2, 2), move(2.2, 1.6), move(1, 100), uint8(175), uint8(100), uint8(2))
	f.Add(move(1, 1), move(-1, 1), move(0, 1), uint8(25), uint8(25), uint8(2))
	for range 12 {
		anyMove := func() []byte { return msgs.Append(nil, &r.anyMove(random, 1+random.IntN(3)).Trajectory) }
		f.Add(anyMove(), anyMove(), anyMove(), uint8(random.IntN(60)), uint8(random.IntN(20)), uint8(random.IntN(25)))
	}
	f.Fuzz(func(t *testing.T, first, second, third []byte, firstPause, secondPause, delay uint8) {
		var trajectories [3]*msgs.JointTrajectory
		for i, cdr := range [][]byte{first, second, third} {
			if trajectories[i] = new(msgs.JointTrajectory); msgs.Unmarshal(cdr, trajectories[i]) != nil {
				t.Skip("the codec has fuzz targets of its own")
			}
		}
		r, pauses, curved := start(t), []uint8{firstPause, secondPause, 100}, true
		r.Delay = armsim.Step * time.Duration(delay%25)
		for i, trajectory := range trajectories {
			r.Send("shielded_arm/joint_trajectory", trajectory)
			require.False(t, r.fresh.Violates("check_failed"), r.fresh.Reason())
			curved = curved && !slices.ContainsFunc(trajectory.Points, func(p msgs.JointTrajectoryPoint) bool { return len(p.Velocities) == 0 })
			r.RunUntil(2*armsim.Step*time.Duration(pauses[i]), func() bool { return !r.Core.Arm().Moving() })
		}
		if require.LessOrEqual(t, r.topSpeed, fastestStep); curved {
			r.smooth()
		}
	})
}
