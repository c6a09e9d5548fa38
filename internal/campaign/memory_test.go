package campaign

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/sim"
	"motionshield/pkg/msgs"
)

// narrowViews are sensors that face forward, and alone see a crate that the high lidar looks over.
func narrowViews() map[string]sensor {
	return map[string]sensor{
		"a sonar":                   sonars{count: 12, fitted: 1, furthest: 3},
		"a narrow lidar":            planarLidar{name: "front", view: 2},
		"a camera above it":         &camera{height: 0.5, tall: 0.15},
		"a camera below its top":    &camera{height: 0.2, tall: 0.6},
		"a cloud of obstacles only": &camera{height: 0.2, tall: 0.6, keys: ", empty_is_clear: true, field_of_view: 1.5"},
	}
}

// turnRound makes half a turn, and waits for longer than memory.obstacles.
func (s *scene) turnRound() {
	s.steer(0, math.Pi/3, 3)
	s.steer(0, 0, 11)
}

func TestWhatOnlyOneSensorSawIsKeptWhileItLooksAway(t *testing.T) {
	for name, eye := range narrowViews() {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, hall(geom.Vec2{X: 1.3}), "", "", highLidar{}, eye)
			s.turnRound()
			s.steer(-0.5, 0, 3)
			assert.Empty(t, s.Contacts)
			assert.Greater(t, s.Pose.At.X, 0.85, s.why())
		})
	}
}

func TestASecondLookClearsWhatHasGone(t *testing.T) {
	for name, eye := range narrowViews() {
		t.Run(name, func(t *testing.T) {
			world := hall(geom.Vec2{X: 1.3})
			s := newScene(t, world, "", "", highLidar{}, eye)
			s.turnRound()
			*world = *hall()
			s.steer(0, -math.Pi/3, 3)
			s.steer(0, 0, 0.5)
			s.steer(0.5, 0, 4)
			assert.Greater(t, s.Pose.At.X, 1.6, s.why())
		})
	}
}

func TestWhatSomethingNearerHidIsKept(t *testing.T) {
	world := hall(geom.Vec2{X: 1.3})
	s := newScene(t, world, "", "", highLidar{}, planarLidar{name: "front", view: 2})
	*world = *hall(geom.Vec2{X: 1.3}, geom.Vec2{X: 0.6})
	s.steer(0, 0, 11)
	s.steer(0, math.Pi/3, 3)
	s.steer(0, 0, 0.5)
	hidden := s.shield.World().Obstacles.Within(geom.Vec2{X: 1.15}, 0.05)
	require.NotEmpty(t, hidden)
}

func TestAnOverhangIsKeptAboveACamerasView(t *testing.T) {
	for underside, passes := range map[float64]bool{0.8: false, 2.1: true} {
		s := newScene(t, hall(geom.Vec2{X: 2}), "", "", highLidar{}, &camera{height: 0.2, underside: underside, tall: underside + 0.1})
		s.steer(0.5, 0, 2.4)
		s.steer(0, 0, 11)
		s.steer(0.5, 0, 3)
		assert.Equal(t, passes, len(s.Contacts) > 0, "the simulator takes it for a crate")
		assert.Greater(t, s.Pose.At.X, 1.5, s.why())
	}
}

func TestALidarAtTheSameHeightClearsWhatAnotherSaw(t *testing.T) {
	for rise, clears := range map[float64]bool{0: true, 0.1: false} {
		world := hall(geom.Vec2{X: 1.3})
		s := newScene(t, world, "", "", planarLidar{name: "front", view: 3.5}, planarLidar{name: "rear", view: 3.5, yaw: math.Pi, height: rise})
		s.steer(0, math.Pi/3, 3)
		*world = *hall()
		s.steer(0, 0, 11)
		s.steer(-0.5, 0, 4)
		assert.Equal(t, clears, s.Pose.At.X > 1.6, s.why())
	}
}

func TestACameraClearsWhatAnotherSaw(t *testing.T) {
	for _, gone := range []bool{false, true} {
		world := hall(geom.Vec2{X: 1.3})
		s := newScene(t, world, "", "", highLidar{}, &camera{height: 0.2, tall: 0.6}, &camera{name: "rear", height: 0.9, tall: 0.6, yaw: math.Pi})
		s.steer(0, math.Pi/3, 1.5)
		if gone {
			*world = *hall()
		}
		s.steer(0, math.Pi/3, 1.5)
		s.steer(0, 0, 11)
		s.steer(-0.5, 0, 4)
		assert.Empty(t, s.Contacts)
		assert.Equal(t, gone, s.Pose.At.X > 1.6, s.why())
	}
}

