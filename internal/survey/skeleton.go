package survey

import (
	"math"
	"slices"
)

// skeleton is the middle line of every passage that the robot fits, one cell wide and joined edge to edge.
type skeleton struct {
	*field
	on []bool
}

func sides() [4]cell { return [4]cell{{1, 0}, {0, 1}, {-1, 0}, {0, -1}} }

// newSkeleton peels the free space from the walls inwards without changing what is joined to what.
// A branch survives only if it leads more than stub cells beyond the space it leaves.
func newSkeleton(f *field, radius, stub float64) *skeleton {
	s := &skeleton{f, make([]bool, len(f.toWall))}
	var layers [][]cell
	for c := range f.cells {
		if clearance := f.clearance(c); clearance > radius {
			s.on[f.index(c)] = true
			depth := int(4 * clearance)
			for len(layers) <= depth {
				layers = append(layers, nil)
			}
			layers[depth] = append(layers[depth], c)
		}
	}
	var left []cell
	for _, layer := range layers {
		s.peel(layer, s.midway)
		left = append(left, slices.DeleteFunc(layer, func(c cell) bool { return !s.has(c) })...)
	}
	s.peel(left, func(c cell) bool { return s.degree(c) == 1 })
	for s.prune(stub) {
		s.peel(left, func(c cell) bool { return s.degree(c) == 1 })
	}
	return s
}

func (s *skeleton) has(c cell) bool { return s.on[s.index(c)] }

func (s *skeleton) degree(c cell) (count int) {
	for _, side := range sides() {
		if s.has(c.plus(side)) {
			count++
		}
	}
	return count
}

// extraWays is how many ways the cell adds to a plain passage's two.
// A crossing can be a square of four cells, whose upper edge is no way at all.
func (s *skeleton) extraWays(c cell) int {
	ways := s.degree(c) - 2
	for _, dx := range []int32{-1, 1} {
		if s.has(c.plus(cell{dx, 0})) && s.has(c.plus(cell{0, -1})) && s.has(c.plus(cell{dx, -1})) {
			ways--
		}
	}
	return ways
}

// midway reports whether the cell lies between facing walls. The corners of a room do not count.
func (s *skeleton) midway(c cell) bool {
	for _, side := range sides() {
		if opposed(s.wallStep(c).vec(), s.wallStep(c.plus(side)).plus(side).vec()) {
			return true
		}
	}
	return false
}

// peel removes the cells that join nothing together, until none of them can go.
func (s *skeleton) peel(cells []cell, keep func(cell) bool) {
	for queue := slices.Clone(cells); len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		if !s.has(c) || s.arms(c) != 1 || keep(c) {
			continue
		}
		s.on[s.index(c)] = false
		for _, side := range sides() {
			for _, next := range [2]cell{c.plus(side), c.plus(side).plus(cell{-side.y, side.x})} {
				if s.has(next) && s.wallStep(next).squared() <= s.wallStep(c).squared() {
					queue = append(queue, next)
				}
			}
		}
	}
}

// arms counts the separate groups of neighbours that the cell joins (Yokoi's connectivity number).
func (s *skeleton) arms(c cell) (count int) {
	for _, side := range sides() {
		left := cell{-side.y, side.x}
		if s.has(c.plus(side)) && (!s.has(c.plus(side).plus(left)) || !s.has(c.plus(left))) {
			count++
		}
	}
	return count
}

// prune removes the short dead ends, and reports whether there were any.
func (s *skeleton) prune(stub float64) bool {
	var doomed []cell
	for _, chain := range s.chains() {
		if s.degree(chain[0]) != 1 {
			slices.Reverse(chain)
		}
		tip, root := chain[0], chain[len(chain)-1]
		if s.degree(tip) != 1 {
			continue
		}
		beyond := max(tip.minus(root).vec().Len(), float64(len(chain))/2)
		if s.degree(root) > 1 {
			// By this measure a branch into a square corner goes nowhere, however large the room.
			beyond, chain = beyond-math.Sqrt2*(s.clearance(root)-s.clearance(tip)), chain[:len(chain)-1]
		}
		if beyond < stub {
			doomed = append(doomed, chain...)
		}
	}
	for _, c := range doomed {
		s.on[s.index(c)] = false
	}
	return len(doomed) > 0
}

// chains cuts the skeleton at its ends and forks. A ring with neither is one chain.
func (s *skeleton) chains() (all [][]cell) {
	walked := map[cell]bool{}
	for _, rings := range []bool{false, true} {
		for start := range s.cells {
			if !s.has(start) || (s.degree(start) == 2) != rings || walked[start] {
				continue
			}
			walked[start] = true
			for _, side := range sides() {
				if next := start.plus(side); s.has(next) && !walked[next] {
					all = append(all, s.follow([]cell{start, next}, walked))
				}
			}
		}
	}
	return all
}

func (s *skeleton) follow(chain []cell, walked map[cell]bool) []cell {
	for at := chain[1]; s.degree(at) == 2 && !walked[at]; at = chain[len(chain)-1] {
		walked[at] = true
		before := chain[len(chain)-2]
		for _, side := range sides() {
			if next := at.plus(side); s.has(next) && next != before {
				chain = append(chain, next)
			}
		}
	}
	return chain
}
