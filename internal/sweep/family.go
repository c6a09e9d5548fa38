package sweep

import (
	"math"

	"motionshield/internal/geom"
)

// A family has a pose for each choice. All but slivers of the space that they cover is swept by its edges: the curves
// along which one part of the choice changes while the rest are at an extreme. The slivers lie where the family folds
// over itself, and ribs are laid across it for a point that might be in one.
const (
	foldShare  = 0.04 // of a family's travel times its turning in radians, which bounds a sliver's depth
	mostLayers = 4    // each layer of ribs leaves a quarter of the depth
)

// layEdges lays the edges of a family that are often outermost.
func (s *Sweeper) layEdges(c *course) {
	s.families = append(s.families, c)
	lead, uneven, v := c.start, c.wheels != Together, c.from
	onset, quicker, rest := lead, lead, c.stop(geom.Origin2(), v, 1, atRest)
	soonest := s.tie(c, afterLead, s.knot(choice{0, 1, 1, atRest}, lead.Then(rest)), gentler, nil)
	// The latest knots: where the slowest base is, where it would rest, and where the quickest would.
	moving, slow, quick := int32(afterLead), soonest, soonest
	for knot := 1; knot <= takenUp; knot++ {
		if c.times[knot] <= c.times[knot-1] {
			continue
		}
		k := float64(knot)
		midOnset, midway := c.onset(k-0.5, 1)
		quicker, _ = c.onset(k, 0.5)
		onset, v = c.onset(k, 1)
		midRest := c.stop(geom.Origin2(), midway, 1, atRest)
		rest = c.stop(geom.Origin2(), v, 1, atRest)
		slow = s.tie(c, slow, s.knot(choice{k, 1, 1, atRest}, onset.Then(rest)), later, new(midOnset.Then(midRest)))
		quick = s.tie(c, quick, s.knot(choice{k, 0, 1, atRest}, lead.Then(rest)), later, new(lead.Then(midRest)))
		s.tie(c, quick, slow, slower, new(quicker.Then(rest)))
		s.tie(c, afterLead, quick, gentler, nil)
		if uneven {
			moving = s.tie(c, moving, s.knot(choice{k, 1, 1, 0}, onset), later, &midOnset)
			s.tie(c, moving, slow, gentler, nil)
		}
		if uneven && c.times[knot] == c.seconds { // the latest stop of the slowest base
			s.layStops(c, v, [2]int32{moving, slow})
		}
	}
	prompt := c.hold(lead, v, 0, 1)
	quicker, onset = c.hold(quicker, v, 0.5, 1), c.hold(onset, v, 1, 1)
	slow = s.tie(c, slow, s.knot(choice{held, 1, 1, atRest}, onset.Then(rest)), later, nil)
	quick = s.tie(c, quick, s.knot(choice{held, 0, 1, atRest}, prompt.Then(rest)), later, nil)
	s.tie(c, quick, slow, slower, new(quicker.Then(rest)))
	if uneven {
		s.layStops(c, v,
			[2]int32{s.tie(c, afterLead, s.knot(choice{held, 0, 1, 0}, prompt), later, nil), quick},
			[2]int32{s.tie(c, moving, s.knot(choice{held, 1, 1, 0}, onset), later, nil), slow})
	}

	var travel, turn float64 // squared
	for _, ends := range [...][2]int32{{afterLead, soonest}, {afterLead, slow}, {afterLead, quick}, {soonest, quick}} {
		from, to := s.knots[ends[0]].pose, s.knots[ends[1]].pose
		moved, turned := to.At.Sub(from.At), to.Heading.Sub(from.Heading)
		_, travel = stretch(0, travel, moved.Dot(moved))
		_, turn = stretch(0, turn, turned.Dot(turned))
	}
	s.fold = max(s.fold, foldShare*math.Sqrt(travel*turn)-modelError)
}

// layStops lays both phases of the stop from a velocity, for each pair of an onset and where it rests.
func (s *Sweeper) layStops(c *course, v geom.Velocity, pairs ...[2]int32) {
	halfway, pivot := c.stop(geom.Origin2(), v, 1, 0.5), c.stop(geom.Origin2(), v, 1, 1)
	for _, pair := range pairs {
		onset, pick := s.knots[pair[0]].pose, s.knots[pair[1]].pick
		pick.braked = 1
		between := s.tie(c, pair[0], s.knot(pick, onset.Then(pivot)), braking, new(onset.Then(halfway)))
		s.tie(c, between, pair[1], braking, nil)
	}
}

// layRibs adds a layer of curves across each family, halfway between those that it has. The first adds the other edges too.
func (s *Sweeper) layRibs() {
	spacing := math.Ldexp(1, -len(s.layers))
	s.open()
	for _, c := range s.families {
		for x := spacing; x < 1; x += 2 * spacing {
			s.layRails(c, x, atRest, 0, 1)
			s.layRails(c, 1, atRest, x)
			s.layRails(c, 1, 0, x)
			s.layRungs(c, x, atRest)
			if c.wheels != Together { // its stops are curves of their own
				s.layRails(c, 1, x, 0, 1)
				s.layRungs(c, 1, x)
				s.layAlong(c, choice{held, x, 1, 0}, braking, atRest)
			}
		}
		if len(s.layers) == 2 {
			s.layRails(c, 1, 0, 1)
			s.layRails(c, 1, 1, 0, 1)
			s.layRungs(c, 1, 0)
			for _, end := range [...]float64{0, 1} {
				s.layAlong(c, choice{end, 0, 1, 0}, braking, atRest)
				s.layAlong(c, choice{held, end, 0, atRest}, gentler, 1)
			}
		}
	}
	s.close()
}

// layRails lays the curves from the soonest stop to the latest, for some take-ups.
func (s *Sweeper) layRails(c *course, gentleness, braked float64, slownesses ...float64) {
	for _, slowness := range slownesses {
		s.layAlong(c, choice{0, slowness, gentleness, braked}, later, held)
	}
}

// layRungs lays the curves from the quickest take-up to the slowest.
func (s *Sweeper) layRungs(c *course, gentleness, braked float64) {
	for knot := 1; knot <= held; knot++ {
		if knot == held || c.times[knot] > c.times[knot-1] {
			s.layAlong(c, choice{float64(knot), 0, gentleness, braked}, slower, 1)
		}
	}
}

// layAlong lays some steps from a choice.
func (s *Sweeper) layAlong(c *course, pick choice, step step, steps int) {
	from := s.knot(pick, c.at(pick))
	for range steps {
		pick = pick.back(step, -1)
		if pose := c.at(pick); pose != s.knots[from].pose {
			from = s.tieTo(c, from, s.knot(pick, pose), step)
		}
	}
}
