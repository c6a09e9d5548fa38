package perception

import (
	"slices"
	"time"

	"motionshield/internal/geom"
)

const (
	watchPeriod = 300 * time.Millisecond // between the frames that a new one is compared with
	movedBy     = 0.1                    // m into space that was empty
	onePerson   = 0.5                    // m; moving returns this close together are one person
	watchRange  = 10                     // m
)

// motionWatcher keeps two earlier frames of a source, so that one is always at least watchPeriod old.
type motionWatcher struct{ older, newer fan }

// watchMotion takes every return in space that was lately empty for a person, until people.max_age has passed.
func (w *WorldState) watchMotion(s *Source) {
	f, watcher := &s.fan, &s.watcher
	if len(watcher.newer.beams) == 0 || f.stamp-watcher.newer.stamp >= watchPeriod {
		watcher.older, watcher.newer = watcher.newer, watcher.older
		f.copyTo(&watcher.newer)
	}
	w.People = slices.DeleteFunc(w.People, func(p Person) bool { return f.stamp-p.Stamp > w.Tracker.MaxAge })
	if len(watcher.older.beams) == 0 {
		return
	}
	// A turning lidar smears its sweep, so the beams around must agree too.
	spread := 1 + int((0.02+w.Odometry.Velocity.TurnRate()*s.Lag.Seconds())/watcher.older.step)
	blank := 0.7 * f.furthest // a wall that comes into range does so further out
	f.each(func(b *beam, direction geom.Vec2) {
		at := f.pose.At.Add(direction.Scale(b.reach))
		if b.kind != hit || b.reach > watchRange || watcher.older.beyond(at, spread, blank) < movedBy {
			return
		}
		person := Person{At: geom.Vec3{X: at.X, Y: at.Y}, Confidence: 1, Stamp: f.stamp}
		i := slices.IndexFunc(w.People, func(p Person) bool { return p.At.XY().Sub(at).Len() < onePerson })
		switch {
		case i < 0 && len(w.People) < mostPeople:
			w.People = append(w.People, person)
		case i >= 0 && (w.People[i].Stamp < f.stamp || b.reach < w.People[i].At.XY().Sub(f.pose.At).Len()):
			w.People[i] = person
		}
	})
}
