// Package gridmap holds occupancy grids: Nav2's maps and masks, from files or from messages.
package gridmap

import (
	"errors"
	"fmt"
	"math"

	"motionshield/internal/geom"
)

// Cell values, as in nav_msgs/OccupancyGrid. Those in between are percentages.
const (
	Unknown  int8 = -1
	Free     int8 = 0
	Occupied int8 = 100
)

// MaxCells is the largest grid accepted: 400 m square at 5 cm.
const MaxCells = 64 << 20

// Resolutions outside this range, in metres, are a mistake of units.
const (
	minResolution = 0.001
	maxResolution = 10
)

// Grid is a map or a mask.
type Grid struct {
	Width, Height int
	Resolution    float64    // metres a cell
	Origin        geom.Pose2 // the outer corner of cell (0, 0)
	Cells         []int8     // row by row from y = 0
}

// New is a grid of free cells.
func New(width, height int, resolution float64, origin geom.Pose2) (*Grid, error) {
	if err := checkSize(width, height); err != nil {
		return nil, err
	}
	if !(resolution >= minResolution && resolution <= maxResolution) {
		return nil, fmt.Errorf("resolution %g is not between %g and %d metres a cell", resolution, minResolution, maxResolution)
	}
	if !origin.At.Finite() || !origin.Heading.Finite() {
		return nil, errors.New("the origin is not finite")
	}
	return &Grid{width, height, resolution, origin, make([]int8, width*height)}, nil
}

func checkSize(width, height int) error {
	if width < 1 || height < 1 || width > MaxCells/height {
		return fmt.Errorf("a map holds 1 to %d cells, not %d by %d", MaxCells, width, height)
	}
	return nil
}

// Contains reports whether the cell is on the map.
func (g *Grid) Contains(x, y int) bool { return x >= 0 && y >= 0 && x < g.Width && y < g.Height }

// At is a cell's value; off the map it is Unknown.
func (g *Grid) At(x, y int) int8 {
	if !g.Contains(x, y) {
		return Unknown
	}
	return g.Cells[y*g.Width+x]
}

// ToCells takes a point in the map's frame to coordinates in which cell (x, y) spans x to x+1 and y to y+1.
func (g *Grid) ToCells(p geom.Vec2) geom.Vec2 { return g.Origin.Unapply(p).Scale(1 / g.Resolution) }

// ToWorld undoes ToCells.
func (g *Grid) ToWorld(c geom.Vec2) geom.Vec2 { return g.Origin.Apply(c.Scale(g.Resolution)) }

// Cell is the cell that holds p. It may be off the map, and is for a point that is not finite.
func (g *Grid) Cell(p geom.Vec2) (x, y int) {
	c := g.ToCells(p)
	if !(math.Abs(c.X) <= MaxCells && math.Abs(c.Y) <= MaxCells) {
		return -1, -1
	}
	return int(math.Floor(c.X)), int(math.Floor(c.Y))
}

// Centre is the middle of a cell in the map's frame.
func (g *Grid) Centre(x, y int) geom.Vec2 {
	return g.ToWorld(geom.Vec2{X: float64(x) + 0.5, Y: float64(y) + 0.5})
}
