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
	// retreatDip is how much nearer a retreat may come on its way. It must not end nearer at all.
	retreatDip = 0.001
	// maxWork bounds one search. A rough gap counts as one, and a fine one as fineWork.
	maxWork, fineWork = 600_000, 20
)

// Subject is something to keep clear of, as a list of gaps that depend on the arm's posture.
type Subject interface {
	// movers bound, for each thing that moves, how much its gaps change per unit of each joint.
	movers() [][]float64
	pairs(into []pair) []pair
	place(posture kinematics.Posture)
	// rough is a cheap lower bound on gap.
	rough(p pair) float64
	// gap may stop refining once it is known to exceed enough.
	gap(p pair, enough float64) (float64, geom.Vec3)
	names(p pair) (link, other string)
}

type pair struct {
	mover, target int32
	start         float64 // in a retreat, the gap to keep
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
	// Leeway, if not zero, lets a retreat bring a link as near as the nearest link starts, but not within this.
	Leeway float64
	// Exact forbids a Memo to answer for things that have shifted at all.
	Exact bool
	// Plain, if known, is the answer without Retreat. It stands if nothing starts within the horizon.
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
}

// Search holds memory that is reused from one query to the next.
type Search struct {
	Query
	work                     int
	subject                  Subject
	levers                   [][]float64
	nearest                  Nearest
	measured, settles        float64 // the least gap seen; the bound at which a pair needs no more work
	stretches, nextStretches []stretch
	open, nextOpen           []pair
	positions, moved         []float64
	odometers                [3][]float64
	posture                  kinematics.Posture
}

// stretch is a part of the curve, with the range of open that is not yet settled in it.
type stretch struct {
	from, to    float64
	first, last int
}

// Nearest answers a query.
func (s *Search) Nearest(subject Subject, query Query) Nearest {
	s.Query, s.subject, s.levers = query, subject, subject.movers()
	s.nearest, s.measured, s.settles = Nearest{Gap: query.Horizon}, math.Inf(1), query.Horizon
	if s.open = subject.pairs(s.open[:0]); len(s.open) == 0 {
		return s.nearest
	}
	for _, list := range []*[]float64{&s.positions, &s.moved, &s.odometers[0], &s.odometers[1], &s.odometers[2]} {
		*list = sized(*list, query.Curve.Joints)
	}
	if query.Retreat && s.measureEnds() > query.Horizon+retreatDip && query.Plain != nil {
		return *query.Plain
	}
	s.stretches = append(s.stretches[:0], stretch{query.From, query.Curve.Duration(), 0, len(s.open)})
	for s.work = 0; len(s.stretches) > 0; {
		s.nextStretches, s.nextOpen = s.nextStretches[:0], s.nextOpen[:0]
		for _, stretch := range s.stretches {
			s.examine(stretch)
			if s.work += stretch.last - stretch.first; s.measured <= 0 || s.work > maxWork {
				s.nearest.Gap, s.nearest.GaveUp = 0, s.measured > 0
				return s.nearest
			}
		}
		s.stretches, s.nextStretches, s.open, s.nextOpen = s.nextStretches, s.stretches, s.nextOpen, s.open
	}
	s.nearest.Gap = max(0, s.nearest.Gap)
	return s.nearest
}

func precisionAt(gap float64) float64 { return min(precision+relativePrecision*gap, coarsestPrecision) }

func sized(list []float64, n int) []float64 {
	if cap(list) < n {
		return make([]float64, n)
	}
	return list[:n]
}

func (s *Search) moveTo(t float64) {
	s.Curve.At(t, s.positions, nil)
	s.posture = s.Body.Place(s.positions, s.posture)
	s.subject.place(s.posture)
}

// measureEnds notes the gap that each pair must keep, and counts the pairs that end up nearer. It returns the least gap at the start.
func (s *Search) measureEnds() (nearest float64) {
	s.moveTo(s.From)
	nearest = math.Inf(1)
	for i, p := range s.open {
		s.open[i].start, _ = s.subject.gap(p, s.Horizon+2*retreatDip)
		nearest = min(nearest, s.open[i].start)
	}
	s.moveTo(s.Curve.Duration())
	for i := range s.open {
		p := &s.open[i]
		if s.Leeway > 0 {
			p.start = min(p.start, max(nearest, s.Leeway))
		}
		if gap, at := s.subject.gap(*p, s.Horizon); gap < p.start-1e-9 {
			s.note(*p, gap, at, s.Curve.Duration())
			s.nearest.Gap = min(s.nearest.Gap, gap)
		}
	}
	return nearest
}

func (s *Search) examine(st stretch) {
	middle := (st.from + st.to) / 2
	s.moveTo(middle)
	for i, t := range [3]float64{st.from, middle, st.to} {
		s.Curve.Odometer(t, s.odometers[i])
	}
	for j, reading := range s.odometers[1] {
		s.moved[j] = max(reading-s.odometers[0][j], s.odometers[2][j]-reading)
	}
	first, mover, travel := len(s.nextOpen), int32(-1), 0.0
	for _, p := range s.open[st.first:st.last] {
		if p.mover != mover {
			mover, travel = p.mover, 0
			for j, lever := range s.levers[mover] {
				travel += lever * s.moved[j]
			}
		}
		if !s.settle(&p, travel, middle) {
			s.nextOpen = append(s.nextOpen, p)
		}
	}
	if last := len(s.nextOpen); last > first {
		s.nextStretches = append(s.nextStretches, stretch{st.from, middle, first, last}, stretch{middle, st.to, first, last})
	}
}

// settle reports whether a pair needs no more work in a stretch, and if so counts its bound.
func (s *Search) settle(p *pair, travel, t float64) bool {
	excused := math.Inf(1)
	if s.Retreat {
		excused = p.start - retreatDip
	}
	gap := s.subject.rough(*p)
	hopeless := p.tooLittle > s.settles+travel/4 && p.tooLittle-travel < min(s.settles, excused) && travel >= finestTravel
	if bound := gap - travel; bound < s.nearest.Gap && bound < excused && travel < roughTravel && !hopeless {
		enough := min(s.measured, s.Horizon)
		if travel < wholeTravel {
			enough = max(enough, s.settles+travel)
		}
		s.work += fineWork
		var at geom.Vec3
		if gap, at = s.subject.gap(*p, enough); gap < min(excused, enough, s.Horizon+precision/2) {
			s.note(*p, gap, at, t)
		}
		if p.tooLittle = 0; gap < enough {
			p.tooLittle = gap
		}
	}
	switch bound := gap - travel; {
	case bound >= excused:
	case bound >= s.settles || travel < finestTravel:
		s.nearest.Gap = min(s.nearest.Gap, bound)
	default:
		return false
	}
	return true
}

func (s *Search) note(p pair, gap float64, at geom.Vec3, t float64) {
	if gap < s.measured {
		s.measured, s.settles = gap, min(s.Horizon, gap-precisionAt(gap))
		s.nearest.Link, s.nearest.Other = s.subject.names(p)
		s.nearest.Time, s.nearest.Point = t, at
	}
}
