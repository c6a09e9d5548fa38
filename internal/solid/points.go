package solid

import (
	"cmp"
	"slices"

	"motionshield/internal/geom"
)

const leafPoints = 8

// Points is a set of equal spheres, held in a tree for finding the nearest.
type Points struct {
	centres []geom.Vec3
	radius  float64
	bounds  []ball // of each node; node i has children 2i+1 and 2i+2
}

// NewPoints keeps and reorders the centres.
func NewPoints(centres []geom.Vec3, radius float64) *Points {
	p := &Points{centres, radius, make([]ball, 4*(len(centres)/leafPoints+1))}
	if len(centres) > 0 {
		p.build(0, centres)
	}
	return p
}

// Len is the number of spheres.
func (p *Points) Len() int { return len(p.centres) }

func (p *Points) build(node int, centres []geom.Vec3) {
	low, high := centres[0], centres[0]
	for _, c := range centres {
		low = geom.Vec3{X: min(low.X, c.X), Y: min(low.Y, c.Y), Z: min(low.Z, c.Z)}
		high = geom.Vec3{X: max(high.X, c.X), Y: max(high.Y, c.Y), Z: max(high.Z, c.Z)}
	}
	size := high.Sub(low)
	p.bounds[node] = ball{low.Add(high).Scale(0.5), size.Len() / 2}
	if len(centres) <= leafPoints {
		return
	}
	longest := geom.Vec3{Z: 1}
	if size.X >= max(size.Y, size.Z) {
		longest = geom.Vec3{X: 1}
	} else if size.Y >= size.Z {
		longest = geom.Vec3{Y: 1}
	}
	slices.SortFunc(centres, func(a, b geom.Vec3) int { return cmp.Compare(a.Dot(longest), b.Dot(longest)) })
	p.build(2*node+1, centres[:len(centres)/2])
	p.build(2*node+2, centres[len(centres)/2:])
}

// ToCapsule is the gap to the nearest sphere and the point of the capsule's axis there, or else the horizon.
func (p *Points) ToCapsule(c *Capsule, horizon float64) (float64, geom.Vec3) {
	s := search{Points: p, capsule: c, gap: horizon + p.radius}
	if len(p.centres) > 0 {
		s.visit(0, p.centres)
	}
	return s.gap - p.radius, c.Nearest(s.nearest)
}

type search struct {
	*Points
	capsule *Capsule
	gap     float64
	nearest geom.Vec3
}

func (s *search) visit(node int, centres []geom.Vec3) {
	if len(centres) <= leafPoints {
		for _, centre := range centres {
			if gap := s.capsule.ToPoint(centre); gap < s.gap {
				s.gap, s.nearest = gap, centre
			}
		}
		return
	}
	children := [2]int{2*node + 1, 2*node + 2}
	halves := [2][]geom.Vec3{centres[:len(centres)/2], centres[len(centres)/2:]}
	var gaps [2]float64
	for i, child := range children {
		gaps[i] = s.capsule.ToPoint(s.bounds[child].centre) - s.bounds[child].radius
	}
	first := 0
	if gaps[1] < gaps[0] {
		first = 1
	}
	for _, i := range [2]int{first, 1 - first} {
		if gaps[i] < s.gap {
			s.visit(children[i], halves[i])
		}
	}
}
