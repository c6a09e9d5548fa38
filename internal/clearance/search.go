// Package clearance finds how near an arm comes to things over a whole curve, not only at samples of it.
//
// A gap measured in the middle of a stretch, less a bound on how far the link moves in that stretch, holds for all
// of it. Stretches whose bound is too low to settle the answer are halved.
package clearance

import (
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
	"motionshield/internal/spline"
)

const (
	// An answer falls short of the true gap between capsules by no more than 1 mm and a tenth, or 3 cm.
	precision, relativePrecision, coarsestPrecision = 0.001, 0.1, 0.03
	// While a link may move further than these in a stretch, finer shapes seldom settle it and are not tried.
	roughTravel, wholeTravel = 0.15, 0.04
	finestTravel             = precision / 4
	// usualRoom is a guess at how far beyond what settles them two links are, until they have been measured.
	usualRoom = 0.01
	// A plane is tried on a stretch that would have to be cut into more than slideRatio parts to settle by its travel.
	slideRatio = 4
	// maxWork bounds one search. A rough gap counts as one, and a fine one as fineWork.
	maxWork, fineWork = 600_000, 20
)

// Subject is something to keep clear of, as a list of gaps that depend on the arm's posture.
type Subject interface {
	// movers bound, for each thing that moves, how much its gaps change per unit of each joint.
	movers() [][]float64
	pairs(into []pair) []pair
	// rough is a cheap lower bound on gap throughout a sample's stretch, in which the mover travels so far.
	// Both may stop refining once they are known to exceed enough.
	rough(p pair, at *sample, travel, enough float64) float64
	gap(p pair, at *sample, enough float64) (float64, geom.Vec3)
	names(p pair) (link, other string)
}

type pair struct {
	mover, target int32
	// tooLittle is a gap that did not settle a longer stretch around here. Measuring again waits until it would.
	tooLittle float64
}

// Query asks for the least gap between From and the end of the curve.
type Query struct {
	Body    *kinematics.Body
	Curve   *spline.Curve
	From    float64
	Horizon float64 // the answer if nothing comes nearer
	// Retreat leaves out each link that comes no nearer to a thing than it starts.
	Retreat bool
	// Leeway, if not zero, lets a retreat bring a link a little nearer, but not within this, nor past where the nearest starts.
	Leeway float64
	// Origin, if set, is the joint positions from which earlier retreats began. The leeway counts from there too.
	Origin []float64
	// Exact forbids a Memo to answer for things that have shifted at all.
	Exact bool
	// Plain, if known, is the answer to a retreat's query without Retreat. It stands if no link retreats.
	Plain *Nearest
}

// Nearest is a lower bound on the gap, zero for contact, and the nearest place that was measured.
type Nearest struct {
	Gap         float64
	Link, Other string
	Time        float64
	Point       geom.Vec3
	// GaveUp is true if the curve was too long for the search, whose answer is then zero.
	GaveUp bool
	target int32
}

// Search holds memory that is reused from one query to the next.
type Search struct {
	Query
	work              int
	subject           Subject
	levers            [][]float64
	nearest           Nearest
	measured, settles float64 // the least gap seen; the bound at which a pair needs no more work
	tasks, nextTasks  []task
	open, nextOpen    []pair
	hemmed            bool // a retreat starts near a box, so its way out must not hang on how loosely capsules fit
	samples           samples
	starts            []start
	moved             []float64
}

// task is a stretch, with the range of open that is not yet settled in it.
type task struct {
	stretch
	first, last int
}

// Nearest answers a query.
func (s *Search) Nearest(subject Subject, query Query) Nearest {
	s.nearest, s.measured, s.settles = Nearest{Gap: query.Horizon}, math.Inf(1), query.Horizon
	if changed := s.begin(subject, query); len(s.open) == 0 {
		return s.nearest
	} else if query.Retreat && !changed && query.Plain != nil {
		return *query.Plain
	}
	s.tasks = append(s.tasks[:0], task{stretch{0, query.Curve.Duration(), 1}, 0, len(s.open)})
	for len(s.tasks) > 0 {
		s.nextTasks, s.nextOpen = s.nextTasks[:0], s.nextOpen[:0]
		for _, task := range s.tasks {
			s.examine(task.since(s.From), s.open[task.first:task.last])
			if s.work += task.last - task.first; s.measured <= 0 || s.work > maxWork {
				s.nearest.Gap, s.nearest.GaveUp = 0, s.measured > 0
				return s.nearest
			}
		}
		s.tasks, s.nextTasks, s.open, s.nextOpen = s.nextTasks, s.tasks, s.nextOpen, s.open
	}
	s.nearest.Gap = max(0, s.nearest.Gap)
	return s.nearest
}

