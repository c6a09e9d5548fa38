// Package survey finds the places on a map where a robot and a person are likely to meet badly.
package survey

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
)

// Kinds of finding.
const (
	Pinch       = "pinch_point"
	BlindCorner = "blind_corner"
	Junction    = "junction"
)

// Sizes in metres.
const (
	shortestBranch = 1.0  // a shallower recess is not a way of its own
	widening       = 0.2  // a passage must open this much between two pinch points
	halfShoulders  = 0.25 // what hides less than a person is not a blind corner
	viewStep       = 0.25
	samePlace      = 0.75
)

const longestRoute = 200_000 // cells

// Options are in metres.
type Options struct {
	Radius float64     // of the robot; a gap it cannot enter is a wall
	Narrow float64     // a passage under this width is a pinch point
	Sight  float64     // two parties who can be hidden from each other this close have a blind corner
	Route  []geom.Vec2 // if given, only what it passes is reported
}

// Finding is one place, in the map's frame.
type Finding struct {
	Kind     string     `json:"kind"`
	Position [2]float64 `json:"position"`
	Reason   string     `json:"reason"`
	Width    float64    `json:"width,omitempty"`
	Sight    float64    `json:"sight,omitempty"`
	Ways     int        `json:"ways,omitempty"`
}

// site is a candidate finding in cell coordinates. It stands for everything of its kind within reach.
type site struct {
	at          geom.Vec2
	size, reach float64
	merged      int
}

type surveyor struct {
	*skeleton
	grid    *gridmap.Grid
	options Options
	route   []cell
	screens *gridmap.Bitmap
	queue   []step // scratch memory
}

// Scan surveys a map. Unknown cells count as walls.
func Scan(grid *gridmap.Grid, options Options) ([]Finding, error) {
	s := &surveyor{grid: grid, options: options}
	if err := s.traceRoute(); err != nil {
		return nil, err
	}
	s.skeleton = newSkeleton(newField(grid.Blocked(false)), s.inCells(options.Radius), s.inCells(shortestBranch))
	s.screens = newScreens(s.field, grid, s.inCells(options.Radius), s.inCells(2*halfShoulders))
	chains := s.chains()
	return slices.Concat(s.pinches(chains), s.blindCorners(chains), s.junctions()), nil
}

func (s *surveyor) inCells(metres float64) float64 { return metres / s.grid.Resolution }

func (s *surveyor) inMetres(cells float64) float64 { return millimetres(cells * s.grid.Resolution) }

func millimetres(metres float64) float64 { return math.Round(metres*1000) / 1000 }

func (s *surveyor) position(at geom.Vec2) [2]float64 {
	p := s.grid.ToWorld(at)
	return [2]float64{millimetres(p.X), millimetres(p.Y)}
}

func (s *surveyor) traceRoute() error {
	for i, waypoint := range s.options.Route {
		if !s.grid.Contains(s.grid.Cell(waypoint)) {
			return fmt.Errorf("waypoint %d of the route, (%g, %g), is off the map", i, waypoint.X, waypoint.Y)
		}
		to := s.grid.ToCells(waypoint)
		back := s.grid.ToCells(s.options.Route[max(i-1, 0)]).Sub(to)
		steps := math.Ceil(2*back.Len()) + 1
		if len(s.route)+int(steps) > 2*longestRoute {
			return fmt.Errorf("the route is over %d cells long", longestRoute)
		}
		for left := steps - 1; left >= 0; left-- {
			s.route = append(s.route, cellAt(to.Add(back.Scale(left/steps))))
		}
	}
	s.route = slices.Compact(s.route)
	return nil
}

func (s *surveyor) passed(at geom.Vec2, reach float64) bool {
	return s.route == nil || slices.ContainsFunc(s.route, func(c cell) bool {
		return c.centre().Sub(at).Len() <= reach && !s.hidden(c.centre(), at)
	})
}

func (s *surveyor) hidden(from, to geom.Vec2) bool {
	_, _, touches := s.screens.Touch(from, to, 0)
	return touches
}

// distinct keeps the smallest site of each neighbourhood, and counts the others into it.
func distinct(sites []site) (kept []site) {
	slices.SortStableFunc(sites, func(a, b site) int { return cmp.Compare(a.size, b.size) })
	const squareSide = 32 // cells
	square := func(p geom.Vec2) cell { return cellAt(p.Scale(1.0 / squareSide)) }
	reaching := map[cell][]int{} // the kept sites that reach into each square
	for _, next := range sites {
		near := reaching[square(next.at)]
		if i := slices.IndexFunc(near, func(k int) bool { return kept[k].at.Sub(next.at).Len() <= kept[k].reach }); i >= 0 {
			kept[near[i]].merged++
			continue
		}
		extent := geom.Vec2{X: next.reach, Y: next.reach}
		low, high := square(next.at.Sub(extent)), square(next.at.Add(extent))
		for y := low.y; y <= high.y; y++ {
			for x := low.x; x <= high.x; x++ {
				reaching[cell{x, y}] = append(reaching[cell{x, y}], len(kept))
			}
		}
		kept = append(kept, next)
	}
	return kept
}
