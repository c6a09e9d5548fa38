package survey

import (
	"fmt"
	"runtime"
	"slices"
	"sync"

	"motionshield/internal/geom"
)

// blindCorners looks around from points all along the passages, on every core.
func (s *surveyor) blindCorners(chains [][]cell) (findings []Finding) {
	sight, spacing := s.inCells(s.options.Sight), max(int(s.inCells(viewStep)), 1)
	nearScreens := s.screens.rows.Grown(sight)
	paths, places := s.paths(chains)
	var viewers []int32
	for _, chain := range chains {
		for i := 0; i < len(chain); i += spacing {
			if c := chain[i]; nearScreens.Has(int(c.x), int(c.y)) && s.passed(c.centre(), s.clearance(c)+1) {
				viewers = append(viewers, places[c])
			}
		}
	}
	shares := slices.Collect(slices.Chunk(viewers, len(viewers)/runtime.GOMAXPROCS(0)+1))
	sites := make([][]site, len(shares))
	var looking sync.WaitGroup
	for i, share := range shares {
		looking.Go(func() {
			l := lookout{surveyor: s, paths: paths, sight: sight, spacing: int32(spacing), queued: make([]bool, len(paths))}
			for _, viewer := range share {
				l.lookFrom(viewer)
			}
			sites[i] = l.sites
		})
	}
	looking.Wait()
	for _, corner := range distinct(slices.Concat(sites...)) {
		sight := s.inMetres(corner.size)
		findings = append(findings, Finding{
			Kind: BlindCorner, Position: s.position(corner.at), Sight: sight,
			Reason: fmt.Sprintf("a person %.2f m away can be hidden here", sight),
		})
	}
	return findings
}

// lookout collects the corners that hide someone from one viewer after another. Its lengths are in cells.
type lookout struct {
	*surveyor
	paths   []stone
	sight   float64
	spacing int32 // between looks
	queue   []step
	queued  []bool
	sites   []site
}

// step is a stone to walk to, and how many more lie between it and the next look.
type step struct{ stone, untilLook int32 }

// lookFrom walks outwards along the passages, and notes the corner wherever one passes out of sight.
func (l *lookout) lookFrom(start int32) {
	viewer := l.paths[start].cell
	l.queued[start] = true
	queue := append(l.queue[:0], step{start, l.spacing})
	for i := 0; i < len(queue); i++ {
		at, untilLook := &l.paths[queue[i].stone], queue[i].untilLook-1
		line := at.minus(viewer).vec()
		if line.Dot(line) > l.sight*l.sight {
			continue
		}
		if untilLook == 0 {
			if corner, hides := l.cornerOn(viewer.centre(), line); hides {
				l.sites = append(l.sites, site{at: corner, size: line.Len(), reach: l.inCells(samePlace)})
				continue
			}
			untilLook = l.spacing
		}
		for _, next := range at.next[:at.ways] {
			if !l.queued[next] {
				l.queued[next], queue = true, append(queue, step{next, untilLook})
			}
		}
	}
	for _, walked := range queue {
		l.queued[walked.stone] = false
	}
	l.queue = queue
}

// cornerOn is the middle of what blocks a line of sight, if that is as wide as a person.
func (s *surveyor) cornerOn(eye, line geom.Vec2) (corner geom.Vec2, hides bool) {
	person := eye.Add(line)
	if !s.screens.hide(eye, person) {
		return corner, false
	}
	shoulder := line.Left().Scale(s.inCells(halfShoulders) / line.Len())
	if !s.screens.hide(eye.Add(shoulder), person.Add(shoulder)) || !s.screens.hide(eye.Sub(shoulder), person.Sub(shoulder)) {
		return corner, false
	}
	x, y, _ := s.screens.rows.Touch(eye, person, 0)
	farX, farY, _ := s.screens.rows.Touch(person, eye, 0)
	return geom.Vec2{X: float64(x+farX+1) / 2, Y: float64(y+farY+1) / 2}, true
}
