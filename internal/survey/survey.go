// Package survey finds the places on a map where a robot and a person are likely to meet badly.
package survey

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync"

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
	at            geom.Vec2
	size, reach   float64
	order, merged int
}

type surveyor struct {
	*skeleton
	grid    *gridmap.Grid
	options Options
	route   []cell
	routeIn map[cell][]cell // the route's cells, by square
	screens screens
}

// Scan surveys a map. Unknown cells count as walls.
func Scan(grid *gridmap.Grid, options Options) ([]Finding, error) {
	s := &surveyor{grid: grid, options: options}
	if err := s.traceRoute(); err != nil {
		return nil, err
	}
	walls, radius := newField(grid.Blocked(false)), s.inCells(options.Radius)
	var screening sync.WaitGroup
	screening.Go(func() { s.screens = newScreens(walls, grid, radius, s.inCells(2*halfShoulders)) })
	s.skeleton = newSkeleton(walls, radius, s.inCells(shortestBranch))
	screening.Wait()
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
	s.route, s.routeIn = slices.Compact(s.route), map[cell][]cell{}
	for _, c := range s.route {
		s.routeIn[square(c.centre())] = append(s.routeIn[square(c.centre())], c)
	}
	return nil
}

// passed reports whether the route, if there is one, comes within reach and in sight of a place.
func (s *surveyor) passed(at geom.Vec2, reach float64) bool {
	if s.route == nil {
		return true
	}
	for near := range squaresWithin(at, reach) {
		if slices.ContainsFunc(s.routeIn[near], func(c cell) bool { return c.centre().Sub(at).Len() <= reach && !s.screens.hide(c.centre(), at) }) {
			return true
		}
	}
	return false
}

// square names the block of 32 by 32 cells that holds a point, so that what is near can be looked up.
func square(p geom.Vec2) cell { return cellAt(p.Scale(1.0 / 32)) }

func squaresWithin(at geom.Vec2, reach float64) iter.Seq[cell] {
	extent := geom.Vec2{X: reach, Y: reach}
	low, high := square(at.Sub(extent)), square(at.Add(extent))
	return func(yield func(cell) bool) {
		for y := low.y; y <= high.y; y++ {
			for x := low.x; x <= high.x; x++ {
				if !yield(cell{x, y}) {
					return
				}
			}
		}
	}
}

// distinct keeps the smallest site of each neighbourhood, and counts the others into it. Of equals it keeps the first.
func distinct(sites []site) (kept []site) {
	for i := range sites {
		sites[i].order = i
	}
	slices.SortFunc(sites, func(a, b site) int { return cmp.Or(cmp.Compare(a.size, b.size), a.order-b.order) })
	reaching := map[cell][]int{} // the kept sites that reach into each square
	for _, next := range sites {
		near := reaching[square(next.at)]
		if i := slices.IndexFunc(near, func(k int) bool { return kept[k].at.Sub(next.at).Len() <= kept[k].reach }); i >= 0 {
			kept[near[i]].merged++
			continue
		}
		for reached := range squaresWithin(next.at, next.reach) {
			reaching[reached] = append(reaching[reached], len(kept))
		}
		kept = append(kept, next)
	}
	return kept
}
