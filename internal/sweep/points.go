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

// Join makes t the union of sets that are indexed already and not empty. It only copies them.
func (t *Points) Join(parts []*Points) {
	t.All, t.nodes = t.All[:0], t.nodes[:0]
	if len(parts) > 0 {
		t.graft(parts)
	}
}

func (t *Points) graft(parts []*Points) {
	index, from := int32(len(t.nodes)), int32(len(t.All))
	if len(parts) == 1 {
		t.All = append(t.All, parts[0].All...)
		for _, n := range parts[0].nodes {
			if n.from, n.to = n.from+from, n.to+from; n.second != 0 {
				n.second += index
			}
			t.nodes = append(t.nodes, n)
		}
		return
	}
	t.nodes = append(t.nodes, node{})
	t.graft(parts[:len(parts)/2])
	second := int32(len(t.nodes))
	t.graft(parts[len(parts)/2:])
	a, b := &t.nodes[index+1], &t.nodes[second]
	radius := a.centre.Sub(b.centre).Len()/2 + max(a.radius, b.radius)
	t.nodes[index] = node{a.centre.Add(b.centre).Scale(0.5), radius, from, int32(len(t.All)), second}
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
