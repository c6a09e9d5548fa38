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
	f.started = false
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
func (f *freeSpace) update(w *WorldState, stamp time.Duration, sees func(geom.Vec2) bool) {
	base, expired := w.Odometry.Pose, stamp-w.profile.Memory.Free.Duration()
	for _, s := range w.Sources {
		if s.heard && w.Age(s.Stamp) <= s.MaxAge { // what a source shows now is not memory
			expired = min(expired, s.Stamp-s.MaxAge)
		}
	}
	recent := stamp - w.profile.Memory.Free.Duration()/5 // a cell marked since then need not be looked at yet
	near := (w.body.Reach + f.ring) * (w.body.Reach + f.ring)
	f.follow(base.At)
	for y := 1; y < f.side-1; y++ {
		row := f.seen[y*f.side : (y+1)*f.side]
		for x := 1; x < f.side-1; x++ {
			if row[x] > recent {
				continue
			}
			p := f.centre(x, y)
			if sees(p) {
				row[x] = max(row[x], stamp)
				continue
			}
			if row[x] >= expired {
				continue
			}
			around := 0.0
			if row[x] != neverSeen || !f.started {
				around = f.ring
			}
			if d := p.Sub(base.At); d.Dot(d) <= near && w.body.Distance(base.Unapply(p)) <= around {
				row[x] = expired // so that it lapses as soon as the body leaves
			} else {
				row[x] = neverSeen
			}
		}
	}
	f.started = true
}

// edge appends the centre of each unseen cell that touches a free one.
func (f *freeSpace) edge(points []geom.Vec2) []geom.Vec2 {
	free := func(i int) bool { return uint(i) < uint(len(f.seen)) && f.seen[i] != neverSeen }
	for i, seen := range f.seen {
		if seen == neverSeen && (free(i-1) || free(i+1) || free(i-f.side) || free(i+f.side)) {
			points = append(points, f.centre(i%f.side, i/f.side))
		}
	}
	return points
}
