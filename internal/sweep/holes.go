package sweep

import (
	"math"

	"motionshield/internal/geom"
)

// surrounds reports whether a target that no link meets lies in a mesh of the net, as it can where the stops of a
// small, fast body fan out. Then a loop of links winds round it. The loop shrinks to a point within its family,
// so some pose of the family covers the target.
func (s *Sweeper) surrounds(t *target) bool {
	if s.fence.clearOf(t.at, s.Body.Radius-t.pad-s.girth) {
		return false
	}
	const unreached = math.MinInt
	s.laps = append(s.laps[:0], 0, 0)
	for len(s.laps) < int(s.layers[0].endKnot) {
		s.laps = append(s.laps, unreached)
	}
	for i := range s.links[:s.layers[0].endLink] {
		l := &s.links[i]
		laps := s.laps[l.from] + s.crossings(l, t.at)
		if s.laps[l.to] != unreached && s.laps[l.to] != laps {
			return true
		}
		s.laps[l.to] = laps
	}
	return false
}

// crossings counts how often one corner of the body crosses a ray from p along a link, counter-clockwise.
func (s *Sweeper) crossings(l *link, p geom.Vec2) int {
	if l.halves != 0 {
		return s.crossings(&s.links[l.halves], p) + s.crossings(&s.links[l.halves+1], p)
	}
	start, end := s.knots[l.from].pose, s.knots[l.to].pose
	from, to := start.Apply(s.Body.Corners[0]).Sub(p), end.Apply(s.Body.Corners[0]).Sub(p)
	// The second term is for a p between the arc and its chord, by the angle that the chord spans from there.
	spanned := to.Unrotate(from)
	return crossing(from, to) - crossing(spanned, spanned.Unrotate(geom.Vec2{X: 2, Y: arcBetween(start, end).Turn}))
}

// crossing is 1 or -1 if the segment from a to b crosses the negative x axis, downwards or upwards.
func crossing(a, b geom.Vec2) int {
	switch side := a.Cross(b); {
	case a.Y >= 0 && b.Y < 0 && side > 0:
		return 1
	case a.Y < 0 && b.Y >= 0 && side < 0:
		return -1
	}
	return 0
}
