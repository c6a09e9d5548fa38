package sweep

import (
	"math"

	"motionshield/internal/geom"
)

const (
	// precision is the share of the true limit that a search may give away.
	precision = 0.015
	// crawl is the speed, in m/s at the body's edge, under which a limit is a stop. It ends the endless approach.
	crawl = 0.001
	// mostRounds bounds a search. Each round lowers the scale for one point; real scenes need fewer than ten.
	mostRounds = 200
)

// suspect is one point of one field.
type suspect struct{ field, point int }

// search lowers the scale for one offending point at a time, until a pass over all fields finds none.
// It begins with the point that limited the last search, which is usually the only one that needs solving for.
func (s *Sweeper) search(m *Motion, most float64, fields []Field) Limit {
	limit := Limit{Scale: most, Field: -1}
	s.begin(m)
	s.lay(m, most)
	culprit := s.suspect
	found := culprit.field >= 0 && culprit.field < len(fields) && culprit.point < len(fields[culprit.field].Points.All)
	for range mostRounds {
		if found {
			f := &fields[culprit.field]
			point := f.Pose.Unapply(f.Points.All[culprit.point])
			if scale := s.avoid(m, limit.Scale, point, s.kept[culprit.field]); scale < limit.Scale {
				limit, s.suspect = Limit{Scale: scale, Field: culprit.field, Point: point}, culprit
			}
		}
		if limit.Scale == 0 {
			return limit
		}
		s.enclose()
		if culprit, found = s.offender(fields); !found {
			if limit.Field < 0 && !s.escaping {
				s.suspect.field = -1
			}
			return limit
		}
	}
	return Limit{Field: culprit.field, Point: limit.Point}
}

func (s *Sweeper) offender(fields []Field) (suspect, bool) {
	for i := range fields {
		if f := &fields[i]; len(f.Points.nodes) > 0 {
			if point := s.descend(f, 0, f.Pose.Unapply(f.Points.nodes[0].centre), s.kept[i]); point >= 0 {
				return suspect{i, point}, true
			}
		}
	}
	return suspect{}, false
}

// descend finds a point under a node that the path comes too near, or -1. The centre is in the body frame.
func (s *Sweeper) descend(f *Field, index int32, centre geom.Vec2, margin float64) int {
	n, pad := &f.Points.nodes[index], margin+s.path.slack
	if s.clearOf(centre, pad+n.radius) {
		return -1
	}
	// One exact test of a small cluster saves one for each of its points.
	if wide := margin + n.radius; n.radius < 2*pad && n.to-n.from > 2 && !s.meets(s.path.arcs, target{centre, wide, s.Body.Distance(centre) - wide}) {
		return -1
	}
	if n.second == 0 {
		for i := int(n.from); i < int(n.to); i++ {
			if p := f.Pose.Unapply(f.Points.All[i]); !s.clearOf(p, pad) && s.meets(s.path.arcs, s.approach(p, margin)) {
				return i
			}
		}
		return -1
	}
	near, far := index+1, n.second
	nearCentre, farCentre := f.Pose.Unapply(f.Points.nodes[near].centre), f.Pose.Unapply(f.Points.nodes[far].centre)
	if s.resting.remoteness(farCentre) < s.resting.remoteness(nearCentre) {
		near, far, nearCentre, farCentre = far, near, farCentre, nearCentre
	}
	if point := s.descend(f, near, nearCentre, margin); point >= 0 {
		return point
	}
	return s.descend(f, far, farCentre, margin)
}

// target is a point, how near the body may come to it, and how much further away it is now.
type target struct {
	at        geom.Vec2
	pad, room float64
}

// approach says how near the body may come to p. In an escape a point within the margin must only get no nearer.
func (s *Sweeper) approach(p geom.Vec2, margin float64) target {
	const skin = 1e-4 // m; a point in the body is taken to lie this far outside it
	distance := s.Body.Distance(p)
	if s.escaping {
		if distance < skin {
			boundary, outward := s.Body.Nearest(p)
			p, distance = boundary.Add(outward.Scale(skin)), skin
		}
		margin = min(margin, distance) - 1e-9 // a hair less, so that sliding past is not a contact
	}
	return target{p, margin, distance - margin}
}

// meets reports whether some of the path's arcs come too near a target.
func (s *Sweeper) meets(arcs []arc, t target) bool { return s.meetsWithin(arcs, t, s.path.slack) }

func (s *Sweeper) meetsWithin(arcs []arc, t target, slack float64) bool {
	if t.room <= slack {
		return true
	}
	for i := len(arcs) - 1; i >= 0; i-- { // the last arc reaches furthest
		if a := &arcs[i]; a.travel >= t.room-slack && a.contact(s.Body, t.at, t.pad+slack, a.length) <= a.length {
			return true
		}
	}
	return false
}

// avoid finds the largest scale, up to the one laid, that spares a point, and leaves the path laid for it.
// It steps by the secant of the spare travel, and halves its bracket where that fails.
func (s *Sweeper) avoid(m *Motion, scale float64, p geom.Vec2, margin float64) float64 {
	t := s.approach(p, margin)
	if s.meetsWithin(s.path.arcs[:s.path.braking], t, 0) {
		return 0
	}
	spare, travel := s.spare(t)
	if spare > 0 {
		return scale
	}
	least, low, high := crawl/s.Fastest(m.Command), 0.0, scale
	// At scale zero the base travels its braking distance, and the contact is taken to stay where it is.
	before, spareBefore := 0.0, travel+spare-s.path.brakingTravel
	for step := 0; ; step++ {
		next := (scale - spare*(scale-before)/(spare-spareBefore)) * (1 - precision)
		if spare > 0 && (high-low < 2*precision*low || step > 1 && next > low*(1-precision) && next < low*(1+precision)) {
			return low
		}
		if inside := next > low*(1+precision) && next < high*(1-precision/2); !inside || step > 4 {
			next = (low + high) / 2
			if high-low < 2*precision*low {
				next = low
			}
		}
		if next = max(next, least); next >= high {
			return 0
		}
		before, spareBefore, scale = scale, spare, next
		s.lay(m, scale)
		if spare, _ = s.spare(t); spare > 0 {
			low = scale
		} else if high = scale; high == low {
			return 0
		}
	}
}

// spare is how much further the laid path could run before it meets a target: negative if it overruns, and
// infinite if it would pass by. The travel is that of the start, prompt or slow, which has less to spare.
func (s *Sweeper) spare(t target) (spare, travel float64) {
	p := &s.path
	if s.meets(p.arcs[:p.braking], t) {
		return math.Inf(-1), 0
	}
	spare = math.Inf(1)
	for _, arcs := range [...][]arc{p.arcs[p.braking:p.prompt], p.arcs[p.prompt:]} {
		run, reached := p.lead.travel, math.Inf(1)
		for i := range arcs {
			a, limit := &arcs[i], arcs[i].length
			if i == len(arcs)-1 {
				limit *= 1.5 // far enough to guide the next step
			}
			if math.IsInf(reached, 1) && (limit > a.length || a.travel >= t.room-p.slack) {
				reached = run + a.pace*a.contact(s.Body, t.at, t.pad+p.slack, limit)
			}
			run += a.pace * a.length
		}
		if reached-run < spare {
			spare, travel = reached-run, run
		}
	}
	return spare, travel
}
