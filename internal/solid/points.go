package solid

import "motionshield/internal/geom"

const leafPoints = 8

// Points is a set of equal spheres, held in a tree for finding the nearest.
type Points struct {
	spheres []ball
	bounds  []ball // of each node; node i has children 2i+1 and 2i+2
}

// NewPoints builds the tree.
func NewPoints(centres []geom.Vec3, radius float64) *Points {
	p := &Points{make([]ball, len(centres)), make([]ball, 4*(len(centres)/leafPoints+1))}
	for i, centre := range centres {
		p.spheres[i] = ball{centre, radius}
	}
	if len(centres) > 0 {
		p.build(0, p.spheres)
	}
	return p
}

func (p *Points) build(node int, spheres []ball) {
	around, longest := bounds(spheres)
	if p.bounds[node] = around; len(spheres) > leafPoints {
		first, second := halve(spheres, longest)
		p.build(2*node+1, first)
		p.build(2*node+2, second)
	}
}

// ToCapsule is the gap to the nearest sphere and the point of the capsule's axis there, or else the horizon.
func (p *Points) ToCapsule(c *Capsule, horizon float64) (float64, geom.Vec3) {
	s := search{Points: p, capsule: c, gap: horizon}
	s.visit(0, p.spheres)
	return s.gap, c.Nearest(s.nearest)
}

type search struct {
	*Points
	capsule *Capsule
	gap     float64
	nearest geom.Vec3
}

func (s *search) to(b *ball) float64 { return s.capsule.ToPoint(b.centre) - b.radius }

func (s *search) visit(node int, spheres []ball) {
	if len(spheres) <= leafPoints {
		for i := range spheres {
			if gap := s.to(&spheres[i]); gap < s.gap {
				s.gap, s.nearest = gap, spheres[i].centre
			}
		}
		return
	}
	halves := [2][]ball{spheres[:len(spheres)/2], spheres[len(spheres)/2:]}
	gaps, first := [2]float64{s.to(&s.bounds[2*node+1]), s.to(&s.bounds[2*node+2])}, 0
	if gaps[1] < gaps[0] {
		first = 1
	}
	for _, i := range [2]int{first, 1 - first} {
		if gaps[i] < s.gap {
			s.visit(2*node+1+i, halves[i])
		}
	}
}
