package campaign

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/internal/core"
	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/sim"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

// scene is a round base at the origin, which a test steers by hand.
type scene struct {
	*sim.Rig
	shield  *core.Core
	sensors []sensor
}

// newScene takes the keys of the simulator's own lidar, if it is to have one, and the rest of the profile.
func newScene(t *testing.T, world *sim.World, lidar, rest string, sensors ...sensor) *scene {
	sources := ""
	if lidar != "" {
		sources = "{name: scan, topic: scan, " + lidar + "}, "
	}
	for _, s := range sensors {
		sources += s.sources()
	}
	p, err := profile.Parse(config.File{Name: "scene", Text: fmt.Appendf(nil,
		"base: {radius: 0.2, max_speed: 0.5, max_turn_rate: 1.5, braking: 0.8, turn_braking: 4}\nsources: [%s]\n%s", sources, rest)})
	require.NoError(t, err)
	rules, err := policy.Load(p.PolicyName())
	require.NoError(t, err)
	robot := sim.RobotFor(p)
	if robot.Lidar.Noise = 0.003; lidar == "" {
		robot.Lidar = sim.Lidar{}
	}
	s := &scene{Rig: sim.NewRig(p, sim.Setup{Robot: robot, World: world, Start: geom.Origin2()}), sensors: sensors}
	s.shield, err = core.New(p, rules, s.Rig)
	require.NoError(t, err)
	s.Attach(s.shield)
	s.steer(0, 0, 0.5)
	return s
}

func (s *scene) steer(speed, turn, duration float64) {
	for end := s.Time + seconds(duration); s.Time < end; report(s.Rig, s.sensors) {
		s.Drive(geom.Velocity{Linear: geom.Vec2{X: speed}, Turn: turn}, sim.ProposalPeriod)
	}
}

func (s *scene) why() string { return s.shield.Statuses(s.Now())[0].Message }

// hall is 9 m square, with a crate of 30 cm at each of the given places.
func hall(crates ...geom.Vec2) *sim.World {
	world := &sim.World{}
	world.AddBox(geom.Origin2(), 9, 9)
	for _, at := range crates {
		world.AddBox(geom.NewPose2(at.X, at.Y, 0), 0.3, 0.3)
	}
	return world
}

func TestEveryCameraStopsAtALowCrateAndPassesBesideIt(t *testing.T) {
	for name, eye := range map[string]camera{
		"level":             {height: 0.5, tall: 0.15},
		"tilted":            {height: 1, tall: 0.15, tilt: 0.5},
		"high":              {height: 1.6, tall: 0.2},
		"in the base frame": {height: 0.5, tall: 0.15, backdrop: 5, inBase: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, hall(geom.Vec2{X: 3.2}, geom.Vec2{X: 1.5, Y: 0.5}), "", "", highLidar{}, &eye)
			s.steer(0.5, 0, 7)
			assert.Empty(t, s.Contacts)
			assert.Greater(t, s.Pose.At.X, 2.7, s.why())
		})
	}
}

func TestALowCrateIsRememberedAfterTheCameraTurnsAway(t *testing.T) {
	s := newScene(t, hall(geom.Vec2{X: 1.3}), "", "", highLidar{}, &camera{height: 0.5, tall: 0.15, keys: ", field_of_view: 1.4"})
	s.steer(0, math.Pi/3, 3)
	s.steer(0, 0, 10)
	s.steer(-0.5, 0, 3)
	assert.Empty(t, s.Contacts)
	assert.Greater(t, s.Pose.At.X, 0.85, s.why())
}

func TestACloudInTheBaseFrameShowsThatSomethingHasGone(t *testing.T) {
	for name, tall := range map[string]float64{"a crate": 0.15, "a person": 1.7} {
		world := hall(geom.Vec2{X: 2.2})
		s := newScene(t, world, "", "", highLidar{}, &camera{height: 0.5, tall: tall, inBase: true})
		s.steer(0.5, 0, 1.5)
		*world = *hall()
		s.steer(0.5, 0, 4)
		assert.Greater(t, s.Pose.At.X, 2.5, name)
	}
}

