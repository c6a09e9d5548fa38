package clearance

import (
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/kinematics"
	"motionshield/internal/solid"
)

// floors are the least that a part comes to along a direction, in the longer stretches, each from some time on. They say
// nothing of any thing, so they serve again when one has shifted.
type floors struct {
	direction geom.Vec3
	byNumber  [64]struct {
		known        bool
		since, level float64
	}
}

func (s *samples) floorsOf(p pair, direction geom.Vec3) *floors {
	key := [2]int32{p.mover, p.target}
	if s.floors[key] == nil {
		s.floors[key] = &floors{}
	}
	f := s.floors[key]
	if f.direction != direction {
		*f = floors{direction: direction}
	}
	return f
}

// over bounds a part's height over a plane throughout a chord. A link that slides along the plane loses next to nothing by it.
// It is not measured if it would lose more than a limit.
func (s *Search) over(o *Outside, p pair, plane *solid.Plane, c *chord, limit float64) float64 {
	part := o.part(p)
	s.samples.placed(c)
	lost := s.Body.SagAlong(plane.Normal, c.before, part.Swings, c.shifts, c.strays)
	if !(lost < limit) {
		return math.Inf(-1)
	}
	return min(part.Over(&c.before[part.Frame], plane, o.isByHulls(p)), part.Over(&c.after[part.Frame], plane, o.isByHulls(p))) - lost
}

// side is the plane that best parts a pair, which has some gap at a time. Its direction is rounded, so that it comes out
// the same for a thing that has only shifted.
func (s *Search) side(o *Outside, p pair, t, gap float64) solid.Plane {
	part, box, at := o.part(p), &o.Things[p.target].Box, s.samples.at(t)
	_, near := o.gap(pair{mover: int32(o.index(p)), target: p.target}, at, math.Inf(1))
	best, _ := part.Parting(&at.posture[part.Frame], box, near, gap-rounding/5, o.isByHulls(p))
	n := best.Normal.Scale(1e9)
	n = geom.Vec3{X: math.Round(n.X), Y: math.Round(n.Y), Z: math.Round(n.Z)}
	return box.Side(n.Scale(1 / n.Len()))
}

// staysOver proves a gap by the link's height over the side alone, which is far cheaper to measure.
func (k *keeping) staysOver(whole stretch) bool {
	first := k.height(k.samples.at(k.From).posture)
	last := k.height(k.samples.at(whole.to).posture)
	return k.lowest(k.samples.floorsOf(k.pair, k.side.Normal), whole, first, last) >= k.kept-rounding
}

func (k *keeping) height(at kinematics.Posture) float64 {
	part := k.outside.part(k.pair)
	return part.Over(&at[part.Frame], &k.side, k.outside.isByHulls(k.pair))
}

// lowest bounds that height in a stretch, from those at its ends. It gives up where the bound will not do.
func (k *keeping) lowest(floors *floors, st stretch, first, last float64) float64 {
	if k.work++; min(first, last) < k.kept-rounding/2 || k.work > maxRetreatWork {
		return math.Inf(-1)
	}
	st, least := st.since(k.From), k.kept-rounding
	from, floor := max(st.from, k.From), &floors.byNumber[0] // which is never known
	if st.number < len(floors.byNumber) {
		floor = &floors.byNumber[st.number]
	}
	if floor.known && floor.since <= from && floor.level-k.side.Level >= least {
		return floor.level - k.side.Level
	}
	if from == st.from || st.number == 0 { // or else its halves, whose chords are kept, cost less than a new chord
		c := k.samples.placed(k.samples.chord(st, from))
		if height := min(first, last) - k.Body.SagAlong(k.side.Normal, c.before, k.outside.part(k.pair).Swings, c.shifts, c.strays); height >= least {
			return height
		}
	}
	early, late := st.halves()
	k.work += fineWork
	between := k.height(k.samples.placed(k.samples.chord(late, from)).before)
	height := k.lowest(floors, early, first, between)
	if height < least {
		return math.Inf(-1) // the later half was not looked at
	}
	height = min(height, k.lowest(floors, late, between, last))
	floor.known, floor.since, floor.level = floor != &floors.byNumber[0], from, k.side.Level+height
	return height
}
