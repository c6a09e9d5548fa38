package urdf

import (
	"fmt"
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/solid"
)

// cylinderSides makes the prism around a cylinder at most 0.5% wider than it.
const cylinderSides = 32

// Shape is one <collision> element.
type Shape struct {
	Kind           string // box, cylinder, sphere or mesh
	Origin         geom.Pose3
	Size           geom.Vec3 // a box's sides, or a mesh's scale
	Radius, Length float64
	File           string
}

func (in *reader) shape(collision *element) Shape {
	geometry := in.child(collision, "geometry")
	if len(geometry.children) != 1 {
		in.fail(geometry, "<geometry> needs one box, cylinder, sphere or mesh")
		return Shape{}
	}
	e := geometry.children[0]
	shape := Shape{Kind: e.Name.Local, Origin: in.origin(collision)}
	switch shape.Kind {
	case "box":
		in.text(e, "size")
		shape.Size = in.vector(e, "size", geom.Vec3{})
	case "cylinder":
		shape.Radius, shape.Length = in.size(e, "radius"), in.size(e, "length")
	case "sphere":
		shape.Radius = in.size(e, "radius")
	case "mesh":
		shape.File, shape.Size = in.text(e, "filename"), in.vector(e, "scale", geom.Vec3{X: 1, Y: 1, Z: 1})
	default:
		in.fail(e, "<%s> is not a box, cylinder, sphere or mesh", shape.Kind)
	}
	return shape
}

// Surface lists facets, in the link's frame, that enclose all of its collision shapes.
func (l *Link) Surface(meshes Locator) ([]solid.Facet, error) {
	var surface []solid.Facet
	for _, shape := range l.Collisions {
		facets, err := shape.facets(meshes)
		if err != nil {
			return nil, fmt.Errorf("link %q: %w", l.Name, err)
		}
		for _, facet := range facets {
			surface = append(surface, facet.Moved(shape.Origin))
		}
	}
	return surface, nil
}

func (s *Shape) facets(meshes Locator) ([]solid.Facet, error) {
	switch s.Kind {
	case "sphere":
		return []solid.Facet{{Radius: s.Radius}}, nil
	case "box":
		x, y := s.Size.X/2, s.Size.Y/2
		return prism([]geom.Vec2{{X: x, Y: y}, {X: -x, Y: y}, {X: -x, Y: -y}, {X: x, Y: -y}}, s.Size.Z), nil
	case "cylinder":
		corners := make([]geom.Vec2, cylinderSides)
		for i := range corners {
			corners[i] = geom.Unit((float64(i) + 0.5) * 2 * math.Pi / cylinderSides).Scale(s.Radius / math.Cos(math.Pi/cylinderSides))
		}
		return prism(corners, s.Length), nil
	}
	facets, err := meshes.load(s.File)
	for i := range facets {
		for k, v := range facets[i].Corners {
			facets[i].Corners[k] = geom.Vec3{X: v.X * s.Size.X, Y: v.Y * s.Size.Y, Z: v.Z * s.Size.Z}
		}
	}
	return facets, err
}

func prism(corners []geom.Vec2, height float64) []solid.Facet {
	var facets []solid.Facet
	low := func(p geom.Vec2) geom.Vec3 { return geom.Vec3{X: p.X, Y: p.Y, Z: -height / 2} }
	high := func(p geom.Vec2) geom.Vec3 { return geom.Vec3{X: p.X, Y: p.Y, Z: height / 2} }
	for i, a := range corners {
		b := corners[(i+1)%len(corners)]
		facets = append(facets,
			solid.Triangle(low(a), low(b), high(b)), solid.Triangle(low(a), high(b), high(a)),
			solid.Triangle(low(a), low(b), low(geom.Vec2{})), solid.Triangle(high(a), high(b), high(geom.Vec2{})))
	}
	return facets
}
