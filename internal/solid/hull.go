package solid

import (
	"math"

	"motionshield/internal/geom"
)

const (
	// A sector is quartered while more balls than this can be furthest in it, down to a depth.
	sectorBalls, maxSectorDepth = 12, 4
	hullIterations, hastyShare  = 40, 0.2
	// hullPrecision is fine enough to tell whether a retreat comes any nearer.
	hullPrecision = 2e-7
)

// hull is the convex hull of some balls. Directions are sorted into sectors, each of which lists the few balls that
// can be furthest along one of them. A hull of few balls needs no sectors.
type hull struct {
	balls   []ball
	sectors []sector // the faces of a cube, then quarters of sectors in fours
	listed  []int32  // indices in balls
	patch            // the facets that it holds, if they are kept. With no balls it is their own hull.
}

type sector struct {
	quarters    int32 // the index of the first, or zero
	first, last int32 // in listed
}

// square is a sector's place on its face, whose coordinates run from -1 to 1.
type square struct {
	face       int
	u, v, half float64
}

func (s square) direction(du, dv float64) geom.Vec3 {
	u, v, out := s.u+du*s.half, s.v+dv*s.half, float64(1-s.face%2*2)
	direction := [3]geom.Vec3{{X: out, Y: u, Z: v}, {X: v, Y: out, Z: u}, {X: u, Y: v, Z: out}}[s.face/2]
	return direction.Scale(1 / direction.Len())
}

// CubeFaces counts the faces that OnCube tells apart.
const CubeFaces = 6

// OnCube is where a direction meets a cube about the origin: a face, and two coordinates from -1 to 1.
func OnCube(d geom.Vec3) (face int, u, v float64) {
	out := d.Z
	if x, y, z := d.X*d.X, d.Y*d.Y, d.Z*d.Z; x >= y && x >= z {
		out, u, v = d.X, d.Y, d.Z
	} else if y >= z {
		face, out, u, v = 2, d.Y, d.Z, d.X
	} else {
		face, u, v = 4, d.X, d.Y
	}
	if out < 0 {
		face, out = face+1, -out
	}
	out = 1 / out
	return face, u * out, v * out
}

func newHull(balls []ball) hull {
	h, all := hull{balls: balls}, make([]int32, len(balls))
	if len(balls) <= sectorBalls {
		return h
	}
	for i := range all {
		all[i] = int32(i)
	}
	h.sectors = make([]sector, CubeFaces)
	for face := range CubeFaces {
		h.fill(int32(face), square{face: face, half: 1}, all, 0)
	}
	return h
}

func (h *hull) fill(index int32, place square, candidates []int32, depth int) {
	if candidates = h.contenders(place, candidates); len(candidates) <= sectorBalls || depth == maxSectorDepth {
		h.sectors[index] = sector{first: int32(len(h.listed)), last: int32(len(h.listed) + len(candidates))}
		h.listed = append(h.listed, candidates...)
		return
	}
	first, half := int32(len(h.sectors)), place.half/2
	h.sectors = append(h.sectors, make([]sector, 4)...)
	h.sectors[index].quarters = first
	for q := range int32(4) {
		h.fill(first+q, square{place.face, place.u + half*float64(q%2*2-1), place.v + half*float64(q/2*2-1), half}, candidates, depth+1)
	}
}

// contenders drops each ball that another passes along all four edges of a sector, and so everywhere between them.
func (h *hull) contenders(place square, candidates []int32) []int32 {
	edges := [5]geom.Vec3{place.direction(-1, -1), place.direction(1, -1), place.direction(-1, 1), place.direction(1, 1), place.direction(0, 0)}
	var leads [len(edges)][4]float64
	for i, direction := range edges {
		leader := h.furthestOf(candidates, direction)
		point := leader.centre.Add(edges[4].Scale(leader.radius))
		for k := range leads[i] {
			leads[i][k] = point.Dot(edges[k]) - 1e-12
		}
	}
	kept := make([]int32, 0, len(candidates)/2)
	for _, index := range candidates {
		b, passed := &h.balls[index], false
		e0, e1, e2, e3 := b.extent(edges[0]), b.extent(edges[1]), b.extent(edges[2]), b.extent(edges[3])
		for i := len(leads) - 1; i >= 0 && !passed; i-- {
			passed = leads[i][0] > e0 && leads[i][1] > e1 && leads[i][2] > e2 && leads[i][3] > e3
		}
		if !passed {
			kept = append(kept, index)
		}
	}
	return kept
}

