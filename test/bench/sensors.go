//go:build ros

package main

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"motionshield/internal/ros"
	"motionshield/pkg/msgs"
)

const cloudStep = 16 // bytes a point

// sensing publishes what a burger would in a room: scans and clouds at 10 Hz, and odometry at 20 Hz.
type sensing struct {
	scans, odometry, clouds *ros.Publisher

	scanMutex sync.Mutex
	ranges    []float32

	speed      atomic.Uint64 // the bits of what odometry reports
	withCloud  atomic.Bool
	cloudsSent atomic.Int64
}

func (s *sensing) advertiseSensors(node *ros.Node) error {
	s.ranges = room(360)
	s.scans = must(node.Advertise("scan", (&msgs.LaserScan{}).TypeName(), ros.QoS{}, 1))
	s.clouds = must(node.Advertise("points", (&msgs.PointCloud2{}).TypeName(), ros.QoS{}, 1))
	s.odometry = must(node.Advertise("odom", (&msgs.Odometry{}).TypeName(), ros.QoS{Reliable: true}, 1))
	return mount(node, transform("base_footprint", "base_scan", msgs.Vector3{X: -0.032, Z: 0.182}, 0),
		transform("base_footprint", "camera", msgs.Vector3{X: 0.03, Z: 0.15}, 0))
}

func mount(node *ros.Node, sensors ...msgs.TransformStamped) error {
	mounts := &msgs.TFMessage{Transforms: sensors}
	return must(node.Advertise("/tf_static", mounts.TypeName(), ros.QoS{Reliable: true, Latched: true}, 1)).Publish(mounts)
}

func (s *sensing) sensors() (tasks []func(context.Context) error) {
	cloud := depthImage(600, 500, corridorDepth)
	every := func(period time.Duration, publish func() error) {
		// A little off the period, so that sensors and commands meet in every phase.
		period += time.Duration(len(tasks)+1) * 137 * time.Microsecond
		tasks = append(tasks, func(ctx context.Context) error { return ros.Every(ctx, period, publish) })
	}
	every(100*time.Millisecond, func() error { s.scan(nil); return nil })
	every(50*time.Millisecond, func() error {
		odometry := msgs.Odometry{Header: header("odom"), ChildFrameID: "base_footprint"}
		odometry.Pose.Pose.Orientation.W, odometry.Twist.Twist.Linear.X = 1, math.Float64frombits(s.speed.Load())
		return s.odometry.Publish(&odometry)
	})
	every(100*time.Millisecond, func() error {
		if !s.withCloud.Load() {
			return nil
		}
		defer s.cloudsSent.Add(1)
		cloud.Header = header("camera")
		return s.clouds.Publish(cloud)
	})
	return tasks
}

// runCamera is a depth camera's driver in a process of its own, at 30 Hz.
func runCamera(ctx context.Context, node *ros.Node) error {
	cloud := depthImage(600, 500, corridorDepth)
	clouds := must(node.Advertise("points", cloud.TypeName(), ros.QoS{Reliable: true}, 1))
	return ros.Every(ctx, time.Second/30, func() error {
		cloud.Header = header("camera")
		return clouds.Publish(cloud)
	})
}

// scan publishes at once, and returns when. Ranges, if given, stay for later scans.
func (s *sensing) scan(ranges []float32) time.Time {
	s.scanMutex.Lock()
	defer s.scanMutex.Unlock()
	if ranges != nil {
		s.ranges = ranges
	}
	sent := time.Now()
	must(0, s.scans.Publish(laserScan(s.ranges)))
	return sent
}

func laserScan(ranges []float32) *msgs.LaserScan {
	step := 2 * math.Pi / float32(len(ranges))
	return &msgs.LaserScan{Header: header("base_scan"), AngleMax: 2*math.Pi - step, AngleIncrement: step, RangeMin: 0.12, RangeMax: 3.5, Ranges: ranges}
}

func transform(parent, child string, at msgs.Vector3, yaw float64) msgs.TransformStamped {
	return msgs.TransformStamped{Header: header(parent), ChildFrameID: child, Transform: msgs.Transform{Translation: at, Rotation: msgs.Yaw(yaw)}}
}

func header(frame string) msgs.Header {
	return msgs.Header{Stamp: msgs.TimeOf(time.Duration(time.Now().UnixNano())), FrameID: frame}
}

// room is a corridor 1 m wide and 5 m long, so that every beam is a hit.
func room(beams int) []float32 {
	ranges := make([]float32, beams)
	for i := range ranges {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(beams))
		ranges[i] = float32(min(2.5/math.Abs(cos), 0.5/math.Abs(sin)))
	}
	return ranges
}

// blocked puts something against the robot's nose.
func blocked(ranges []float32) []float32 {
	ranges = slices.Clone(ranges)
	for i := range len(ranges) / 36 {
		ranges[i], ranges[len(ranges)-1-i] = float32(math.Inf(-1)), float32(math.Inf(-1))
	}
	return ranges
}

// corridorDepth is the same corridor and its floor, along a ray of a camera 0.15 m up.
func corridorDepth(left, up float64) float64 {
	return min(2.5, 0.5/math.Abs(left), 0.15/max(-up, 0.001))
}

func depthImage(width, height int, depthAlong func(left, up float64) float64) *msgs.PointCloud2 {
	cloud := &msgs.PointCloud2{Height: uint32(height), Width: uint32(width), PointStep: cloudStep, RowStep: uint32(cloudStep * width)}
	for i, name := range []string{"x", "y", "z"} {
		cloud.Fields = append(cloud.Fields, msgs.PointField{Name: name, Offset: uint32(4 * i), Datatype: msgs.PointFieldFloat32, Count: 1})
	}
	for i := range width * height {
		left, up := 0.9-1.8*float64(i%width)/float64(width), 0.55-1.1*float64(i/width)/float64(height)
		depth := depthAlong(left, up)
		for _, value := range []float64{depth, depth * left, depth * up, 0} {
			cloud.Data = binary.LittleEndian.AppendUint32(cloud.Data, math.Float32bits(float32(value)))
		}
	}
	return cloud
}
