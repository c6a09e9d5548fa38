package kinematics

import (
	"math"
	"math/rand/v2"
	"slices"

	"motionshield/internal/geom"
	"motionshield/internal/solid"
	"motionshield/internal/urdf"
)

// The collision shapes of two links may overlap in most postures, by design. Checking such a pair would forbid
// most motion and tell nothing.
const (
	nestedGap      = 0.012
	nestedShare    = 0.5
	nestedPostures = 200
)

// closeGap is the widest that the gap of a close pair gets. A margin of 20 mm would leave such a pair all but no room.
const closeGap = 0.025

// Pair is two parts, with a bound on how much the gap between them changes per unit of each joint.
type Pair struct {
	A, B   int
	Levers []float64
	Swings Swings // of B, as A sees it move. It is nil if neither carries the other.
}

func (b *Body) pairUp(exemptions *urdf.Exemptions) {
	b.postures = b.samplePostures()
	for i := range b.Parts {
		for k := range i {
			p, q := &b.Parts[i], &b.Parts[k]
			if b.adjacent(p.Frame, q.Frame) || exemptions.Excuses(p.Name, q.Name) {
				continue
			}
			touching, parts := 0.0, false
			for _, posture := range b.postures {
				enough := nestedGap
				if !parts {
					enough = closeGap
				}
				gap, _ := p.Gap(q, posture, enough)
				if parts = parts || gap >= closeGap; gap < nestedGap {
					touching++
				}
			}
			switch {
			case touching > nestedShare*nestedPostures:
				b.Nested = append(b.Nested, q.Name+" and "+p.Name)
			case parts:
				b.Pairs = append(b.Pairs, b.pair(i, k))
			default:
				b.ClosePairs = append(b.ClosePairs, b.pair(i, k))
			}
		}
	}
}

// pair uses that a joint between two parts can be seen to turn either of them, so the shorter lever holds.
func (b *Body) pair(first, second int) Pair {
	if b.Parts[first].Frame > b.Parts[second].Frame {
		first, second = second, first
	}
	inner, outer, levers := &b.Parts[first], &b.Parts[second], make([]float64, len(b.frames))
	meeting := b.meeting(inner.Frame, outer.Frame)
	if meeting != inner.Frame {
		for _, part := range []*Part{inner, outer} {
			for i := part.Frame; i != meeting; i = b.frames[i].parent {
				levers[i] = part.byFrame[i]
			}
		}
		return Pair{A: first, B: second, Levers: b.byJoint(levers)}
	}
	back := make([]float64, len(b.frames))
	for centre, radius := range inner.Corners() {
		raise(back, b.leversDown(meeting, outer.Frame, centre, radius))
	}
	var outwards, inwards Swings
	excess := 0.0 // of the outer part's levers over the inner's
	for i := outer.Frame; i != meeting; i = b.frames[i].parent {
		levers[i], excess = min(outer.byFrame[i], back[i]), excess+outer.byFrame[i]-back[i]
		outwards, inwards = slices.Insert(outwards, 0, swing{i, outer.byFrame[i]}), append(inwards, swing{i, back[i]})
	}
	if excess > 0 {
		return Pair{second, first, b.byJoint(levers), inwards}
	}
	return Pair{first, second, b.byJoint(levers), outwards}
}

// AlwaysAt reports whether a part is at a box in every posture, as the first link may be at the table it stands on.
func (b *Body) AlwaysAt(part *Part, box *solid.Box) bool {
	return !slices.ContainsFunc(b.postures, func(posture Posture) bool {
		gap, _ := part.Cover.Gap(&posture[part.Frame], nestedGap, func(c solid.Capsule) (float64, geom.Vec3) { return box.ToCapsule(&c) })
		return gap >= nestedGap
	})
}

func (c *Chain) adjacent(a, b int) bool { return a == b || c.frames[max(a, b)].parent == min(a, b) }

// samplePostures is seeded, so that one description always gives one body.
func (c *Chain) samplePostures() []Posture {
	random := rand.New(rand.NewPCG(1, 1))
	postures, positions := make([]Posture, nestedPostures), make([]float64, len(c.Joints))
	for i := range postures {
		for j, joint := range c.Joints {
			if positions[j] = 2 * math.Pi * random.Float64(); joint.Kind != urdf.Continuous {
				positions[j] = joint.Lower + (joint.Upper-joint.Lower)*random.Float64()
			}
		}
		postures[i] = c.Place(positions, nil)
	}
	return postures
}

// Gap is a lower bound on the distance between two parts, and the point of p's axis where it is least.
// Once the bound is known to exceed enough, it is refined no further.
func (p *Part) Gap(q *Part, posture Posture, enough float64) (float64, geom.Vec3) {
	return p.ToCover(&posture[p.Frame], &q.Cover, &posture[q.Frame], enough, false)
}
