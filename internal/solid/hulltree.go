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
)

// hullTree is the convex hull of a surface and, if that bridges a dent, the trees of its halves.
type hullTree struct {
	hull
	ball   // around it
	halves []hullTree
}

func growHulls(surface []Facet, depth int) hullTree {
	corners := cornersOf(surface)
	around, longest := bounds(corners)
	coarse := len(surface) > maxHullFacets && around.radius > 0
	if coarse {
		snap(corners, around.radius/gridCells)
	}
	t := hullTree{hull: newHull(distinct(corners)), ball: around}
	if depth < maxHullDepth && (coarse || slices.ContainsFunc(surface, t.bridges)) {
		for _, normal := range []geom.Vec3{longest, longest.Scale(-1)} {
			if half := clip(surface, normal, t.centre.Dot(normal)); len(half) > 0 {
				t.halves = append(t.halves, growHulls(half, depth+1))
			}
		}
	} else {
		t.patch = newPatch(surface, around)
	}
	return t
}

// bridges reports whether the hull stands out on both sides of a facet's plane, which shows a dent.
func (t *hullTree) bridges(f Facet) bool {
	normal := f.Corners[1].Sub(f.Corners[0]).Cross(f.Corners[2].Sub(f.Corners[0]))
	if normal.Len() < 1e-9 {
		return false
	}
	normal = normal.Scale(1 / normal.Len())
	return t.furthest(normal).Sub(f.Corners[0]).Dot(normal) > tolerableDent && f.Corners[0].Sub(t.furthest(normal.Scale(-1))).Dot(normal) > tolerableDent
}

func (t *hullTree) to(other *hullTree, enough float64, exact bool, poses ...geom.Pose3) float64 {
	return t.gap(other, poses, Place(&poses[0], other.centre).Sub(t.centre), enough, exact)
}

// gap is a lower bound on the distance to another surface at a pose, or to the lines along which its points would go
// from that pose to a second. It is refined until it is enough, or shows contact. Towards is a guess at where the other lies.
// An exact gap goes on from the smallest hulls to their facets, which can take a hundred times as long.
func (t *hullTree) gap(other *hullTree, poses []geom.Pose3, towards geom.Vec3, enough float64, exact bool) float64 {
	pose, divisible := &poses[0], t.halves != nil || other.halves != nil
	centre := Place(pose, other.centre)
	gap := (&Capsule{centre, Place(&poses[len(poses)-1], other.centre), other.radius}).ToPoint(t.centre) - t.radius
	if gap < enough && exact && !divisible {
		return max(gap, facetGap(&t.hull, &other.hull, poses, towards, enough))
	} else if gap < enough {
		var byHulls float64
		byHulls, towards = t.hull.gap(&other.hull, poses, towards, enough, divisible)
		gap = max(gap, byHulls)
	}
	if gap >= enough || !divisible {
		return gap
	}
	ours, halves := other.halves == nil || t.halves != nil && t.radius > other.radius, t.halves
	if !ours {
		centre, halves = within(&pose.Axes, t.centre.Sub(pose.At)), other.halves
	}
	closest, nearer := math.Inf(1), 0
	if a, b := halves[0].centre.Sub(centre), halves[len(halves)-1].centre.Sub(centre); b.Dot(b) < a.Dot(a) {
		nearer = 1
	}
	for i := 0; i < len(halves) && closest > max(gap, 0); i++ {
		if half := &halves[i^nearer]; ours {
			closest = min(closest, half.gap(other, poses, towards, min(enough, closest), exact))
		} else {
			closest = min(closest, t.gap(half, poses, towards, min(enough, closest), exact))
		}
	}
	if closest <= 0 { // not every half was measured
		return gap
	}
	return max(gap, closest)
}
