package route_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/route"
	"motionshield/internal/sandbox"
	"motionshield/internal/sandbox/sandboxtest"
	"motionshield/internal/sim"
	"motionshield/pkg/msgs"
)

// live is a burger at the origin of the stock room, which has a crate from x = 1.2 to 1.8.
type live struct {
	*sandbox.Sandbox
	t          *testing.T
	plans      []msgs.Path
	violations []string
}

func startLive(t *testing.T, changes string) *live {
	l := &live{Sandbox: sandboxtest.Start(t, "turtlebot3_agents", changes, ""), t: t}
	l.Base.OnPublish = func(topic string, message msgs.Message) {
		if topic == "plan" {
			var copied msgs.Path
			require.NoError(t, msgs.Unmarshal(msgs.Append(nil, message), &copied))
			l.plans = append(l.plans, copied)
		}
	}
	l.Base.OnRecord = func(r *machine.Record) {
		if r.Action != "drive" {
			l.violations = append(l.violations, r.Decision.Packet().Violations...)
		}
	}
	return l
}

func pathOf(frame string, xy ...float64) *msgs.Path {
	path := &msgs.Path{Header: msgs.Header{FrameID: frame}}
	for i := 0; i < len(xy); i += 2 {
		pose := msgs.Pose{Position: msgs.Point{X: xy[i], Y: xy[i+1]}, Orientation: msgs.Quaternion{Z: 1}}
		path.Poses = append(path.Poses, msgs.PoseStamped{Header: path.Header, Pose: pose})
	}
	return path
}

func (l *live) goal(x, y float64) { l.Base.Send("goal_pose", &pathOf("map", x, y).Poses[0]) }

func (l *live) propose(xy ...float64) *msgs.Path {
	l.goal(xy[len(xy)-2], xy[len(xy)-1])
	path := pathOf("map", xy...)
	l.Base.Send("plan_in", path)
	return path
}

func (l *live) remap(edit func(*msgs.OccupancyGrid), boxes ...[4]float64) {
	world := sim.Room()
	for _, b := range boxes {
		world.AddBox(geom.NewPose2(b[0], b[1], 0), b[2], b[3])
	}
	grid, err := world.Map(0.05)
	require.NoError(l.t, err)
	message := grid.OccupancyGrid("map")
	if message.Header.Stamp = msgs.TimeOf(l.Base.Now().ROS); edit != nil {
		edit(message)
	}
	l.Base.Send("map", message)
}

func (l *live) latest() []msgs.PoseStamped {
	require.NotEmpty(l.t, l.plans)
	return l.plans[len(l.plans)-1].Poses
}

func (l *live) requireHalt(rule string) {
	l.t.Helper()
	require.Empty(l.t, l.latest())
	require.Contains(l.t, l.violations, rule)
}

func TestASafeRouteGoesOutAsItCameAndStandsWhileItIsFollowed(t *testing.T) {
	l := startLive(t, "")
	proposed := l.propose(0, 0, 0.5, 0, 0.95, 0)
	l.Base.Drive(geom.Velocity{Linear: geom.Vec2{X: 0.2}}, 4*time.Second)
	l.Base.Drive(geom.Velocity{Linear: geom.Vec2{X: -0.2}}, 4*time.Second) // having arrived, it is not sent back
	assert.Equal(t, []msgs.Path{*proposed}, l.plans)
}

func TestARouteIsReplacedAndThenHaltedAsTheMapChanges(t *testing.T) {
	l := startLive(t, "")
	l.propose(0, 0, -2, -1)
	l.remap(nil, [4]float64{0, 1, 0.3, 0.3})
	require.Len(t, l.plans, 1, "a change elsewhere leaves it standing")

	l.remap(nil, [4]float64{-1, -0.5, 0.4, 0.4})
	require.Len(t, l.plans, 2)
	for _, pose := range l.latest() {
		assert.Greater(t, math.Hypot(pose.Pose.Position.X+1, pose.Pose.Position.Y+0.5), 0.3)
	}
	assert.InDelta(t, 1, math.Abs(l.latest()[len(l.latest())-1].Pose.Orientation.Z), 1e-9, "it ends facing as the goal does")

	l.remap(nil, [4]float64{-2, -1, 0.6, 0.6})
	l.requireHalt(route.NoSafePath)
}

