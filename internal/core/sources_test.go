package core_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/shareddata"
	"motionshield/pkg/msgs"
)

const camera = "  - {name: camera, type: cloud, topic: points, min_height: 0.05, max_height: 0.5, field_of_view: 1.5}"

// withCamera adds a depth camera 0.3 m up in an optical frame: z ahead, x to the right, y down.
func withCamera(tb testing.TB, edits ...string) *rig {
	r := newRig(tb, append([]string{"", camera}, edits...)...)
	r.mount("base_footprint", "camera_optical_frame", msgs.Vector3{X: 0.03, Z: 0.3}, msgs.Quaternion{X: -0.5, Y: 0.5, Z: -0.5, W: 0.5})
	return r
}

type layout struct {
	datatype  uint8
	size      int
	order     binary.ByteOrder
	offsets   [3]int
	step, pad int // bytes to a point, and after each row
}

func usual() layout {
	return layout{msgs.PointFieldFloat32, 4, binary.LittleEndian, [3]int{0, 4, 8}, 16, 0}
}

// cloud encodes points of the base frame as the camera sees them, in two rows.
func (r *rig) cloud(l layout, points [][3]float64) *msgs.PointCloud2 {
	width := len(points) / 2
	m := &msgs.PointCloud2{
		Header: r.header("camera_optical_frame"), Height: 2, Width: uint32(width), IsBigendian: l.order == binary.BigEndian,
		PointStep: uint32(l.step), RowStep: uint32(width*l.step + l.pad), Data: make([]byte, 2*(width*l.step+l.pad)),
	}
	for axis, name := range []string{"x", "y", "z"} {
		m.Fields = append(m.Fields, msgs.PointField{Name: name, Offset: uint32(l.offsets[axis]), Datatype: l.datatype, Count: 1})
	}
	for i, p := range points[:2*width] {
		for axis, value := range []float64{-p[1], 0.3 - p[2], p[0] - 0.03} {
			at := m.Data[i*l.step+i/width*l.pad+l.offsets[axis]:]
			if l.size == 4 {
				l.order.PutUint32(at, math.Float32bits(float32(value)))
			} else {
				l.order.PutUint64(at, math.Float64bits(value))
			}
		}
	}
	return m
}

// floor is what the camera sees of an empty floor, with some failed pixels, and of a box's face if it has a height.
func floor(boxAt, boxFrom, boxTo float64) (points [][3]float64) {
	for angle := -0.7; angle < 0.7; angle += 0.01 {
		if boxTo > 0 && math.Abs(angle) < 0.1 {
			points = append(points, [3]float64{boxAt, boxAt * angle, boxFrom}, [3]float64{boxAt, boxAt * angle, boxTo})
		}
		for distance := 0.5; distance < 3; distance += 0.5 {
			points = append(points, [3]float64{0.03 + distance*math.Cos(angle), distance * math.Sin(angle), 0.01})
		}
		points = append(points, [3]float64{math.NaN(), 0, 0}, [3]float64{inf, inf, 0.2}, [3]float64{0.03, 0, 0.3})
	}
	return points
}

func TestCloudHeightBandIsInTheBaseFrame(t *testing.T) {
	for name, l := range map[string]layout{
		"usual":      usual(),
		"unaligned":  {msgs.PointFieldFloat32, 4, binary.LittleEndian, [3]int{3, 7, 11}, 26, 5},
		"big-endian": {msgs.PointFieldFloat32, 4, binary.BigEndian, [3]int{8, 0, 4}, 12, 0},
		"doubles":    {msgs.PointFieldFloat64, 8, binary.LittleEndian, [3]int{0, 16, 8}, 24, 8},
	} {
		for _, c := range []struct{ from, to, clearance float64 }{{0.1, 0.4, 0.955}, {0.01, 0.04, 2}, {0.52, 0.9, 2}} {
			r := withCamera(t)
			r.send("points", r.cloud(l, floor(1, c.from, c.to)))
			assert.InDelta(t, c.clearance, r.core.World().Clearance(), 0.007, name)
			assert.Equal(t, 0.2, r.ask(0.2, 0), name)
		}
		r := withCamera(t)
		r.send("points", r.cloud(l, floor(0.06, 0.1, 0.4)))
		r.ask(0.2, 0)
		r.requireStopped("stopping_distance")
	}
}

