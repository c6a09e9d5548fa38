package sweep

import (
	"motionshield/internal/geom"
)

// target is a point, or a cluster of them, and how near the body may come to it.
type target struct {
	at     geom.Vec2
	pad    float64
	radius float64 // of a cluster; it is part of pad
	spared uint64  // a bit for each of the first 64 links that is known to stay beyond the fold
}

// approach says how near the body may come to p. In an escape a point within the margin must only get no nearer.
func (s *Sweeper) approach(p geom.Vec2, margin float64) target {
	const skin = 1e-4 // m; a point in the body is taken to lie this far outside it
	if s.escaping {
		distance := s.Body.Distance(p)
		if distance < skin {
			boundary, outward := s.Body.Nearest(p)
			p, distance = boundary.Add(outward.Scale(skin)), skin
		}
		margin = min(margin, distance) - 1e-9 // a hair less, so that sliding past is not a contact
	}
	return target{at: p, pad: margin}
}

// findSuspect looks for a point that the net comes too near.
func (s *Sweeper) findSuspect(fields []Field) bool {
	s.enclose()
	p := pass{sweeper: s, fence: s.fence}
	for i := range fields {
		f := &fields[i]
		p.points, p.body, p.fence.frame, p.margin, p.wide = f.Points, f.Pose, f.Pose.Then(s.fence.frame), s.kept[i], s.kept[i]+s.Body.Radius+s.fold
		if len(f.Points.nodes) > 0 && p.descend(0, 0) {
			s.suspect.field = i
			return true
		}
	}
	return false
}

// pass checks the net against one field.
type pass struct {
	sweeper *Sweeper
	points  *Points
	body    geom.Pose2 // in the points' frame
	fence   fence      // likewise
	margin  float64
	wide    float64 // the margin, with all that the fence leaves out
}

// descend looks under one node that the fence reaches, nearest first.
func (p *pass) descend(index int32, spared uint64) bool {
	s, n := p.sweeper, &p.points.nodes[index]
	// One exact test of a small cluster saves one for each of its points, where the fence would not rule them out.
	if n.radius < 2*p.margin && n.to-n.from > 2 && !p.fence.clearOf(n.centre, p.wide) {
		t := target{p.body.Unapply(n.centre), p.margin + n.radius, n.radius, spared}
		if _, near := s.threat(&t); !near {
			return false
		}
		spared = t.spared
	}
	if n.second != 0 {
		a, b := &p.points.nodes[index+1], &p.points.nodes[n.second]
		first, second := !p.fence.clearOf(a.centre, p.wide+a.radius), !p.fence.clearOf(b.centre, p.wide+b.radius)
		if first && second {
			near, far := p.points.children(index, p.body.At)
			return p.descend(near, spared) || p.descend(far, spared)
		}
		return first && p.descend(index+1, spared) || second && p.descend(n.second, spared)
	}
	for i := int(n.from); i < int(n.to); i++ {
		if point := p.points.All[i]; !p.fence.clearOf(point, p.wide) {
			t := s.approach(p.body.Unapply(point), p.margin)
			t.spared = spared
			if index, near := s.threat(&t); near {
				if s.suspect = (suspect{point: i, how: surrounded}); index != noLink {
					l := &s.links[index]
					s.suspect.how, s.suspect.end, s.suspect.step = l.how, s.knots[l.to].pick, l.step
				}
				return true
			}
		}
	}
	return false
}
