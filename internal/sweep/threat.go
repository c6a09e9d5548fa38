package sweep

import (
	"math"
	"math/bits"
)

const noLink = -1

// threat reports whether the net comes too near a target, and for a point by which link, if by any.
// Where a link only grazes the target, its family may yet come too near, so ribs are added until that is settled.
func (s *Sweeper) threat(t *target) (index int32, near bool) {
	for layers, fold := 1, s.fold; ; layers, fold = layers+1, max(0, fold-3*modelError)/4 {
		if layers > len(s.layers) {
			s.layRibs()
		}
		doubt := false
		for _, layer := range s.layers[:layers] {
			index, near, grazed := s.sift(layer, t, fold)
			if near {
				return index, true
			}
			doubt = doubt || grazed
		}
		if !doubt || layers == mostLayers {
			return noLink, s.surrounds(t)
		}
		if fold < t.radius { // its points are quicker to tell
			return noLink, true
		}
	}
}

// sift looks through a layer for a link that comes too near a target, and for one that grazes it.
func (s *Sweeper) sift(in layer, t *target, fold float64) (index int32, near, grazed bool) {
	const fewLinks = 6 // with more in doubt, those that spare a cluster are worth finding for its points' sake
	doubted, further := s.doubted(in, t, fold)
	for doubted = bits.RotateLeft64(doubted, -int(in.firstLink)); doubted != 0; doubted &= doubted - 1 {
		for index := in.firstLink + int32(bits.TrailingZeros64(doubted)); index < in.endLink; index += 64 {
			l, bit := &s.links[index], uint64(1)<<index
			// An arc lies in the triangle of its ends and a point twice its bulge from their middle.
			from, to, slack := s.knots[l.from].gap, s.knots[l.to].gap, l.slack+s.courses[l.how].slack
			if t.spared&bit != 0 || from > slack && to > slack && (from+to)/2 > slack+2*l.bulge*further {
				continue
			}
			if !s.meets(index, &target{at: t.at, pad: t.pad + fold, radius: max(t.radius, fold/4)}) {
				if fold == s.fold {
					t.spared |= bit
				}
				continue
			}
			near = near || fold <= t.radius/2 || s.meets(index, t)
			if near && (t.radius == 0 || bits.OnesCount64(doubted&^t.spared) < fewLinks) {
				return index, true, false
			}
			grazed = grazed || !near && s.grazes(index, t, fold)
		}
	}
	return noLink, near, grazed
}

// doubted rules out most links of a layer by one line that is fixed to the body, and that the target stays beyond.
// It sets each knot's gap to that line. The target's arcs bulge further than the corners', by a factor.
func (s *Sweeper) doubted(in layer, t *target, fold float64) (links uint64, further float64) {
	p, from, turns := t.at, s.knots[s.closest].pose, s.core > 0 // a disc need not
	seen, further := p.Sub(from.At), 1.0
	if turns {
		seen, further = seen.Unrotate(from.Heading), 1+(t.pad+fold)/s.core
	}
	outward, line := s.Body.Facing(seen)
	line += t.pad + fold
	least, knots := math.Inf(1), s.knots[in.firstKnot:in.endKnot]
	for i := range knots {
		k, facing := &knots[i], outward
		if turns {
			facing = outward.Rotate(k.pose.Heading)
		}
		gap := p.Sub(k.pose.At).Dot(facing) - line
		if k.gap = gap; !(gap > k.loose*further) {
			if links |= k.links; gap < least {
				least, s.closest = gap, i+int(in.firstKnot)
			}
		}
	}
	return links, further
}

// meets reports whether a link comes too near a target. It cuts the link for as long as its slack leaves that in doubt.
func (s *Sweeper) meets(index int32, t *target) bool {
	l := &s.links[index]
	from, to := s.knots[l.from].pose, s.knots[l.to].pose
	p, pad := from.Unapply(t.at), t.pad+s.courses[l.how].slack
	if !arcBetween(from, to).touches(s.Body, p, pad+l.slack) {
		return false
	}
	if l.slack <= t.radius || s.Body.Distance(p) <= pad || s.Body.Distance(to.Unapply(t.at)) <= pad || !s.cut(&s.courses[l.how], index) {
		return true
	}
	halves := s.links[index].halves
	return s.meets(halves+1, t) || s.meets(halves, t)
}

// grazes reports whether a link comes within the fold of a target and leaves again.
func (s *Sweeper) grazes(index int32, t *target, fold float64) bool {
	l := &s.links[index]
	ends := min(s.Body.Distance(s.knots[l.from].pose.Unapply(t.at)), s.Body.Distance(s.knots[l.to].pose.Unapply(t.at)))
	pad := min(t.pad+fold, ends-s.courses[l.how].slack-modelError)
	return pad > t.pad && s.meets(index, &target{at: t.at, pad: pad, radius: max(t.radius, fold/4)})
}
