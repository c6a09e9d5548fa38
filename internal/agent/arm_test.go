package agent_test

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/agent"
	"motionshield/internal/armsim"
	"motionshield/internal/geom"
	"motionshield/internal/sandbox/sandboxtest"
	"motionshield/internal/toolpath"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

// workshop is an office with an arm, which notes where the tool has really been.
type workshop struct {
	*office
	trail               []geom.Vec3
	fastest, fastestJog float64 // m/s of the tool, rad/s of any joint
}

func armOffice(t *testing.T, changes string) *workshop {
	w := &workshop{office: newOffice(t, sandboxtest.StartArm(t, staff("")+changes, ""))}
	w.trail = []geom.Vec3{w.Core.Arm().ToolAt(w.Arm.Position).At}
	w.Arm.OnStep = func() {
		at := w.Core.Arm().ToolAt(w.Arm.Position).At
		w.fastest = max(w.fastest, at.Sub(w.tool()).Len()/armsim.Step.Seconds())
		w.fastestJog = max(w.fastestJog, slices.Max(w.Arm.Velocity), -slices.Min(w.Arm.Velocity))
		w.trail = append(w.trail, at)
	}
	return w
}

func (w *workshop) tool() geom.Vec3 { return w.trail[len(w.trail)-1] }

func (w *workshop) moveTool(speed float64, waypoints ...[3]float64) *agent.Reply {
	text, err := json.Marshal(waypoints)
	require.NoError(w.t, err)
	return w.call("pilot", "move_tool", `{"waypoints": %s, "speed": %g, "force": 2}`, text, speed)
}

func (w *workshop) requireAt(x, y, z float64) {
	w.t.Helper()
	require.InDelta(w.t, 0, w.tool().Sub(geom.Vec3{X: x, Y: y, Z: z}).Len(), 0.001)
}

func TestTheToolKeepsToItsLinesAndItsCap(t *testing.T) {
	w := armOffice(t, "")
	w.completes(w.moveTool(0.2, [3]float64{0.5, 0, 0.3}))
	w.trail, w.fastest = w.trail[len(w.trail)-1:], 0
	reply := w.moveTool(50, [3]float64{0.5, 0.1, 0.3}, [3]float64{0.5, 0.3, 0.3}, [3]float64{0.5, 0.3, 0.2})
	assert.Equal(t, map[string]float64{"speed": 0.2}, reply.Constraints)
	w.completes(reply)
	w.requireAt(0.5, 0.3, 0.2)
	assert.InDelta(t, 0.175, w.fastest, 0.026)
	for _, p := range w.trail {
		require.Less(t, math.Abs(p.X-0.5)+min(math.Abs(p.Y-0.3), math.Abs(p.Z-0.3)), 0.0005)
	}
}

func TestADeniedToolPathIsRepairedAndThenRuns(t *testing.T) {
	w := armOffice(t, "")
	w.completes(w.moveTool(0.2, [3]float64{0.45, -0.2, 0.2}))
	denied := w.moveTool(0.2, [3]float64{0.45, -0.1, -0.02}, [3]float64{0.45, 0, 0.2})
	w.denies(denied, toolpath.EntersZone)
	assert.Equal(t, "table", denied.Counterexample.Zone)
	w.completes(w.moveTool(0.2, denied.Counterexample.Repair...))
	w.requireAt(0.45, 0, 0.2)
	w.denies(w.moveTool(0.2, [3]float64{1.15, 0, 0.2}), agent.OutOfReach)
	w.denies(w.call("pilot", "move_tool", `{"waypoints": [[0.5, 0, 0.2]], "speed": 0.1, "force": 1, "restricted_zones": []}`), agent.MalformedCall)
}

func TestSomeoneWhoComesNearMidwayPausesTheTool(t *testing.T) {
	w := armOffice(t, "")
	reply := w.moveTool(0.1, [3]float64{0.45, 0.35, 0.3})
	require.Equal(t, policy.Allow, reply.Decision)
	w.Step(time.Second)
	w.Arm.People = []msgs.Detection3D{armsim.Person(0.6, 1)}
	w.Step(time.Second)
	paused := w.tool()
	w.Step(2 * time.Second)
	assert.Equal(t, paused, w.tool())
	require.Equal(t, agent.Running, reply.Motion.State, reply.Motion.Because)

	w.Arm.People = nil
	w.completes(reply)
	w.requireAt(0.45, 0.35, 0.3)
	assert.Contains(t, reply.Motion.Decision.Obligations, toolpath.Pause)
}

