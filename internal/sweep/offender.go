package sweep

import "motionshield/internal/geom"

// target is a point, and how near the body may come to it.
type target struct {
	at   geom.Vec2
	pad  float64
	room float64 // how much further away than that the body is after the lead
}

func (s *Sweeper) target(p geom.Vec2, pad float64) target {
	return target{p, pad, s.Body.Distance(s.lead.Unapply(p)) - pad}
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
	return s.target(p, margin)
}

// meets reports whether a manner's path comes too near a target.
func (s *Sweeper) meets(how manner, t *target) bool {
	p, room := &s.paths[how], t.room
	if how == stopsFirst {
		if room > s.stopsWithin {
			return false
		}
		room = s.Body.Distance(t.at) - t.pad
	}
	if room -= p.slack; room <= 0 {
		return true
	}
	for i := len(p.arcs) - 1; i >= 0; i-- { // the last arc reaches furthest
		if a := &p.arcs[i]; a.travel >= room && a.touches(s.Body, t.at, t.pad+p.slack) {
			return true
		}
	}
	return false
}

// threat is a manner whose path comes too near a target, if there is one.
func (s *Sweeper) threat(t target) (manner, bool) {
	first := s.suspect.how
	for k := range manners {
		if how := (first + k) % manners; s.meets(how, &t) {
			return how, true
		}
	}
	return 0, false
}

// findSuspect looks for a point that a path comes too near.
func (s *Sweeper) findSuspect(fields []Field) bool {
	for i := range fields {
		f := &fields[i]
		pass := pass{s, f.Points, f.Pose, f.Pose.Then(s.fence.frame), s.kept[i]}
		if len(f.Points.nodes) > 0 && pass.descend(0) {
			s.suspect.field = i
			return true
		}
	}
	return false
}

// pass checks the laid paths against one field.
type pass struct {
	sweeper     *Sweeper
	points      *Points
	body, fence geom.Pose2 // in the points' frame
	margin      float64
}

// descend looks under one node, nearest first.
func (p *pass) descend(index int32) bool {
	s, n := p.sweeper, &p.points.nodes[index]
	if s.fence.clearOf(p.fence.Unapply(n.centre), p.margin+n.radius) {
		return false
	}
	// One exact test of a small cluster saves one for each of its points. It pays sooner where the fence is loose.
	if n.radius < p.margin/2+s.fence.grown && n.to-n.from > 2 {
		if _, near := s.threat(s.target(p.body.Unapply(n.centre), p.margin+n.radius)); !near {
			return false
		}
	}
	if n.second != 0 {
		near, far := p.points.children(index, p.body.At)
		return p.descend(near) || p.descend(far)
	}
	for i := int(n.from); i < int(n.to); i++ {
		if point := p.points.All[i]; !s.fence.clearOf(p.fence.Unapply(point), p.margin) {
			if how, near := s.threat(s.approach(p.body.Unapply(point), p.margin)); near {
				s.suspect.point, s.suspect.how = i, how
				return true
			}
		}
	}
	return false
}
