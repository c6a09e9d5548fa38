//go:build ros

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"motionshield/internal/ros"
	"motionshield/pkg/msgs"
)

// scenes gives each topic its usual size or rate, and then ten times that.
var scenes = []struct {
	title string
	sizes []int
	set   func(s *stage, size int)
}{
	{"commands at %d Hz", []int{20, 200, 2000}, func(s *stage, hertz int) { s.commandPeriod = time.Second / time.Duration(hertz) }},
	{"stamped commands at %d Hz", []int{20, 200}, stampedCommands},
	{"%d more inputs at 20 Hz", []int{3, 30}, moreInputs},
	{"a cluttered scan of %d beams", []int{720, 7200}, func(s *stage, beams int) { clutteredScans(s, beams, 10) }},
	{"a cluttered scan at %d Hz", []int{100}, func(s *stage, hertz int) { clutteredScans(s, 720, hertz) }},
	{"a noisy cloud of %d points", []int{76_800, 768_000}, noisyClouds},
	{"%d range sensors at 20 Hz", []int{6, 60}, rangeSensors},
	{"a grid of %d cells at 5 Hz", []int{14_400, 144_400}, grids},
	{"%d people at 15 Hz", []int{5, 50}, people},
	{"%d zones", []int{20, 200}, zones},
	{"12 transforms at %d Hz", []int{100, 1000}, transforms},
	{"a lock at %d Hz", []int{10, 100}, lock},
	{"the e-stop at %d Hz", []int{10, 100}, eStop},
	{"%d subscribers of decisions", []int{1, 10}, listeners("shield/decision", &msgs.String{})},
	{"%d subscribers of markers", []int{1, 10}, listeners("shield/markers", &msgs.MarkerArray{})},
	{"%d subscribers of diagnostics", []int{1, 10}, listeners("/diagnostics", &msgs.DiagnosticArray{})},
}

func stampedCommands(s *stage, hertz int) {
	s.commandPeriod = time.Second / time.Duration(hertz)
	s.profile["inputs"] = parse("[{name: planner, topic: stamped, type: TwistStamped}]")
	s.planner = planner{must(s.peer.Advertise("stamped", (&msgs.TwistStamped{}).TypeName(), ros.QoS{Reliable: true}, 1)), func(speed float64) msgs.Message {
		return &msgs.TwistStamped{Header: header("base_footprint"), Twist: msgs.Twist{Linear: msgs.Vector3{X: speed}}}
	}}
}

// moreInputs come after the planner, and so lose to it.
func moreInputs(s *stage, count int) {
	for i := range count {
		topic := fmt.Sprint("input", i)
		s.profile.add("inputs", "{name: %s, topic: %[1]s}", topic)
		s.stream(topic, 20, func(random *rand.Rand, _ bool) msgs.Message { return plainCommand(0.1 * random.Float64()) })
	}
}

// clutteredScans is a second lidar, which sees posts along the walls, has 1 cm of noise and drops a beam in fifty.
func clutteredScans(s *stage, beams, hertz int) {
	s.profile.add("sources", "{name: cluttered, topic: cluttered, min_range: 0.12, max_range: 3.5}")
	posts := room(beams)
	for range 25 {
		first, distance := s.random.IntN(beams), float32(0.7+0.3*s.random.Float64())
		for i := first; i < first+beams/100; i++ {
			posts[i%beams] = max(0.35, posts[i%beams]*distance)
		}
	}
	s.hazard = s.stream("cluttered", hertz, func(random *rand.Rand, hazard bool) msgs.Message {
		ranges := make([]float32, beams)
		for i := range ranges {
			if random.IntN(50) > 0 {
				ranges[i] = posts[i] + float32(0.01*random.NormFloat64())
			}
		}
		if hazard {
			ranges = blocked(ranges)
		}
		return laserScan(ranges)
	})
}

func noisyClouds(s *stage, points int) {
	s.profile.add("sources", cameraSource, "noisy")
	image := func(hazard bool) *msgs.PointCloud2 {
		return depthImage(points/240, 240, func(left, up float64) float64 {
			switch {
			case s.random.IntN(20) == 0:
				return math.NaN()
			case hazard && math.Abs(left) < 0.3:
				return 0.02
			}
			return corridorDepth(left, up) * (1 + 0.01*s.random.NormFloat64())
		})
	}
	images := map[bool]*msgs.PointCloud2{false: image(false), true: image(true)}
	s.hazard = s.stream("noisy", 10, func(_ *rand.Rand, hazard bool) msgs.Message {
		images[hazard].Header = header("camera")
		return images[hazard]
	})
}

// rangeSensors ring the body. The one that looks ahead has the hazard.
func rangeSensors(s *stage, count int) {
	var mounts []msgs.TransformStamped
	for i := count - 1; i >= 0; i-- {
		name, yaw := fmt.Sprint("sonar", i), 2*math.Pi*float64(i)/float64(count)
		mounts = append(mounts, transform("base_footprint", name, msgs.Vector3{X: 0.03 * math.Cos(yaw), Y: 0.03 * math.Sin(yaw), Z: 0.1}, yaw))
		s.profile.add("sources", "{name: %s, type: range, topic: %[1]s}", name)
		s.hazard = s.stream(name, 20, func(random *rand.Rand, hazard bool) msgs.Message {
			reading := &msgs.Range{Header: header(name), FieldOfView: 0.4, MinRange: 0.01, MaxRange: 3, Range: 0.02, HasVariance: true}
			if !hazard {
				reading.Range = room(count)[i] + 0.02*random.Float32()
			}
			return reading
		})
	}
	must(0, mount(s.peer, mounts...))
}

