// Package sweep finds how fast a base can follow a command and still stop short of a set of points.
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

// Field is a set of points to keep away from.
type Field struct {
	Points *Points
	Pose   geom.Pose2 // of the body, in the points' frame
	Margin float64
	// Yields lets an escape come within half the margin even if that loses clearance.
	Yields bool
}

// Limit is how much of a command is safe.
type Limit struct {
	Scale    float64
	Field    int       // which field set the scale; -1 if none did
	Point    geom.Vec2 // the point that did, in the body frame
	Escaping bool      // the body is too close to something, and may move slowly without getting closer
}

// Sweeper sweeps one body. It keeps scratch space, so it allocates nothing and serves one caller at a time.
type Sweeper struct {
	Body        *geom.Outline
	braking     float64 // m/s²
	turnBraking float64 // rad/s²
	escapeSpeed float64 // m/s

	path           path
	fence, resting fence
	escaping       bool
	kept           []float64 // per field, the clearance to keep in this search
}

// New makes a sweeper for a base.
func New(body *geom.Outline, braking, turnBraking, escapeSpeed float64) *Sweeper {
	s := &Sweeper{Body: body, braking: braking, turnBraking: turnBraking, escapeSpeed: escapeSpeed}
	s.path.arcs, s.path.ends = make([]arc, 0, 64), make([]geom.Pose2, 0, 64)
	for i := range s.resting.low {
		s.resting.low[i], s.resting.high[i] = math.Inf(1), math.Inf(-1)
	}
	s.resting.include(body, geom.Origin2())
	return s
}

// StopTime is how long braking from v takes. Speed and turn add up, as they do in the faster wheel.
func (s *Sweeper) StopTime(v geom.Velocity) float64 {
	return v.Speed()/s.braking + v.TurnRate()/s.turnBraking
}

// Fastest bounds the speed of the body's fastest point.
func (s *Sweeper) Fastest(v geom.Velocity) float64 { return v.Speed() + v.TurnRate()*s.Body.Reach }

// Clear is the largest scale, up to most, at which the whole motion keeps every field's margin.
func (s *Sweeper) Clear(m *Motion, most float64, fields []Field) Limit {
	s.kept, s.escaping = s.kept[:0], false
	for i := range fields {
		s.kept = append(s.kept, fields[i].Margin)
	}
	return s.search(m, most, fields)
}

// Admit is Clear, but a slow base that is too close may also escape: move slowly without losing clearance.
func (s *Sweeper) Admit(m *Motion, most float64, fields []Field) Limit {
	limit := s.Clear(m, most, fields)
	slow := min(most, s.escapeSpeed/s.Fastest(m.Command))
	// Half as much again, because an escaping base overshoots and its odometry is noisy.
	if limit.Scale >= slow || s.Fastest(m.Measured) > 1.5*s.escapeSpeed {
		return limit
	}
	coasting := s.Fastest(m.Measured)*(m.Lead+s.StopTime(m.Measured)/2) + 2*modelError
	tooClose := false
	for i := range fields {
		f := &fields[i]
		_, clearance := f.Points.Nearest(s.Body, f.Pose, f.Margin+coasting)
		tooClose = tooClose || clearance < f.Margin+coasting
		if s.kept[i] = f.Margin / 2; !f.Yields {
			s.kept[i] = max(clearance, s.kept[i])
		}
	}
	if !tooClose {
		return limit
	}
	s.escaping = true
	escape := s.search(&Motion{Command: m.Command, Hold: m.Lead + m.Hold}, slow, fields)
	if escape.Scale <= limit.Scale {
		return limit
	}
	if escape.Escaping = true; escape.Field < 0 {
		escape.Field, escape.Point = limit.Field, limit.Point
	}
	return escape
}

// search lowers the scale for one offending point at a time, until a pass over all fields finds none.
func (s *Sweeper) search(m *Motion, most float64, fields []Field) Limit {
	limit := Limit{Scale: most, Field: -1}
	s.begin(m)
	s.lay(m, most)
	for range mostRounds {
		s.enclose()
		field, point := s.offender(fields)
		if field < 0 {
			return limit
		}
		limit = Limit{Scale: s.avoid(m, limit.Scale, point, s.kept[field]), Field: field, Point: point}
		if limit.Scale == 0 {
			return limit
		}
	}
	limit.Scale = 0
	return limit
}

func (s *Sweeper) offender(fields []Field) (int, geom.Vec2) {
	for i := range fields {
		if f := &fields[i]; len(f.Points.nodes) > 0 {
			if point, found := s.descend(f, 0, s.kept[i]+s.path.slack); found {
				return i, point
			}
		}
	}
	return -1, geom.Vec2{}
}

