package campaign

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"motionshield/internal/geom"
	"motionshield/internal/sim"
)

// alongAWall has a wall 5 cm to the left of the base, as a post so wide that the high lidar can be shown it alone.
func alongAWall(crates ...geom.Vec2) *sim.World {
	const radius = 1000
	world := hall(crates...)
	world.Posts = []sim.Post{{At: geom.Vec2{Y: radius + 0.25}, Radius: radius}}
	return world
}

func TestAWallDoesNotExcuseACameraThatLooksAlongIt(t *testing.T) {
	for _, covered := range []bool{false, true} {
		s := newScene(t, alongAWall(geom.Vec2{X: 2, Y: 0.1}), "", "", highLidar{posts: true}, &camera{height: 0.2, tall: 1, yaw: 0.9, covered: covered})
		s.steer(0.5, 0, 5)
		assert.Empty(t, s.Contacts)
		assert.Equal(t, covered, s.Pose.At.X < 1.4, s.why())
		if covered {
			assert.Contains(t, s.why(), "points is blank")
		}
		stopped := s.Pose.At.X
		s.steer(-0.3, 0, 2)
		assert.Less(t, s.Pose.At.X, stopped-0.3, s.why())
	}
}

func TestTheBasePassesAWallThatBlindsItsSideCamera(t *testing.T) {
	s := newScene(t, alongAWall(), "", "", highLidar{posts: true}, &camera{height: 0.2, tall: 1, yaw: 1.57, covered: true})
	s.steer(0.5, 0, 5)
	assert.Greater(t, s.Pose.At.X, 2.2, s.why())
}

func TestABlankCloudShowsNoFreeSpace(t *testing.T) {
	eye := &camera{height: 0.3, ahead: 0.2, tall: 2, keys: ", no_return_range: 1"}
	s := newScene(t, hall(geom.Vec2{X: 1.5}), "", "", eye)
	s.steer(0.3, 0, 4)
	eye.covered = true
	s.steer(0, 0, 0.2)
	before := s.Pose.At.X
	s.steer(-0.1, 0, 0.7)
	assert.Less(t, s.Pose.At.X, before-0.03, "it has just come this way: %s", s.why())
	s.steer(0, 0, 6)
	before = s.Pose.At.X
	s.steer(-0.1, 0, 1)
	assert.Greater(t, s.Pose.At.X, before-0.04)
	assert.Contains(t, s.why(), "no sensor has seen")
}
