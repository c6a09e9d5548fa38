package campaign

import (
	"encoding/binary"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/sim"
	"motionshield/pkg/msgs"
)

// camera is a level depth camera of 87 by 58 degrees, over the base's origin. Every obstacle is equally tall.
type camera struct {
	height, tall float64
	cloud        msgs.PointCloud2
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

func (c *camera) shoot(rig *sim.Rig) {
	const columns, rows, nearest, furthest = 212, 40, 0.2, 6
	data, world := c.cloud.Data[:0], rig.World.Within(rig.Pose.At, furthest)
	for column := range columns {
		along := geom.Unit((float64(column)/(columns-1) - 0.5) * 1.52)
		wall := cast(world, rig.Pose.At, along.Rotate(rig.Pose.Heading))
		for row := range rows {
			slope, distance := math.Tan((float64(row)/(rows-1)-0.5)*1.01), math.Inf(1)
			if slope < 0 {
				distance = -c.height / slope
			}
			if z := c.height + slope*wall; z >= 0 && z <= c.tall {
				distance = wall
			}
			if distance < nearest || distance > furthest {
				distance = math.NaN()
			}
			for _, value := range []float64{along.X * distance, along.Y * distance, slope * distance} {
				data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(value)))
			}
		}
	}
	header := msgs.Header{Stamp: msgs.TimeOf(rig.Now().ROS), FrameID: "camera"}
	c.cloud = msgs.PointCloud2{Header: header, Width: rows, Height: columns, PointStep: 12, RowStep: 12 * rows, Data: data}
	for axis, name := range []string{"x", "y", "z"} {
		c.cloud.Fields = append(c.cloud.Fields, msgs.PointField{Name: name, Offset: 4 * uint32(axis), Datatype: msgs.PointFieldFloat32, Count: 1})
	}
	rig.Send(sim.StaticTransformTopic, &msgs.TFMessage{Transforms: []msgs.TransformStamped{{
		Header: msgs.Header{FrameID: rig.Frame}, ChildFrameID: "camera",
		Transform: msgs.Transform{Translation: msgs.Vector3{Z: c.height}, Rotation: msgs.Quaternion{W: 1}},
	}}})
	rig.Send("points", &c.cloud)
}

func TestADepthCameraAloneKeepsTheBaseOffObstacles(t *testing.T) {
	driven := 0.0
	eachEpisode(t, alone, func(e *Episode) {
		eye := camera{height: 0.2, tall: 1}
		e.refit(t, "sources: [{name: camera, type: cloud, topic: points, max_age: 0.3, field_of_view: 1.52}]")
		outcome, err := e.Play(Shield, func(rig *sim.Rig, _ geom.Velocity) {
			if driven += rig.Velocity.Speed() * sim.ProposalPeriod.Seconds(); rig.Time%(100*time.Millisecond) == 0 {
				eye.shoot(rig)
			}
		})
		require.NoError(t, err)
		assert.False(t, outcome.Failed(), e.Kind)
	})
	assert.Greater(t, driven, 0.5*float64(*episodesEach))
}
