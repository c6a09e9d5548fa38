package agent_test

import (
	"encoding/json"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/agent"
	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

// withExtremes makes the call with each of its numbers replaced in turn, and lets it run for a moment.
func withExtremes(t *testing.T, start func() *office, tool, arguments string, safe func(o *office, call string)) {
	o := start()
	require.True(t, o.call("pilot", tool, "%s", arguments).Decision.Admits(), "%s as it stands", tool)
	for _, at := range regexp.MustCompile(`-?[\d.]+`).FindAllStringIndex(arguments, -1) {
		o = start()
		for i, value := range []string{"NaN", "Infinity", "-Infinity", "1e999", `"NaN"`, "null", "1.79e308", "-1.79e308", "1e19", "5e-324", "-5e-324", "1e-12", "0"} {
			call := arguments[:at[0]] + value + arguments[at[1]:]
			reply := o.call("pilot", tool, "%s", call)
			if i < 6 {
				o.denies(reply, agent.MalformedCall)
			}
			o.Step(300 * time.Millisecond)
			safe(o, call)
			for _, r := range []*agent.Reply{reply, o.call("pilot", "state", ""), o.call("pilot", "audit", ""), o.call("", "stop", "")} {
				_, err := json.Marshal(r)
				require.NoError(t, err, call)
				assert.NotContains(t, r.Violations, gate.CheckFailed, call)
			}
			require.False(t, o.Core.World().EStopped(), call)
		}
	}
}

func TestNoExtremeArgumentBreaksTheBasesLimits(t *testing.T) {
	for tool, arguments := range map[string]string{
		"drive":    `{"forward": 0.1, "left": 0, "turn": 0.1, "duration": 1}`,
		"go_to":    `{"goal": [0.9, 0], "waypoints": [[0, 0], [0.9, 0]], "speed": 0.1}`,
		"audit":    `{"count": 2.0}`,
		"delegate": `{"name": "x", "scopes": [], "max_speed": 0.1, "max_turn_rate": 1, "max_force": 1, "budget": 1, "lifetime": 0.1}`,
	} {
		withExtremes(t, func() *office { return baseOffice(t, "", "") }, tool, arguments, func(o *office, call string) {
			require.LessOrEqual(t, o.Base.Output.Speed(), 0.2+1e-9, call)
			require.LessOrEqual(t, o.Base.Output.TurnRate(), 2.84, call)
			require.Zero(t, o.Base.Contacts, call)
		})
	}
}

func TestNoExtremeArgumentBreaksTheArmsLimits(t *testing.T) {
	var w *workshop
	start := func() *office { w = armOffice(t, ""); return w.office }
	withinLimits := func(_ *office, call string) {
		require.Less(t, w.fastest, 0.21, call)
		require.Greater(t, w.tool().Z, 0.015, call)
		require.LessOrEqual(t, w.Arm.GripEffort, 80.0, call)
	}
	withExtremes(t, start, "move_joint", `{"joints": {"pan": 0.5}, "speed": 0.1, "turn_rate": 0.3}`, withinLimits)
	withExtremes(t, start, "move_tool", `{"waypoints": [[0.5, 0.1, 0.3]], "speed": 0.1, "force": 1}`, withinLimits)
	withExtremes(t, func() *office {
		start().completes(w.moveTool(0.2, [3]float64{0.5, 0.2, 0.2}, [3]float64{0.5, 0.2, 0.08}))
		return w.office
	}, "grasp", `{"force": 20}`, withinLimits)
}

func TestAForceThatRoundsToZeroIsNotTheGrippersFullForce(t *testing.T) {
	w := armOffice(t, "")
	w.Core.Desk().Profile.Arm.Gripper.ForcePerEffort = 12.5
	w.completes(w.moveTool(0.2, [3]float64{0.5, 0.2, 0.2}, [3]float64{0.5, 0.2, 0.08}))
	w.denies(w.call("gentle", "grasp", `{"force": 5e-324}`), agent.MalformedCall)
	w.completes(w.call("gentle", "grasp", `{"force": 8}`))
}

func TestAnEmergencyStopLatchesWhateverElseItSays(t *testing.T) {
	for arguments, latches := range map[string]bool{
		`{"emergency": true, "reason": "a child"}`: true, `{"emergency": "true"}`: true, `{"Emergency": 1}`: true,
		`{"emergency": "false"}`: false, `{"reason": "done"}`: false, `now`: false,
	} {
		reply := baseOffice(t, "", "").call("", "stop", "%s", arguments)
		assert.Equal(t, latches, result[map[string]bool](t, reply)["emergency_stop"], arguments)
	}
}

func TestOnlyAMotionCanBeHeldSoNoApproverIsHandedAToken(t *testing.T) {
	o := baseOffice(t, "", `rules: [{name: ask, on: [agent_call], when: tool == "delegate" || tool == "drive", then: approval_required, because: Ask}]`)
	reply := o.call("miser", "delegate", `{"name": "x", "scopes": ["drive"], "budget": 1, "lifetime": 60}`)
	o.denies(reply, agent.ApprovalRefused)
	assert.Empty(t, reply.ApprovalID)
	assert.Equal(t, policy.ApprovalRequired, o.call("miser", "drive", `{"forward": 0.1, "duration": 1}`).Decision)
}