// begin lists the open pairs, and reports whether a retreat has changed them.
func (s *Search) begin(subject Subject, query Query) (changed bool) {
	s.Query, s.subject, s.levers, s.work, s.hemmed = query, subject, subject.movers(), 0, false
	if s.open = subject.pairs(s.open[:0]); len(s.open) == 0 {
		return false
	}
	s.samples.use(query.Body, query.Curve)
	return query.Retreat && s.excuse()
}

func precisionAt(gap float64) float64 { return min(precision+relativePrecision*gap, coarsestPrecision) }

func (s *Search) examine(st stretch, open []pair) {
	here, first, mover, travel := s.samples.of(st), len(s.nextOpen), int32(-1), 0.0
	for _, p := range open {
		if p.mover != mover {
			mover, travel = p.mover, dot(s.levers[p.mover], here.moved)
		}
		bound := s.subject.rough(p, here, travel, s.nearest.Gap)
		if bound >= s.nearest.Gap {
			continue
		} else if travel < roughTravel {
			if s.sweep(&p, st, travel) {
				continue
			}
			bound = max(bound, s.refine(&p, here, st, travel))
		}
		if bound >= s.settles || travel < finestTravel {
			s.nearest.Gap = min(s.nearest.Gap, bound)
		} else {
			s.nextOpen = append(s.nextOpen, p)
		}
	}
	if last := len(s.nextOpen); last > first {
		early, late := st.halves()
		s.nextTasks = append(s.nextTasks, task{early, first, last}, task{late, first, last})
	}
}

// sweep tries to settle a pair of the arm's own links by what one of them sweeps out.
func (s *Search) sweep(p *pair, st stretch, travel float64) bool {
	links, ok := s.subject.(*itself)
	if !ok {
		return false
	}
	room := usualRoom
	if p.tooLittle > 0 {
		room = p.tooLittle - s.settles
	}
	if room <= 0 || travel < room/2 {
		return false
	}
	c := s.samples.chord(st, st.from)
	lost := links.sag(*p, c)
	if !(lost < min(room, travel)/2) {
		return false
	}
	s.work += fineWork
	bound := links.swept(*p, s.samples.placed(c), s.settles+lost+1e-12, false) - lost
	if bound >= s.settles {
		s.nearest.Gap = min(s.nearest.Gap, bound)
		return true
	} else if bound+lost > s.settles {
		p.tooLittle = bound + lost
	}
	return false
}

// refine bounds a pair's gap in a stretch by measuring it finely, unless that has no hope of settling it or of finding a nearer place.
func (s *Search) refine(p *pair, here *sample, st stretch, travel float64) float64 {
	if p.tooLittle > s.settles+travel/4 && p.tooLittle-travel < s.settles && travel >= finestTravel {
		return math.Inf(-1)
	}
	enough := min(s.measured, s.Horizon)
	if travel < wholeTravel {
		enough = max(enough, s.settles+travel)
	}
	s.work += fineWork
	gap, at := s.subject.gap(*p, here, enough)
	outside, _ := s.subject.(*Outside)
	bound := gap - travel
	if s.hemmed && gap < min(enough, hullRange) && !outside.isByHulls(*p) {
		*p = outside.byHulls(*p)
		travel = dot(s.levers[p.mover], here.moved)
		gap, at = s.subject.gap(*p, here, enough)
		bound = max(bound, gap-travel)
	}
	if gap < min(s.measured, enough, s.Horizon+precision/2) {
		s.measured, s.settles = gap, min(s.Horizon, gap-precisionAt(gap))
		s.nearest.Link, s.nearest.Other = s.subject.names(*p)
		s.nearest.Time, s.nearest.Point, s.nearest.target = st.middle(), at, p.target
	}
	if p.tooLittle = 0; gap < enough {
		p.tooLittle = gap
	}
	if outside != nil && gap > s.settles && travel > slideRatio*(gap-s.settles) {
		side := outside.Things[p.target].Side(outside.Things[p.target].Away(at))
		return max(bound, s.over(outside, *p, &side, s.samples.chord(st, st.from), gap-s.settles))
	}
	return bound
}
