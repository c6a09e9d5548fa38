package solid

import (
	"math"

	"motionshield/internal/geom"
)

// branch is a node of a hull tree, or a run of the facets of a leaf.
type branch struct {
	tree        *hullTree
	first, last int32
}

func (t *hullTree) whole() branch { return branch{t, 0, int32(len(t.facets))} }

func (b branch) hull(scratch *hull) *hull {
	if int(b.last-b.first) == len(b.tree.facets) {
		return &b.tree.hull
	}
	scratch.patch = b.tree.run(int(b.first), int(b.last))
	return scratch
}

// size is zero if the branch is not to be split. Any with halves is larger than any run of facets.
func (b branch) size(exact bool) float64 {
	if b.tree.halves != nil {
		return math.MaxInt32 * (1 + b.tree.radius)
	} else if exact && b.last-b.first > 1 {
		return float64(b.last - b.first)
	}
	return 0
}

func (b branch) split(into []branch) []branch {
	if b.tree.halves == nil {
		middle := b.first + int32(firstHalf(int(b.last-b.first)))
		return append(into, branch{b.tree, b.first, middle}, branch{b.tree, middle, b.last})
	}
	for i := range b.tree.halves {
		into = append(into, b.tree.halves[i].whole())
	}
	return into
}

// meeting is a branch of each of two surfaces, with a lower bound on their gap, zero for contact, and the direction that shows it.
type meeting struct {
	branches [2]branch
	bound    float64
	towards  geom.Vec3
}

func (m *meeting) divisible(exact bool) bool {
	return m.branches[0].size(exact) > 0 || m.branches[1].size(exact) > 0
}

// measure raises the bound. It is only rough if the meeting can be split.
func (m *meeting) measure(poses []geom.Pose3, enough float64, exact bool) {
	ours, theirs := m.branches[0].tree, m.branches[1].tree
	around := Capsule{Place(&poses[0], theirs.centre), Place(&poses[len(poses)-1], theirs.centre), theirs.radius}
	if m.bound = max(m.bound, around.ToPoint(ours.centre)-ours.radius); m.bound >= enough {
		return
	}
	var scratch [2]hull
	bound, towards := m.branches[0].hull(&scratch[0]).gap(m.branches[1].hull(&scratch[1]), poses, m.towards, m.bound, enough, m.divisible(exact))
	m.bound, m.towards = max(m.bound, bound), towards
}

// to is a lower bound on the distance to another surface at a pose, or to the lines along which its points would go
// from that pose to a second. The nearest branches are split until it is enough, or they are the smallest hulls.
// An exact gap goes on from those to their facets, which takes several times as long.
func (t *hullTree) to(other *hullTree, enough float64, exact bool, poses ...geom.Pose3) float64 {
	nearest := meeting{branches: [2]branch{t.whole(), other.whole()}, towards: Place(&poses[0], other.centre).Sub(t.centre)}
	nearest.measure(poses, enough, exact)
	open := make([]meeting, 0, 16) // the nearest comes last
	for ; nearest.bound < enough && nearest.divisible(exact); nearest, open = open[len(open)-1], open[:len(open)-1] {
		side := 0
		if nearest.branches[1].size(exact) > nearest.branches[0].size(exact) {
			side = 1
		}
		for _, half := range nearest.branches[side].split(make([]branch, 0, 2)) {
			next, i := nearest, len(open)
			next.branches[side] = half
			if next.measure(poses, enough, exact); !next.divisible(exact) {
				enough = min(enough, next.bound-hullPrecision)
			}
			for open = append(open, next); i > 0 && open[i-1].bound < next.bound; i-- {
				open[i] = open[i-1]
			}
			open[i] = next
		}
	}
	return nearest.bound
}