func TestASilentTrackerHaltsTheTool(t *testing.T) {
	w := armOffice(t, "")
	reply := w.moveTool(0.05, [3]float64{0.45, 0.35, 0.3})
	w.Arm.Silent["people"] = true
	w.halts(reply, "sensor_stale")
	assert.Less(t, w.tool().Y, 0.1)
}

func TestMoreForceThanWasAdmittedHaltsTheTool(t *testing.T) {
	w, pushing, track := armOffice(t, "tool_paths: {wrench: wrench}"), 1.9, func() {}
	w.denies(w.moveTool(0.1, [3]float64{0.45, 0.35, 0.3}), "sensor_missing")
	track, w.Arm.OnStep = w.Arm.OnStep, func() {
		if track(); w.Arm.Time%(20*time.Millisecond) == 0 {
			w.Arm.Send("wrench", &msgs.WrenchStamped{Header: w.Arm.Header(), Wrench: msgs.Wrench{Force: msgs.Vector3{Z: pushing}}})
		}
	}
	w.Step(time.Second)
	reply := w.call("pilot", "move_tool", `{"waypoints": [[0.45, 0.35, 0.3]], "speed": 0.1, "force": 30, "object": "glass"}`)
	w.Step(time.Second)
	require.Equal(t, agent.Running, reply.Motion.State)
	pushing = 2.1
	w.halts(reply, agent.TooMuchForce)
}

func TestTheClassOfAnObjectIsWhatTheRobotSees(t *testing.T) {
	w := armOffice(t, "")
	force := func(y float64, claimed string) float64 {
		reply := w.call("pilot", "dry_run",
			`{"tool": "move_tool", "arguments": {"waypoints": [[0.5, %g, 0.25], [0.5, %[1]g, 0.15]], "speed": 0.1, "force": 30, "object": %q}}`, y, claimed)
		require.True(t, reply.Decision.Admits(), reply.Reason)
		return cmp.Or(reply.Constraints["tool_force"], 30)
	}
	assert.Equal(t, 30.0, force(0.2, ""), "a block is there")
	assert.Equal(t, 2.0, force(0.2, "glass"), "the caller may ask for more care")
	assert.Equal(t, 2.0, force(0.2, "Block"), "a name that the profile does not list")
	assert.Equal(t, 2.0, force(-0.2, "block"), "nothing is there")

	seen := &w.Arm.Objects[0].Results[0].Hypothesis
	seen.ClassID = "glass"
	w.Step(time.Second)
	assert.Equal(t, 2.0, force(0.2, "block"), "a glass is there")
}

func TestASecondStopWhileTheArmBrakesLatchesNothing(t *testing.T) {
	w := armOffice(t, "")
	w.moveTool(0.2, [3]float64{0.45, 0.35, 0.3})
	w.Step(time.Second)
	for range 2 {
		require.True(t, w.Core.Arm().Moving())
		assert.False(t, result[map[string]bool](t, w.call("", "stop", ""))["emergency_stop"])
	}
	w.completes(w.moveTool(0.2, [3]float64{0.45, 0.35, 0.3}))
}

func TestAnAgentGivesWayToTheArmsOwnPlanner(t *testing.T) {
	w := armOffice(t, "")
	planned := func(pan float64) *armsim.Goal {
		to := armsim.Home()
		to[0] = pan
		return w.Arm.Follow(w.Arm.Move(to, 3*time.Second))
	}
	reply := w.call("pilot", "move_joint", `{"joints": {"pan": 0.6}}`)
	w.Step(500 * time.Millisecond)
	goal := planned(-0.3)
	w.Step(time.Second)
	w.denies(w.call("pilot", "move_joint", `{"joints": {"pan": 0.6}}`), agent.Busy)
	w.halts(reply, agent.Busy)
	assert.EqualValues(t, msgs.GoalSucceeded, goal.Wait())

	planned(0.3)
	w.Step(time.Second)
	assert.True(t, result[map[string]bool](t, w.call("", "stop", ""))["emergency_stop"])
}

