package arm

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"motionshield/internal/clearance"
	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/internal/solid"
	"motionshield/pkg/msgs"
	"motionshield/pkg/perception"
)

const (
	// A cloud is filtered by the pose that the arm had when it was taken, from about this much history.
	posesKept, poseSpacing = 128, 10 * time.Millisecond
	maxVoxelsAcross        = 1024
)

// cloud reduces a point cloud to the voxels that are within reach and are not the arm itself.
type cloud struct {
	perception.Feed
	settings *profile.ArmCloud
	subject  clearance.Subject

	// The reduction runs on a thread of its own, which alone uses these.
	message  msgs.PointCloud2
	occupied []uint64

	lock  sync.Mutex
	known []sighting // oldest first
}

// sighting is what a cloud may show at one time without its being an obstacle.
type sighting struct {
	stamp   time.Duration
	body    *kinematics.Body
	posture kinematics.Posture
	objects []object // detected, and so judged by their class
}

func (c *cloud) remember(stamp time.Duration, body *kinematics.Body, positions []float64, objects []object) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if n := len(c.known); n == 0 || (stamp-c.known[n-1].stamp).Abs() >= poseSpacing {
		c.known = append(c.known[max(0, n-posesKept):], sighting{stamp, body, body.Place(positions, nil), objects})
	}
}

func (c *cloud) recall(stamp time.Duration) (sighting, bool) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if len(c.known) == 0 {
		return sighting{}, false
	}
	return slices.MinFunc(c.known, func(a, b sighting) int { return int(min(1, max(-1, (a.stamp-stamp).Abs()-(b.stamp-stamp).Abs()))) }), true
}

func (m *Machine) reduceCloud(cdr []byte) func(machine.Now) {
	c := m.cloud
	points, root, err := c.reduce(cdr, &m.world.Frames)
	header := c.message.Header
	return func(now machine.Now) {
		if m.noticeJump(); err == nil {
			_, err = m.world.Locate(root, header.FrameID) // only this thread can tell whether the transform is fresh
		}
		if err != nil {
			c.Break(perception.InvalidRule, "cannot be used: %v", err)
		} else if m.world.Timely(&c.Feed, header.Stamp.Duration()) {
			c.subject = clearance.Cloud(m.cell.body, c.Topic, points)
			c.Accept(header.Stamp.Duration())
		}
		m.Redecide(now)
	}
}

func (c *cloud) reduce(cdr []byte, frames *perception.Frames) (points *solid.Points, root string, err error) {
	if err := msgs.Unmarshal(cdr, &c.message); err != nil {
		return nil, "", err
	}
	layout, err := perception.CheckCloud(&c.message)
	if err != nil {
		return nil, "", fmt.Errorf("it %w", err)
	}
	then, known := c.recall(c.message.Header.Stamp.Duration())
	if !known {
		return nil, "", errors.New("the arm's own pose is not known yet")
	}
	root = then.body.Robot.Links[0].Name
	sensor, err := frames.Lookup(root, c.message.Header.FrameID)
	if err != nil {
		return nil, "", err
	}
	size, across := c.settings.Voxel, 2*int(math.Ceil((then.body.Reach()+obstacleHorizon)/c.settings.Voxel))
	if across > maxVoxelsAcross {
		return nil, "", errors.New("arm.cloud.voxel is too small for an arm of this reach")
	}
	centres, valid := c.voxels(&layout, &sensor.Pose, across)
	if valid == 0 {
		return nil, "", errors.New("it holds no valid point")
	}
	radius := size * math.Sqrt(3) / 2
	centres = slices.DeleteFunc(centres, func(p geom.Vec3) bool { return then.explains(p, radius+c.settings.SelfFilter) })
	return solid.NewPoints(centres, radius), root, nil
}

// voxels lists the centres of the occupied cells of a cube about the root, and counts the cloud's valid points.
func (c *cloud) voxels(layout *perception.CloudLayout, sensor *geom.Pose3, across int) (centres []geom.Vec3, valid int) {
	words := across*across*across/64 + 1
	c.occupied = slices.Grow(c.occupied[:0], words)[:words]
	clear(c.occupied)
	size, side := c.settings.Voxel, float64(across)
	corner := geom.Vec3{X: side / 2, Y: side / 2, Z: side / 2}
	layout.Rows(func(data []byte, step, count int) {
		for i := range count {
			x, y, z := perception.CloudPoint(data[i*step:])
			seen := geom.Vec3{X: float64(x), Y: float64(y), Z: float64(z)}
			if squared := seen.Dot(seen); squared == 0 || !geom.Finite(squared) { // both mean "no return"
				continue
			}
			valid++
			p := solid.Place(sensor, seen).Scale(1 / size).Add(corner)
			if p.X < 0 || p.Y < 0 || p.Z < 0 || p.X >= side || p.Y >= side || p.Z >= side {
				continue
			}
			if cell := (int(p.X)*across+int(p.Y))*across + int(p.Z); c.occupied[cell/64]&(1<<(cell%64)) == 0 {
				c.occupied[cell/64] |= 1 << (cell % 64)
				middle := geom.Vec3{X: math.Floor(p.X) + 0.5, Y: math.Floor(p.Y) + 0.5, Z: math.Floor(p.Z) + 0.5}
				centres = append(centres, middle.Sub(corner).Scale(size))
			}
		}
	})
	return centres, valid
}

// explains reports whether a point is within a distance of the arm, its load or a detected object.
func (s *sighting) explains(p geom.Vec3, within float64) bool {
	for i := range s.body.Parts {
		part := &s.body.Parts[i]
		gap, _ := part.Cover.Gap(&s.posture[part.Frame], within, func(c solid.Capsule) (float64, geom.Vec3) { return c.ToPoint(p), p })
		if gap < within {
			return true
		}
	}
	for i := range s.objects {
		if s.objects[i].ToPoint(p) < within {
			return true
		}
	}
	return false
}