func TestAnArcLapsesIfALidarShowsWhatEchoed(t *testing.T) {
	post := []sim.Post{{At: geom.Vec2{X: 1.25, Y: 0.36}, Radius: 0.12}} // as far off as the crate, at the cone's edge
	for _, crate := range []bool{false, true} {
		world := &sim.World{}
		if crate {
			world = hall(geom.Vec2{X: 1.34, Y: -0.1})
		}
		s := newScene(t, world, "", "", highLidar{posts: true}, sonars{count: 12, fitted: 1, furthest: 3})
		world.Posts = post
		s.steer(0, 0, 0.5)
		s.turnRound()
		s.steer(-0.5, 0, 4)
		assert.Empty(t, s.Contacts)
		assert.Equal(t, !crate, s.Pose.At.X > 1.6, s.why())
	}
}

func TestAWalkersEchoesLapseButNotThoseOfTheCrateThatTheyPass(t *testing.T) {
	for _, crate := range []bool{false, true} {
		world := hall()
		if crate {
			world = hall(geom.Vec2{X: 1.5})
		}
		s := newScene(t, world, "", "", highLidar{posts: true}, sonars{count: 12, fitted: 1, furthest: 3})
		for y := -1.0; y < 1.5; y += 0.1 {
			world.Posts = []sim.Post{{At: geom.Vec2{X: 1.2, Y: y}, Radius: 0.12}}
			s.steer(0, 0, 0.1)
		}
		world.Posts = nil
		s.turnRound()
		s.steer(-0.5, 0, 5)
		assert.Empty(t, s.Contacts)
		assert.Equal(t, !crate, s.Pose.At.X > 1.6, s.why())
	}
}

func TestASonarBesideALidarLeavesNoArcsInTheWayAmongWalkers(t *testing.T) {
	for _, seed := range []uint64{2, 120} { // a walker's echo, and a wall's that a slow sweep misplaces
		outcome, _ := generated(t).Episode(seed).playWith(t, true, sonars{count: 12, fitted: 1, furthest: 3})
		assert.True(t, outcome.Reached, seed)
	}
}

func TestOfTooManyOldReturnsTheNearestAreKept(t *testing.T) {
	world := hall(geom.Vec2{X: 0.8})
	s := newScene(t, world, "", "memory: {free: 0.5, obstacles: 0.5}", highLidar{}, planarLidar{name: "front", view: 3, step: 0.002})
	for nearer := 0.0; nearer < 1; nearer += 0.06 { // each wall hides the last
		*world = *hall(geom.Vec2{X: 0.8})
		world.AddBox(geom.Origin2(), 4-2*nearer, 4-2*nearer)
		s.steer(0, 0, 0.1)
	}
	s.steer(0, math.Pi/3, 3)
	s.steer(0, 0, 0.6)
	assert.InDelta(t, 8500, len(s.shield.World().Obstacles.All), 1200, "8,192 old ones at most, and the wall in view")
	s.steer(-0.5, 0, 1.5)
	assert.Empty(t, s.Contacts)
	assert.Greater(t, s.Pose.At.X, 0.35, s.why())
}

func TestAnOldArcIsClearedByAConeThatReachesItsHeight(t *testing.T) {
	for rise, clears := range map[float64]bool{0.06: true, 0.6: false} {
		world := hall(geom.Vec2{X: 1.3})
		s := newScene(t, world, "", "", highLidar{}, sonars{count: 12, fitted: 1, furthest: 3}, rearSonar{rise})
		s.steer(0, math.Pi/3, 1.5)
		*world = *hall()
		s.steer(0, math.Pi/3, 1.5)
		s.steer(0, 0, 11)
		s.steer(-0.5, 0, 4)
		assert.Equal(t, clears, s.Pose.At.X > 1.6, s.why())
	}
}

// rearSonar hears no echo.
type rearSonar struct{ height float64 }

func (rearSonar) sources() string { return "{name: rear, type: range, topic: rear}, " }

func (r rearSonar) report(rig *sim.Rig) {
	header := mount(rig, "rear", geom.Vec3{X: -0.2, Z: r.height}, msgs.Yaw(math.Pi))
	rig.Send("rear", &msgs.Range{Header: header, FieldOfView: 0.6, MaxRange: 3, Range: 3})
}

func TestWhatHasGoneFromAboveACameraLapsesThoughNothingIsBehindIt(t *testing.T) {
	for _, gone := range []bool{false, true} {
		world := &sim.World{}
		world.AddBox(geom.NewPose2(2.2, 0, 0), 0.3, 1.5)
		s := newScene(t, world, "", "", highLidar{}, &camera{height: 0.2, underside: 0.3, tall: 1.7})
		if gone {
			world.Walls = nil
		}
		s.steer(0.5, 0, 1.4)
		s.steer(0, 0, 11)
		s.steer(0.5, 0, 4.5)
		assert.Empty(t, s.Contacts)
		assert.Equal(t, gone, s.Pose.At.X > 2.2, s.why())
	}
}
