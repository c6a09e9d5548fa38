package perception

import (
	"math"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
)

const (
	finestCell = 0.02 // m
	mostCells  = 128  // along one side of the window
	tileCells  = 8    // along one side of a block that is asked about as a whole
	neverSeen  = time.Duration(math.MinInt64)
)

// freeSpace is a window of cells around the base, each with the time at which it was last seen to be empty.
// Its border is never free, so that nothing beyond it can be reached.
type freeSpace struct {
	horizon, cell, ring float64
	side                int
	left, bottom        int // the window's first cell, counted from the world's origin
	seen, spare         []time.Duration
	started             bool
	changed             bool // in which cells are free, since the edge was last traced
}

func newFreeSpace(p *profile.Profile) freeSpace {
	b, oldest := p.Base, profile.Seconds(0)
	for _, s := range p.Sources {
		oldest = max(oldest, s.MaxAge*profile.Seconds(s.ConfirmFrames))
	}
	// The base drives on while the evidence ages, and the stopping distance allows for that age too.
	driving := float64(2*oldest + p.Odometry.MaxAge + 2*b.ReactionTime + p.Unattended())
	travel := b.MaxSpeed * (driving + (b.MaxSpeed/b.Braking+b.MaxTurnRate/b.TurnBraking)/2)
	f := freeSpace{horizon: 1.05 * (b.Outline.Reach + max(p.Memory.BlindRing, b.Margin) + travel)}
	f.cell = max(finestCell, 2*f.horizon/mostCells)
	f.ring = max(p.Memory.BlindRing, 2.5*f.cell) // a thinner one would be lost between cells
	f.side = 2*int(math.Ceil(f.horizon/f.cell)) + 7
	f.seen, f.spare = make([]time.Duration, f.side*f.side), make([]time.Duration, f.side*f.side)
	f.forget()
	return f
}

// UnseenMargin is how far the body must stay from the points of Unseen: they are cell centres, one cell apart.
func (w *WorldState) UnseenMargin() float64 { return w.free.cell }

func (f *freeSpace) forget() {
	f.started, f.changed = false, true
	fill(f.seen)
}

func fill(cells []time.Duration) {
	for i := range cells {
		cells[i] = neverSeen
	}
}

func (f *freeSpace) centre(x, y int) geom.Vec2 {
	return geom.Vec2{X: (float64(f.left+x) + 0.5) * f.cell, Y: (float64(f.bottom+y) + 0.5) * f.cell}
}

// follow centres the window on a point.
func (f *freeSpace) follow(p geom.Vec2) {
	left, bottom := int(math.Floor(p.X/f.cell))-f.side/2, int(math.Floor(p.Y/f.cell))-f.side/2
	dx, dy, last := left-f.left, bottom-f.bottom, f.side-1
	if dx == 0 && dy == 0 {
		return
	}
	f.changed = true
	fill(f.spare)
	if from, to := max(1, 1-dx), min(last, last-dx); from < to {
		for y := max(1, 1-dy); y < min(last, last-dy); y++ {
			copy(f.spare[y*f.side+from:y*f.side+to], f.seen[(y+dy)*f.side+from+dx:])
		}
	}
	f.seen, f.spare, f.left, f.bottom = f.spare, f.seen, left, bottom
}

// update marks what a sensor sees through, and forgets what none has for too long.
// The body's own place is always free. The blind ring around it is free at the start, and stays as it is.
func (f *freeSpace) update(w *WorldState, stamp time.Duration, v view) {
	base, expired := w.Odometry.Pose, stamp-w.profile.Memory.Free.Duration()
	for _, s := range w.Sources {
		if s.heard && w.Age(s.Stamp) <= s.MaxAge { // what a source shows now is not memory
			expired = min(expired, s.Stamp-s.MaxAge)
		}
	}
	recent := stamp - w.profile.Memory.Free.Duration()/5 // a cell marked since then need not be looked at yet
	f.follow(base.At)
	radius, last := (tileCells-1)*f.cell/math.Sqrt2*(1+1e-9), f.side-1
	for bottom := 1; bottom < last; bottom += tileCells {
		for left := 1; left < last; left += tileCells {
			centre := f.centre(left, bottom).Add(f.centre(left+tileCells-1, bottom+tileCells-1)).Scale(0.5)
			all, none := v.settles(centre, radius)
			near := centre.Sub(base.At).Len() <= radius+w.body.Reach+f.ring
			for y := bottom; y < min(bottom+tileCells, last); y++ {
				row := f.row(y)[left:min(left+tileCells, last)]
				for x, seen := range row {
					switch {
					case seen > recent:
					case all || !none && v.sees(f.centre(left+x, y)):
						row[x] = max(seen, stamp)
					case seen >= expired:
					case near && f.holds(w, f.centre(left+x, y), seen):
						row[x] = expired // so that it lapses as soon as the body leaves
					default:
						row[x] = neverSeen
					}
					if (seen == neverSeen) != (row[x] == neverSeen) {
						f.changed = true
					}
				}
			}
		}
	}
	f.started = true
}

// holds reports whether the body keeps an unseen cell free.
func (f *freeSpace) holds(w *WorldState, p geom.Vec2, seen time.Duration) bool {
	around := 0.0
	if seen != neverSeen || !f.started {
		around = f.ring
	}
	return w.body.Distance(w.Odometry.Pose.Unapply(p)) <= around
}

// edge appends the centre of each unseen cell that touches a free one.
func (f *freeSpace) edge(points []geom.Vec2) []geom.Vec2 {
	for y := range f.side {
		// The border is never free, so it can stand for what lies beyond it.
		row := f.row(y)
		below, above := f.row(max(y-1, 0))[:len(row)], f.row(min(y+1, f.side-1))[:len(row)]
		for x, seen := range row {
			if seen == neverSeen && (below[x] != neverSeen || above[x] != neverSeen ||
				x > 0 && row[x-1] != neverSeen || x+1 < len(row) && row[x+1] != neverSeen) {
				points = append(points, f.centre(x, y))
			}
		}
	}
	return points
}

func (f *freeSpace) row(y int) []time.Duration { return f.seen[y*f.side : (y+1)*f.side] }
