package route

import (
	"container/heap"
	"math"
	"slices"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
)

// layer marks the cell centres where a disc does not fit.
//
// A disc that fits at two neighbouring centres fits all the way between them, and likewise across a square of four.
// A route with a cell to spare is never more than 0.71 cells from a centre, so it always has a twin on the centres.
type layer struct {
	radius        float64 // cells
	rows, columns *gridmap.Bitmap
}

func newLayer(blocked *gridmap.Bitmap, radius float64) layer {
	rows := blocked.Grown(radius)
	return layer{radius, rows, rows.Transposed()}
}

type cell struct{ x, y int }

func (c cell) centre() geom.Vec2 { return geom.Vec2{X: float64(c.x) + 0.5, Y: float64(c.y) + 0.5} }

// octile is the length of the shortest way between two cells in straight and diagonal steps.
func octile(a, b cell) float64 {
	dx, dy := max(a.x-b.x, b.x-a.x), max(a.y-b.y, b.y-a.y)
	return float64(max(dx, dy)) + (math.Sqrt2-1)*float64(min(dx, dy))
}

// turning is a cell where a shortest way may change direction.
type turning struct {
	at, heading     cell
	before          *turning
	walked, promise float64
}

type frontier []*turning

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].promise < f[j].promise }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(t any)        { *f = append(*f, t.(*turning)) }

func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}

// search is jump point search (Harabor and Grastien) that cuts no corner, and scans 64 cells at a time.
type search struct {
	*layer
	goal     cell
	open     frontier
	shortest map[cell]float64
	effort   *int // what is left of the work allowed; see LiveEffort
}

// What it costs to queue a turning, and to set out along a row.
const turningEffort, runEffort = 256, 12

// find returns the corners of a shortest way between two cells, or nil.
func (l *layer) find(start, goal cell, effort *int) []geom.Vec2 {
	s := search{layer: l, goal: goal, shortest: make(map[cell]float64, 64), effort: effort}
	s.open = frontier{{at: start}}
	for len(s.open) > 0 && *effort > 0 {
		t := heap.Pop(&s.open).(*turning)
		if t.at == goal {
			var corners []geom.Vec2
			for ; t != nil; t = t.before {
				corners = append(corners, t.at.centre())
			}
			slices.Reverse(corners)
			return corners
		}
		if t.walked == s.shortest[t.at] {
			s.expand(t)
		}
	}
	return nil
}

func (s *search) expand(t *turning) {
	at, h := t.at, t.heading
	switch {
	case h == cell{}:
		for _, heading := range [...]cell{{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}} {
			s.jump(t, heading)
		}
	case h.x != 0 && h.y != 0:
		s.jump(t, cell{h.x, 0})
		s.jump(t, cell{0, h.y})
		s.jump(t, h)
	default:
		s.jump(t, h)
		for _, side := range [...]cell{{h.y, h.x}, {-h.y, -h.x}} {
			if s.rows.Has(at.x+side.x-h.x, at.y+side.y-h.y) && !s.rows.Has(at.x+side.x, at.y+side.y) {
				s.jump(t, side)
				s.jump(t, cell{h.x + side.x, h.y + side.y})
			}
		}
	}
}

func (s *search) jump(from *turning, heading cell) {
	at := from.at
	var found bool
	switch {
	case heading.y == 0:
		at.x, found = s.run(s.rows, at, heading.x, s.goal)
	case heading.x == 0:
		at.y, found = s.run(s.columns, cell{at.y, at.x}, heading.y, cell{s.goal.y, s.goal.x})
	default:
		at, found = s.slant(at, heading)
	}
	if !found {
		return
	}
	walked := from.walked + octile(from.at, at)
	if known, seen := s.shortest[at]; !seen || walked < known-1e-9 {
		s.shortest[at] = walked
		*s.effort -= turningEffort
		heap.Push(&s.open, &turning{at, heading, from, walked, walked + octile(at, s.goal)})
	}
}

// run goes along a row to the next opening or the goal.
func (s *search) run(rows *gridmap.Bitmap, from cell, step int, goal cell) (x int, found bool) {
	end, opening := rows.Run(from.x, from.y, step)
	*s.effort -= runEffort + (end-from.x)*step/64
	if goal.y == from.y && (goal.x-from.x)*step > 0 && (end-goal.x)*step >= 0 {
		return goal.x, true
	}
	return end, opening
}

// slant goes diagonally until a run along the row or the column finds something.
func (s *search) slant(at, h cell) (cell, bool) {
	for !s.rows.Has(at.x+h.x, at.y) && !s.rows.Has(at.x, at.y+h.y) && !s.rows.Has(at.x+h.x, at.y+h.y) {
		at = cell{at.x + h.x, at.y + h.y}
		if _, found := s.run(s.rows, at, h.x, s.goal); found || at == s.goal {
			return at, true
		}
		if _, found := s.run(s.columns, cell{at.y, at.x}, h.y, cell{s.goal.y, s.goal.x}); found {
			return at, true
		}
	}
	return at, false
}
