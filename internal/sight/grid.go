package sight

import (
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/solid"
)

// maxCellsAcross bounds the time and memory of an update. Past it, cells grow.
const maxCellsAcross = 128

// grid is the cells of a ball about the arm's root, numbered as in a cube with a cell to spare on each side.
type grid struct {
	cell   float64
	across int
}

func newGrid(reach, cell float64) grid {
	const spare = 4 // cells beyond the reach
	cell = max(cell, reach/(maxCellsAcross/2-spare))
	return grid{cell, 2 * (int(math.Ceil(reach/cell)) + spare)}
}

// coordinate is that of the centres of one layer of cells.
func (g grid) coordinate(layer int) float64 { return (float64(layer-g.across/2) + 0.5) * g.cell }

func (g grid) layer(coordinate float64) int {
	return int(max(0, min(math.Floor(coordinate/g.cell)+float64(g.across/2), float64(g.across-1))))
}

func (g grid) index(x, y, z int) int { return (x*g.across+y)*g.across + z }

func (g grid) centre(x, y, z int) geom.Vec3 {
	return geom.Vec3{X: g.coordinate(x), Y: g.coordinate(y), Z: g.coordinate(z)}
}

// eachRow visits the ball by rows along z, each given by its lowest cell.
func (g grid) eachRow(visit func(first, count int, centre geom.Vec3)) {
	radius := g.coordinate(g.across - 2)
	for x := range g.across {
		for y := range g.across {
			if across := g.centre(x, y, 0).XY(); across.Len() < radius {
				half := int(math.Sqrt(radius*radius-across.Dot(across))/g.cell + 0.5)
				visit(g.index(x, y, g.across/2-half), 2*half, g.centre(x, y, g.across/2-half))
			}
		}
	}
}

// eachNear visits at least the cells whose centres are within a distance of a box.
func (g grid) eachNear(box *solid.Box, distance float64, visit func(index int, centre geom.Vec3)) {
	half := geom.Vec3{X: box.Extent(geom.Vec3{X: 1}) + distance, Y: box.Extent(geom.Vec3{Y: 1}) + distance, Z: box.Extent(geom.Vec3{Z: 1}) + distance}
	low, high := box.Pose.At.Sub(half), box.Pose.At.Add(half)
	lastX, lastY, lastZ := g.layer(high.X), g.layer(high.Y), g.layer(high.Z)
	for x := g.layer(low.X); x <= lastX; x++ {
		for y := g.layer(low.Y); y <= lastY; y++ {
			for z := g.layer(low.Z); z <= lastZ; z++ {
				visit(g.index(x, y, z), g.centre(x, y, z))
			}
		}
	}
}
