package solid

import (
	"math"
	"slices"

	"motionshield/internal/geom"
)

const blockFacets = 8

// patch is facets along a Z-order curve, so that each run of the list is compact.
type patch struct {
	facets []Facet
	blocks []ball // around each blockFacets of them; none within a block
}

func newPatch(facets []Facet, around ball) patch {
	const bits = 10
	keys := make([]uint64, len(facets))
	for i := range facets {
		corners := &facets[i].Corners
		p := corners[0].Add(corners[1]).Add(corners[2]).Scale(1.0 / 3).Sub(around.centre).Scale(0.5 / (around.radius + 1e-9))
		x, y, z := uint64((p.X+0.5)*(1<<bits)), uint64((p.Y+0.5)*(1<<bits)), uint64((p.Z+0.5)*(1<<bits))
		for bit := range bits {
			keys[i] |= (x>>bit&1<<2 | y>>bit&1<<1 | z>>bit&1) << (32 + 3*bit)
		}
		keys[i] |= uint64(i)
	}
	slices.Sort(keys)
	ordered := make([]Facet, len(facets))
	for i, key := range keys {
		ordered[i] = facets[uint32(key)]
	}
	p := patch{facets: ordered}
	for block := range slices.Chunk(ordered, blockFacets) {
		around, _ := bounds(cornersOf(block))
		p.blocks = append(p.blocks, around)
	}
	return p
}

func cornersOf(facets []Facet) []ball {
	corners := make([]ball, 0, 3*len(facets))
	for i := range facets {
		for _, corner := range facets[i].Corners {
			corners = append(corners, ball{corner, facets[i].Radius})
		}
	}
	return corners
}

func (p *patch) halves() [2]hull {
	if blocks := len(p.blocks) / 2; blocks > 0 {
		return [2]hull{{patch: patch{p.facets[:blocks*blockFacets], p.blocks[:blocks]}}, {patch: patch{p.facets[blocks*blockFacets:], p.blocks[blocks:]}}}
	}
	return [2]hull{{patch: patch{facets: p.facets[:len(p.facets)/2]}}, {patch: patch{facets: p.facets[len(p.facets)/2:]}}}
}

// furthestCorner opens the most promising block first, and then only those that could beat it.
func (p *patch) furthestCorner(direction geom.Vec3) geom.Vec3 {
	first, reach := 0, math.Inf(-1)
	for i := range p.blocks {
		if here := p.blocks[i].extent(direction); here > reach {
			first, reach = i, here
		}
	}
	best, reach := p.furthestInBlock(first, direction, ball{}, math.Inf(-1))
	for i := range p.blocks {
		if i != first && p.blocks[i].extent(direction) > reach {
			best, reach = p.furthestInBlock(i, direction, best, reach)
		}
	}
	return best.centre.Add(direction.Scale(best.radius))
}

func (p *patch) furthestInBlock(block int, direction geom.Vec3, best ball, reach float64) (ball, float64) {
	for i := block * blockFacets; i < min(len(p.facets), (block+1)*blockFacets); i++ {
		f := &p.facets[i]
		for k := range f.Corners {
			if here := f.Corners[k].Dot(direction) + f.Radius; here > reach {
				best, reach = ball{f.Corners[k], f.Radius}, here
			}
		}
	}
	return best, reach
}

func (p *patch) middle() geom.Vec3 { return p.facets[len(p.facets)/2].Corners[0] }

// facetGap is hullTree.gap between the facets of two hulls. A hull with none is solid.
func facetGap(ours, theirs *hull, poses []geom.Pose3, towards geom.Vec3, enough float64) float64 {
	divisible := max(len(ours.facets), len(theirs.facets)) > 1
	gap, towards := ours.gap(theirs, poses, towards, enough, divisible)
	if gap >= enough || !divisible {
		return gap
	}
	splitOurs, split, facing := len(ours.facets) >= len(theirs.facets), ours, towards
	if !splitOurs {
		split, facing = theirs, within(&poses[0].Axes, towards.Scale(-1))
	}
	halves, closest, nearer := split.halves(), math.Inf(1), 0
	if halves[1].middle().Sub(halves[0].middle()).Dot(facing) > 0 {
		nearer = 1
	}
	for i := 0; i < len(halves) && closest > 0; i++ {
		if half := &halves[i^nearer]; splitOurs {
			closest = min(closest, facetGap(half, theirs, poses, towards, min(enough, closest)))
		} else {
			closest = min(closest, facetGap(ours, half, poses, towards, min(enough, closest)))
		}
	}
	if closest <= 0 { // not every half was measured
		return gap
	}
	return max(gap, closest)
}
