package arm_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"motionshield/internal/armsim"
	"motionshield/internal/machine"
	"motionshield/internal/pin"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

func TestConfigIntegrityVerified(t *testing.T) {
	p, err := armsim.Profile()
	require.NoError(t, err)
	rules, err := stockPolicy()
	require.NoError(t, err)
	pinned, err := pin.Of(p, rules, nil)
	require.NoError(t, err)
	text, err := yaml.Marshal(pinned)
	require.NoError(t, err)
	path := writeFile(t, "arm.pin", string(text))

	t.Run("passes", func(t *testing.T) {
		_, err := pin.Check(path, p, rules, nil)
		assert.NoError(t, err)
	})
	t.Run("blocks", func(t *testing.T) {
		loosened, err := armsim.Profile()
		require.NoError(t, err)
		loosened.Arm.MaxSpeed += 0.01
		_, err = pin.Check(path, loosened, rules, nil)
		assert.ErrorContains(t, err, "config_integrity_verified")
		assert.ErrorContains(t, err, "arm.max_speed was 1.5 and is 1.51")
	})
	t.Run("lacks evidence", func(t *testing.T) {
		_, err := pin.Check(path+".lost", p, rules, nil)
		assert.ErrorIs(t, err, os.ErrNotExist)
	})
}

func TestCommandIntegrityVerified(t *testing.T) {
	// A line back the way that the arm has come cannot be joined, so it waits for the arm to stop.
	wait := func(t *testing.T, meddle func(*msgs.JointTrajectory)) *rig {
		r := start(t)
		r.move(pose(pan, 2), 2)
		r.Run(seconds(1))
		trajectory := &r.onward(pose(pan, -0.5), 2).Trajectory
		trajectory.Points[0].Velocities = nil
		r.Core.Do(r.Now(), func() { r.Core.Arm().Propose(r.Now(), "agent", trajectory, false) })
		require.Equal(t, policy.Deny, r.fresh.Verdict)
		meddle(trajectory)
		r.Run(seconds(4))
		return r
	}
	t.Run("passes", func(t *testing.T) {
		assert.InDelta(t, -0.5, wait(t, func(*msgs.JointTrajectory) {}).Position[pan], 1e-9)
	})
	for name, meddle := range map[string]func(*msgs.JointTrajectory){
		"blocks":         func(m *msgs.JointTrajectory) { m.Points[0].Positions[pan] = -0.4 },
		"lacks evidence": func(m *msgs.JointTrajectory) { *m = msgs.JointTrajectory{} },
	} {
		t.Run(name, func(t *testing.T) {
			r := wait(t, meddle)
			assert.True(t, r.fresh.Violates("command_integrity_verified"), r.fresh.Reason())
			assert.Greater(t, r.Position[pan], 1.0)
		})
	}
}

// What is checked is a copy, so changing a message after handing it over changes nothing that is sent, then or later.
func TestATrajectoryThatIsChangedOnceAdmittedRunsAsItWasChecked(t *testing.T) {
	r := start(t)
	trajectory := &r.Move(pose(pan, 1), seconds(2)).Trajectory
	var recorded []byte
	r.OnRecord = func(record *machine.Record) {
		if record.Fresh {
			recorded = msgs.Append(nil, record.Output)
		}
	}
	require.Equal(t, policy.Allow, r.Core.Arm().Propose(r.Now(), "agent", trajectory, false).Verdict)
	trajectory.Points[1].Positions[pan] = 3
	r.Run(seconds(0.5))
	assert.Equal(t, recorded, msgs.Append(nil, &r.Controller.Received[0]))
	r.Silent["people"] = true
	r.Run(seconds(1))
	r.Silent["people"] = false
	r.Run(seconds(4))
	assert.InDelta(t, 1, r.Position[pan], 1e-9)
}
