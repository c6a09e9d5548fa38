package solid

import (
	"math"
	"slices"

	"motionshield/internal/geom"
)

const (
	// The corners of a surface with more facets than this are merged on a grid, with so many cells to its radius.
	maxHullFacets, gridCells = 3000, 24
	maxHullDepth             = 6
	tolerableDent            = 0.003
	clusterSize              = 20
	hullIterations           = 24
	hullPrecision            = 3e-4
)

// hullTree is the convex hull of a surface and, if that bridges a dent, the trees of its halves.
type hullTree struct {
	hull
	ball   // around it
	halves []hullTree
}

func growHulls(surface []Facet, depth int) hullTree {
	corners := make([]ball, 0, 3*len(surface))
	for _, facet := range surface {
		for _, corner := range facet.Corners {
			corners = append(corners, ball{corner, facet.Radius})
		}
	}
	around, longest := bounds(corners)
	coarse := len(surface) > maxHullFacets && around.radius > 0
	if coarse {
		snap(corners, around.radius/gridCells)
	}
	t := hullTree{hull: hull{}.with(distinct(corners)), ball: around}
	if depth < maxHullDepth && (coarse || slices.ContainsFunc(surface, t.bridges)) {
		for _, normal := range []geom.Vec3{longest, longest.Scale(-1)} {
			if half := clip(surface, normal, t.centre.Dot(normal)); len(half) > 0 {
				t.halves = append(t.halves, growHulls(half, depth+1))
			}
		}
	}
	return t
}

// gap is a lower bound on the distance to another surface at a pose. It is refined until it is enough, or shows contact.
func (t *hullTree) gap(other *hullTree, pose *geom.Pose3, enough float64) float64 {
	towards, divisible := Place(pose, other.centre).Sub(t.centre), t.halves != nil || other.halves != nil
	gap := towards.Len() - t.radius - other.radius
	if gap < enough {
		gap = max(gap, t.hull.gap(other.hull, pose, towards, enough, divisible))
	}
	if gap >= enough || !divisible {
		return gap
	}
	closest := math.Inf(1)
	if other.halves == nil || t.halves != nil && t.radius > other.radius {
		for i := 0; i < len(t.halves) && closest > max(gap, 0); i++ {
			closest = min(closest, t.halves[i].gap(other, pose, min(enough, closest)))
		}
	} else {
		for i := 0; i < len(other.halves) && closest > max(gap, 0); i++ {
			closest = min(closest, t.gap(&other.halves[i], pose, min(enough, closest)))
		}
	}
	if closest <= 0 { // not every half was measured
		return gap
	}
	return max(gap, closest)
}

// hull is the convex hull of some balls, in clusters so that a search can pass over most of them.
type hull []cluster

type cluster struct {
	ball  // around the others
	balls []ball
}

func (h hull) with(balls []ball) hull {
	around, longest := bounds(balls)
	if len(balls) <= clusterSize {
		return append(h, cluster{around, balls})
	}
	first, second := halve(balls, longest)
	return h.with(first).with(second)
}

// bridges reports whether the hull stands out on both sides of a facet's plane, which shows a dent.
func (h hull) bridges(f Facet) bool {
	normal := f.Corners[1].Sub(f.Corners[0]).Cross(f.Corners[2].Sub(f.Corners[0]))
	if normal.Len() < 1e-9 {
		return false
	}
	normal = normal.Scale(1 / normal.Len())
	return h.furthest(normal).Sub(f.Corners[0]).Dot(normal) > tolerableDent && f.Corners[0].Sub(h.furthest(normal.Scale(-1))).Dot(normal) > tolerableDent
}

// furthest is the hull's extreme point along a unit direction. It opens the most promising cluster first.
func (h hull) furthest(direction geom.Vec3) geom.Vec3 {
	first, reach := 0, math.Inf(-1)
	for i := range h {
		if here := h[i].extent(direction); here > reach {
			first, reach = i, here
		}
	}
	best, reach := h[first].furthest(direction, nil, math.Inf(-1))
	for i := range h {
		if i != first && h[i].extent(direction) > reach {
			best, reach = h[i].furthest(direction, best, reach)
		}
	}
	return best.centre.Add(direction.Scale(best.radius))
}

func (c *cluster) furthest(direction geom.Vec3, best *ball, reach float64) (*ball, float64) {
	for i := range c.balls {
		if here := c.balls[i].extent(direction); here > reach {
			best, reach = &c.balls[i], here
		}
	}
	return best, reach
}

// gap is a lower bound on the distance to another hull at a pose, by the Gilbert-Johnson-Keerthi algorithm.
// The gap along any one direction is such a bound, so stopping early is safe. Towards is a first guess at the best.
// A hasty search stops as soon as it knows that the distance is not enough.
func (h hull) gap(other hull, pose *geom.Pose3, towards geom.Vec3, enough float64, hasty bool) float64 {
	bound, back := math.Inf(-1), pose.Axes.Inverse()
	var simplex [3]geom.Vec3 // of differences between a point of the other hull and one of this
	for i := 0; i < hullIterations && towards.Len() > 1e-9; i++ {
		direction := towards.Scale(1 / towards.Len())
		next := Place(pose, other.furthest(back.Apply(direction.Scale(-1)))).Sub(h.furthest(direction))
		if bound = max(bound, next.Dot(direction)); bound >= enough || i > 0 && (towards.Len()-bound < hullPrecision || hasty && towards.Len() < enough) {
			break
		} else if i == 0 {
			simplex, towards = [3]geom.Vec3{next, next, next}, next
			continue
		}
		previous, before := simplex, towards
		for k := range previous {
			triangle := previous
			triangle[k] = next
			if nearest := nearestToOrigin(&triangle); nearest.Dot(nearest) < towards.Dot(towards) {
				simplex, towards = triangle, nearest
			}
		}
		if towards == before { // the hulls overlap
			break
		}
	}
	return bound
}

func nearestToOrigin(triangle *[3]geom.Vec3) geom.Vec3 {
	normal := triangle[1].Sub(triangle[0]).Cross(triangle[2].Sub(triangle[0]))
	nearest, within := triangle[0], normal.Dot(normal) > 1e-24
	for i, a := range triangle {
		edge := Capsule{A: a, B: triangle[(i+1)%3]}
		if p := edge.Nearest(geom.Vec3{}); p.Dot(p) < nearest.Dot(nearest) {
			nearest = p
		}
		within = within && a.Cross(edge.B).Dot(normal) > 0
	}
	if within {
		return normal.Scale(triangle[0].Dot(normal) / normal.Dot(normal))
	}
	return nearest
}
