package main

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/internal/bag/bagtest"
	"motionshield/internal/testfile"
	"motionshield/pkg/msgs"
)

func TestArmDemoGoesAsTold(t *testing.T) {
	status, stdout, stderr := shieldSays("demo", "arm")
	require.Equal(t, exitSuccess, status, stdout+stderr)
	for _, told := range []string{"slowed to", "and inspection_station", "paused on its path", "was sent 15 N", "fall further"} {
		assert.Contains(t, stdout, told)
	}
}

func TestReplayDecidesAnArmsTrajectories(t *testing.T) {
	joints, home := []string{"pan", "shoulder", "elbow", "roll", "pitch", "spin"}, armsim.Home()
	entries := []bagtest.Entry{bagtest.Of("/robot_description", time.Hour, &msgs.String{Data: armsim.Description()})}
	asked := map[int][2]float64{25: {0.01, 0.2}, 50: {1, 0.1}, 100: {2.9, 4}} // at a sample: where to pan, in how long
	for i := range 150 {
		at := time.Hour + time.Duration(i)*20*time.Millisecond
		entries = append(entries, bagtest.Of("/joint_states", at, &msgs.JointState{Header: msgs.Header{Stamp: msgs.TimeOf(at)}, Name: joints, Position: home}))
		if move, due := asked[i]; due {
			entries = append(entries, bagtest.Of("/planned", at, &msgs.JointTrajectory{JointNames: joints, Points: []msgs.JointTrajectoryPoint{
				{Positions: append([]float64{move[0]}, home[1:]...), TimeFromStart: msgs.TimeOf(time.Duration(move[1] * 1e9))},
			}}))
		}
	}
	config := testfile.Write(t, "arm.yaml", `policy: arm
frames: {base: base_link}
arm:
  joints: [pan, shoulder, elbow, roll, pitch, spin]
  max_acceleration: [6, 6, 6, 6, 6, 6]
  max_speed: 1
  moving_mass: 4
  controller: arm_controller
  workspace: {min: [-0.3, -1, 0], max: [1, 1, 1]}
  observed: [{name: cell, min: [-2, -2, -2], max: [2, 2, 2]}]
  stated: {visibility: 1, environment_hazard: false, battery_charge: 1, motor_temperature: 0, max_motor_temperature: 80, effort_share: 0}
`)
	status, stdout, stderr := shieldSays("replay", bagtest.Write(t, entries), "--config", config, "--input", "/planned", "--json")
	require.Equal(t, exitSuccess, status, stderr)
	var summary struct{ Decisions map[string]int }
	require.NoError(t, json.Unmarshal([]byte(stdout), &summary))
	for _, verdict := range []string{"allow", "allow_with_constraints", "deny"} {
		assert.Equal(t, 1, summary.Decisions[verdict], "%s in %s", verdict, stdout)
	}
}
