package clearance

import "math"

const (
	// A proof that a gap never narrows needs some room for rounding. It must not end narrower at all.
	rounding = 5e-6
	// hullRange is how near a link's capsules must start to a box for its retreat to be measured by hulls. Capsules
	// that keep their distance would let the surface inside them come nearer.
	hullRange = 0.03
	// A hull stands off its facets by less than deepestDent, and a gap to them counts as exactWork.
	deepestDent, exactWork = 0.01, 20 * fineWork
	// exactRoom is how far beyond what will do a gap to facets is measured. More costs more than it saves.
	exactRoom = 0.003
	// mostApproach is how much nearer a leeway lets a link come, since the nearest link may be one that only turns.
	mostApproach = 0.1
	// maxRetreatWork bounds the proofs of one query. A link that is left unproved is measured like any other.
	maxRetreatWork = maxWork / 4
)

// faceted is a subject that can measure some pairs by the links' own triangles.
type faceted interface {
	exact(p pair, at *sample, enough float64) float64
}

// sighted is a pair's gap at a time, or a lower bound on it.
type sighted struct{ time, gap float64 }

// excuse drops the open pairs that come no nearer than they start. It reports whether the answer can differ for it.
func (s *Search) excuse() (changed bool) {
	start, nearest := s.samples.at(s.From), math.Inf(1)
	outside, _ := s.subject.(*Outside)
	s.starts = sized(s.starts, len(s.open))
	for i := range s.open {
		p := &s.open[i]
		if s.starts[i] = s.subject.rough(*p, start, 0, s.Horizon); s.starts[i] < s.Horizon {
			s.starts[i], _ = s.subject.gap(*p, start, s.Horizon)
		}
		if outside != nil && s.starts[i] < hullRange {
			*p, changed = outside.byHulls(*p), true
			s.starts[i], _ = s.subject.gap(*p, start, s.Horizon)
		}
		nearest = min(nearest, s.starts[i])
	}
	open := s.open[:0]
	for i, p := range s.open {
		if s.starts[i] < s.Horizon && s.retreats(p, s.starts[i], nearest) {
			changed = true
		} else {
			open = append(open, p)
		}
	}
	s.open = open
	return changed
}

// retreats takes a pair's gap at the start, and the least of all.
func (s *Search) retreats(p pair, start, nearest float64) bool {
	travel := s.travel(s.levers[p.mover], s.From, s.Curve.Duration())
	if travel < 1e-9 {
		return true
	}
	if s.Leeway == 0 && s.sight(p, s.Curve.Duration(), start-1e-9, 0).gap < start-1e-9 { // most moves fail here, and cheaply
		return false
	}
	if exact := s.exact(p, s.From, start+deepestDent); exact > start+rounding/5 { // a hull could keep a gap that its facets lose
		start = exact
	}
	kept := min(start, s.Horizon)
	if s.Leeway > 0 {
		kept = min(kept, max(nearest, s.Leeway, start-mostApproach))
	}
	end := s.sight(p, s.Curve.Duration(), kept-1e-9, travel)
	return end.gap >= kept-1e-9 && s.keeps(p, sighted{s.From, start}, end, kept)
}

// keeps proves that a gap is kept between two times.
func (s *Search) keeps(p pair, from, to sighted, kept float64) bool {
	travel, middle := s.travel(s.levers[p.mover], from.time, to.time), (from.time+to.time)/2
	if max(from.gap+to.gap-travel, 2*(max(from.gap, to.gap)-travel))/2 >= kept-rounding {
		return true
	}
	if links, ok := s.subject.(*itself); ok && kept > rounding {
		if bound, _ := links.swept(p, &s.samples, from.time, to.time, min(from.gap, to.gap)-kept+rounding/2, kept-rounding); bound >= kept-rounding {
			return true
		}
	}
	segment := s.Curve.SegmentAt(middle)
	if before, after := s.Curve.Points[segment].Time, s.Curve.Points[segment+1].Time; before > from.time {
		middle = before
	} else if after < to.time {
		middle = after
	} else if s.grazes(p, from, to, segment, kept-rounding) {
		return true
	}
	between := s.sight(p, middle, kept-rounding/2, travel)
	return between.gap >= kept-rounding/2 && s.work < maxRetreatWork && s.keeps(p, from, between, kept) && s.keeps(p, between, to, kept)
}

// grazes proves a gap to something that stands still, within one segment, with a loss that goes by the square of the
// travel. That settles a link that slides past at one distance. A curve strays from its chord by at most a t²/8, and a
// point on a chord of length l whose ends are both g from a thing stays √(g² - l²/4) from it.
func (s *Search) grazes(p pair, from, to sighted, segment int, least float64) bool {
	standing, ok := s.subject.(interface{ surfaceLevers(pair) []float64 })
	gap, duration := min(from.gap, to.gap), to.time-from.time
	if least += s.Body.Acceleration(s.Curve.Bounds(segment)) * duration * duration / 8; !ok || gap < least || least <= 0 {
		return false
	}
	if chord := s.travel(standing.surfaceLevers(p), from.time, to.time); gap*gap-chord*chord/4 >= least*least {
		return true
	}
	outside, ok := s.subject.(*Outside)
	if !ok || !outside.isByHulls(p) {
		return false
	}
	s.work += fineWork
	s.samples.chord(from.time, to.time)
	ends, part := s.samples.placeChord(), outside.part(p)
	return part.SweptToBox(&ends.before[part.Frame], &ends.after[part.Frame], &outside.Things[p.target].Box, least) >= least
}

func (s *Search) travel(levers []float64, from, to float64) float64 {
	s.moved = sized(s.moved, s.Curve.Joints)
	s.Curve.Travel(from, to, s.moved)
	return dot(levers, s.moved)
}

// sight measures a gap, as far as some room beyond the least that will do.
func (s *Search) sight(p pair, t, least, room float64) sighted {
	s.work += fineWork
	gap, _ := s.subject.gap(p, s.samples.at(t), least+room)
	if gap < least {
		gap = max(gap, s.exact(p, t, least+min(room, exactRoom)))
	}
	return sighted{t, gap}
}

func (s *Search) exact(p pair, t, enough float64) float64 {
	subject, ok := s.subject.(faceted)
	if !ok {
		return math.Inf(-1)
	}
	s.work += exactWork
	return subject.exact(p, s.samples.at(t), enough)
}