func (s *Sweeper) descend(f *Field, index int32, pad float64) (geom.Vec2, bool) {
	n := &f.Points.nodes[index]
	centre := f.Pose.Unapply(n.centre)
	if s.fence.excludes(centre, pad+n.radius) {
		return centre, false
	}
	if n.second == 0 {
		for _, p := range f.Points.All[n.from:n.to] {
			if p = f.Pose.Unapply(p); !s.fence.excludes(p, pad) {
				if target, gap, inside := s.approach(p, pad); inside || s.meets(s.path.arcs, target, gap) {
					return p, true
				}
			}
		}
		return centre, false
	}
	// One exact test of a small cluster saves one for each of its points.
	if wide := pad + n.radius; n.radius < pad && s.Body.Distance(centre) > wide && !s.meets(s.path.arcs, centre, wide) {
		return centre, false
	}
	near, far := f.Points.children(index, f.Pose.At)
	if p, found := s.descend(f, near, pad); found {
		return p, true
	}
	return s.descend(f, far, pad)
}

// approach says how near the body may come to p, or that it is too near already.
// In an escape nothing is too near already: such a point must only get no nearer.
func (s *Sweeper) approach(p geom.Vec2, pad float64) (target geom.Vec2, gap float64, inside bool) {
	const skin = 1e-4 // m; a point in the body is taken to lie this far outside it
	distance := s.Body.Distance(p)
	if !s.escaping {
		return p, pad, distance <= pad
	}
	if distance < skin {
		boundary, outward := s.Body.Nearest(p)
		p, distance = boundary.Add(outward.Scale(skin)), skin
	}
	return p, min(pad, distance) - 1e-9, false // a hair less, so that sliding past is not a contact
}

func (s *Sweeper) meets(arcs []arc, p geom.Vec2, pad float64) bool {
	for i := range arcs {
		if arcs[i].contact(s.Body, p, pad) <= arcs[i].length {
			return true
		}
	}
	return false
}

// avoid finds the largest scale under the given one that spares a point, and leaves the path laid for it.
func (s *Sweeper) avoid(m *Motion, scale float64, p geom.Vec2, margin float64) float64 {
	path, least := &s.path, crawl/s.Fastest(m.Command)
	p, pad, inside := s.approach(p, margin)
	if inside || s.meets(path.arcs[:path.braking], p, pad) {
		return 0
	}
	distance := s.Body.Distance(p)
	spares := func(scale float64) bool {
		s.lay(m, scale)
		return distance > pad+path.slack && !s.meets(path.arcs, p, pad+path.slack)
	}
	if prompt, limited := s.promptScale(m, p, pad); limited {
		if scale = min(scale, prompt) * (1 - precision); scale < least {
			return 0
		}
		if spares(scale) {
			return scale
		}
	}
	// The slow start has no closed form. Its limit is usually just under the prompt one, so the search starts there.
	low, high := scale, scale
	for step := 2 * precision; ; step *= 3 {
		if low = max(least, high*(1-step)); low < high && spares(low) {
			break
		}
		if low == least {
			return 0
		}
		high = low
	}
	for high-low > 2*precision*low {
		if middle := (low + high) / 2; spares(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	s.lay(m, low)
	return low
}

// promptScale is the scale at which a base that takes up the command at once just reaches p, if it reaches p now.
func (s *Sweeper) promptScale(m *Motion, p geom.Vec2, pad float64) (float64, bool) {
	free := 0.0 // seconds at the full command
	for i := s.path.braking; i < s.path.prompt; i++ {
		a := &s.path.arcs[i]
		u := a.contact(s.Body, p, pad)
		if free += a.seconds(min(u, a.length)); u <= a.length {
			stop := s.StopTime(m.Command)
			free += m.SlowTo * m.SlowTo * stop / 2
			return 2 * free / (m.Hold + math.Sqrt(m.Hold*m.Hold+2*stop*free)), true
		}
	}
	return 0, false
}

// Envelope lists poses along the motion at a scale, for drawing.
func (s *Sweeper) Envelope(m *Motion, scale float64) []geom.Pose2 {
	s.begin(m)
	s.lay(m, scale)
	var poses []geom.Pose2
	for i, a := range s.path.arcs {
		poses = append(poses, a.start.Then(a.velocity.After(a.seconds(a.length)/2)), s.path.ends[i])
	}
	return poses
}