func (h *hull) furthestOf(candidates []int32, direction geom.Vec3) *ball {
	best, reach := candidates[0], math.Inf(-1)
	for _, i := range candidates {
		if here := h.balls[i].extent(direction); here > reach {
			best, reach = i, here
		}
	}
	return &h.balls[best]
}

// furthest is the hull's extreme point along a unit direction.
func (h *hull) furthest(direction geom.Vec3) geom.Vec3 {
	if h.balls == nil {
		return h.furthestCorner(direction)
	}
	all := [sectorBalls]int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}
	candidates := all[:min(len(h.balls), sectorBalls)]
	if h.sectors != nil {
		const cells = 1 << maxSectorDepth
		face, u, v := OnCube(direction)
		column, row, s := min(int32((u+1)*cells/2), cells-1), min(int32((v+1)*cells/2), cells-1), &h.sectors[face]
		for bit := maxSectorDepth - 1; s.quarters != 0; bit-- {
			s = &h.sectors[s.quarters+column>>bit&1+row>>bit&1*2]
		}
		candidates = h.listed[s.first:s.last]
	}
	best := h.furthestOf(candidates, direction)
	return best.centre.Add(direction.Scale(best.radius))
}

// nearestAt is the hull's extreme point against a direction, when it is at a pose.
func (h *hull) nearestAt(pose *geom.Pose3, direction geom.Vec3) geom.Vec3 {
	return Place(pose, h.furthest(within(&pose.Axes, direction.Scale(-1))))
}

// gap is a lower bound on the distance to the hull of another at one or two poses, by the Gilbert-Johnson-Keerthi algorithm, and the
// direction that shows it. The gap along any one direction is such a bound, so stopping early is safe. Towards is a
// first guess at the best. A hasty search
// settles for a part of what it could add to a floor.
func (h *hull) gap(other *hull, poses []geom.Pose3, towards geom.Vec3, floor, enough float64, hasty bool) (bound float64, along geom.Vec3) {
	bound, along = math.Inf(-1), towards
	var between simplex
	for i, distance := 0, towards.Len(); i < hullIterations && distance > 1e-9; i++ {
		direction := towards.Scale(1 / distance)
		next := other.nearestAt(&poses[0], direction)
		if len(poses) > 1 {
			if later := other.nearestAt(&poses[1], direction); later.Dot(direction) < next.Dot(direction) {
				next = later
			}
		}
		next = next.Sub(h.furthest(direction))
		if here := next.Dot(direction); here > bound {
			bound, along = here, direction
		}
		if bound >= enough || i > 0 && distance-bound < hullPrecision {
			break
		}
		towards = between.add(next)
		before := distance
		if distance = towards.Len(); i > 0 && distance >= before || hasty && distance < enough && bound-floor > hastyShare*(distance-floor)-hullPrecision {
			break
		}
	}
	return bound, along
}

// simplex holds differences between a point of one hull and a point of another.
type simplex struct {
	corners [3]geom.Vec3
	count   int
}

// add returns the point nearest to the origin on the edges and triangles that meet at a new corner, and keeps their corners.
func (s *simplex) add(corner geom.Vec3) geom.Vec3 {
	var edges [3]geom.Vec3
	var lengths, pulls [3]float64
	nearest, gain, first, second := corner, 0.0, -1, -1 // the gain is in squared distance
	for i := range s.count {
		edges[i] = s.corners[i].Sub(corner)
		lengths[i], pulls[i] = edges[i].Dot(edges[i]), -corner.Dot(edges[i])
		if t := share(pulls[i], lengths[i]); t*(2*pulls[i]-t*lengths[i]) > gain {
			nearest, gain, first, second = corner.Add(edges[i].Scale(t)), t*(2*pulls[i]-t*lengths[i]), i, -1
		}
		for k := range i {
			shared := edges[i].Dot(edges[k])
			t, u, whole := pulls[i]*lengths[k]-pulls[k]*shared, pulls[k]*lengths[i]-pulls[i]*shared, lengths[i]*lengths[k]-shared*shared
			if t > 0 && u > 0 && t+u < whole && t*pulls[i]+u*pulls[k] >= gain*whole {
				t, u = t/whole, u/whole
				nearest, gain, first, second = corner.Add(edges[i].Scale(t)).Add(edges[k].Scale(u)), t*pulls[i]+u*pulls[k], i, k
			}
		}
	}
	switch {
	case second >= 0:
		s.corners[1], s.corners[2], s.count = s.corners[first], s.corners[second], 3
	case first >= 0:
		s.corners[1], s.count = s.corners[first], 2
	default:
		s.count = 1
	}
	s.corners[0] = corner
	return nearest
}
