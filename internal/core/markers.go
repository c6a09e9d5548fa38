package core

import (
	"slices"
	"time"

	"motionshield/internal/arm"
	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/pkg/msgs"
)

// Markers draws the latest decisions for RViz.
func (c *Core) Markers(_ machine.Now) *msgs.MarkerArray {
	markers := &msgs.MarkerArray{}
	if c.drive != nil {
		c.drawBase(markers)
	}
	if guard := c.Arm(); guard != nil {
		drawArm(guard.Scene(), markers)
	}
	return markers
}

func marker(frame, name string, kind int32, size float64, colour msgs.ColorRGBA, points []geom.Vec3) msgs.Marker {
	m := msgs.Marker{
		Header: msgs.Header{FrameID: frame}, // no stamp, so that RViz takes the latest transform
		Ns:     name, Type: kind, Color: colour, Scale: msgs.Vector3{X: size, Y: size, Z: size},
		Pose: msgs.Pose{Orientation: msgs.Quaternion{W: 1}}, Lifetime: msgs.TimeOf(time.Second), FrameLocked: true,
	}
	if len(points) == 0 {
		m.Action = msgs.MarkerDelete
	}
	for _, p := range points {
		m.Points = append(m.Points, msgs.Point(p))
	}
	return m
}

func drawArm(scene *arm.Scene, markers *msgs.MarkerArray) {
	if scene == nil {
		return
	}
	add := func(name string, kind int32, size float64, colour msgs.ColorRGBA, points []geom.Vec3) {
		markers.Markers = append(markers.Markers, marker(scene.Frame, "arm/"+name, kind, size, colour, points))
	}
	var limited arm.Lines
	for _, capsule := range scene.Limited {
		limited = append(limited, capsule.A, capsule.B)
	}
	add("tool_path", msgs.MarkerLineList, 0.005, msgs.ColorRGBA{R: 1, G: 0.7, A: 0.8}, scene.Path)
	add("limiting_point", msgs.MarkerSphereList, 0.05, msgs.ColorRGBA{R: 1, A: 1}, scene.Limit)
	add("limiting_posture", msgs.MarkerLineList, 0.02, msgs.ColorRGBA{R: 1, G: 0.7, A: 0.5}, limited)
	add("workspace", msgs.MarkerLineList, 0.003, msgs.ColorRGBA{R: 0.5, G: 0.5, B: 0.5, A: 0.6}, scene.Workspace)
	add("obstacles", msgs.MarkerLineList, 0.005, msgs.ColorRGBA{G: 0.5, B: 1, A: 1}, slices.Concat(scene.Obstacles, scene.Objects))
	add("restricted", msgs.MarkerLineList, 0.005, msgs.ColorRGBA{R: 1, G: 0.3, B: 0.3, A: 0.8}, scene.Restricted)
	add("people", msgs.MarkerSphereList, 0.3, msgs.ColorRGBA{R: 0.8, B: 0.8, A: 0.6}, scene.People)
}

func (c *Core) drawBase(markers *msgs.MarkerArray) {
	scene := c.Scene()
	add := func(name string, kind int32, size float64, colour msgs.ColorRGBA, flat []geom.Vec2) {
		points := make([]geom.Vec3, len(flat))
		for i, p := range flat {
			points[i] = geom.Vec3{X: p.X, Y: p.Y}
		}
		markers.Markers = append(markers.Markers, marker(c.profile.Frames.Base, name, kind, size, colour, points))
	}
	sides := func(poses ...geom.Pose2) (ends []geom.Vec2) {
		for _, pose := range poses {
			for i, corner := range scene.Footprint {
				ends = append(ends, pose.Apply(corner), pose.Apply(scene.Footprint[(i+1)%len(scene.Footprint)]))
			}
		}
		return ends
	}
	var limit []geom.Vec2
	if scene.Limit != nil {
		limit = append(limit, *scene.Limit)
	}
	add("footprint", msgs.MarkerLineList, 0.01, msgs.ColorRGBA{G: 0.5, B: 1, A: 1}, sides(geom.Origin2()))
	add("stopping_envelope", msgs.MarkerLineList, 0.005, msgs.ColorRGBA{R: 1, G: 0.7, A: 0.8}, sides(scene.Envelope...))
	add("limiting_point", msgs.MarkerSphereList, 0.05, msgs.ColorRGBA{R: 1, A: 1}, limit)
	add("unseen_space", msgs.MarkerPoints, 0.01, msgs.ColorRGBA{R: 0.5, G: 0.5, B: 0.5, A: 0.6}, scene.Unseen)
	add("people", msgs.MarkerSphereList, 0.3, msgs.ColorRGBA{R: 0.8, B: 0.8, A: 0.6}, scene.People)
	add("zones", msgs.MarkerPoints, 0.02, msgs.ColorRGBA{R: 1, G: 0.3, B: 0.3, A: 0.8}, slices.Concat(scene.Zones...))
}
