package report

import (
	"fmt"
	"math"
	"slices"

	"motionshield/internal/arm"
	"motionshield/internal/geom"
	"motionshield/internal/solid"
)

// drawArm gives the view from above, with x up, and the one from the side that faces the limiting point.
func drawArm(s *arm.Scene) []*drawing {
	if s == nil {
		return nil
	}
	outward := geom.Vec2{X: 1}
	if len(s.Limit) > 0 && s.Limit[0].XY().Len() > 1e-3 {
		outward = s.Limit[0].XY().Scale(1 / s.Limit[0].XY().Len())
	}
	reach := s.Reach
	for _, person := range s.People {
		reach = max(reach, min(person.XY().Len(), 3*s.Reach))
	}
	return []*drawing{
		project(s, "from above", 1.1*reach, geom.Vec3.XY),
		project(s, "from the side", 0.8*s.Reach, func(p geom.Vec3) geom.Vec2 { return geom.Vec2{X: p.Z - s.Reach/3, Y: -p.XY().Dot(outward)} }),
	}
}

func project(s *arm.Scene, title string, halfHeight float64, flat func(geom.Vec3) geom.Vec2) *drawing {
	v := view(sceneHeight / 2 / halfHeight)
	all := func(points []geom.Vec3) (flattened []geom.Vec2) {
		for _, p := range points {
			flattened = append(flattened, flat(p))
		}
		return flattened
	}
	d := v.drawing(title)
	d.Layers = []layer{
		{"workspace", v.outlines(all(s.Workspace), 2)},
		{"fixture", v.outlines(all(slices.Concat(s.Obstacles, s.Objects)), 2)},
		{"zone", v.outlines(all(s.Restricted), 2)},
	}
	d.Bodies = []body{v.capsules("limited", s.Limited, flat), v.capsules("links", s.Body, flat)}
	d.Marks = []layer{
		{"envelope", v.outlines(all(s.Path), 2)},
		{"person", v.marks(all(s.People), ring)},
		{"limit", v.marks(all(s.Limit), ring)},
	}
	return d
}

// body is drawn as one, so that its strokes do not darken each other.
type body struct {
	Class   string
	Strokes map[int]string // paths, by width
}

// capsules are strokes with round caps.
func (v view) capsules(class string, capsules []solid.Capsule, flat func(geom.Vec3) geom.Vec2) body {
	b := body{class, map[int]string{}}
	for _, c := range capsules {
		ax, ay := v.place(flat(c.A))
		bx, by := v.place(flat(c.B))
		b.Strokes[int(math.Ceil(2*c.Radius*float64(v)))] += fmt.Sprintf("M%.0f %.0fL%.0f %.0f", ax, ay, bx, by)
	}
	return b
}
