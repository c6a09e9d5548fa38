package sweep

import (
	"math"

	"motionshield/internal/geom"
)

// Nearest finds the point closest to an outline at a pose, if one is nearer than limit. Otherwise it returns limit.
func (t *Points) Nearest(outline *geom.Outline, pose geom.Pose2, limit float64) (point geom.Vec2, distance float64) {
	search := nearest{t, outline, pose, geom.Vec2{}, limit}
	if len(t.nodes) > 0 {
		search.visit(0)
	}
	return search.point, search.distance
}

type nearest struct {
	tree     *Points
	outline  *geom.Outline
	pose     geom.Pose2
	point    geom.Vec2
	distance float64
}

func (s *nearest) visit(index int32) {
	n := &s.tree.nodes[index]
	centre := s.pose.Unapply(n.centre)
	if centre.Len()-s.outline.Reach-n.radius >= s.distance || s.outline.Distance(centre)-n.radius >= s.distance {
		return
	}
	if n.second != 0 {
		near, far := s.tree.children(index, s.pose.At)
		s.visit(near)
		s.visit(far)
		return
	}
	for _, p := range s.tree.All[n.from:n.to] {
		if d := s.outline.Distance(s.pose.Unapply(p)); d < s.distance {
			s.point, s.distance = p, d
		}
	}
}

// children orders a node's children by their distance from a point.
func (t *Points) children(index int32, from geom.Vec2) (near, far int32) {
	near, far = index+1, t.nodes[index].second
	if a, b := t.nodes[near].centre.Sub(from), t.nodes[far].centre.Sub(from); b.Dot(b) < a.Dot(a) {
		return far, near
	}
	return near, far
}

// NearestTo finds the point closest to p; the distance is infinite if there are none.
func (t *Points) NearestTo(p geom.Vec2) (point geom.Vec2, distance float64) {
	var origin [1]geom.Vec2
	return t.Nearest(&geom.Outline{Corners: origin[:]}, geom.Pose2{At: p, Heading: geom.Vec2{X: 1}}, math.Inf(1))
}

// anyWithin reports whether a leaf's circle comes within radius of centre.
func (t *Points) anyWithin(index int32, centre geom.Vec2, radius float64) bool {
	n := &t.nodes[index]
	if apart := n.centre.Sub(centre); apart.Dot(apart) > (radius+n.radius)*(radius+n.radius) {
		return false
	}
	return n.second == 0 || t.anyWithin(index+1, centre, radius) || t.anyWithin(n.second, centre, radius)
}

// Within lists the points that are no further than radius from centre.
func (t *Points) Within(centre geom.Vec2, radius float64) (near []geom.Vec2) {
	for pending := []int32{0}; len(pending) > 0 && len(t.nodes) > 0; {
		index := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch n := &t.nodes[index]; {
		case n.centre.Sub(centre).Len() > radius+n.radius:
		case n.second != 0:
			pending = append(pending, index+1, n.second)
		default:
			for _, p := range t.All[n.from:n.to] {
				if p.Sub(centre).Len() <= radius {
					near = append(near, p)
				}
			}
		}
	}
	return near
}
