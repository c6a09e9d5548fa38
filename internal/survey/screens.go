package survey

import (
	"math"
	"slices"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
)

// screens is what could hide a person.
type screens struct{ rows, columns *gridmap.Bitmap }

// hide reports whether a screen stands between two points. It scans the way that takes fewer steps.
func (s screens) hide(from, to geom.Vec2) bool {
	if math.Abs(to.Y-from.Y) > math.Abs(to.X-from.X) {
		return s.columns.Cuts(geom.Vec2{X: from.Y, Y: from.X}, geom.Vec2{X: to.Y, Y: to.X})
	}
	return s.rows.Cuts(from, to)
}

// newScreens marks the blocked cells, less those of things narrower than width.
// Cells are one thing if a robot of the radius cannot pass between them. Both lengths are in cells.
func newScreens(f *field, grid *gridmap.Grid, radius, width float64) screens {
	wide, seen := *grid, make([]bool, len(f.toWall))
	wide.Cells = slices.Clone(grid.Cells)
	var thing []cell
	for start := range f.cells {
		if seen[f.index(start)] || !f.isWall(start) {
			continue
		}
		seen[f.index(start)], thing = true, append(thing[:0], start)
		low, high := start, start
		for i := 0; i < len(thing); i++ {
			c := thing[i]
			if f.isWall(c) {
				low, high = cell{min(low.x, c.x), min(low.y, c.y)}, cell{max(high.x, c.x), max(high.y, c.y)}
			}
			for _, side := range &sides {
				if next := c.plus(side); grid.Contains(int(next.x), int(next.y)) && !seen[f.index(next)] && f.skirts(next, radius, grid) {
					seen[f.index(next)], thing = true, append(thing, next)
				}
			}
		}
		if high.minus(low).plus(cell{1, 1}).vec().Len() < width {
			for _, c := range thing {
				wide.Cells[int(c.y)*grid.Width+int(c.x)] = gridmap.Free
			}
		}
	}
	rows := wide.Blocked(false)
	return screens{rows, rows.Transposed()}
}

func (f *field) isWall(c cell) bool { return f.wallStep(c) == cell{} }

// skirts reports whether a cell is in a wall, next to one or within a radius of one. The map's edge is no wall here.
func (f *field) skirts(c cell, radius float64, grid *gridmap.Grid) bool {
	wall := c.plus(f.wallStep(c))
	return f.clearance(c) <= max(radius, 0.5) && grid.Contains(int(wall.x), int(wall.y))
}