func TestCloudDoesNotShowTheRobotToItself(t *testing.T) {
	r := withCamera(t)
	r.send("points", r.cloud(usual(), floor(0.035, 0.1, 0.2)))
	assert.Equal(t, 0.2, r.ask(0.2, 0))
}

// look casts the rays of a camera that sees slopes of ±0.3 and nothing within 0.25 m. It faces a wall 3 m off,
// and a box 20 cm wide and deep if that has a height.
func (r *rig) look(boxAt, boxHeight float64) (points [][3]float64) {
	for up := 0.3; up >= -0.3; up -= 0.015 {
		for left := -0.7; left < 0.7; left += 0.01 {
			depth, face := min(3, 0.3/max(1e-9, -up)), boxAt-r.x-0.03
			if top := (0.3 - boxHeight) / -up; up < 0 && top > face && top < face+0.2 {
				face = top
			}
			if boxHeight > 0 && face > 0 && face < depth && math.Abs(left*face) < 0.1 && 0.3+up*face <= boxHeight+1e-9 {
				depth = face
			}
			if depth > 0.25 {
				points = append(points, [3]float64{0.03 + depth, depth * left, 0.3 + depth*up})
			}
		}
	}
	return points
}

func TestLowBoxIsRememberedUnderTheCamerasView(t *testing.T) {
	r := withCamera(t)
	r.each = func() { r.send("points", r.cloud(usual(), r.look(1.5, 0.1))) }
	r.drive(50, 0.2, func() {})
	r.measured = msgs.Twist{}
	r.run(11 * time.Second)
	r.drive(50, 0.2, func() { require.Less(t, r.x+0.038, 1.5) })
	r.requireStopped("stopping_distance")
	assert.Greater(t, r.x, 1.4)
}

func TestCameraSeesThatWhatItStoppedAtHasGone(t *testing.T) {
	r, height := withCamera(t), 1.7
	r.each = func() { r.send("points", r.cloud(usual(), r.look(1, height))) }
	r.drive(70, 0.2, func() { require.Less(t, r.x+0.038, 1.0) })
	r.run(11*time.Second, 0.2, 0)
	require.Zero(t, r.out)
	height = 0
	r.drive(10, 0.2, func() {})
	require.Less(t, r.x+0.038, 1.0, "its sides are out of view from here")
	r.drive(20, -0.15, func() {})
	r.drive(50, 0.2, func() {})
	assert.Greater(t, r.x, 1.3, r.why())
}

func TestMalformedCloudMarksItsSourceBad(t *testing.T) {
	for want, change := range map[string]func(*msgs.PointCloud2){
		"has no field z":     func(m *msgs.PointCloud2) { m.Fields = m.Fields[:2] },
		"outside the point":  func(m *msgs.PointCloud2) { m.Fields[0].Offset = math.MaxUint32 },
		"of unknown type":    func(m *msgs.PointCloud2) { m.Fields[1].Datatype = 9 },
		"too few":            func(m *msgs.PointCloud2) { m.Data = m.Data[:100] },
		"the limit is":       func(m *msgs.PointCloud2) { m.Width, m.Height = math.MaxUint32, math.MaxUint32 },
		"has no valid point": func(m *msgs.PointCloud2) { m.Width, m.Height = 0, math.MaxUint32 },
		"cannot be placed":   func(m *msgs.PointCloud2) { m.Header.FrameID = "nowhere" },
	} {
		r := withCamera(t)
		m := r.cloud(usual(), floor(0, 0, 0))
		r.send("points", m)
		require.Equal(t, 0.2, r.ask(0.2, 0))
		change(m)
		r.send("points", m)
		assert.Zero(t, r.out)
		assert.Contains(t, r.why(), want)
	}
}

