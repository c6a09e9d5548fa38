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
	things  []Thing
	nearest Nearest
	at      time.Duration
}

// Nearest searches only if the things have shifted by more than a search's own precision, or time has passed.
func (m *Memo) Nearest(search *Search, subject Subject, query Query, now time.Duration) Nearest {
	if query.Retreat {
		return search.Nearest(subject, query)
	}
	var things []Thing
	if outside, ok := subject.(*Outside); ok {
		things = outside.Things
	}
	if subject == m.subject && now-m.at < memoLife {
		if shift := shift(m.things, things); shift == 0 || !query.Exact && shift < min(m.nearest.Gap, precisionAt(m.nearest.Gap)) {
			nearest := m.nearest
			nearest.Gap -= shift
			return nearest
		}
	}
	*m = Memo{subject, append(m.things[:0], things...), search.Nearest(subject, query), now}
	return m.nearest
}

// shift bounds how far any point of any thing has moved. Things of one name spare the same parts.
func shift(before, after []Thing) float64 {
	if len(before) != len(after) {
		return math.Inf(1)
	}
	furthest := 0.0
	for i := range before {
		if before[i].Name != after[i].Name {
			return math.Inf(1)
		}
		furthest = max(furthest, boxShift(&before[i].Box, &after[i].Box))
	}
	return furthest
}

func boxShift(a, b *solid.Box) float64 {
	return a.Pose.At.Sub(b.Pose.At).Len() + math.Abs(a.Radius-b.Radius) +
		a.Pose.Axes.X.Scale(a.Half.X).Sub(b.Pose.Axes.X.Scale(b.Half.X)).Len() +
		a.Pose.Axes.Y.Scale(a.Half.Y).Sub(b.Pose.Axes.Y.Scale(b.Half.Y)).Len() +
		a.Pose.Axes.Z.Scale(a.Half.Z).Sub(b.Pose.Axes.Z.Scale(b.Half.Z)).Len()
}
