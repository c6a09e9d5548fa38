package perception

import (
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
	"motionshield/pkg/msgs"
)

// EdgeSpacing is the greatest distance, in metres, between the points that trace a zone or an occupied cell.
const EdgeSpacing = 0.02

const (
	finestGrid     = 0.005 // m
	mostGridPoints = 100_000
)

// ReadGrid takes an occupancy grid. It replaces all that the source showed before.
func (w *WorldState) ReadGrid(s *Source, m *msgs.OccupancyGrid) {
	pose, ok := w.position(&s.Feed, &m.Header)
	if !ok {
		return
	}
	grid, err := gridmap.FromOccupancyGrid(m)
	if err != nil {
		s.Break(InvalidRule, "is malformed: %v", err)
		return
	}
	grid.Origin = pose.Flat().Then(grid.Origin)
	if !grid.Contains(grid.Cell(w.Odometry.Pose.At)) {
		s.Break(InvalidRule, "does not cover the place where the base stands")
		return
	}
	stamp, occupied := m.Header.Stamp.Duration(), int8(s.Settings.Occupied)
	centre, span := grid.ToCells(w.Odometry.Pose.At), w.keep/grid.Resolution
	if value := grid.At(grid.Cell(w.Odometry.Pose.At)); value >= occupied {
		s.Break(InvalidRule, "marks the place where the base stands as occupied (%d; a Nav2 costmap needs `occupied: 100`)", value)
		return
	}
	s.hits = s.hits[:0]
	if grid.Resolution < finestGrid {
		s.Break(InvalidRule, "has cells of %.3g m; the limit is %v m", grid.Resolution, finestGrid)
		return
	}
	traceCells(grid, centre.Sub(geom.Vec2{X: span, Y: span}), centre.Add(geom.Vec2{X: span, Y: span}),
		func(value int8) bool { return value >= occupied },
		func(p geom.Vec2) bool {
			s.hits = append(s.hits, remembered{at: p})
			return len(s.hits) < mostGridPoints
		})
	if len(s.hits) >= mostGridPoints {
		s.hits = s.hits[:0]
		s.Break(InvalidRule, "has more than %d points of outline near the base", mostGridPoints)
		return
	}
	// A costmap calls free whatever it has not marked, seen or not. So a sensor that knows better has the last word.
	if s.Settings.EmptyIsClear || !w.profile.HasLidarOrCamera() {
		w.free.update(w, stamp, pointwise(func(p geom.Vec2) bool {
			value := grid.At(grid.Cell(p))
			return value >= 0 && value < occupied
		}))
	}
	w.index(s)
	s.Accept(stamp)
}

// traceCells visits points along the border of the cells that are inside, within a window in cell coordinates.
func traceCells(grid *gridmap.Grid, low, high geom.Vec2, inside func(int8) bool, visit func(geom.Vec2) (more bool)) {
	const mostSteps = 100 // to a cell's side
	clamp := func(v float64, size int) int { return int(max(0, min(float64(size), v))) }
	steps := min(mostSteps, math.Ceil(grid.Resolution/EdgeSpacing))
	for y := clamp(low.Y, grid.Height); y < clamp(high.Y+1, grid.Height); y++ {
		for x := clamp(low.X, grid.Width); x < clamp(high.X+1, grid.Width); x++ {
			if !inside(grid.At(x, y)) {
				continue
			}
			corner, along := geom.Vec2{X: float64(x), Y: float64(y)}, geom.Vec2{X: 1}
			for range 4 {
				if !inside(grid.At(x+int(along.Y), y-int(along.X))) {
					for step := 0.0; step < steps; step++ {
						if !visit(grid.ToWorld(corner.Add(along.Scale(step / steps)))) {
							return
						}
					}
				}
				corner, along = corner.Add(along), along.Left()
			}
		}
	}
}
