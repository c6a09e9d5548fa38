package perception

import (
	"slices"

	"motionshield/internal/geom"
)

// blankSpell is the time for which a camera returns nothing, with a wall close before it. It may as well be broken,
// so the base goes no further along its axis than a sound one would have been blind when the spell began.
type blankSpell struct {
	active  bool
	eye     geom.Pose2 // in the world, facing along the axis
	advance float64    // m along the axis, since the spell began
}

// excusesBlank takes a cloud that has no valid point, and reports whether known returns account for that.
func (w *WorldState) excusesBlank(s *Source, eye geom.Pose2) bool {
	if !w.walledOff(eye, s.Settings.MinRange) {
		return false
	}
	b := &s.blank
	if b.active {
		b.advance = max(0, b.advance+b.eye.Unapply(eye.At).X)
	}
	b.active, b.eye, w.free.changed = true, eye, true
	return true
}

func (w *WorldState) endBlank(s *Source) {
	w.free.changed = w.free.changed || s.blank.active
	s.blank = blankSpell{}
}

// walledOff reports whether known returns stand across the view from a pose, all too near for a camera to measure.
func (w *WorldState) walledOff(eye geom.Pose2, blind float64) bool {
	const strip = 0.04 // m, across the view
	var filled [5]bool
	for _, s := range w.Sources {
		for i := range s.hits {
			if p := eye.Unapply(s.hits[i].at); p.X > -sameReturn && p.X < blind {
				if k := p.Y/strip + float64(len(filled))/2; k >= 0 && k < float64(len(filled)) {
					filled[int(k)] = true
				}
			}
		}
	}
	return !slices.Contains(filled[:], false)
}

// blankEdges appends a line across the view of each blank camera, where unseen space begins whatever other sources show.
func (w *WorldState) blankEdges(points []geom.Vec2) []geom.Vec2 {
	for _, s := range w.Sources {
		if !s.blank.active {
			continue
		}
		ahead, half := max(0, s.Settings.MinRange-s.blank.advance), w.free.horizon+w.body.Reach
		for aside := -half; aside <= half; aside += w.free.cell {
			points = append(points, s.blank.eye.Apply(geom.Vec2{X: ahead, Y: aside}))
		}
	}
	return points
}

// BlankCamera is the topic of a camera that returns nothing and still counts as live, if there is one.
func (w *WorldState) BlankCamera() (topic string, found bool) {
	for _, s := range w.Sources {
		if s.blank.active {
			return s.Topic, true
		}
	}
	return "", false
}
