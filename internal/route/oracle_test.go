package route

import (
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
)

// oracle measures a map by brute force, in metres. It uses none of the product's geometry, and expects origin (0, 0).
type oracle struct{ *gridmap.Grid }

func (o oracle) solid(x, y int) bool {
	return x < 0 || y < 0 || x >= o.Width || y >= o.Height || o.Cells[y*o.Width+x] != 0
}

// clear reports whether a disc at a point misses every solid cell.
func (o oracle) clear(px, py, radius float64) bool {
	size := o.Resolution
	for y := int(math.Floor((py - radius) / size)); float64(y)*size <= py+radius; y++ {
		for x := int(math.Floor((px - radius) / size)); float64(x)*size <= px+radius; x++ {
			if !o.solid(x, y) {
				continue
			}
			dx, dy := max(float64(x)*size-px, px-float64(x+1)*size, 0), max(float64(y)*size-py, py-float64(y+1)*size, 0)
			if dx*dx+dy*dy <= radius*radius {
				return false
			}
		}
	}
	return true
}

// safe follows a path in steps of 2 mm.
func (o oracle) safe(path []geom.Vec2, radius float64) bool {
	for i, b := range path {
		a := path[max(i-1, 0)]
		steps := math.Ceil(math.Hypot(b.X-a.X, b.Y-a.Y)/0.002) + 1
		for k := 0.0; k <= steps; k++ {
			if !o.clear(a.X+(b.X-a.X)*k/steps, a.Y+(b.Y-a.Y)*k/steps, radius) {
				return false
			}
		}
	}
	return true
}

// connected floods a lattice of half cells, laid from the start and so not on the planner's centres.
func (o oracle) connected(start, goal geom.Vec2, radius float64) bool {
	step, columns := o.Resolution/2, 2*o.Width+4
	seen := make([]bool, columns*(2*o.Height+4))
	for queue := []geom.Vec2{start}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		i := (int(math.Round((p.Y-math.Mod(start.Y, step))/step))+2)*columns + int(math.Round((p.X-math.Mod(start.X, step))/step)) + 2
		if seen[i] {
			continue
		}
		if seen[i] = true; !o.clear(p.X, p.Y, radius) {
			continue
		}
		if math.Hypot(p.X-goal.X, p.Y-goal.Y) <= step && o.safe([]geom.Vec2{p, goal}, radius) {
			return true
		}
		queue = append(queue, geom.Vec2{X: p.X + step, Y: p.Y}, geom.Vec2{X: p.X - step, Y: p.Y},
			geom.Vec2{X: p.X, Y: p.Y + step}, geom.Vec2{X: p.X, Y: p.Y - step})
	}
	return false
}
