package sweep

import (
	"math"

	"motionshield/internal/geom"
)

const leafPoints = 4

// Points is a set of points in a tree of bounding circles. It is built when evidence arrives and read per command.
type Points struct {
	All   []geom.Vec2 // fill this, then call Index
	nodes []node
}

type node struct {
	centre   geom.Vec2
	radius   float64
	from, to int32 // its points
	second   int32 // its second child, or 0 in a leaf; the first child is the next node
}

// box is the least and the greatest of each coordinate.
type box struct{ low, high geom.Vec2 }

func (b box) with(p geom.Vec2) box {
	b.low.X, b.high.X = stretch(b.low.X, b.high.X, p.X)
	b.low.Y, b.high.Y = stretch(b.low.Y, b.high.Y, p.Y)
	return b
}

func bound(points []geom.Vec2) box {
	b := box{points[0], points[0]}
	for _, p := range points[1:] {
		b = b.with(p)
	}
	return b
}

// Index reorders the points and builds the tree. The points must be finite.
func (t *Points) Index() {
	t.nodes = t.nodes[:0]
	if len(t.All) > 0 {
		t.split(0, len(t.All), bound(t.All))
	}
}

// split adds the node of some points, which lie within a box, and returns the least box that holds them.
func (t *Points) split(from, to int, within box) box {
	index, second := len(t.nodes), 0
	t.nodes = append(t.nodes, node{})
	middle, lower, upper := from, within, within
	if to-from > leafPoints {
		middle, lower, upper = t.partition(from, to, within)
	}
	if middle == from || middle == to { // the box was too wide, so the cut missed
		if within = bound(t.All[from:to]); to-from > leafPoints {
			middle, lower, upper = t.partition(from, to, within)
		}
	}
	if middle > from && middle < to { // or else the points are few, or coincide
		lower = t.split(from, middle, lower)
		second = len(t.nodes)
		upper = t.split(middle, to, upper)
		within = lower.with(upper.low).with(upper.high)
	}
	t.nodes[index] = node{within.low.Add(within.high).Scale(0.5), within.high.Sub(within.low).Len() / 2, int32(from), int32(to), int32(second)}
	return within
}

// partition halves a box across its longer side, and puts the points of the lower half before middle.
func (t *Points) partition(from, to int, within box) (middle int, lower, upper box) {
	size, centre, axis := within.high.Sub(within.low), within.low.Add(within.high).Scale(0.5), geom.Vec2{X: 1}
	lower, upper = within, within
	if size.Y > size.X {
		axis, lower.high.Y, upper.low.Y = geom.Vec2{Y: 1}, centre.Y, centre.Y
	} else {
		lower.high.X, upper.low.X = centre.X, centre.X
	}
	points, cut := t.All[from:to], centre.Dot(axis)
	for i, p := range points { // it always swaps, since a branch here would often be mispredicted
		points[i], points[middle] = points[middle], p
		middle += int(math.Float64bits(p.Dot(axis)-cut) >> 63)
	}
	return from + middle, lower, upper
}

// stretch widens an interval. The built-in min and max order NaN and signed zeros, at twice the cost.
func stretch(low, high, x float64) (float64, float64) {
	if x < low {
		low = x
	}
	if x > high {
		high = x
	}
	return low, high
}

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
