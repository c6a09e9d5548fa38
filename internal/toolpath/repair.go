package toolpath

import (
	"cmp"
	"math"
	"slices"

	"motionshield/internal/geom"
	"motionshield/internal/solid"
)

// Bounds on the work of one repair.
const (
	mostZonesSkirted = 6
	mostZoneTests    = 300_000 // about 10 ms
)

// repair keeps every waypoint that the tool can be at, and finds a way round wherever a step between them is blocked.
// It returns nil if the end cannot be kept or it finds no way.
func (s *Scene) repair(path []geom.Vec3) []geom.Vec3 {
	if end := path[len(path)-1]; !s.clear(end, end) {
		return nil
	}
	repaired, effort := []geom.Vec3{path[0]}, mostZoneTests
	for _, to := range path[1:] {
		if !s.clear(to, to) {
			continue
		}
		if from := repaired[len(repaired)-1]; !s.clear(from, to) {
			via := s.detour(from, to, &effort)
			if via == nil {
				return nil
			}
			repaired = append(repaired, via...)
		}
		repaired = append(repaired, to)
	}
	return repaired
}

// detour is the shortest way through points just off the corners and edges of the nearest restricted zones.
func (s *Scene) detour(from, to geom.Vec3, effort *int) []geom.Vec3 {
	line := solid.Capsule{A: from, B: to}
	type obstacle struct {
		box     *solid.Box
		gap     float64
		nearest geom.Vec3
	}
	var zones []obstacle
	for i := range s.Zones {
		if zone := &s.Zones[i]; zone.Restricted {
			gap, nearest := zone.Box.ToCapsule(&line)
			zones = append(zones, obstacle{&zone.Box, gap, nearest})
		}
	}
	slices.SortStableFunc(zones, func(a, b obstacle) int { return cmp.Compare(a.gap, b.gap) })
	for _, room := range [...]float64{0.1, 0.02, 0.002} { // metres to spare; a hand is wider than its tool
		stops := []geom.Vec3{from, to}
		for _, zone := range zones[:min(len(zones), mostZonesSkirted)] {
			stops = append(stops, s.skirt(zone.box, zone.nearest, room)...)
		}
		if via := s.shortest(stops, effort); via != nil {
			return via
		}
	}
	return nil
}

// skirt lists the corners of the grown box, and on each of its edges the point level with near.
func (s *Scene) skirt(box *solid.Box, near geom.Vec3, room float64) (stops []geom.Vec3) {
	grow, level := box.Radius+s.Radius+room, box.Pose.Inverse().Apply(near)
	for corner := range 27 {
		pick := func(choice int, half, level float64) float64 {
			return [...]float64{-half - grow, half + grow, level}[choice%3]
		}
		local := geom.Vec3{X: pick(corner, box.Half.X, level.X), Y: pick(corner/3, box.Half.Y, level.Y), Z: pick(corner/9, box.Half.Z, level.Z)}
		if p := box.Pose.Apply(local); s.clear(p, p) {
			stops = append(stops, p)
		}
	}
	return stops
}

// shortest runs A* from the first stop to the second, and returns the stops in between.
func (s *Scene) shortest(stops []geom.Vec3, effort *int) (via []geom.Vec3) {
	walked, before, done := slices.Repeat([]float64{math.Inf(1)}, len(stops)), make([]int, len(stops)), make([]bool, len(stops))
	walked[0] = 0
	for at := 0; at != 1; {
		done[at] = true
		from, best := at, math.Inf(1)
		for i, stop := range stops {
			if done[i] {
				continue
			}
			const turning = 0.05 // metres that a stop is worth, since the tool halts at each
			if there := walked[from] + stop.Sub(stops[from]).Len() + turning; there < walked[i] && s.clear(stops[from], stop) {
				walked[i], before[i] = there, from
			}
			if promise := walked[i] + stop.Sub(stops[1]).Len(); promise < best {
				at, best = i, promise
			}
		}
		if *effort -= len(stops) * len(s.Zones); at == from || *effort < 0 {
			return nil
		}
	}
	for i := before[1]; i != 0; i = before[i] {
		via = append(via, stops[i])
	}
	slices.Reverse(via)
	return via
}