func TestRealCloud(t *testing.T) {
	cdr, err := os.ReadFile(shareddata.Path(t, "ros", "cdr", "pointcloud2_lidar.cdr"))
	require.NoError(t, err)
	var m msgs.PointCloud2
	require.NoError(t, msgs.Unmarshal(cdr, &m))
	r := newRig(t, "", camera, ", field_of_view: 1.5", "", "max_height: 0.5", "max_height: 1.5",
		"", "zones: [{name: far, type: slow, radius: 8, ratio: 1}]") // keeps returns out to 8 m
	r.ranges = all(inf)
	r.sense()
	r.mount("base_footprint", "lidar_link", msgs.Vector3{Z: 1}, msgs.Yaw(0))
	m.Header.Stamp = msgs.TimeOf(r.now.ROS)
	r.send("points", &m)

	// The oracle reads the documented layout: 64,000 points of 26 bytes.
	var inBand [][2]float64
	for i := range 64000 {
		value := func(offset int) float64 {
			return float64(math.Float32frombits(binary.LittleEndian.Uint32(m.Data[26*i+offset:])))
		}
		if x, y, z := value(0), value(4), value(8); z+1 >= 0.05 && z+1 <= 1.5 && (x < -0.09 || x > 0.038 || math.Abs(y) > 0.07) {
			inBand = append(inBand, [2]float64{x, y})
		}
	}
	obstacles := r.core.World().Obstacles.All
	require.Greater(t, len(obstacles), 50)
	nearestReal, nearestKept := inf, inf
	for _, kept := range obstacles {
		gap := inf
		for _, p := range inBand {
			gap, nearestReal = min(gap, math.Hypot(p[0]-kept.X, p[1]-kept.Y)), min(nearestReal, math.Hypot(p[0], p[1]))
		}
		assert.Less(t, gap, 0.05+0.009*kept.Len(), "every obstacle is a real point, to a cell and half a beam")
		nearestKept = min(nearestKept, kept.Len())
	}
	assert.InDelta(t, nearestReal, nearestKept, 0.05)
}

// BenchmarkCloud reduces a depth image of a room, whose side walls, a box and the floor are within 2 m.
func BenchmarkCloud(b *testing.B) {
	for _, count := range []int{30_000, 300_000, 3_000_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			r, side := withCamera(b, "max_height: 0.5", "max_height: 2"), int(math.Sqrt(float64(count)))+1
			var points [][3]float64
			for i := range count {
				left, up := 1.6*(float64(i%side)/float64(side)-0.5), 1.2*(0.5-float64(i/side)/float64(side))
				depth := min(1.8, 0.9/math.Abs(left), 0.3/max(1e-9, -up))
				points = append(points, [3]float64{0.03 + depth, depth * left, 0.3 + depth*up})
			}
			cdr, reduce := msgs.Append(nil, r.cloud(usual(), points)), r.inputs["points"].Reduce
			for b.Loop() {
				reduce(cdr)(r.now)
			}
			require.Equal(b, 0.2, r.ask(0.2, 0), r.why())
		})
	}
}

func TestRange(t *testing.T) {
	for name, c := range map[string]struct {
		view, low, high, reading float64
		jazzy, moves             bool
	}{
		"far":                {0.5, 0.02, 2, 1.5, false, true},
		"far, Jazzy":         {0.5, 0.02, 2, 1.5, true, true},
		"beyond its maximum": {0.5, 0.02, 2, 2.5, false, true},
		"near":               {0.5, 0.01, 2, 0.015, false, false},
		"near, Jazzy":        {0.5, 0.01, 2, 0.015, true, false},
		"too close":          {0.5, 0.2, 2, -inf, false, false},
		"at its minimum":     {0.5, 0.2, 2, 0.2, false, false},
		"just above it":      {0.5, 0.2, 2, 0.21, false, true},
		"failed":             {0.5, 0.02, 2, math.NaN(), false, false},
		"binary, clear":      {0.1, 0.1, 0.1, inf, false, true},
		"binary, detected":   {0.1, 0.1, 0.1, -inf, false, false},
		"absurd cone":        {1e9, 0.02, 2, 1.5, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "", "  - {name: sonar, type: range, topic: sonar}")
			r.mount("base_footprint", "sonar", msgs.Vector3{X: 0.038}, msgs.Yaw(0))
			m := msgs.Range{FieldOfView: float32(c.view), MinRange: float32(c.low), MaxRange: float32(c.high), Range: float32(c.reading), HasVariance: c.jazzy}
			r.each = func() { m.Header = r.header("sonar"); r.send("sonar", &m) }
			assert.Equal(t, c.moves, r.settled(0.2, 0) > 0, r.why())
			if m.Range = float32(inf); c.view < 1 {
				assert.Equal(t, 0.2, r.settled(0.2, 0), "it recovers")
			}
		})
	}
}

