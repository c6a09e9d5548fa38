package survey

import (
	"fmt"
	"math"
	"slices"

	"motionshield/internal/geom"
)

// pinches measures every cell along the passages, or along the route, so none can fall between samples.
func (s *surveyor) pinches(chains [][]cell) (findings []Finding) {
	if s.route != nil {
		chains = [][]cell{s.route}
	}
	var sites []site
	for _, chain := range chains {
		sites = append(sites, s.narrowest(chain)...)
	}
	for _, pinch := range distinct(sites) {
		width := s.inMetres(pinch.size)
		findings = append(findings, Finding{
			Kind: Pinch, Position: s.position(pinch.at), Width: width,
			Reason: fmt.Sprintf("the passage is %.2f m wide, under %.2f m", width, s.options.Narrow),
		})
	}
	return findings
}

// narrowest gives one site for each time that the chain closes in and opens again.
func (s *surveyor) narrowest(chain []cell) (sites []site) {
	limit, change := s.inCells(s.options.Narrow), s.inCells(widening)
	widest, closing := math.Inf(1), false
	for _, c := range chain {
		if s.blocked.Has(int(c.x), int(c.y)) {
			continue
		}
		middle, width := s.passage(c, limit)
		here := site{at: middle, size: width, reach: max(width/2, s.inCells(samePlace))}
		switch {
		case closing && width < sites[len(sites)-1].size:
			sites[len(sites)-1] = here
		case closing && width > sites[len(sites)-1].size+change:
			widest, closing = width, false
		case !closing && s.inMetres(width) < s.options.Narrow && width < widest-change:
			sites, closing = append(sites, here), true
		case !closing:
			widest = max(widest, width)
		}
	}
	return sites
}

func (s *surveyor) blindCorners(chains [][]cell) (findings []Finding) {
	var sites []site
	seen, spacing := make([]int32, len(s.on)), s.viewSpacing()
	nearScreens := s.screens.Grown(s.inCells(s.options.Sight))
	var visit int32
	for _, chain := range chains {
		for i := 0; i < len(chain); i += spacing {
			visit++
			if nearScreens.Has(int(chain[i].x), int(chain[i].y)) && s.passed(chain[i].centre(), s.clearance(chain[i])+1) {
				sites = append(sites, s.hiddenFrom(chain[i], seen, visit)...)
			}
		}
	}
	for _, corner := range distinct(sites) {
		sight := s.inMetres(corner.size)
		findings = append(findings, Finding{
			Kind: BlindCorner, Position: s.position(corner.at), Sight: sight,
			Reason: fmt.Sprintf("a person %.2f m away can be hidden here", sight),
		})
	}
	return findings
}

// step is a cell to walk to, and how many more lie between it and the next look.
type step struct {
	cell
	untilLook int
}

// hiddenFrom walks outwards along the passages, and notes the corner wherever one passes out of sight.
func (s *surveyor) hiddenFrom(viewer cell, seen []int32, visit int32) (sites []site) {
	eye, sight := viewer.centre(), s.inCells(s.options.Sight)
	seen[s.index(viewer)] = visit
	spacing := s.viewSpacing()
	queue := append(s.queue[:0], step{viewer, spacing})
	for i := 0; i < len(queue); i++ {
		at, untilLook := queue[i].cell, queue[i].untilLook-1
		line := at.centre().Sub(eye)
		if line.Len() > sight {
			continue
		}
		if untilLook == 0 {
			if corner, hides := s.cornerOn(eye, line); hides {
				sites = append(sites, site{at: corner, size: line.Len(), reach: s.inCells(samePlace)})
				continue
			}
			untilLook = spacing
		}
		for _, side := range sides() {
			if next := at.plus(side); s.has(next) && seen[s.index(next)] != visit {
				seen[s.index(next)] = visit
				queue = append(queue, step{next, untilLook})
			}
		}
	}
	s.queue = queue
	return sites
}

func (s *surveyor) viewSpacing() int { return max(int(s.inCells(viewStep)), 1) }

// cornerOn is the middle of what blocks a line of sight, if that is as wide as a person.
func (s *surveyor) cornerOn(eye, line geom.Vec2) (corner geom.Vec2, hides bool) {
	person, shoulder := eye.Add(line), line.Left().Scale(s.inCells(halfShoulders)/line.Len())
	x, y, blocked := s.screens.Touch(eye, person, 0)
	if !blocked || !s.hidden(eye.Add(shoulder), person.Add(shoulder)) || !s.hidden(eye.Sub(shoulder), person.Sub(shoulder)) {
		return corner, false
	}
	farX, farY, _ := s.screens.Touch(person, eye, 0)
	return geom.Vec2{X: float64(x+farX+1) / 2, Y: float64(y+farY+1) / 2}, true
}

// junctions are the forks of the skeleton. Forks that share one open space are one junction.
func (s *surveyor) junctions() (findings []Finding) {
	var forks []site
	for c := range s.cells {
		if s.has(c) && s.extraWays(c) > 0 {
			fork := site{at: c.centre(), size: -s.clearance(c), reach: max(1.5*s.clearance(c), s.inCells(samePlace))} // the roomiest comes first
			forks = append(forks, slices.Repeat([]site{fork}, s.extraWays(c))...)
		}
	}
	for _, junction := range distinct(forks) {
		if ways := 3 + junction.merged; s.passed(junction.at, junction.reach) {
			findings = append(findings, Finding{
				Kind: Junction, Position: s.position(junction.at), Ways: ways, Reason: fmt.Sprintf("%d ways meet here", ways),
			})
		}
	}
	return findings
}
