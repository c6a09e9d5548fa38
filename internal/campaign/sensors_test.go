package campaign

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
	"motionshield/internal/sim"
	"motionshield/pkg/msgs"
)

// sensor is one that the simulator lacks. It reports at 10 Hz.
type sensor interface {
	sources() string
	report(rig *sim.Rig)
}

func report(rig *sim.Rig, sensors []sensor) {
	for _, s := range sensors {
		if rig.Time%(100*time.Millisecond) == 0 {
			s.report(rig)
		}
	}
}

// playWith plays an episode with sensors beside its lidar or in its place, and says how far the base drove.
func (e *Episode) playWith(t *testing.T, lidar bool, sensors ...sensor) (outcome Outcome, driven float64) {
	sources := ""
	if lidar {
		sources = e.lidarSource() + ", "
	}
	for _, s := range sensors {
		sources += s.sources()
	}
	people := ""
	if e.Walkers > 0 {
		people = "people: {topic: people}"
	}
	e.refit(t, "sources: [%s]\n%s", sources, people)
	outcome, err := e.Play(Shield, func(rig *sim.Rig, _ geom.Velocity) {
		driven += rig.Velocity.Speed() * sim.ProposalPeriod.Seconds()
		report(rig, sensors)
	})
	require.NoError(t, err)
	return outcome, driven
}

// mount places a frame on the base, and returns the header of a message in it.
func mount(rig *sim.Rig, frame string, at geom.Vec3, turn msgs.Quaternion) msgs.Header {
	rig.Send(sim.StaticTransformTopic, &msgs.TFMessage{Transforms: []msgs.TransformStamped{{
		Header: msgs.Header{FrameID: rig.Frame}, ChildFrameID: frame,
		Transform: msgs.Transform{Translation: msgs.Vector3(at), Rotation: turn},
	}}})
	return msgs.Header{Stamp: msgs.TimeOf(rig.Now().ROS), FrameID: frame}
}

// around is what stands within a distance of the base, people included.
func around(rig *sim.Rig, distance float64) *sim.World {
	world := rig.World.Within(rig.Pose.At, distance)
	world.Posts = append(world.Posts, rig.Bodies...)
	return world
}

// cast is the distance along a ray to the nearest wall or post.
func cast(world *sim.World, from, along geom.Vec2) float64 {
	nearest := math.Inf(1)
	for _, wall := range world.Walls {
		a, span := wall.From.Sub(from), wall.To.Sub(wall.From)
		if distance, share := a.Cross(span)/along.Cross(span), a.Cross(along)/along.Cross(span); distance > 0 && share >= 0 && share <= 1 {
			nearest = min(nearest, distance)
		}
	}
	for _, post := range world.Posts {
		at := post.At.Sub(from)
		if ahead, inside := at.Dot(along), post.Radius*post.Radius-at.Cross(along)*at.Cross(along); ahead > 0 && inside > 0 {
			nearest = min(nearest, ahead-math.Sqrt(inside))
		}
	}
	return nearest
}

// camera is a depth camera of 87 by 58 degrees, on the base's x axis. Every obstacle is equally tall.
type camera struct {
	name         string // needed only for a second one
	height, tall float64
	underside    float64 // m; obstacles hang this far above the floor
	yaw          float64 // rad, to the left
	ahead        float64 // m, of the base's origin
	tilt         float64 // rad, downwards
	backdrop     float64 // m; if set, rays that pass over everything return from this far
	covered      bool
	inBase       bool   // a filter has moved its cloud to the base frame
	keys         string // more of its source
	cloud        msgs.PointCloud2
}

func (c *camera) sources() string {
	return fmt.Sprintf("{name: camera%s, type: cloud, topic: points%[1]s%s}, ", c.name, c.keys)
}

func (c *camera) report(rig *sim.Rig) {
	const columns, rows, nearest, furthest = 212, 40, 0.35, 6
	data, world, tilt := c.cloud.Data[:0], around(rig, furthest), geom.Unit(c.tilt)
	eye := rig.Pose.Apply(geom.Vec2{X: c.ahead})
	var slopes [rows]float64
	for row := range slopes {
		slopes[row] = math.Tan((float64(row)/(rows-1)-0.5)*1.01 - c.tilt)
	}
	for column := range columns {
		along := geom.Unit((float64(column)/(columns-1) - 0.5) * 1.52)
		wall := cast(world, eye, along.Rotate(geom.Unit(c.yaw)).Rotate(rig.Pose.Heading))
		for _, slope := range slopes {
			distance := cmp.Or(c.backdrop, math.Inf(1))
			if slope < 0 {
				distance = min(distance, -c.height/slope)
			}
			if z := c.height + slope*wall; z >= c.underside && z <= c.tall {
				distance = wall
			}
			if distance < nearest || distance > furthest || c.covered {
				distance = math.NaN()
			}
			side := geom.Vec2{X: along.X * distance, Y: slope * distance}
			if c.inBase {
				side = side.Add(geom.Vec2{X: c.ahead, Y: c.height})
			} else {
				side = side.Rotate(tilt)
			}
			for _, value := range []float64{side.X, along.Y * distance, side.Y} {
				data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(value)))
			}
		}
	}
	pitch, yaw := geom.Unit(c.tilt/2), geom.Unit(c.yaw/2)
	turn := msgs.Quaternion{X: -yaw.Y * pitch.Y, Y: yaw.X * pitch.Y, Z: yaw.Y * pitch.X, W: yaw.X * pitch.X}
	header := mount(rig, "camera"+c.name, geom.Vec3{X: c.ahead, Z: c.height}, turn)
	if c.inBase {
		header.FrameID = rig.Frame
	}
	c.cloud = msgs.PointCloud2{Header: header, Width: rows, Height: columns, PointStep: 12, RowStep: 12 * rows, Data: data}
	for axis, name := range []string{"x", "y", "z"} {
		c.cloud.Fields = append(c.cloud.Fields, msgs.PointField{Name: name, Offset: 4 * uint32(axis), Datatype: msgs.PointFieldFloat32, Count: 1})
	}
	rig.Send("points"+c.name, &c.cloud)
}

