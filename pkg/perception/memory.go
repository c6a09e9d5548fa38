package perception

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"motionshield/internal/geom"
)

const (
	sameReturn = 0.05  // m; two readings this close along a beam are one surface
	blindGuard = 0.01  // m; noise can put a return just outside the minimum range when the surface is inside it
	standing   = 1e-5  // m; a smaller approach is rounding
	fadedAfter = 3     // frames without a reading, in plain view, after which a return is no longer sure to be there
	lowReach   = 2     // how many times further off a return is kept, if it would pass under a camera's view before it came near
	thinning   = 0.004 // m; one remembered point is kept to a square of this size
	mostOld    = 8192  // returns of one source that have outlasted memory.obstacles
)

// remembered is an obstacle point in the world frame.
type remembered struct {
	at      geom.Vec2
	stamp   time.Duration
	seenAt  float32 // m from the sensor; infinite for a too-close reading
	height  heights // above the sensor
	misses  uint8   // frames in a row that saw through it
	silent  uint8   // frames in plain view that had no reading for it
	blurred bool    // the sensor's motion left its place in doubt, so the next frame replaces it
	pinned  bool    // it has passed under a camera's view, or too near it
	sole    bool    // as its fan was, so it lapses only in plain view
	// blockedAt is how far off it was, in metres, when the sensor last noticed it inside its minimum range; else +Inf.
	blockedAt float32
}

// remember keeps the old returns that the new fan does not disprove, and adds its own.
func (w *WorldState) remember(s *Source, began, base geom.Pose2) {
	f, kept := &s.fan, s.hits[:0]
	smear, turned := began.At.Sub(base.At), math.Abs(began.Heading.Cross(base.Heading))
	clear(s.cells)
	f.sole = w.onlyWitness(s)
	for i := len(s.hits) - 1; i >= 0; i-- { // newest first, so that thinning keeps the newest
		if h := &s.hits[i]; !w.persists(s, h, base) || !s.claim(h.at) {
			h.seenAt = -1
		}
	}
	for _, h := range s.hits {
		if h.seenAt >= 0 {
			kept = append(kept, h)
		}
	}
	kept = w.nearestOfOld(kept, f.stamp, base.At)
	f.explainRim()
	f.each(func(b *beam, direction geom.Vec2) {
		switch {
		case b.kind == hit && (b.reach < w.keep+w.body.Reach || f.layered && b.reach < lowReach*w.keep && b.sinks(w.keep)):
			at := f.pose.At.Add(direction.Scale(b.reach))
			h := remembered{at: at, stamp: f.stamp, seenAt: float32(b.reach), height: b.height, blurred: b.reach*turned > sameReturn}
			h.blockedAt, h.sole = float32(math.Inf(1)), f.sole
			kept = append(kept, h)
			if smear.Dot(direction) < -thinning && b.reach < w.free.horizon { // it may be this much nearer
				h.at, h.blurred = at.Add(smear), true
				kept = append(kept, h)
			}
		case b.kind == tooClose:
			// The obstacle is anywhere between the body and the minimum range, unless it was measured on its way in.
			const steps = 12
			first := 1.0
			if b.explained { // a fill up to the body would bar every way out along a wall
				first = steps
			}
			for step := first; step <= steps; step++ {
				at := f.pose.At.Add(direction.Scale(f.blind * step / steps))
				if step == steps || w.body.Distance(base.Unapply(at)) > -f.blind/steps && s.claim(at) {
					kept = append(kept, remembered{at: at, stamp: f.stamp, seenAt: float32(math.Inf(1)), sole: f.sole})
				}
			}
		}
	})
	s.hits = kept
}

// nearestOfOld bounds the returns that have outlasted memory.obstacles, by dropping the furthest.
func (w *WorldState) nearestOfOld(hits []remembered, now time.Duration, base geom.Vec2) []remembered {
	old := sort.Search(len(hits), func(i int) bool { return !w.isOld(&hits[i], now) })
	if old <= mostOld {
		return hits
	}
	slices.SortFunc(hits[:old], func(a, b remembered) int { return cmp.Compare(b.at.Sub(base).Len(), a.at.Sub(base).Len()) })
	return slices.Delete(hits, 0, old-mostOld*7/8) // with room to spare, so that it does not sort at every frame
}

func (w *WorldState) isOld(h *remembered, now time.Duration) bool {
	return now-h.stamp > w.profile.Memory.Obstacles.Duration()
}