func TestOccupancyGrid(t *testing.T) {
	for value, rule := range map[int8]string{0: "", 64: "", 100: "stopping_distance", -1: "unseen_space"} {
		r := coldRig(t, "type: scan", "type: grid", "min_range: 0.12", "", "no_return_range: 0.5", "")
		m := &msgs.OccupancyGrid{Data: make([]int8, 40*40)}
		m.Info = msgs.MapMetaData{Resolution: 0.05, Width: 40, Height: 40, Origin: msgs.Pose{Position: msgs.Point{X: 6, Y: -1}, Orientation: msgs.Yaw(math.Pi / 2)}}
		for i := range 40 * 16 { // the grid is turned a quarter, so its first 16 rows lie from x = 6 down to 5.2
			m.Data[i] = value
		}
		r.x, r.ranges, r.each = 5, nil, func() { m.Header = r.header("odom"); r.send("scan", m) }
		for range 30 {
			r.run(100 * ms)
			r.x += 0.1 * r.ask(0.2, 0)
		}
		if rule == "" {
			assert.Equal(t, 0.2, r.out.Linear.X)
			continue
		}
		r.requireStopped(rule)
		assert.InDelta(t, 5.2-0.038-0.01, r.x, 0.012)
		assert.Negative(t, r.settled(-0.2, 0))
	}
}

func TestOnlyTheLethalCellsOfACostmapBlock(t *testing.T) {
	for value, moves := range map[int8]bool{99: true, 100: false} {
		r := newRig(t, "", "  - {name: grid, type: grid, topic: grid, occupied: 100}")
		m := &msgs.OccupancyGrid{Data: make([]int8, 40*40)}
		m.Info = msgs.MapMetaData{Resolution: 0.05, Width: 40, Height: 40, Origin: msgs.Pose{Position: msgs.Point{X: -1, Y: -1}, Orientation: msgs.Yaw(0)}}
		m.Data[20*40+21] = value // 5 cm ahead of the axle
		r.each = func() { m.Header = r.header("odom"); r.send("grid", m) }
		assert.Equal(t, moves, r.settled(0.2, 0) > 0, r.why())
	}
}

func TestUnusableGrid(t *testing.T) {
	for want, c := range map[string]struct {
		resolution float32
		cell       func(x, y int) bool
	}{
		"occupied: 100":     {0.05, func(int, int) bool { return true }},
		"the limit is":      {0.002, func(int, int) bool { return false }},
		"points of outline": {0.01, func(x, y int) bool { return (x+y)%2 == 0 && x > 10 }},
	} {
		r := newRig(t, "", "  - {name: grid, type: grid, topic: grid}")
		m := &msgs.OccupancyGrid{Header: r.header("odom"), Data: make([]int8, 500*500)}
		m.Info = msgs.MapMetaData{Resolution: c.resolution, Width: 500, Height: 500, Origin: msgs.Pose{Position: msgs.Point{X: -0.05, Y: -0.9}, Orientation: msgs.Yaw(0)}}
		for i := range m.Data {
			if c.cell(i%500, i/500) {
				m.Data[i] = 100
			}
		}
		r.send("grid", m)
		assert.Zero(t, r.ask(0.2, 0))
		assert.Contains(t, r.why(), want)
	}
}

func TestSensorWhoseTransformLapses(t *testing.T) {
	r := coldRig(t)
	r.each = func() {
		r.send("/tf", &msgs.TFMessage{Transforms: []msgs.TransformStamped{
			{Header: r.header("base_footprint"), ChildFrameID: "base_scan", Transform: msgs.Transform{Rotation: msgs.Yaw(0)}},
		}})
	}
	require.Equal(t, 0.2, r.settled(0.2, 0))
	r.each = nil
	r.run(2200*ms, 0.2, 0)
	r.requireStopped("transform_missing")
}

func TestDockingMaskIsSmallSlowAndBrief(t *testing.T) {
	r := newRig(t, "", "docking: {duration: 5}")
	r.ranges = ahead(0.3, -inf)
	require.Zero(t, r.settled(0.2, 0))
	dock := func(x float64) {
		r.send("~/dock", &msgs.PoseStamped{Header: r.header("base_footprint"), Pose: msgs.Pose{Position: msgs.Point{X: x}}})
	}
	dock(0.5)
	assert.Zero(t, r.settled(0.2, 0), "the obstacle is outside the mask")
	dock(0.15)
	assert.InDelta(t, 0.05, r.settled(0.2, 0), 1e-9)
	r.run(4500*ms, 0.2, 0)
	r.requireStopped("stopping_distance")
}
