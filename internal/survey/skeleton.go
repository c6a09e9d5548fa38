package survey

import (
	"math"
	"slices"
)

// skeleton is the middle line of every passage that the robot fits, one cell wide and joined edge to edge.
type skeleton struct {
	*field
	on    []bool
	along []cell // the cells that are on, row by row
}

// The steps to the cells that share a side with one, and to all eight around it.
var (
	sides = [4]cell{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}
	ring  = [8]cell{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}
)

// newSkeleton peels the free space from the walls inwards without changing what is joined to what.
// A branch survives only if it leads more than stub cells beyond the space it leaves.
func newSkeleton(f *field, radius, stub float64) *skeleton {
	s := &skeleton{field: f, on: make([]bool, len(f.toWall))}
	var left []cell
	layers, midway := s.layers(radius)
	for _, layer := range layers {
		s.peel(layer, func(c cell) bool { return midway[s.index(c)] })
		left = append(left, slices.DeleteFunc(layer, s.lacks)...)
	}
	s.along = slices.SortedFunc(slices.Values(left), func(a, b cell) int { return f.index(a) - f.index(b) })
	for pruned := true; pruned; pruned = s.prune(stub) {
		s.peel(left, func(c cell) bool { return s.degree(c) == 1 })
		s.along = slices.DeleteFunc(s.along, s.lacks)
	}
	return s
}

// layers turns on every cell that the robot fits, and lists them by their clearance, in quarters of a cell.
// It also marks those that are midway, which takes far less time row by row than layer by layer.
func (s *skeleton) layers(radius float64) (layers [][]cell, midway []bool) {
	var sizes []int
	midway = make([]bool, len(s.on))
	for c := range s.cells {
		if clearance := s.clearance(c); clearance > radius {
			s.on[s.index(c)], midway[s.index(c)] = true, s.midway(c)
			for len(sizes) <= int(4*clearance) {
				sizes = append(sizes, 0)
			}
			sizes[int(4*clearance)]++
		}
	}
	layers = make([][]cell, len(sizes))
	for depth, size := range sizes {
		layers[depth] = make([]cell, 0, size)
	}
	for c := range s.cells {
		if s.has(c) {
			depth := int(4 * s.clearance(c))
			layers[depth] = append(layers[depth], c)
		}
	}
	return layers, midway
}

func (s *skeleton) lacks(c cell) bool { return !s.has(c) }

func (s *skeleton) has(c cell) bool { return s.on[s.index(c)] }

func (s *skeleton) degree(c cell) (count int) {
	for _, side := range &sides {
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
	i, up := s.index(c), s.offset(cell{0, 1})
	own := s.toWall[i]
	return opposed(own, s.toWall[i+1].plus(cell{1, 0})) || opposed(own, s.toWall[i+up].plus(cell{0, 1})) ||
		opposed(own, s.toWall[i-1].plus(cell{-1, 0})) || opposed(own, s.toWall[i-up].plus(cell{0, -1}))
}

// peel removes the cells that join nothing together, until none of them can go.
func (s *skeleton) peel(cells []cell, keep func(cell) bool) {
	var offsets [len(ring)]int
	for k, step := range ring {
		offsets[k] = s.offset(step)
	}
	for len(cells) > 0 {
		var again []cell
		for _, c := range cells {
			i := s.index(c)
			if !s.on[i] || s.arms(i) != 1 || keep(c) {
				continue
			}
			s.on[i] = false
			depth := s.toWall[i].squared()
			for k, offset := range &offsets {
				if next := i + offset; s.on[next] && s.toWall[next].squared() <= depth {
					again = append(again, c.plus(ring[k]))
				}
			}
		}
		cells = again
	}
}

// arms counts the separate groups of neighbours that the cell at an index joins (Yokoi's connectivity number).
func (s *skeleton) arms(i int) (count int) {
	up := s.offset(cell{0, 1})
	arm := func(side, left int) {
		if s.on[i+side] && (!s.on[i+side+left] || !s.on[i+left]) {
			count++
		}
	}
	arm(1, up)
	arm(up, -1)
	arm(-1, -up)
	arm(-up, 1)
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
	walked := make([]bool, len(s.on))
	for _, rings := range []bool{false, true} {
		for _, start := range s.along {
			if (s.degree(start) == 2) != rings || walked[s.index(start)] {
				continue
			}
			walked[s.index(start)] = true
			for _, side := range &sides {
				if next := start.plus(side); s.has(next) && !walked[s.index(next)] {
					all = append(all, s.follow([]cell{start, next}, walked))
				}
			}
		}
	}
	return all
}

func (s *skeleton) follow(chain []cell, walked []bool) []cell {
	for at := chain[1]; s.degree(at) == 2 && !walked[s.index(at)]; at = chain[len(chain)-1] {
		walked[s.index(at)] = true
		before := chain[len(chain)-2]
		for _, side := range &sides {
			if next := at.plus(side); s.has(next) && next != before {
				chain = append(chain, next)
			}
		}
	}
	return chain
}
