package arm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"motionshield/internal/clearance"
	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/internal/sight"
	"motionshield/internal/solid"
	"motionshield/pkg/msgs"
	"motionshield/pkg/perception"
)

const maxVoxelsAcross = 1024

// cloud reduces a point cloud to the voxels that are within reach and are not the arm itself, and to the edge of the
// space that has been seen to be free.
type cloud struct {
	perception.Feed
	settings *profile.ArmCloud
	memory   time.Duration
	sightings

	obstacles, unseen, ownShadow clearance.Subject
	hidden                       *solid.Points // the edge of ownShadow
	eye                          geom.Vec3     // where the camera is
	viewless                     bool          // the latest cloud did not tell where its camera is
	// doubts counts the clouds that turned out to be misplaced. Each voids what has been seen.
	doubts atomic.Int64

	// The reduction runs on a thread of its own, which alone uses these.
	message         msgs.PointCloud2
	occupied, onArm []uint64 // a bit for each voxel
	view            sight.View
	space           *sight.Space
	spaceStamp      time.Duration
	spaceDoubts     int64
}

func newCloud(p *profile.Profile) *cloud {
	settings := p.Arm.Cloud
	return &cloud{Feed: perception.Feed{Topic: settings.Topic, MaxAge: settings.MaxAge.Duration()}, settings: settings, memory: p.Memory.Free.Duration()}
}

type reducedCloud struct {
	obstacles    *solid.Points
	unseen       sight.Unseen
	root, camera string
	eye          geom.Vec3
	viewless     bool
}

func (m *Machine) reduceCloud(cdr []byte) func(machine.Now) {
	c := m.cloud
	reduced, err := c.reduce(cdr, &m.world.Frames)
	header, doubts := c.message.Header, c.spaceDoubts
	return func(now machine.Now) {
		m.noticeJump()
		for _, frame := range []string{header.FrameID, reduced.camera} {
			if err != nil {
				break
			} else if _, err = m.world.Locate(reduced.root, frame); err != nil { // only this thread can tell whether it is fresh
				c.doubts.Add(1)
			}
		}
		if err != nil {
			c.Break(perception.InvalidRule, "cannot be used: %v", err)
		} else if doubts == c.doubts.Load() && m.world.Timely(&c.Feed, header.Stamp.Duration()) {
			c.obstacles, c.viewless = clearance.Cloud(m.cell.body, c.Topic, reduced.obstacles), reduced.viewless
			c.unseen = clearance.Cloud(m.cell.body, "unseen space", reduced.unseen.Rest)
			c.ownShadow = clearance.Cloud(m.cell.body, "the arm's own shadow", reduced.unseen.OwnShadow)
			c.hidden, c.eye = reduced.unseen.OwnShadow, reduced.eye
			c.Accept(header.Stamp.Duration())
		}
		m.Redecide(now)
	}
}

func (c *cloud) reduce(cdr []byte, frames *perception.Frames) (reduced reducedCloud, err error) {
	if err := msgs.Unmarshal(cdr, &c.message); err != nil {
		return reduced, err
	}
	layout, err := perception.CheckCloud(&c.message)
	if err != nil {
		return reduced, fmt.Errorf("it %w", err)
	}
	then, known := c.recall(c.message.Header.Stamp.Duration())
	if !known {
		return reduced, errors.New("the arm's own pose is not known yet")
	}
	reduced.root, reduced.camera = then.body.Robot.Links[0].Name, cmp.Or(c.settings.CameraFrame, c.message.Header.FrameID)
	origin, err := frames.Lookup(reduced.root, c.message.Header.FrameID)
	if err != nil {
		return reduced, err
	}
	camera, err := frames.Lookup(reduced.root, reduced.camera)
	if err != nil {
		return reduced, err
	}
	across := 2 * int(math.Ceil((then.body.Reach()+obstacleHorizon)/c.settings.Voxel))
	if across > maxVoxelsAcross {
		return reduced, errors.New("arm.cloud.voxel is too small for an arm of this reach")
	}
	reduced.eye = camera.Pose.At
	c.view.Begin(camera.Pose)
	centres, detected, valid := c.voxels(&layout, &origin.Pose, &then, across)
	if valid == 0 {
		return reduced, errors.New("it holds no valid point")
	}
	if reduced.viewless = camera.Pose.At == (geom.Vec3{}) || fixedFrame(reduced.camera); reduced.viewless {
		c.view.Begin(camera.Pose)
	}
	reduced.unseen, reduced.obstacles = c.look(&then, centres, detected), solid.NewPoints(centres, c.voxelRadius())
	return reduced, nil
}

