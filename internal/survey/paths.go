package survey

import "slices"

// stone is a cell of the skeleton, with the places of its neighbours among the stones.
type stone struct {
	cell
	ways int32
	next [len(sides)]int32
}

// paths lays the skeleton out chain by chain. A walk along it then stays in the processor's cache, as one over the
// rows of a large map does not.
func (s *skeleton) paths(chains [][]cell) (stones []stone, places map[cell]int32) {
	stones, places = make([]stone, 0, len(s.along)), make(map[cell]int32, len(s.along))
	for _, chain := range append(slices.Clip(chains), s.along) { // a fork among forks is in no chain
		for _, c := range chain {
			if _, laid := places[c]; !laid {
				places[c] = int32(len(stones))
				stones = append(stones, stone{cell: c})
			}
		}
	}
	for i := range stones {
		here := &stones[i]
		for _, side := range &sides {
			if next := here.plus(side); s.has(next) {
				here.next[here.ways] = places[next]
				here.ways++
			}
		}
	}
	return stones, places
}
