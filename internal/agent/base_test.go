package agent_test

import (
	"encoding/json"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/agent"
	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/route"
	"motionshield/internal/sandbox/sandboxtest"
	"motionshield/internal/sim"
	"motionshield/pkg/policy"
)

func TestFiftyMetresASecondIsCappedAndExpires(t *testing.T) {
	o := baseOffice(t, "", "")
	reply := o.call("pilot", "drive", `{"forward": 50, "turn": 25, "duration": 1}`)
	assert.Equal(t, policy.AllowWithConstraints, reply.Decision)
	assert.Equal(t, 0.2, reply.Constraints["speed"])
	o.Step(800 * time.Millisecond)
	assert.InDelta(t, 0.2, o.Base.Output.Linear.X, 1e-9)
	assert.InDelta(t, 0.1, o.Base.Output.Turn, 1e-9, "the curve is kept")
	o.Step(300 * time.Millisecond)
	assert.Zero(t, o.Base.Output)
}

func TestDrivingAtACrateEndsShortOfIt(t *testing.T) {
	o := baseOffice(t, "", "")
	end := o.finish(o.call("pilot", "drive", `{"forward": 0.2, "duration": 10}`))
	assert.Empty(t, o.Base.Contacts)
	assert.Greater(t, o.Base.Pose.At.X, 1.0)
	assert.NotEmpty(t, end.Because)
	o.completes(o.call("pilot", "drive", `{"forward": -0.1, "duration": 2}`))
	assert.Less(t, o.Base.Pose.At.X, 1.0)
}

func TestMalformedCallsAndDryRunsMoveNothing(t *testing.T) {
	o := baseOffice(t, "", "")
	for _, call := range [][2]string{
		{"drive", `{"forward": 0.1}`}, {"drive", `{"forward": 0.1, "duration": -1}`}, {"drive", `{"forward": 1e999, "duration": 1}`},
		{"drive", `{"forward": "0.1", "duration": 1}`}, {"drive", `[]`}, {"drive", `{"Forward": 0.1, "duration": 1}`},
		{"drive", `{"left": 0.1, "duration": 1}`}, {"go_to", `{"goal": [1]}`}, {"go_to", `{"goal": [1, null]}`}, {"go_to", `{"goal": [1, 1], "speed": -90}`},
		{"dry_run", `{"tool": "stop", "arguments": {}}`}, {"dry_run", `{"tool": "dry_run", "arguments": {}}`},
	} {
		o.denies(o.call("pilot", call[0], "%s", call[1]), agent.MalformedCall)
	}
	tried := o.call("pilot", "dry_run", `{"tool": "go_to", "arguments": {"goal": [2.5, 0]}}`)
	assert.Equal(t, route.Recovered, tried.Route.Outcome)
	assert.Empty(t, o.call("trainee", "dry_run", `{"tool": "drive", "arguments": %s}`, nudge).ApprovalID)
	o.Step(time.Second)
	assert.Nil(t, tried.Motion)
	assert.Zero(t, o.Base.Pose.At)
}

func TestStopWorksForAnyoneUnderAnyPolicy(t *testing.T) {
	const denyStops = `rules: [{name: nothing_still, on: [agent_call], when: "!moves_robot", then: deny, because: No}]`
	for _, stop := range [][2]string{{"", ""}, {"watcher", `{"junk": [`}, {"trainee", "{}"}} {
		o := baseOffice(t, "", denyStops)
		driving := o.call("pilot", "drive", `{"forward": 0.1, "duration": 9}`)
		o.Step(time.Second)
		o.denies(o.call("miser", "drive", nudge), agent.Busy)
		require.NotZero(t, o.Base.Output)
		assert.Equal(t, policy.Allow, o.call(stop[0], "stop", "%s", stop[1]).Decision)
		assert.Zero(t, o.Base.Output)
		assert.Equal(t, agent.Stopped, driving.Motion.State)
		o.completes(o.call("miser", "drive", nudge))
	}
}

