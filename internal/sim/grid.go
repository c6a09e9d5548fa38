package sim

import (
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
)

// FromMap puts walls around the free cells of a map. Unknown cells are solid.
func FromMap(grid *gridmap.Grid) *World {
	w := &World{}
	free := func(x, y int) bool { return grid.At(x, y) == gridmap.Free }
	corner := func(x, y int) geom.Vec2 { return grid.ToWorld(geom.Vec2{X: float64(x), Y: float64(y)}) }
	for y := range grid.Height + 1 {
		w.addRuns(grid.Width,
			func(x int) bool { return free(x, y) != free(x, y-1) },
			func(x int) geom.Vec2 { return corner(x, y) })
	}
	for x := range grid.Width + 1 {
		w.addRuns(grid.Height,
			func(y int) bool { return free(x, y) != free(x-1, y) },
			func(y int) geom.Vec2 { return corner(x, y) })
	}
	return w
}

// addRuns adds one wall for each unbroken run of edges along a grid line.
func (w *World) addRuns(length int, isEdge func(int) bool, corner func(int) geom.Vec2) {
	for i := 0; i < length; i++ {
		start := i
		for i < length && isEdge(i) {
			i++
		}
		if i > start {
			w.Walls = append(w.Walls, Wall{corner(start), corner(i)})
		}
	}
}

// Bounds is the smallest upright rectangle that holds every wall and post.
func (w *World) Bounds() (low, high geom.Vec2) {
	low, high = geom.Vec2{X: math.Inf(1), Y: math.Inf(1)}, geom.Vec2{X: math.Inf(-1), Y: math.Inf(-1)}
	include := func(p geom.Vec2, radius float64) {
		low = geom.Vec2{X: min(low.X, p.X-radius), Y: min(low.Y, p.Y-radius)}
		high = geom.Vec2{X: max(high.X, p.X+radius), Y: max(high.Y, p.Y+radius)}
	}
	for _, wall := range w.Walls {
		include(wall.From, 0)
		include(wall.To, 0)
	}
	for _, post := range w.Posts {
		include(post.At, post.Radius)
	}
	return low, high
}

// Map is the world as a mapping run would give it: the cells that a wall or a post passes through are occupied.
func (w *World) Map(resolution float64) (*gridmap.Grid, error) {
	low, high := w.Bounds()
	cells := high.Sub(low).Scale(1 / resolution)
	grid, err := gridmap.New(int(cells.X)+3, int(cells.Y)+3, resolution,
		geom.NewPose2(low.X-resolution, low.Y-resolution, 0))
	if err != nil {
		return nil, err
	}
	for i := range grid.Cells {
		cell := Body{Radius: resolution / math.Sqrt2}
		if cell.Gap(geom.Pose2{At: grid.Centre(i%grid.Width, i/grid.Width), Heading: geom.Vec2{X: 1}}, w) <= 0 {
			grid.Cells[i] = gridmap.Occupied
		}
	}
	return grid, nil
}
