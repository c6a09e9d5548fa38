package clearance

import (
	"math"
	"time"

	"motionshield/internal/solid"
)

// memoLife bounds how long an answer goes on counting a part of the curve that the arm has left behind.
const memoLife = 250 * time.Millisecond

// Memo keeps the answer to a query that is not a retreat, for asking again about the same curve from no earlier on.
// If no thing has shifted by more than some distance, the old answer less that distance is still a lower bound.
type Memo struct {
	subject Subject
	things  []Thing // where the answer takes them to be
	shifted []Thing
	places  []int32 // of those, in things
	nearest Nearest
	at      time.Duration
}

// Nearest searches again for the things that have shifted by more than a search's own precision, and for all once
// time has passed.
func (m *Memo) Nearest(search *Search, subject Subject, query Query, now time.Duration) Nearest {
	if query.Retreat {
		return search.Nearest(subject, query)
	}
	outside, _ := subject.(*Outside)
	if subject == m.subject && now-m.at < memoLife {
		if outside == nil {
			return m.nearest
		} else if nearest, ok := m.amend(search, outside, query); ok {
			return nearest
		}
	}
	if m.subject, m.nearest, m.at = subject, search.Nearest(subject, query), now; outside != nil {
		m.things = append(m.things[:0], outside.Things...)
	}
	return m.nearest
}

// amend fails if the nearest thing has shifted, since the next nearest is not known. Things of one name spare the same parts.
func (m *Memo) amend(search *Search, outside *Outside, query Query) (Nearest, bool) {
	things, tolerance, jitter := outside.Things, min(m.nearest.Gap, precisionAt(m.nearest.Gap)), 0.0
	if len(things) != len(m.things) {
		return Nearest{}, false
	}
	m.shifted, m.places = m.shifted[:0], m.places[:0]
	for i := range things {
		switch shift := boxShift(&m.things[i].Box, &things[i].Box); {
		case things[i].Name == m.things[i].Name && (shift == 0 || !query.Exact && shift < tolerance):
			jitter = max(jitter, shift)
		case m.nearest.Gap == 0 || m.nearest.Link != "" && int(m.nearest.target) == i:
			return Nearest{}, false
		default:
			m.things[i], m.shifted, m.places = things[i], append(m.shifted, things[i]), append(m.places, int32(i))
		}
	}
	if len(m.shifted) > 0 {
		outside.Things, query.Horizon = m.shifted, m.nearest.Gap
		found := search.Nearest(outside, query)
		if outside.Things = things; found.Link == "" && !found.GaveUp {
			m.nearest.Gap = found.Gap
		} else {
			m.nearest, m.nearest.target = found, m.places[found.target]
		}
	}
	nearest := m.nearest
	nearest.Gap -= jitter
	return nearest, jitter == 0 || nearest.Gap > 0
}

// boxShift bounds how far any point of a box has moved.
func boxShift(a, b *solid.Box) float64 {
	return a.Pose.At.Sub(b.Pose.At).Len() + math.Abs(a.Radius-b.Radius) +
		a.Pose.Axes.X.Scale(a.Half.X).Sub(b.Pose.Axes.X.Scale(b.Half.X)).Len() +
		a.Pose.Axes.Y.Scale(a.Half.Y).Sub(b.Pose.Axes.Y.Scale(b.Half.Y)).Len() +
		a.Pose.Axes.Z.Scale(a.Half.Z).Sub(b.Pose.Axes.Z.Scale(b.Half.Z)).Len()
}