func TestStopLatchesWhenSomethingElseIsDriving(t *testing.T) {
	o, ahead := baseOffice(t, "", ""), geom.Velocity{Linear: geom.Vec2{X: 0.1}}
	o.Base.Drive(ahead, time.Second)
	require.Equal(t, ahead, o.Base.Output)
	o.denies(o.call("pilot", "drive", nudge), "input_outranked")
	assert.True(t, result[map[string]bool](t, o.call("", "stop", ""))["emergency_stop"])
	o.Base.Drive(ahead, time.Second)
	assert.Zero(t, o.Base.Output)
	assert.Equal(t, policy.Allow, o.call("", "stop", "").Decision)
}

func TestAnEStopEndsTheMotionForGood(t *testing.T) {
	o := baseOffice(t, "", "")
	trip := o.call("pilot", "go_to", `{"goal": [0.9, 0]}`)
	o.Step(time.Second)
	o.Do(func(now machine.Now) { o.Core.EStop(now) })
	o.halts(trip, "emergency_stop")
}

func TestGoToReachesSeededGoalsWithoutContact(t *testing.T) {
	o, random, reached := baseOffice(t, "", ""), rand.New(rand.NewPCG(5, 5)), 0
	for range 12 {
		goal := geom.Vec2{X: random.Float64()*5.6 - 2.8, Y: random.Float64()*3.6 - 1.8}
		reply := o.call("pilot", "go_to", `{"goal": [%g, %g]}`, goal.X, goal.Y)
		if reply.Decision == policy.Deny {
			o.denies(reply, route.NoSafePath)
			continue
		}
		o.completes(reply)
		require.Less(t, o.Base.Pose.At.Sub(goal).Len(), 0.06)
		reached++
	}
	assert.GreaterOrEqual(t, reached, 9)
	assert.Empty(t, o.Base.Contacts)
}

func TestAnExactRouteIsDeniedWithOneThatPasses(t *testing.T) {
	o := baseOffice(t, "", "")
	denied := o.call("pilot", "go_to", `{"goal": [2.5, 0], "exact": true}`)
	o.denies(denied, route.HitsObstacle)
	assert.InDelta(t, 1.2, denied.Counterexample.Point[0], 0.06)
	offered, err := json.Marshal(denied.Route.Path)
	require.NoError(t, err)
	again := o.call("pilot", "go_to", `{"goal": [2.5, 0], "exact": true, "waypoints": %s}`, offered)
	assert.Equal(t, route.Forwarded, again.Route.Outcome)
	o.completes(again)
}

func TestGoToGivesUpAtWhatTheMapDoesNotShow(t *testing.T) {
	o := baseOffice(t, "", "")
	o.Base.World = sim.Room()
	o.Base.World.AddBox(geom.NewPose2(-0.8, 0, 0), 0.2, 1)
	o.halts(o.call("pilot", "go_to", `{"goal": [-2, 0]}`), agent.NoProgress)
	assert.Empty(t, o.Base.Contacts)
}

func FuzzCall(f *testing.F) {
	for _, seed := range [][2]string{
		{"drive", `{"forward": 1e308, "left": 1e308, "duration": 1}`}, {"go_to", `{"goal": [1e308, -1e308], "waypoints": [[0, 0]], "speed": 5e-324}`},
		{"dry_run", `{"tool": "go_to", "arguments": {"goal": [1, 1]}}`}, {"audit", `{"count": -1}`}, {"approve", `{"id": ""}`},
		{"delegate", `{"name": "a", "scopes": null, "budget": 1e300, "lifetime": 1}`},
	} {
		f.Add(seed[0], seed[1])
	}
	s := sandboxtest.Start(f, "turtlebot3_agents", staff("agents"), "")
	f.Fuzz(func(t *testing.T, tool, arguments string) {
		reply := newOffice(t, s).call("pilot", tool, "%s", arguments)
		s.Step(60 * time.Millisecond)
		_, err := json.Marshal(reply)
		require.NoError(t, err)
		require.NotContains(t, reply.Violations, "check_failed")
		require.LessOrEqual(t, s.Base.Output.Speed(), 0.2+1e-9)
		require.Empty(t, s.Base.Contacts)
	})
}