// sonars is a ring whose cones touch. Without an echo each reports its maximum, as many drivers do.
type sonars struct {
	count    int
	fitted   int // if set, only the first so many are there
	furthest float64
	rise     float64 // m; each sits this much higher than the last
	central  bool    // they all sit over the base's origin, not on its edge, and so leave no gap
}

func (s sonars) sources() (text string) {
	for i := range cmp.Or(s.fitted, s.count) {
		text += fmt.Sprintf("{name: sonar%d, type: range, topic: sonar%[1]d}, ", i)
	}
	return text
}

func (s sonars) report(rig *sim.Rig) {
	const rays = 30
	cone, world := 2*math.Pi/float64(s.count), around(rig, rig.Reach()+s.furthest)
	for i := range cmp.Or(s.fitted, s.count) {
		yaw, name := cone*float64(i), fmt.Sprint("sonar", i)
		at, echo := geom.Vec2{}, s.furthest
		for step := geom.Unit(yaw).Scale(0.005); !s.central && rig.Covers(at.Add(step)); {
			at = at.Add(step)
		}
		for ray := 0.0; ray <= rays; ray++ {
			echo = min(echo, cast(world, rig.Pose.Apply(at), geom.Unit(yaw+(ray/rays-0.5)*cone).Rotate(rig.Pose.Heading)))
		}
		header := mount(rig, name, geom.Vec3{X: at.X, Y: at.Y, Z: s.rise * float64(i)}, msgs.Yaw(yaw))
		rig.Send(name, &msgs.Range{Header: header, FieldOfView: float32(cone), MinRange: 0.02, MaxRange: float32(s.furthest), Range: float32(echo)})
	}
}

// costmap is a rolling window 3 m wide in the map frame, like Nav2's local one. It has no unknown cells.
type costmap struct{ keys string }

func (c costmap) sources() string {
	return "{name: costmap, type: grid, topic: costmap" + c.keys + "}, "
}

func (costmap) report(rig *sim.Rig) {
	const width, resolution = 3.0, 0.05
	snap := func(v float64) float64 { return math.Floor((v-width/2)/resolution) * resolution }
	cells := int(width / resolution)
	grid, err := gridmap.New(cells, cells, resolution, geom.NewPose2(snap(rig.Pose.At.X), snap(rig.Pose.At.Y), 0))
	if err != nil {
		panic(err)
	}
	mark := func(p geom.Vec2) {
		if x, y := grid.Cell(p); grid.Contains(x, y) {
			grid.Cells[y*cells+x] = gridmap.Occupied
		}
	}
	world := around(rig, width)
	for _, wall := range world.Walls {
		span := wall.To.Sub(wall.From)
		for share := 0.0; share <= 1; share += 0.005 / span.Len() {
			mark(wall.From.Add(span.Scale(share)))
		}
	}
	for _, post := range world.Posts {
		for angle := 0.0; angle < 2*math.Pi; angle += 0.2 {
			mark(post.At.Add(geom.Unit(angle).Scale(post.Radius)))
		}
	}
	message := grid.OccupancyGrid("map")
	message.Header.Stamp = msgs.TimeOf(rig.Now().ROS)
	rig.Send("costmap", message)
}

// highLidar looks over every obstacle, or over all but the posts.
type highLidar struct{ posts bool }

func (highLidar) sources() string { return "{name: high, topic: high}, " }

func (l highLidar) report(rig *sim.Rig) {
	world, step := &sim.World{}, 0.07
	if l.posts {
		world.Posts, step = rig.World.Posts, 0.01
	}
	planarLidar{name: "high", view: 2 * math.Pi, height: 1.5, step: step}.scan(rig, world)
}

// planarLidar sees every obstacle within its view.
type planarLidar struct {
	name              string
	view, yaw, height float64
	step              float64 // rad between beams; 0.02 unless set
}

func (l planarLidar) sources() string { return fmt.Sprintf("{name: %s, topic: %[1]s}, ", l.name) }

func (l planarLidar) report(rig *sim.Rig) { l.scan(rig, around(rig, 8)) }

func (l planarLidar) scan(rig *sim.Rig, world *sim.World) {
	step := cmp.Or(l.step, 0.02)
	scan := msgs.LaserScan{
		Header:   mount(rig, l.name, geom.Vec3{Z: l.height}, msgs.Yaw(l.yaw)),
		AngleMin: float32(-l.view / 2), AngleIncrement: float32(step), RangeMax: 100,
	}
	for angle := -l.view / 2; angle < l.view/2; angle += step {
		scan.Ranges = append(scan.Ranges, float32(cast(world, rig.Pose.At, geom.Unit(l.yaw+angle).Rotate(rig.Pose.Heading))))
	}
	rig.Send(l.name, &scan)
}
