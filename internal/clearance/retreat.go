package clearance

import (
	"cmp"
	"math"
	"slices"

	"motionshield/internal/solid"
)

const (
	// A proof that a gap never narrows needs some room for rounding. It must not end narrower at all.
	rounding = 5e-6
	// hullRange is how near a link's capsules must start to a box for its retreat to be measured by hulls. Capsules
	// that keep their distance would let the surface inside them come nearer.
	hullRange = 0.03
	// A hull stands off its facets by less than deepestDent, and a gap to them counts as exactWork.
	deepestDent, exactWork = 0.01, 20 * fineWork
	// These are how far beyond what will do a gap to hulls and to facets is measured. More costs more than it saves.
	hullRoom, exactRoom = 0.005, 0.001
	// mostApproach is how much nearer a leeway lets a link come, since the nearest link may be one that only turns.
	mostApproach = 0.1
	// maxRetreatWork bounds the proofs of one query. A link that is left unproved is measured like any other.
	maxRetreatWork = maxWork / 4
)

// faceted is a subject that can measure some pairs by the links' own triangles.
type faceted interface {
	exact(p pair, at *sample, enough float64) float64
	// swept bounds a gap by the hull of a link's two places, as if each point went straight from one to the other.
	swept(p pair, c *chord, enough float64, exact bool) float64
	// sag is how far a point can be from doing so. It goes by the square of the travel.
	sag(p pair, c *chord) float64
}

// start is a pair's gap at the query's first time.
type start struct {
	pair
	gap float64
}

// excuse drops the open pairs that come no nearer than they start. It reports whether the answer can differ for it.
func (s *Search) excuse() (changed bool) {
	here, far := s.samples.at(s.From), s.open[:0]
	outside, _ := s.subject.(*Outside)
	s.starts = s.starts[:0]
	for _, p := range s.open {
		gap := s.subject.rough(p, here, 0, s.Horizon)
		if gap < s.Horizon {
			gap, _ = s.subject.gap(p, here, s.Horizon)
		}
		if outside != nil && gap < hullRange {
			p, s.hemmed = outside.byHulls(p), true
			gap, _ = s.subject.gap(p, here, s.Horizon)
		}
		if gap < s.Horizon {
			s.starts = append(s.starts, start{p, gap})
		} else {
			far = append(far, p)
		}
	}
	slices.SortFunc(s.starts, func(a, b start) int { return cmp.Compare(a.gap, b.gap) })
	s.open = far
	// Once a pair counts, the answer is no more than its start. One that starts wider cannot lower that by keeping its gap.
	counts := false
	for _, p := range s.starts {
		if (!counts || s.Leeway > 0) && s.retreats(p.pair, p.gap, s.starts[0].gap) {
			changed = true
		} else {
			s.open, counts = append(s.open, p.pair), true
		}
	}
	return changed || s.hemmed
}

// retreats takes a pair's gap at the start, and the least of all.
func (s *Search) retreats(p pair, start, nearest float64) bool {
	end := s.Curve.Duration()
	travel := s.travel(s.levers[p.mover], s.From, end)
	if travel < 1e-9 {
		return true
	}
	k := keeping{Search: s, pair: p}
	k.outside, _ = s.subject.(*Outside)
	if k.outside == nil || k.outside.isByHulls(p) {
		k.facets, _ = s.subject.(faceted)
	}
	if s.Leeway == 0 && k.sight(end, start-1e-9, 0) < start-1e-9 { // most moves fail here, and cheaply
		return false
	}
	if exact := k.exact(s.From, start+deepestDent); exact > start+rounding/5 { // a hull could keep a gap that its facets lose
		start = exact
	}
	if k.kept = min(start, s.Horizon); s.Leeway > 0 {
		k.kept = min(k.kept, max(nearest, s.Leeway, max(start, s.atOrigin(p))-mostApproach))
	}
	last := k.sight(end, k.kept-1e-9, travel)
	if last < k.kept-1e-9 {
		return false
	}
	whole := stretch{0, end, 1}
	if k.outside != nil {
		if k.side = s.side(k.outside, p, s.From, start); k.staysOver(whole) {
			return true
		}
	}
	return k.keeps(whole, start, last)
}

func (s *Search) atOrigin(p pair) (gap float64) {
	if s.Origin != nil {
		gap, _ = s.subject.gap(p, s.samples.posed(s.Origin), s.Horizon)
	}
	return gap
}

func (s *Search) travel(levers []float64, from, to float64) float64 {
	s.moved = sized(s.moved, s.Curve.Joints)
	s.Curve.Travel(from, to, s.moved)
	return dot(levers, s.moved)
}

// keeping is the proof that one pair keeps a gap.
type keeping struct {
	*Search
	pair    pair
	kept    float64
	facets  faceted  // nil if the pair is measured by capsules
	outside *Outside // nil unless the pair is a link and a box, which side parts at the start
	side    solid.Plane
}

// keeps proves it for a stretch, from the gaps at its ends.
func (k *keeping) keeps(st stretch, first, last float64) bool {
	st, least := st.since(k.From), k.kept-rounding
	travel := k.travel(k.levers[k.pair.mover], max(st.from, k.From), st.to)
	if max(first+last-travel, 2*(max(first, last)-travel))/2 >= least {
		return true
	}
	c, gap := k.samples.chord(st, k.From), min(first, last)
	if k.outside != nil && k.over(k.outside, k.pair, &k.side, c, gap-least) >= least || k.grazes(c, gap) {
		return true
	}
	early, late := st.halves()
	between := k.sight(st.middle(), k.kept-rounding/2, travel)
	return between >= k.kept-rounding/2 && k.work < maxRetreatWork && k.keeps(early, first, between) && k.keeps(late, between, last)
}

// grazes proves it for a chord with some gap at its ends, with a loss that goes by the square of the travel.
// That settles a link that slides past at one distance. A point on a line of length l, whose ends are both g from a
// thing that stands still, stays √(g² - l²/4) from it.
func (k *keeping) grazes(c *chord, gap float64) bool {
	links, ok := k.subject.(interface{ sag(pair, *chord) float64 })
	if !ok || k.kept <= rounding {
		return false
	}
	least := k.kept - rounding + links.sag(k.pair, c)
	if !(gap > least) {
		return false
	}
	if standing, ok := k.subject.(interface{ surfaceLevers(pair) []float64 }); ok {
		if length := dot(standing.surfaceLevers(k.pair), c.shifts); gap*gap-length*length/4 >= least*least {
			return true
		}
	}
	if k.facets == nil {
		return false
	}
	k.work += exactWork
	return k.facets.swept(k.pair, k.samples.placed(c), least, true) >= least
}

// sight measures the gap at a time, as far as some room beyond the least that will do.
func (k *keeping) sight(t, least, room float64) float64 {
	if k.work += fineWork; k.facets != nil {
		room = min(room, hullRoom)
	}
	gap, _ := k.subject.gap(k.pair, k.samples.at(t), least+room)
	if gap < least {
		gap = max(gap, k.exact(t, least+min(room, exactRoom)))
	}
	return gap
}

func (k *keeping) exact(t, enough float64) float64 {
	if k.facets == nil {
		return math.Inf(-1)
	}
	k.work += exactWork
	return k.facets.exact(k.pair, k.samples.at(t), enough)
}
