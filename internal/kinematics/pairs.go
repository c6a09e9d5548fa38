package kinematics

import (
	"math"
	"math/rand/v2"

	"motionshield/internal/geom"
	"motionshield/internal/solid"
	"motionshield/internal/urdf"
)

// Capsules stand off the links that they cover, so those of two links in one wrist may touch in nearly every
// posture. Checking such a pair would forbid all motion and tell nothing.
const (
	nestedGap      = 0.015
	nestedShare    = 0.5
	nestedPostures = 200
)

func (b *Body) pairUp(exemptions *urdf.Exemptions) {
	postures := b.samplePostures()
	for i := range b.Parts {
		for k := range i {
			p, q := &b.Parts[i], &b.Parts[k]
			if b.adjacent(p.Frame, q.Frame) || exemptions.Excuses(p.Name, q.Name) {
				continue
			}
			touching := 0.0
			for _, posture := range postures {
				if gap, _ := p.Gap(q, posture, nestedGap); gap < nestedGap {
					touching++
				}
			}
			if touching > nestedShare*nestedPostures {
				b.Nested = append(b.Nested, q.Name+" and "+p.Name)
				continue
			}
			meeting := b.meeting(p.Frame, q.Frame)
			levers := b.byJoint(p.byFrame, meeting)
			for joint, lever := range b.byJoint(q.byFrame, meeting) {
				levers[joint] += lever
			}
			b.Pairs = append(b.Pairs, Pair{i, k, levers})
		}
	}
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
	whole := q.Whole.Moved(&posture[q.Frame])
	return p.Cover.Gap(&posture[p.Frame], enough, func(c solid.Capsule) (float64, geom.Vec3) {
		gap, at := c.ToCapsule(&whole)
		if gap < enough {
			gap, _ = q.Cover.Gap(&posture[q.Frame], enough, func(other solid.Capsule) (float64, geom.Vec3) { return c.ToCapsule(&other) })
		}
		return gap, at
	})
}
