package perception

import (
	"math"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/sweep"
	"motionshield/pkg/msgs"
)

// Source is one sensor of obstacles and free space.
type Source struct {
	Feed
	Settings *profile.Source
	// Lag is how much older than its stamp the evidence may be: the time of one sweep, and of the speckle filter.
	Lag time.Duration

	fan     fan
	past    []fan // the frames that must confirm a return, oldest first
	spare   fan
	hits    []remembered
	points  sweep.Points          // the hits that are not hidden
	cells   map[[2]int64]struct{} // scratch, for thinning hits
	gaps    []sector              // runs of beams that ought to have a reading and do not
	watcher motionWatcher
	blank   blankSpell
}

func newSource(settings *profile.Source) *Source {
	feed := Feed{Topic: settings.Topic, MaxAge: settings.MaxAge.Duration()}
	return &Source{Feed: feed, Settings: settings, cells: map[[2]int64]struct{}{}}
}

// restart makes the source wait for a new message, and dates what it remembers from now.
func (s *Source) restart(now time.Duration) {
	s.void()
	s.past, s.watcher = s.past[:0], motionWatcher{}
	for i := range s.hits {
		s.hits[i].stamp = now
	}
}

// position places a message's frame in the world. It reports false if the message cannot be used.
func (w *WorldState) position(f *Feed, header *msgs.Header) (geom.Pose3, bool) {
	stamp := header.Stamp.Duration()
	if !w.Timely(f, stamp) {
		return geom.Pose3{}, false
	}
	if w.Age(stamp) > f.MaxAge {
		f.Accept(stamp) // only so that the fault gives its age
		return geom.Pose3{}, false
	}
	if o := &w.Odometry; w.profile.Base != nil && (!o.heard || w.Age(o.Stamp) > o.MaxAge) {
		f.Break(NoTransformRule, "cannot be placed without fresh odometry")
		return geom.Pose3{}, false
	}
	pose, err := w.Place(header.FrameID, stamp)
	if err != nil {
		f.Break(NoTransformRule, "cannot be placed: %v", err)
	}
	return pose, err == nil
}

// absorb folds the source's fan into the world.
func (w *WorldState) absorb(s *Source, sweepTime time.Duration) {
	f, base := &s.fan, w.Odometry.at(s.fan.stamp)
	if padding := s.Settings.SelfFilter; padding != nil && s.Settings.Type != profile.Cloud {
		w.maskSelf(f, base, *padding)
	}
	s.Lag = sweepTime + s.dropSpeckle()
	s.gaps = f.fillGaps(s.Settings.NoReturnRange, s.gaps[:0])
	facing := f.pose.Heading.Unrotate(base.Heading).Angle()
	for i := range s.gaps {
		s.gaps[i].middle += facing
	}
	// A beam may have been measured at any time in the sweep before the stamp: drivers differ, and do not say.
	began := w.Odometry.at(f.stamp - sweepTime)
	w.remember(s, began, base)
	w.watchMotion(s, began, base)
	w.free.update(w, f.stamp, f)
	w.index(s)
	s.Accept(f.stamp)
}

// maskSelf marks the returns that come from the robot's own body.
func (w *WorldState) maskSelf(f *fan, base geom.Pose2, padding float64) {
	f.each(func(b *beam, direction geom.Vec2) {
		reach := b.reach
		if b.kind == tooClose {
			reach = f.blind
		} else if b.kind != hit {
			return
		}
		if w.isSelf(base.Unapply(f.pose.At.Add(direction.Scale(reach))), padding) {
			*b = beam{kind: shadowed}
		}
	})
	f.resolveShadows()
}

func (w *WorldState) isSelf(p geom.Vec2, padding float64) bool {
	return p.Len() <= w.body.Reach+padding && w.body.Distance(p) <= padding
}

// dropSpeckle replaces each return in space that a recent frame saw through by that frame's reading.
// The fan is then as old as the oldest of those frames, and the difference is returned.
func (s *Source) dropSpeckle() (lag time.Duration) {
	if s.Settings.ConfirmFrames == 1 {
		return 0
	}
	const walkingSpeed = 1.6 // m/s
	f := &s.fan
	f.copyTo(&s.spare)
	for len(s.past) > 0 && f.stamp-s.past[0].stamp > time.Duration(s.Settings.ConfirmFrames-1)*s.MaxAge {
		s.past = s.past[1:]
	}
	f.each(func(b *beam, direction geom.Vec2) {
		if b.kind != hit {
			return
		}
		p, room := f.pose.At.Add(direction.Scale(b.reach)), 0.0
		for i := range s.past {
			// Whatever was near enough to have walked here since then confirms the return.
			past := &s.past[i]
			stride := walkingSpeed*(f.stamp-past.stamp).Seconds() + sameReturn
			if past.beyond(p, 0, 0) > stride && past.beyond(p, int(min(mostBeams, stride/(b.reach*past.step))), 0) > stride {
				room = max(room, past.beyond(p, 0, 0))
			}
		}
		if room > 0 {
			*b = beam{kind: unconfirmed, reach: b.reach + room}
		}
	})
	if len(s.past) > 0 {
		lag = f.stamp - s.past[0].stamp
	}
	s.past, s.spare = append(s.past, s.spare), fan{}
	if len(s.past) == s.Settings.ConfirmFrames {
		s.spare, s.past = s.past[0], s.past[1:]
	}
	return lag
}

// UnknownAhead is the angle that a lidar's suspect gaps cover in the quarter turn around a direction.
// Of several lidars it gives the worst.
func (w *WorldState) UnknownAhead(direction geom.Vec2) float64 {
	const half = math.Pi / 4
	worst := 0.0
	for _, s := range w.Sources {
		if len(s.gaps) == 0 || s.Settings.Type != profile.Scan || direction == (geom.Vec2{}) {
			continue
		}
		covered, ahead := 0.0, bearing(direction)
		for _, gap := range s.gaps {
			apart := math.Abs(math.Remainder(gap.middle-ahead, 2*math.Pi))
			covered += max(0, min(half, apart+gap.half)-max(-half, apart-gap.half))
		}
		worst = max(worst, covered)
	}
	return worst
}

// Oldest is the source whose evidence is oldest, and that age with its lag.
func (w *WorldState) Oldest() (oldest *Source, age time.Duration) {
	for _, s := range w.Sources {
		if a := w.Age(s.Stamp) + s.Lag; oldest == nil || a > age {
			oldest, age = s, a
		}
	}
	return oldest, age
}