// claim reports whether p is the first point in its square.
func (s *Source) claim(p geom.Vec2) bool {
	before := len(s.cells)
	s.cells[[2]int64{int64(math.Floor(p.X / thinning)), int64(math.Floor(p.Y / thinning))}] = struct{}{}
	return len(s.cells) > before
}

// persists judges an old return by the new fan.
func (w *WorldState) persists(s *Source, h *remembered, base geom.Pose2) bool {
	f := &s.fan
	local := f.pose.Unapply(h.at)
	distance, b := local.Len(), beam{kind: masked}
	i := f.index(local)
	if i >= 0 {
		b = f.beams[i]
	}
	disproved := b.measured() && b.reach > distance
	hidden := !f.binary && distance < min(f.blind+blindGuard, float64(h.seenAt)-thinning)
	switch {
	case f.layered:
		// A camera may look over or under a point, so only rays through it clear it. Its floor counts as
		// free, so a point that it can no longer see must not lapse.
		crossed, underView := f.looksAt(h, &b, distance)
		if again := b.kind == hit && math.Abs(b.reach-distance) <= sameReturn; again && (crossed || b.reach <= distance) {
			return false
		}
		disproved, h.pinned = disproved && crossed, h.pinned || hidden || underView
	case hidden:
		disproved = f.couldSeeHidden(h, i, &b, distance) && disproved
	case b.kind == hit && math.Abs(b.reach-distance) <= sameReturn, h.blurred && b.kind != masked:
		// It is measured again, unless this echo is accounted for and the old one came from something else.
		if f.sole || !h.sole || h.blurred {
			return false
		}
	case b.kind == unknown && distance > f.blind+sameReturn:
		h.silent = min(h.silent+1, fadedAfter)
	}
	unwatched := h.sole && !f.watches(h, &b, distance)
	disproved = disproved || w.handedOn(s, h, b.kind == masked, unwatched)
	if !disproved {
		h.misses = 0
	} else if h.misses++; int(h.misses) >= s.Settings.ReleaseFrames {
		return false
	}
	return w.lasts(f, h, base, h.pinned || unwatched || hidden && h.silent < fadedAfter, b.kind == masked)
}

// couldSeeHidden notes what beam i says of a return inside the minimum range, and reports whether a reading beyond it counts.
// Simulated lidars see straight through what is that near, so it counts only once this sensor has been blocked there,
// and has come no nearer since.
func (f *fan) couldSeeHidden(h *remembered, i int, b *beam, distance float64) bool {
	if b.kind == tooClose || b.kind == unknown && f.blank(i) {
		h.blockedAt = float32(distance)
	}
	if b.kind == tooClose && h.measured() && h.silent < fadedAfter {
		f.explain(i, distance)
	}
	return !h.measured() || float32(distance+standing) >= h.blockedAt
}

// lasts reports whether a return that nothing has cleared is still recent and near enough to keep.
func (w *WorldState) lasts(f *fan, h *remembered, base geom.Pose2, ageless, outOfView bool) bool {
	inBody := base.Unapply(h.at)
	if !ageless && w.isOld(h, f.stamp) {
		return outOfView && w.body.Distance(inBody) <= w.free.ring
	}
	if f.layered && h.measured() {
		return inBody.Len() < max(w.keep, float64(h.seenAt))+w.body.Reach
	}
	return inBody.Len() < w.keep+w.body.Reach
}

func (h *remembered) measured() bool { return !math.IsInf(float64(h.seenAt), 1) }

// explainRim lets each return at the minimum range account for the beams beside it, where its surface dips inside.
func (f *fan) explainRim() {
	for i := range f.beams {
		if b := &f.beams[i]; b.kind == hit && b.reach >= f.blind && b.reach < f.blind+blindGuard {
			f.explain(i, b.reach)
		}
	}
}

// explain marks the beams that pass close to a return, which lies on beam i at a distance.
func (f *fan) explain(i int, distance float64) {
	const beside = 0.01 // m
	n := len(f.beams)
	spread := int(min(beside/(distance*f.step), float64(n/16)))
	for k := i - spread; k <= i+spread; k++ {
		if f.wraps() || k >= 0 && k < n {
			f.beams[(k+n)%n].explained = true
		}
	}
}

// blank reports whether the beams on both sides of beam i have no reading either, so that it did not just fail.
func (f *fan) blank(i int) bool {
	n := len(f.beams)
	return f.beams[(i+n-1)%n].kind == unknown && f.beams[(i+1)%n].kind == unknown
}