// grids are costmaps of 5 cm cells around the robot, with specks that move beyond the corridor.
func grids(s *stage, cells int) {
	const resolution = 0.05
	side := int(math.Sqrt(float64(cells)))
	s.profile.add("sources", "{name: costmap, type: grid, topic: costmap}")
	s.hazard = s.stream("costmap", 5, func(random *rand.Rand, hazard bool) msgs.Message {
		corner := -resolution * float64(side/2)
		grid := &msgs.OccupancyGrid{Header: header("odom"), Data: make([]int8, side*side), Info: msgs.MapMetaData{
			Resolution: resolution, Width: uint32(side), Height: uint32(side),
			Origin: msgs.Pose{Position: msgs.Point{X: corner, Y: corner}, Orientation: msgs.Quaternion{W: 1}},
		}}
		for range cells / 30 {
			if cell := random.IntN(side * side); math.Abs(float64(cell/side-side/2))*resolution > 0.5 {
				grid.Data[cell] = 100
			}
		}
		if hazard {
			grid.Data[side/2*side+side/2+1] = 100
		}
		return grid
	})
}

func people(s *stage, count int) {
	s.profile["people"] = parse("{topic: people}")
	s.hazard = s.stream("people", 15, func(random *rand.Rand, hazard bool) msgs.Message {
		seen := &msgs.Detection3DArray{Header: header("odom")}
		for i := range count {
			distance, bearing := 4+0.1*float64(i)+0.05*random.Float64(), float64(i)
			if hazard && i == 0 {
				distance = 0.5
			}
			at := msgs.Pose{Position: msgs.Point{X: distance * math.Cos(bearing), Y: distance * math.Sin(bearing)}, Orientation: msgs.Quaternion{W: 1}}
			seen.Detections = append(seen.Detections, msgs.Detection3D{
				Header: seen.Header, ID: fmt.Sprint(i), Bbox: msgs.BoundingBox3D{Center: at, Size: msgs.Vector3{X: 0.5, Y: 0.5, Z: 1.7}},
				Results: []msgs.ObjectHypothesisWithPose{{Hypothesis: msgs.ObjectHypothesis{ClassID: "person", Score: 0.9}, Pose: msgs.PoseWithCovariance{Pose: at}}},
			})
		}
		return seen
	})
}

// zones lie beside the corridor, and one across it, to whose edge the localiser's hazard moves the robot.
func zones(s *stage, count int) {
	const square = "{name: zone%d, %s, polygon: [[%[3]f, %[4]f], [%[5]f, %[4]f], [%[5]f, %[6]f], [%[3]f, %[6]f]]}"
	s.profile.add("zones", square, 0, "type: keep_out", 2.0, -0.5, 3.0, 0.5)
	for i := 1; i < count; i++ {
		x, y := 40*s.random.Float64()-20, 0.5+20*s.random.Float64()
		s.profile.add("zones", square, i, []string{"type: keep_out", "type: speed, max_speed: 0.1"}[i%2], x, y, x+1, y+2)
	}
	s.hazard = s.stream("/tf", 20, func(random *rand.Rand, hazard bool) msgs.Message {
		at := msgs.Vector3{X: 0.01 * random.Float64()}
		if hazard {
			at.X = 1.95
		}
		return &msgs.TFMessage{Transforms: []msgs.TransformStamped{transform("map", "odom", at, 0)}}
	})
}

func transforms(s *stage, hertz int) {
	s.stream("/tf", hertz, func(random *rand.Rand, _ bool) msgs.Message {
		joints := &msgs.TFMessage{}
		for i := range 12 {
			joints.Transforms = append(joints.Transforms, transform("base_footprint", fmt.Sprint("link", i), msgs.Vector3{Z: 0.1}, random.Float64()))
		}
		return joints
	})
}

func pressed(_ *rand.Rand, hazard bool) msgs.Message { return &msgs.Bool{Data: hazard} }

func lock(s *stage, hertz int) {
	s.profile.add("locks", "{name: pause, topic: pause}")
	s.hazard = s.stream("pause", hertz, pressed)
}

func eStop(s *stage, hertz int) {
	button, reset := s.stream("shield/estop", hertz, pressed), s.caller("shield/reset", &msgs.TriggerRequest{})
	s.hazard = func(raised bool) time.Time {
		sent := button(raised)
		if !raised {
			time.Sleep(plannerPeriod) // a press that is still on its way would latch again
			reset()
		}
		return sent
	}
}

func listeners(topic string, message msgs.Message) func(*stage, int) {
	return func(s *stage, count int) {
		loop := must(s.peer.NewLoop())
		for range count {
			must(loop.Subscribe(topic, message.TypeName(), ros.Plain, 10, func([]byte) {}))
		}
	}
}