func TestARouteIsReplacedWhenTheRobotLeavesIt(t *testing.T) {
	l := startLive(t, "")
	l.propose(0, 0, 0, -1.5)
	l.Base.Drive(geom.Velocity{Linear: geom.Vec2{X: 0.2}}, 2*time.Second)
	require.Len(t, l.plans, 2)
	assert.InDelta(t, 0.25, l.latest()[0].Pose.Position.X, 0.02)
	assert.Contains(t, l.violations, "route_starts_at_robot")
}

func TestRoutesKeepOutOfTheProfilesZones(t *testing.T) {
	l := startLive(t, "zones: [{name: pit, type: keep_out, polygon: [[-1.2, -0.3], [-0.8, -0.3], [-0.8, 0.3], [-1.2, 0.3]]}]")
	l.propose(0, 0, -2, 0)
	assert.Contains(t, l.violations, route.EntersZone)
	require.NotEmpty(t, l.latest())
	for _, pose := range l.latest() {
		assert.True(t, math.Abs(pose.Pose.Position.X+1) > 0.3 || math.Abs(pose.Pose.Position.Y) > 0.4)
	}
}

func TestWhatCannotBeCheckedIsHalted(t *testing.T) {
	for name, c := range map[string]struct {
		changes, rule string
		spoil         func(*live)
	}{
		"a path with no frame":       {"", route.Malformed, func(l *live) { l.Base.Send("plan_in", pathOf("", 0, 0, 0.9, 0)) }},
		"a path in an unknown frame": {"", route.Malformed, func(l *live) { l.Base.Send("plan_in", pathOf("moon", 0, 0, 0.9, 0)) }},
		"a goal that is not finite":  {"", route.Malformed, func(l *live) { l.goal(math.NaN(), 0) }},
		"a later goal":               {"", route.NoGoal, func(l *live) { l.Step(2 * time.Second); l.goal(-1, 0) }},
		"a map short of cells":       {"", "sensor_invalid", func(l *live) { l.remap(func(m *msgs.OccupancyGrid) { m.Data = m.Data[1:] }) }},
		"a map with no frame":        {"", "sensor_invalid", func(l *live) { l.remap(func(m *msgs.OccupancyGrid) { m.Header.FrameID = "" }) }},
		"an old map":                 {"routes: {map_max_age: 1}", "sensor_stale", func(l *live) { l.Step(2 * time.Second) }},
		"silent odometry":            {"", "sensor_stale", func(l *live) { l.Base.Outage.Odometer = true; l.Step(time.Second) }},
		"an e-stop":                  {"", "emergency_stop", func(l *live) { l.Do(l.Core.EStop) }},
	} {
		t.Run(name, func(t *testing.T) {
			l := startLive(t, c.changes)
			l.remap(nil)
			l.propose(0, 0, 0.9, 0)
			require.Len(t, l.latest(), 2)
			c.spoil(l)
			l.requireHalt(c.rule)
		})
	}
}

func TestARouteStandsAgainWhenItsEvidenceIsBack(t *testing.T) {
	l := startLive(t, "")
	l.propose(0, 0, 0.9, 0)
	l.Base.Outage.Odometer = true
	l.Step(time.Second)
	l.Base.Outage.Odometer = false
	l.Step(time.Second)
	require.Len(t, l.plans, 3)
	assert.Len(t, l.latest(), 2)
}

func TestAGoalMayFollowItsPath(t *testing.T) {
	l := startLive(t, "")
	l.Base.Send("plan_in", pathOf("odom", 0, 0, 0.9, 0))
	l.requireHalt(route.NoGoal)
	l.goal(0.9, 0)
	require.Len(t, l.latest(), 2)
	assert.Equal(t, "map", l.latest()[0].Header.FrameID)
}

func TestTheInputTopicHasItsPrincipalsAuthority(t *testing.T) {
	as := func(principal string) *live {
		l := startLive(t, "routes: {principal: nav}\nagents: {input: agents, principals: [{name: nav, "+principal+"}]}")
		l.propose(0, 0, 0.9, 0)
		return l
	}
	as("scopes: [state]").requireHalt("out_of_scope")
	as("scopes: [go_to], supervised: true").requireHalt("supervised_motion")

	l := as("scopes: [go_to], budget: 3")
	l.propose(0, 0, 0.4, 0, 0.9, 0)
	require.Len(t, l.plans, 2, "a new route takes over without a halt in between")
	require.Len(t, l.latest(), 3)
	l.Step(3 * time.Second)
	l.requireHalt("budget_requires_approval")
}