func TestAJointMovesNoFasterThanWasAdmitted(t *testing.T) {
	w := armOffice(t, "")
	w.completes(w.call("pilot", "move_joint", `{"joints": {"pan": 0.4}, "speed": 0.08}`))
	assert.InDelta(t, 0.4, w.Arm.Position[0], 1e-6)
	assert.InDelta(t, 0.078, w.fastest, 0.002)
	w.fastestJog = 0
	w.completes(w.call("gentle", "move_joint", `{"joints": {"spin": 0.2}, "turn_rate": 3}`))
	assert.InDelta(t, 0.1, w.fastestJog, 1e-6)

	w.denies(w.call("pilot", "move_joint", `{"joints": {"pan": 0}, "speed": -90}`), agent.MalformedCall)
	w.denies(w.call("pilot", "move_joint", `{"joints": {"pan": 101}, "turn_rate": 1}`), agent.MalformedCall)
	w.denies(w.call("pilot", "move_joint", `{"joints": {"pan": 1e308}}`), agent.OverBudget)
	w.completes(w.call("pilot", "move_joint", `{"joints": {"pan": 0.4}}`))
	w.completes(w.moveTool(0.1, [3]float64{w.tool().X, w.tool().Y, w.tool().Z}))
	w.denies(w.call("pilot", "move_joint", `{"joints": {"knee": 0}}`), agent.MalformedCall)
	assert.Equal(t, policy.Deny, w.call("pilot", "move_joint", `{"joints": {"shoulder": 1.5}}`).Decision, "into the table")
}

func TestACrawlTooLongForAMessageIsRefusedInsteadOfRushed(t *testing.T) {
	w := armOffice(t, "")
	way := w.tool().XY().Len() * 128 * math.Sin(1.0/128) * 1.02 // of a pan by 1 rad, as Swing measures it
	crawl := func(seconds float64) *agent.Reply {
		return w.call("pilot", "dry_run", `{"tool": "move_joint", "arguments": {"joints": {"pan": 1}, "speed": %v}}`, way/seconds)
	}
	w.denies(crawl(1<<32+3), agent.MalformedCall) // its seconds wrap round to 3
	assert.True(t, crawl(60).Decision.Admits())
}

func TestTheThirdLawHoldsBothWaysUnlessASupervisorSaysOtherwise(t *testing.T) {
	w := armOffice(t, "policy: three_laws")
	try := func(target float64) *agent.Reply {
		return w.call("pilot", "dry_run", `{"tool": "move_joint", "arguments": {"joints": {"spin": %g}}}`, target)
	}
	w.denies(try(2.618), "third_law")
	w.denies(try(-3.05), "third_law")
	assert.Equal(t, policy.Allow, try(-2.5).Decision)
	w.Arm.Send("prevents_harm", &msgs.Bool{Data: true})
	assert.Equal(t, policy.Allow, try(2.618).Decision)
	w.Step(time.Second)
	w.denies(try(2.618), "third_law")
}

func TestAStopHoldsTheJointsAndKeepsTheGrip(t *testing.T) {
	w := armOffice(t, "")
	early := w.call("gentle", "grasp", `{"force": 60}`)
	w.denies(early, "missing_evidence")
	assert.Contains(t, early.Reason, "No object is seen between the fingers")
	w.completes(w.moveTool(0.2, [3]float64{0.5, 0.2, 0.2}, [3]float64{0.5, 0.2, 0.08}))
	grip := w.call("gentle", "grasp", `{"force": 60}`)
	w.completes(grip)
	assert.Equal(t, 8.0, w.Arm.GripEffort)

	lift := w.moveTool(0.1, [3]float64{0.5, 0.2, 0.3})
	w.Step(1500 * time.Millisecond)
	assert.False(t, result[map[string]bool](t, w.call("", "stop", ""))["emergency_stop"])
	assert.Equal(t, agent.Stopped, w.finish(lift).State)
	assert.InDelta(t, 0.22, w.tool().Z, 0.04)
	assert.InDelta(t, 0.02, w.Arm.Fingers, 1e-9)

	w.completes(w.moveTool(0.2, [3]float64{0.5, 0.2, 0.08}))
	w.completes(w.call("pilot", "release", ""))
	assert.InDelta(t, 0.04, w.Arm.Fingers, 1e-9)
}

// BenchmarkMoveTool times the whole decision: authority, tool path, joint motion and the arm's own check.
func BenchmarkMoveTool(b *testing.B) {
	for name, laps := range map[string]int{"0.5 m": 1, "4.9 m": 12} {
		b.Run(name, func(b *testing.B) {
			o := &office{Sandbox: sandboxtest.StartArm(b, staff(""), "")}
			waypoints, err := json.Marshal(slices.Repeat([][3]float64{{0.5, 0.1, 0.3}, {0.5, -0.1, 0.3}}, laps))
			require.NoError(b, err)
			for b.Loop() {
				b.StopTimer()
				o.Step(60 * time.Millisecond) // stays under the limit on calls
				b.StartTimer()
				reply := o.call("pilot", "dry_run", `{"tool": "move_tool", "arguments": {"waypoints": %s, "speed": 0.2, "force": 1}}`, waypoints)
				require.True(b, reply.Decision.Admits(), reply.Reason)
			}
		})
	}
}
