package survey

import (
	"fmt"
	"math"
	"slices"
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

// junctions are the forks of the skeleton. Forks that share one open space are one junction.
func (s *surveyor) junctions() (findings []Finding) {
	var forks []site
	for _, c := range s.along {
		if s.extraWays(c) > 0 {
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