func TestACostmapDoesNotVouchForWhatTheLidarCannotSee(t *testing.T) {
	const lidar = "field_of_view: 4.7"
	s := newScene(t, hall(), lidar, "", costmap{})
	s.steer(-0.3, 0, 1)
	assert.Greater(t, s.Pose.At.X, -0.05)
	assert.Contains(t, s.why(), "no sensor has seen")
	s.steer(0.3, 0, 2)
	assert.Greater(t, s.Pose.At.X, 0.4)

	s = newScene(t, hall(), lidar, "", costmap{", empty_is_clear: true"})
	s.steer(-0.3, 0, 1)
	assert.Less(t, s.Pose.At.X, -0.2)
}

func TestARangeAtItsMaximumIsNoObstacle(t *testing.T) {
	s := newScene(t, hall(geom.Vec2{X: 2}), "", "", highLidar{}, sonars{count: 12, furthest: 0.5})
	s.steer(0.5, 0, 5)
	assert.Empty(t, s.Contacts)
	assert.Greater(t, s.Pose.At.X, 1.55, s.why())
}

func TestSonarsInventNoPeople(t *testing.T) {
	world := hall(geom.Vec2{X: 0.6, Y: 0.7})
	s := newScene(t, world, "max_range: 8", "people: {type: moving_returns}", sonars{count: 12, furthest: 3})
	for range 20 {
		s.steer(0.1, -0.8, 0.1)
		require.Empty(t, s.shield.World().People)
	}
}

func TestACameraNoticesAWalkerFromAfar(t *testing.T) {
	world := hall()
	world.Posts = []sim.Post{{At: geom.Vec2{X: 3.5, Y: 1}, Radius: sim.PersonRadius}}
	s := newScene(t, world, "", "people: {type: moving_returns}", &camera{height: 0.5, tall: 1.7})
	for range 10 {
		s.steer(0, 0.3, 0.1)
		require.Empty(t, s.shield.World().People)
	}
	for start := s.Time; s.Time < start+time.Second/2; s.steer(0, 0, 0.1) {
		world.Posts[0].At.X -= 0.12
	}
	assert.NotEmpty(t, s.shield.World().People)
}

func TestTheBaseDocksAndLeavesThoughTheWallBlindsItsCamera(t *testing.T) {
	eye := &camera{height: 0.3, ahead: 0.2, tall: 2}
	s := newScene(t, hall(), "max_range: 8", "docking: {duration: 3}", eye)
	s.steer(0.5, 0, 10)
	require.InDelta(t, 0.025, s.Clearance(), 0.01, s.why())
	s.Send("~/dock", &msgs.PoseStamped{Header: msgs.Header{FrameID: "map"}, Pose: msgs.Pose{Position: msgs.Point{X: 4.5}}})
	for s.Clearance() > 0.008 && s.shield.World().Docking() {
		s.steer(0.02, 0, 0.1)
	}
	s.steer(0, 0, 4)
	s.steer(0.5, 0, 1)
	assert.Less(t, s.Clearance(), 0.008)
	s.steer(-0.5, 0, 3)
	assert.Empty(t, s.Contacts)
	require.Greater(t, s.Clearance(), 0.5, s.why())

	eye.covered = true
	s.steer(-0.5, 0, 0.2)
	assert.Contains(t, s.why(), "covered or broken", "nothing is near enough to account for it")
}

func TestALegDoesNotAccountForABlindCamera(t *testing.T) {
	world := hall()
	world.Posts = []sim.Post{{At: geom.Vec2{X: 0.3}, Radius: 0.02}}
	assert.Contains(t, newScene(t, world, "max_range: 8", "", &camera{height: 0.5, covered: true}).why(), "covered or broken")
}

func TestAConeClearsOnlyTheArcsAtItsOwnHeight(t *testing.T) {
	for rise, clears := range map[float64]bool{0: true, 0.1: false} {
		world := hall()
		world.Posts = []sim.Post{{At: geom.Vec2{X: 0.8}, Radius: 0.02}}
		s := newScene(t, world, "", "", highLidar{}, sonars{count: 12, furthest: 3, central: true, rise: rise})
		s.steer(0, 0, 0.2)
		s.sensors = []sensor{highLidar{}} // the ring is slow, and the base has turned by one cone when it next reports
		s.steer(0, 1.5, 0.35)
		s.steer(0, 0, 0.5)
		world.Posts = nil
		s.sensors = append(s.sensors, sonars{count: 12, furthest: 3, central: true, rise: rise})
		s.steer(0, 0, 0.3)
		assert.Equal(t, clears, s.shield.World().Clearance() > 1, rise)
	}
}
