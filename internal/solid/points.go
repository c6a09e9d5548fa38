package solid

import (
	"math"

	"motionshield/internal/geom"
)

const leafPoints = 12

// Points is a set of equal spheres, held in a tree for finding the nearest.
type Points struct {
	centres []geom.Vec3
	radius  float64
	nodes   []node // each is followed by its first half
}

// node is an upright box around some of the centres.
type node struct {
	middle, half geom.Vec3
	first, last  int32 // in centres
	second       int32 // the node of its second half, or zero in a leaf
}

// NewPoints builds the tree. It keeps the list, in another order.
func NewPoints(centres []geom.Vec3, radius float64) *Points {
	p := &Points{centres, radius, make([]node, 0, len(centres)/3+1)}
	if len(centres) > 0 {
		p.build(0, len(centres))
	}
	return p
}

func (p *Points) build(first, last int) {
	box := emptyExtents()
	for _, centre := range p.centres[first:last] {
		box.add(centre)
	}
	index, middle, axis := len(p.nodes), box.middle(), box.longest()
	p.nodes = append(p.nodes, node{middle: middle, half: box.high.Sub(middle), first: int32(first), last: int32(last)})
	if last-first <= leafPoints {
		return
	}
	split, limit := first, middle.Dot(axis)
	for i := first; i < last; i++ {
		if p.centres[i].Dot(axis) < limit {
			p.centres[i], p.centres[split], split = p.centres[split], p.centres[i], split+1
		}
	}
	if split > first { // or else they are all one point
		p.build(first, split)
		p.nodes[index].second = int32(len(p.nodes))
		p.build(split, last)
	}
}

// squaredTo is the squared distance to another upright box.
func (n *node) squaredTo(middle, half geom.Vec3) float64 {
	beyond := magnitudes(middle.Sub(n.middle)).Sub(n.half).Sub(half)
	twice := beyond.Add(magnitudes(beyond))
	return twice.Dot(twice) / 4
}

// AnyWithin reports whether a sphere is nearer to a point than some distance.
func (p *Points) AnyWithin(point geom.Vec3, distance float64) bool {
	distance += p.radius
	return len(p.nodes) > 0 && distance > 0 && p.anyWithin(0, point, distance*distance)
}

func (p *Points) anyWithin(index int32, point geom.Vec3, squared float64) bool {
	n := &p.nodes[index]
	if n.squaredTo(point, geom.Vec3{}) >= squared {
		return false
	} else if first := p.centres[n.first].Sub(point); first.Dot(first) < squared {
		return true
	} else if n.second != 0 {
		return p.anyWithin(index+1, point, squared) || p.anyWithin(n.second, point, squared)
	}
	for _, centre := range p.centres[n.first:n.last] {
		if to := centre.Sub(point); to.Dot(to) < squared {
			return true
		}
	}
	return false
}

// ToCapsule is the gap to the nearest sphere and the point of the capsule's axis there, or else the horizon.
func (p *Points) ToCapsule(c *Capsule, horizon float64) (float64, geom.Vec3) {
	s := search{Points: p, capsule: c, middle: c.At(0.5), half: magnitudes(c.B.Sub(c.A)).Scale(0.5), distance: horizon + c.Radius + p.radius}
	if len(p.nodes) > 0 && s.to(0) < s.distance {
		s.visit(0)
	}
	if !s.found {
		return horizon, c.A
	}
	return s.distance - c.Radius - p.radius, c.Nearest(s.nearest)
}

// Nearest is the centre that is nearest to a point. There must be one.
func (p *Points) Nearest(point geom.Vec3) geom.Vec3 {
	s := search{Points: p, capsule: &Capsule{A: point, B: point}, middle: point, distance: math.Inf(1)}
	s.visit(0)
	return s.nearest
}

// search measures from a capsule's axis to the centres.
type search struct {
	*Points
	capsule      *Capsule
	middle, half geom.Vec3 // of an upright box around the axis
	distance     float64
	nearest      geom.Vec3
	found        bool
}

// to is a lower bound on the distance to a node: that between the boxes, or the gap along the line from the axis to its middle.
func (s *search) to(index int32) float64 {
	n := &s.nodes[index]
	apart := math.Sqrt(n.squaredTo(s.middle, s.half))
	if apart < s.distance {
		line := n.middle.Sub(s.capsule.Nearest(n.middle))
		if along := line.Dot(line) - magnitudes(line).Dot(n.half); along > apart*line.Len() {
			return along / line.Len()
		}
	}
	return apart
}

func (s *search) visit(index int32) {
	n := &s.nodes[index]
	if n.second == 0 {
		for _, centre := range s.centres[n.first:n.last] {
			if distance := centre.Sub(s.capsule.Nearest(centre)).Len(); distance < s.distance {
				s.distance, s.nearest, s.found = distance, centre, true
			}
		}
		return
	}
	near, far, toNear, toFar := index+1, n.second, s.to(index+1), s.to(n.second)
	if toFar < toNear {
		near, far, toNear, toFar = far, near, toFar, toNear
	}
	if toNear < s.distance {
		s.visit(near)
	}
	if toFar < s.distance {
		s.visit(far)
	}
}
