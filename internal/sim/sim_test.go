package sim_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/sim"
	"motionshield/pkg/msgs"
)

func burger(tb testing.TB, world *sim.World, people ...sim.Person) sim.Setup {
	tb.Helper()
	p, err := profile.Load("turtlebot3_burger")
	require.NoError(tb, err)
	return sim.Setup{Robot: sim.RobotFor(p), World: world, Start: geom.Origin2(), People: people}
}

func run(s *sim.Sim, span time.Duration) {
	for range span / sim.Step {
		s.Step()
	}
}

func forward(speed float64) geom.Velocity { return geom.Velocity{Linear: geom.Vec2{X: speed}} }

func TestBurgerDrivesOnAndBrakesAsInGazebo(t *testing.T) {
	setup := burger(t, &sim.World{})
	setup.Latency = 0
	s := sim.New(setup)
	s.Command(forward(0.22))
	run(s, 10*time.Second)
	require.InDelta(t, 0.22, s.Velocity.Speed(), 1e-9, "the base has no command timeout")
	from := s.Pose.At.X
	s.Command(geom.Velocity{})
	run(s, time.Second)
	assert.InDelta(t, 0.0235, s.Pose.At.X-from, 0.0025, "Gazebo's burger stops in 21 to 26 mm")
}

func TestCommandsArriveAfterTheLatency(t *testing.T) {
	s := sim.New(burger(t, &sim.World{}))
	s.Command(forward(0.22))
	run(s, s.Latency)
	assert.Zero(t, s.Velocity)
	s.Step()
	assert.Positive(t, s.Velocity.Linear.X)
}

func TestTheOuterWheelDecidesHowLongBrakingTakes(t *testing.T) {
	s := sim.New(burger(t, &sim.World{}))
	s.Command(geom.Velocity{Linear: geom.Vec2{X: 0.2, Y: 1}, Turn: 2.5}) // wheels at 0 and 0.4 m/s
	run(s, time.Second)
	assert.Zero(t, s.Velocity.Linear.Y)
	s.Command(geom.Velocity{})
	run(s, s.Latency+300*time.Millisecond)
	assert.InDelta(t, 0.05, s.Velocity.Linear.X, 1e-9)
	assert.InDelta(t, 0.625, s.Velocity.Turn, 1e-9)
}

func TestAHolonomicBaseDrivesACircleSideways(t *testing.T) {
	setup := burger(t, &sim.World{})
	setup.Holonomic, setup.Latency, setup.Acceleration, setup.TurnAcceleration = true, 0, 1e6, 1e6
	s := sim.New(setup)
	s.Command(geom.Velocity{Linear: geom.Vec2{Y: math.Pi / 2}, Turn: math.Pi / 2})
	run(s, 2*time.Second)
	assert.InDelta(t, 0, s.Pose.At.Sub(geom.Vec2{X: -2}).Len(), 0.01)
}

func TestContactWithObstacles(t *testing.T) {
	post := func(x, y float64) *sim.World {
		return &sim.World{Posts: []sim.Post{{At: geom.Vec2{X: x, Y: y}, Radius: 0.01}}}
	}
	for name, c := range map[string]struct {
		world    *sim.World
		command  geom.Velocity
		contacts int
	}{
		"wall ahead":              {sim.Room(), forward(0.22), 1},
		"leg grazing a wheel":     {post(1, 0.098), forward(0.22), 1},
		"leg missing a wheel":     {post(1, 0.1), forward(0.22), 0},
		"tail swinging into leg":  {post(0, 0.13), geom.Velocity{Turn: 1}, 1},
		"tail swinging past leg":  {post(0, 0.135), geom.Velocity{Turn: 1}, 0},
		"end of a wall, head on":  {&sim.World{Walls: []sim.Wall{{From: geom.Vec2{X: 1}, To: geom.Vec2{X: 2}}}}, forward(1), 1},
		"wall ahead, in reverse":  {sim.Room(), forward(-0.22), 0},
		"far wall, at high speed": {&sim.World{Walls: []sim.Wall{{From: geom.Vec2{X: 9, Y: -1}, To: geom.Vec2{X: 9, Y: 1}}}}, forward(3), 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := sim.New(burger(t, c.world))
			s.Command(c.command)
			run(s, 8*time.Second)
			assert.Len(t, s.Contacts, c.contacts)
			assert.Positive(t, s.Clearance())
		})
	}
}

func TestContactWithPeople(t *testing.T) {
	meet := func(speed, berth float64) []sim.Contact {
		s := sim.New(burger(t, &sim.World{}, sim.Person{From: geom.Vec2{X: 2}, To: geom.Vec2{X: -9}, Speed: 1.6, Berth: berth}))
		s.Command(forward(speed))
		run(s, 4*time.Second)
		return s.Contacts
	}
	for _, speed := range []float64{0.2, 0, -0.2} {
		contacts := meet(speed, 0)
		require.NotEmpty(t, contacts)
		assert.True(t, contacts[0].Person)
		assert.InDelta(t, speed, contacts[0].Closing, 1e-9)
	}
	assert.Empty(t, meet(0, 0.3))
}

func TestPushingSomeoneAlreadyTouchedIsANewContact(t *testing.T) {
	s := sim.New(burger(t, &sim.World{}, sim.Person{From: geom.Vec2{X: 0.25}, Start: time.Hour}))
	run(s, time.Second)
	s.Command(forward(0.05))
	run(s, time.Second)
	require.Len(t, s.Contacts, 2)
	assert.Positive(t, s.Contacts[1].Closing)
}

func TestTheTrackerSeesOnlyWhoIsInLineOfSight(t *testing.T) {
	setup := burger(t, sim.Room(),
		sim.Person{From: geom.Vec2{X: 2.5}, Start: time.Hour}, sim.Person{From: geom.Vec2{Y: 1}, Start: time.Hour})
	setup.Start = geom.NewPose2(0, 0, math.Pi/2)
	setup.Tracker = sim.Tracker{Stream: sim.Stream{Topic: "people", Period: 100 * time.Millisecond}, Range: 8}
	var seen msgs.Detection3DArray
	next(t, sim.New(setup), "people", &seen)
	require.Len(t, seen.Detections, 1)
	assert.InDelta(t, 1, seen.Detections[0].Bbox.Center.Position.X, 1e-9)
}

func TestAWorldSurvivesBeingMapped(t *testing.T) {
	grid, err := sim.Room().Map(0.05)
	require.NoError(t, err)
	mapped, probe := sim.FromMap(grid), sim.Body{Radius: 0.01}
	for x := -2.8; x < 1.1; x += 0.13 {
		pose := geom.NewPose2(x, x/5, 0)
		assert.InDelta(t, probe.Gap(pose, sim.Room())-0.04, probe.Gap(pose, mapped), 0.041)
	}
}
