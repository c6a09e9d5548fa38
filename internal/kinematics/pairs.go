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

func (b *Body) pairUp(exemptions *urdf.Exemptions) {
	b.postures = b.samplePostures()
	for i := range b.Parts {
		for k := range i {
			p, q := &b.Parts[i], &b.Parts[k]
			if b.adjacent(p.Frame, q.Frame) || exemptions.Excuses(p.Name, q.Name) {
				continue
			}
			touching := 0.0
			for _, posture := range b.postures {
				if gap, _ := p.Gap(q, posture, nestedGap); gap < nestedGap {
					touching++
				}
			}
			if touching > nestedShare*nestedPostures {
				b.Nested = append(b.Nested, q.Name+" and "+p.Name)
				continue
			}
			b.Pairs = append(b.Pairs, Pair{i, k, b.pairLevers(p, q)})
		}
	}
}

// pairLevers uses that a joint between two parts can be seen to turn either of them, so the shorter lever holds.
func (b *Body) pairLevers(p, q *Part) []float64 {
	meeting := b.meeting(p.Frame, q.Frame)
	levers := make([]float64, len(b.frames))
	for _, side := range [][2]*Part{{p, q}, {q, p}} {
		moved, other := side[0], side[1]
		back := moved.byFrame
		if other.Frame == meeting {
			back = b.leversDown(meeting, moved.Frame, other.Whole.A, other.Whole.Radius)
			raise(back, b.leversDown(meeting, moved.Frame, other.Whole.B, other.Whole.Radius))
		}
		for i := moved.Frame; i != meeting; i = b.frames[i].parent {
			levers[i] = min(moved.byFrame[i], back[i])
		}
	}
	return b.byJoint(levers)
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
	return p.ToCover(&posture[p.Frame], &q.Cover, &posture[q.Frame], enough)
}
