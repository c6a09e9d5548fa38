// Package route checks a planned route against a map, and plans another when it fails.
package route

import (
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
)

// Names under which the engine refuses a route that is not clear.
const (
	HitsObstacle   = "route_hits_obstacle"
	CrossesUnknown = "route_crosses_unknown"
	LeavesMap      = "route_leaves_map"
	EntersZone     = "restricted_zone_intersection"
)

// KeepOut is a forbidden region in the map's frame: a Nav2 mask or, without one, a polygon.
type KeepOut struct {
	Name    string
	Mask    *gridmap.Grid
	Outline geom.Outline
}

// Rules say what a route must keep clear of.
type Rules struct {
	Radius float64 // of the circle that holds the robot at any heading
	// Footprint, if given, is the body of a robot that faces the way it goes. It is tried where the circle touches.
	Footprint    []geom.Vec2
	Margin       float64 // around the footprint
	CrossUnknown bool
	KeepOut      []KeepOut
}

// Terrain is a map made ready for checking and planning. It does not change once made.
type Terrain struct {
	grid    *gridmap.Grid
	rules   Rules
	radius  float64 // cells
	blocked *gridmap.Bitmap
	zoneOf  []uint16 // by cell: one more than the index of a zone that covers it; nil without zones
	layers  []layer  // roomiest first
}

// Contact is the first place where a route is not clear.
type Contact struct {
	Rule string
	Zone string
	At   geom.Vec2
}

// NewTerrain does all the work that depends only on the map.
func NewTerrain(grid *gridmap.Grid, rules Rules) *Terrain {
	t := &Terrain{grid: grid, rules: rules, radius: rules.Radius / grid.Resolution, blocked: grid.Blocked(rules.CrossUnknown)}
	if len(rules.KeepOut) > 0 {
		t.zoneOf = make([]uint16, len(grid.Cells))
	}
	for i := range rules.KeepOut {
		forbid := func(x, y int) {
			t.blocked.Block(x, y)
			t.zoneOf[y*grid.Width+x] = uint16(i + 1)
		}
		if zone := &rules.KeepOut[i]; zone.Mask != nil {
			t.underMask(zone.Mask, forbid)
		} else {
			t.underOutline(&zone.Outline, forbid)
		}
	}
	for _, room := range [...]float64{0.15, 0.05, 1e-7} { // metres to spare; the last only absorbs rounding
		t.layers = append(t.layers, newLayer(t.blocked, t.radius+room/grid.Resolution))
	}
	return t
}

// cellsAround is the range of cells that holds all the points, cut to the map.
func (t *Terrain) cellsAround(points ...geom.Vec2) (x0, y0, x1, y1 int) {
	const inset = 1e-3 // cells; a mask drawn on this map does not spill into the next cell by rounding
	low := geom.Vec2{X: float64(t.grid.Width), Y: float64(t.grid.Height)}
	high := geom.Vec2{X: -1, Y: -1}
	for _, point := range points {
		c := t.grid.ToCells(point)
		low = geom.Vec2{X: min(low.X, c.X+inset), Y: min(low.Y, c.Y+inset)}
		high = geom.Vec2{X: max(high.X, c.X-inset), Y: max(high.Y, c.Y-inset)}
	}
	return int(max(low.X, 0)), int(max(low.Y, 0)),
		int(math.Floor(min(high.X, float64(t.grid.Width-1)))), int(math.Floor(min(high.Y, float64(t.grid.Height-1))))
}

func (t *Terrain) underMask(mask *gridmap.Grid, visit func(x, y int)) {
	for i, value := range mask.Cells {
		if value != gridmap.Occupied {
			continue
		}
		corner := func(dx, dy int) geom.Vec2 {
			return mask.ToWorld(geom.Vec2{X: float64(i%mask.Width + dx), Y: float64(i/mask.Width + dy)})
		}
		x0, y0, x1, y1 := t.cellsAround(corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1))
		for y := y0; y <= y1; y++ {
			for x := x0; x <= x1; x++ {
				visit(x, y)
			}
		}
	}
}

// underOutline visits every cell that the polygon may touch. One distance settles a whole stretch of a row.
func (t *Terrain) underOutline(outline *geom.Outline, visit func(x, y int)) {
	x0, y0, x1, y1 := t.cellsAround(outline.Corners...)
	for y := y0; y <= y1; y++ {
		for x := x0; x <= x1; {
			outside := outline.Distance(t.grid.Centre(x, y))/t.grid.Resolution - math.Sqrt2/2
			for end := min(x+int(math.Abs(outside)), x1); x <= end; x++ {
				if outside <= 0 {
					visit(x, y)
				}
			}
		}
	}
}

// between moves a disc, whose radius is in cells, from one point of the map to another.
func (t *Terrain) between(from, to geom.Vec2, radius float64) (Contact, bool) {
	if x, y, hit := t.blocked.Touch(t.grid.ToCells(from), t.grid.ToCells(to), radius); hit {
		return t.contact(x, y, to), true
	}
	return Contact{}, false
}

func (t *Terrain) contact(x, y int, heading geom.Vec2) Contact {
	if !t.grid.Contains(x, y) {
		return Contact{Rule: LeavesMap, At: heading}
	}
	contact := Contact{Rule: HitsObstacle, At: t.grid.Centre(x, y)}
	if i := y*t.grid.Width + x; t.zoneOf != nil && t.zoneOf[i] > 0 {
		contact.Rule, contact.Zone = EntersZone, t.rules.KeepOut[t.zoneOf[i]-1].Name
	} else if t.grid.Cells[i] == gridmap.Unknown {
		contact.Rule = CrossesUnknown
	}
	return contact
}
