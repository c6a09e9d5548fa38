package arm_test

import (
	"math"
	"slices"

	"motionshield/internal/geom"
	"motionshield/internal/solid"
	"motionshield/pkg/msgs"
)

// camera casts rays at the table, some upright boxes and the arm, with 90° of view across. The room's walls are 4 m off.
type camera struct {
	rig    *rig
	pose   geom.Pose3
	frame  string // of its clouds
	width  int
	boxes  []solid.Box
	blinds func(point geom.Vec3) bool // no return comes from where this is true
}

// film puts a camera at a place, looking at the middle of the cell, and sends five clouds a second.
func (r *rig) film(from geom.Vec3, boxes ...solid.Box) *camera {
	c := &camera{rig: r, frame: "camera", width: 120, boxes: boxes}
	c.aim(from, geom.Vec3{X: 0.2, Y: 0.2, Z: 0.3})
	r.onStep = func() {
		if r.Time%seconds(0.2) == 0 {
			r.Send("points", c.take())
		}
	}
	return c
}

func (c *camera) aim(from, at geom.Vec3) {
	forward := at.Sub(from).Scale(1 / at.Sub(from).Len())
	turn := msgs.Quaternion{X: -forward.Y, Y: forward.X, W: 1 + forward.Z} // the shortest from z to forward
	length := math.Sqrt(2 * turn.W)
	turn.X, turn.Y, turn.W = turn.X/length, turn.Y/length, turn.W/length
	c.pose.At = from
	c.pose.Axes, _ = geom.FromQuaternion(turn.X, turn.Y, turn.Z, turn.W)
	c.rig.Send("/tf_static", &msgs.TFMessage{Transforms: []msgs.TransformStamped{{
		Header: c.rig.Header(), ChildFrameID: "camera", Transform: msgs.Transform{Translation: msgs.Vector3(from), Rotation: turn},
	}}})
}

func (c *camera) take() *msgs.PointCloud2 {
	boxes := append(slices.Clone(c.boxes), solid.Between(geom.Vec3{X: -1, Y: -1, Z: -0.05}, geom.Vec3{X: 1, Y: 1}))
	for _, o := range c.rig.Objects {
		centre, half := geom.Vec3(o.Bbox.Center.Position), geom.Vec3(o.Bbox.Size).Scale(0.5)
		boxes = append(boxes, solid.Between(centre.Sub(half), centre.Add(half)))
	}
	beads, header, height := c.beads(), c.rig.Header(), c.width*3/4
	points := make([]geom.Vec3, 0, c.width*height)
	for pixel := range cap(points) {
		ray := geom.Vec3{X: float64(pixel%c.width-c.width/2) + 0.5, Y: float64(pixel/c.width-height/2) + 0.5, Z: float64(c.width / 2)}
		ray = ray.Scale(1 / ray.Len())
		along, distance := c.pose.Axes.Apply(ray), 4.0
		for i := range boxes {
			distance = min(distance, enters(&boxes[i], c.pose.At, along))
		}
		for _, bead := range beads {
			if ahead := bead.A.Dot(along); ahead > 0 && bead.A.Dot(bead.A)-ahead*ahead < bead.Radius*bead.Radius {
				distance = min(distance, ahead-math.Sqrt(bead.Radius*bead.Radius-bead.A.Dot(bead.A)+ahead*ahead))
			}
		}
		switch point := c.pose.At.Add(along.Scale(distance)); {
		case c.blinds != nil && c.blinds(point):
			points = append(points, geom.Vec3{X: math.NaN()})
		case c.frame == "camera":
			points = append(points, ray.Scale(distance))
		default:
			points = append(points, point)
		}
	}
	header.FrameID = c.frame
	return cloudOf(header, points)
}

// beads are spheres along each link, placed from the camera.
func (c *camera) beads() (beads []solid.Capsule) {
	body := c.rig.Core.Arm().Model().Body
	posture := body.Place(c.rig.Position, nil)
	for _, part := range body.Parts {
		capsules := []solid.Capsule{part.Whole}
		if part.Whole.Radius > 0.07 { // too loose to stand for the link
			capsules = part.Closest()
		}
		for _, capsule := range capsules {
			capsule = capsule.Moved(&posture[part.Frame])
			count := math.Ceil(capsule.B.Sub(capsule.A).Len()/capsule.Radius + 0.1)
			for i := range int(count) {
				beads = append(beads, solid.Capsule{A: capsule.At((float64(i) + 0.5) / count).Sub(c.pose.At), Radius: 0.8 * capsule.Radius})
			}
		}
	}
	return beads
}

func enters(box *solid.Box, from, along geom.Vec3) float64 {
	in, out, to := 0.0, math.Inf(1), box.Pose.At.Sub(from)
	for _, axis := range [][3]float64{{to.X, box.Half.X, along.X}, {to.Y, box.Half.Y, along.Y}, {to.Z, box.Half.Z, along.Z}} {
		first, second := (axis[0]-axis[1])/axis[2], (axis[0]+axis[1])/axis[2]
		in, out = max(in, min(first, second)), min(out, max(first, second))
	}
	if in < out {
		return in
	}
	return math.Inf(1)
}
