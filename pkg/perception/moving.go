package perception

import (
	"math"
	"slices"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
)

const (
	watchPeriod = 150 * time.Millisecond // between the frames that a new one is compared with
	watchFrames = 4
	movedBy     = 0.1 // m into space that was empty; less will do close by, where ranges are surer
	onePerson   = 0.5 // m; moving returns this close together are one person
	watchRange  = 10  // m
)

// motionWatcher is what a source's new frame is compared with.
type motionWatcher struct {
	now      watched              // shares its beams with the source
	earlier  [watchFrames]watched // newest first
	glimpses []glimpse
}

// watched is a frame, with how the base moved while it was measured.
type watched struct {
	fan
	turn   float64   // rad
	travel geom.Vec2 // in the world
}

// glimpse is a place where something thin has shown in space that seemed empty.
type glimpse struct {
	at          geom.Vec2
	first, last time.Duration
}

// watchMotion keeps a source's last frames, if what moves in them is wanted: as people, or to account for echoes.
// A cone that swings onto a wall lays its arc across empty space, so it cannot itself tell what moves.
func (w *WorldState) watchMotion(s *Source, began, ended geom.Pose2) {
	isCone := func(s *Source) bool { return s.Settings.Type == profile.Range }
	people := w.profile.People != nil && w.profile.People.Type == profile.MovingReturns
	if isCone(s) || !people && !slices.ContainsFunc(w.Sources, isCone) {
		return
	}
	f, watcher := &s.fan, &s.watcher
	watcher.now = watched{*f, ended.Heading.Unrotate(began.Heading).Angle(), ended.At.Sub(began.At)}
	if people {
		w.findPeople(s)
	}
	if newest := &watcher.earlier[0]; len(newest.beams) == 0 || f.stamp-newest.stamp >= watchPeriod {
		watcher.keep(watcher.now)
	}
}

// stirs reports whether a return has lately come or gone somewhere in a region.
func (m *motionWatcher) stirs(within func(at geom.Vec2) bool) (stirred bool) {
	m.now.eachHit(func(at geom.Vec2) {
		stirred = stirred || within(at) && m.wasEmpty(at, at.Sub(m.now.pose.At).Len())
	})
	before := &m.earlier[1]
	before.eachHit(func(at geom.Vec2) {
		stirred = stirred || within(at) && m.now.sawPast(at, at.Sub(before.pose.At).Len(), before)
	})
	return stirred
}

// findPeople takes every return in space that was lately empty for a person, until people.max_age has passed.
func (w *WorldState) findPeople(s *Source) {
	const glimpseLife = 5 * time.Second
	f, watcher := &s.fan, &s.watcher
	w.People = slices.DeleteFunc(w.People, func(p Person) bool { return f.stamp-p.Stamp > w.Tracker.MaxAge && !w.tooNearToSee(p) })
	watcher.glimpses = slices.DeleteFunc(watcher.glimpses, func(g glimpse) bool { return f.stamp-g.last > glimpseLife })
	i := -1
	f.each(func(b *beam, direction geom.Vec2) {
		i++
		at := f.pose.At.Add(direction.Scale(b.reach))
		if b.kind != hit || b.reach > watchRange || !watcher.wasEmpty(at, b.reach) {
			return
		}
		if !f.thin(i) || watcher.travels(at, f.stamp, w.profile.People.Speed) {
			w.notePerson(Person{At: geom.Vec3{X: at.X, Y: at.Y}, Confidence: 1, Stamp: f.stamp, seenBy: s})
		}
	})
}

// tooNearToSee reports whether someone last seen a stride from a sensor's minimum range may now stand inside it.
// Open space has no readings either, nor has all that lies outside a camera's view, so their lack alone does not count for ever.
func (w *WorldState) tooNearToSee(p Person) bool {
	stride := w.profile.People.Speed * watchPeriod.Seconds()
	return slices.ContainsFunc(w.Sources, func(s *Source) bool {
		f := &s.fan
		local := f.pose.Unapply(p.At.XY())
		if len(f.beams) == 0 || local.Len() > f.blind+stride {
			return false
		}
		i, recent := f.index(local), f.stamp-p.Stamp <= w.profile.Memory.Obstacles.Duration()
		return i >= 0 && (f.beams[i].kind == tooClose || f.beams[i].wide && s == p.seenBy && (recent || f.dipsInside(i)))
	})
}

// dipsInside reports whether a run without readings ends on a surface at the minimum range.
func (f *fan) dipsInside(i int) bool {
	n := len(f.beams)
	for _, side := range [...]int{-1, 1} {
		k := 1
		for k < n && f.beams[(i+side*k+n)%n].wide {
			k++
		}
		if end := &f.beams[(i+side*k+n)%n]; end.kind == hit && end.reach < f.blind+sameReturn {
			return true
		}
	}
	return false
}

