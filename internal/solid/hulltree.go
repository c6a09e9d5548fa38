package solid

import (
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
	coarse bool // its hull stands off the surface
}

func growHulls(surface []Facet, depth int) hullTree {
	corners := cornersOf(surface)
	around, longest := bounds(corners)
	coarse := len(surface) > maxHullFacets && around.radius > 0
	if coarse {
		snap(corners, around.radius/gridCells)
	}
	t := hullTree{hull: newHull(distinct(corners)), ball: around, coarse: coarse}
	if depth < maxHullDepth && (coarse || slices.ContainsFunc(surface, t.bridges)) {
		for _, normal := range []geom.Vec3{longest, longest.Scale(-1)} {
			if half := clip(surface, normal, t.centre.Dot(normal)); len(half) > 0 {
				t.halves = append(t.halves, growHulls(half, depth+1))
			}
		}
	} else {
		t.patch = newPatch(surface)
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

// outermost raises a reach along a unit direction to the surface's own, and then sets the point that has it.
func (t *hullTree) outermost(direction geom.Vec3, reach float64, point *geom.Vec3) float64 {
	furthest := t.furthest(direction)
	switch {
	case furthest.Dot(direction) <= reach:
		return reach
	case t.coarse && t.halves != nil:
		first := 0
		if t.halves[len(t.halves)-1].centre.Sub(t.halves[0].centre).Dot(direction) > 0 {
			first = 1
		}
		for i := range t.halves {
			reach = t.halves[i^first].outermost(direction, reach, point)
		}
		return reach
	case t.coarse:
		furthest = t.furthestCorner(direction)
	}
	if furthest.Dot(direction) > reach {
		reach, *point = furthest.Dot(direction), furthest
	}
	return reach
}