// fixedFrame reports a name that ROS gives to the world or to a robot's base. Rays drawn from there were never cast.
func fixedFrame(name string) bool {
	return slices.Contains([]string{"earth", "world", "map", "odom", "base_link", "base_footprint"}, name[strings.LastIndex(name, "/")+1:])
}

func (c *cloud) voxelRadius() float64 { return c.settings.Voxel * math.Sqrt(3) / 2 }

// voxels fills the view. It lists the centres of the occupied cells of a cube about the root that nothing explains,
// and of those that a detection does, and counts the cloud's valid points.
func (c *cloud) voxels(layout *perception.CloudLayout, origin *geom.Pose3, then *sighting, across int) (centres, detected []geom.Vec3, valid int) {
	for _, bits := range []*[]uint64{&c.occupied, &c.onArm} {
		words := across*across*across/64 + 1
		*bits = slices.Grow((*bits)[:0], words)[:words]
		clear(*bits)
	}
	size, side, within := c.settings.Voxel, float64(across), c.voxelRadius()+c.settings.SelfFilter
	corner, perMetre := geom.Vec3{X: side / 2, Y: side / 2, Z: side / 2}, 1/size
	layout.Rows(func(data []byte, step, count int) {
		for i := range count {
			x, y, z := perception.CloudPoint(data[i*step:])
			seen := geom.Vec3{X: float64(x), Y: float64(y), Z: float64(z)}
			if squared := seen.Dot(seen); squared == 0 || !geom.Finite(squared) { // both mean "no return"
				continue
			}
			valid++
			seen = solid.Place(origin, seen)
			p := seen.Scale(perMetre).Add(corner)
			if p.X < 0 || p.Y < 0 || p.Z < 0 || p.X >= side || p.Y >= side || p.Z >= side {
				c.view.Add(seen, false)
				continue
			}
			cell := uint((int(p.X)*across+int(p.Y))*across + int(p.Z))
			word, bit := cell/64, uint64(1)<<(cell%64)
			if c.occupied[word]&bit == 0 {
				c.occupied[word] |= bit
				middle := geom.Vec3{X: math.Floor(p.X) + 0.5, Y: math.Floor(p.Y) + 0.5, Z: math.Floor(p.Z) + 0.5}.Sub(corner).Scale(size)
				if then.onArm(middle, within) {
					c.onArm[word] |= bit
				} else if then.onObject(middle, within) {
					detected = append(detected, middle)
				} else {
					centres = append(centres, middle)
				}
			}
			c.view.Add(seen, c.onArm[word]&bit != 0)
		}
	})
	return centres, detected, valid
}

// look adds the view to what has been seen. It starts afresh after a doubt, a long silence or a jump of the clock.
func (c *cloud) look(then *sighting, occupied, detected []geom.Vec3) sight.Unseen {
	stamp, doubts := c.message.Header.Stamp.Duration(), c.doubts.Load()
	scene := sight.Scene{Elapsed: (stamp - c.spaceStamp).Abs(), Body: then.body, Posture: then.posture, Occupied: occupied, Detected: detected}
	if c.space == nil || doubts != c.spaceDoubts || scene.Elapsed > c.memory+c.settings.MaxAge.Duration() {
		c.space = sight.NewSpace(sight.Settings{
			Reach: then.body.Reach(), Cell: c.settings.Voxel, Memory: c.memory, BlindMargin: c.settings.BlindMargin, Clear: boxes(c.settings.Clear),
		})
	}
	for i := range then.objects {
		if o := &then.objects[i]; o.Graspable && !o.risky() && !then.carries(o) {
			scene.Graspable = append(scene.Graspable, o.Box)
		}
	}
	c.spaceStamp, c.spaceDoubts = stamp, doubts
	return c.space.Update(&c.view, &scene)
}