// keep stores a frame in place of the oldest. A beam that failed alone counts as its neighbours do.
func (m *motionWatcher) keep(frame watched) {
	beams := append(m.earlier[watchFrames-1].beams[:0], frame.beams...)
	for i := 1; i < len(beams)-1; i++ {
		if beams[i].kind == unknown && frame.beams[i-1].measured() && frame.beams[i+1].measured() {
			beams[i].kind = open
		}
	}
	copy(m.earlier[1:], m.earlier[:])
	m.earlier[0], m.earlier[0].beams = frame, beams
}

// wasEmpty reports whether an earlier frame saw well past a return of the present one.
func (m *motionWatcher) wasEmpty(p geom.Vec2, reach float64) bool {
	for i := range m.earlier {
		if m.earlier[i].sawPast(p, reach, &m.now) {
			return true
		}
	}
	return false
}

// sawPast reports whether a frame saw well past another's return, on every beam that may have passed through its place.
func (a *watched) sawPast(p geom.Vec2, reach float64, other *watched) bool {
	const (
		sureRange = 0.7  // of the furthest; a wall that comes into range does so further out
		aim       = 0.02 // rad and m; how well two frames agree on a direction and on a place
	)
	depth, blank := min(movedBy, 0.05+0.02*reach), sureRange*a.furthest
	if len(a.beams) == 0 || a.beyond(p, 0, blank) < depth {
		return false
	}
	turn, travel := other.smear(a, p)
	angle := aim + turn + (aim+travel)/reach
	return a.beyond(p, 1+int(min(angle/a.step, mostBeams)), blank) >= min(movedBy, depth+travel)
}

// smear is how far apart two sweeps may put one point, in radians and in metres. Most of it cancels while the base's
// motion is steady, since the point is measured as far into each sweep, whichever end that starts from.
func (a *watched) smear(b *watched, p geom.Vec2) (turn, travel float64) {
	u, v := a.phase(p), b.phase(p)
	if seam := max(math.Abs(a.turn), math.Abs(b.turn)) / (2 * math.Pi); min(u, v, 1-u, 1-v) < seam {
		return max(math.Abs(a.turn), math.Abs(b.turn), math.Abs(a.turn-b.turn)), max(a.travel.Len(), b.travel.Len())
	}
	return max(math.Abs(a.turn*u-b.turn*v), math.Abs(a.turn*(1-u)-b.turn*(1-v))),
		max(a.travel.Scale(u).Sub(b.travel.Scale(v)).Len(), a.travel.Scale(1-u).Sub(b.travel.Scale(1-v)).Len())
}

// phase is the share of a lap from the first beam to a point.
func (f *fan) phase(p geom.Vec2) float64 { return bearing(f.pose.Unapply(p)) / (2 * math.Pi) }

// thin reports whether what a beam meets shows as narrower than a leg. Earlier beams can have passed it by, or failed on it.
func (f *fan) thin(i int) bool {
	const sameBody, leg = 0.15, 0.04 // m, along the beams and across them
	n, reach, width := len(f.beams), f.beams[i].reach, 0.0
	for _, side := range [...]int{-1, 1} {
		for k := 1; k < n && width < leg; k++ {
			if b := &f.beams[(i+side*k+n)%n]; b.kind != hit || math.Abs(b.reach-reach) > sameBody {
				break
			}
			width += reach * f.step
		}
	}
	return width < leg
}

// travels notes a thin return, and reports whether it is in a new place, a stride from one that was new just before.
// A chair's leg shows in the same place each time; a walker's, far off, does not.
func (m *motionWatcher) travels(at geom.Vec2, now time.Duration, speed float64) bool {
	if i := slices.IndexFunc(m.glimpses, func(g glimpse) bool { return g.at.Sub(at).Len() < movedBy }); i >= 0 {
		m.glimpses[i].last = now
		return false
	}
	if len(m.glimpses) == mostPeople {
		return true
	}
	m.glimpses = append(m.glimpses, glimpse{at, now, now})
	return slices.ContainsFunc(m.glimpses, func(g glimpse) bool {
		since := now - g.first
		return since > 0 && since <= watchFrames*watchPeriod && g.at.Sub(at).Len() < movedBy+speed*since.Seconds()
	})
}

// notePerson keeps, of each person, the return of the latest frame that is nearest to the sensor.
func (w *WorldState) notePerson(person Person) {
	at, sensor := person.At.XY(), person.seenBy.fan.pose.At
	i := slices.IndexFunc(w.People, func(p Person) bool { return p.At.XY().Sub(at).Len() < onePerson })
	switch {
	case i < 0 && len(w.People) < mostPeople:
		w.People = append(w.People, person)
	case i >= 0 && (w.People[i].Stamp < person.Stamp || at.Sub(sensor).Len() < w.People[i].At.XY().Sub(sensor).Len()):
		w.People[i] = person
	}
}
