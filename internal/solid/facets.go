package solid

import (
	"math"
	"slices"

	"motionshield/internal/geom"
)

const blockFacets = 8

// patch is facets in an order that makes each half of the list compact, and each half of those.
type patch struct {
	facets []Facet
	blocks []block // around each blockFacets of them; none within a block
}

// block is an upright box. Designers' faces mostly lie along the axes, and their triangles are long and thin.
type block struct{ middle, half geom.Vec3 }

func (b *block) extent(direction, magnitudes geom.Vec3) float64 {
	return b.middle.Dot(direction) + b.half.Dot(magnitudes)
}

func newPatch(facets []Facet) patch {
	centres, keys := make([]geom.Vec3, len(facets)), make([]uint64, len(facets))
	for i := range facets {
		corners := &facets[i].Corners
		centres[i], keys[i] = corners[0].Add(corners[1]).Add(corners[2]).Scale(1.0/3), uint64(i)
	}
	arrange(keys, centres)
	p := patch{facets: make([]Facet, len(facets))}
	for i, key := range keys {
		p.facets[i] = facets[uint32(key)]
	}
	for run := range slices.Chunk(p.facets, blockFacets) {
		box, radius := emptyExtents(), 0.0
		for _, corner := range cornersOf(run) {
			box.add(corner.centre)
			radius = max(radius, corner.radius)
		}
		p.blocks = append(p.blocks, block{box.middle(), box.high.Sub(box.middle()).Add(geom.Vec3{X: radius, Y: radius, Z: radius})})
	}
	return p
}

// arrange sorts along the longest side, and then each half likewise. The low half of a key is its index in centres.
func arrange(keys []uint64, centres []geom.Vec3) {
	if len(keys) <= 2 {
		return
	}
	box := emptyExtents()
	for _, key := range keys {
		box.add(centres[uint32(key)])
	}
	axis := box.longest()
	for i, key := range keys {
		keys[i] = uint64(math.Float32bits(float32(centres[uint32(key)].Sub(box.low).Dot(axis))))<<32 | uint64(uint32(key))
	}
	slices.Sort(keys)
	arrange(keys[:firstHalf(len(keys))], centres)
	arrange(keys[firstHalf(len(keys)):], centres)
}

// firstHalf is where a run of facets is split, which is between blocks if it has several.
func firstHalf(count int) int {
	if count > blockFacets {
		return (count + blockFacets - 1) / blockFacets / 2 * blockFacets
	}
	return count / 2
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

// run takes bounds that come of halving.
func (p *patch) run(first, last int) patch {
	if last-first <= blockFacets {
		return patch{facets: p.facets[first:last]}
	}
	return patch{p.facets[first:last], p.blocks[first/blockFacets : (last+blockFacets-1)/blockFacets]}
}

// furthestCorner opens the most promising block first, and then only those that could beat it.
func (p *patch) furthestCorner(direction geom.Vec3) geom.Vec3 {
	first, reach, sizes := 0, math.Inf(-1), magnitudes(direction)
	for i := range p.blocks {
		if here := p.blocks[i].extent(direction, sizes); here > reach {
			first, reach = i, here
		}
	}
	best, reach := p.furthestInBlock(first, direction, ball{}, math.Inf(-1))
	for i := range p.blocks {
		if i != first && p.blocks[i].extent(direction, sizes) > reach {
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
