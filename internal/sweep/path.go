package sweep

import (
	"math"

	"motionshield/internal/geom"
)

const (
	rounding = 1e-12 // m; keeps a contact from slipping between two pieces that meet
	// modelError is how far the arcs may stray from a change of velocity, in metres, before it is cut finer.
	// What error remains is added to the margin.
	modelError     = 0.0004
	mostRampPieces = 24
)

// Motion is a command, and what the base does before and after it. All is in the body frame of the latest pose.
//
// The base keeps its measured velocity for Lead. Then it obeys the command for up to Hold, and then it brakes. It may
// take up the command at once, or as slowly as it brakes, and it need not keep to its arc meanwhile: see Actuation.
type Motion struct {
	Measured, Command geom.Velocity
	Lead, Hold        float64 // s
	// SlowTo is the scale of the command that braking must reach; zero is a stop.
	SlowTo float64
}

// manner is one of the ways in which a base may carry out a motion.
type manner uint8

const (
	stopsFirst manner = iota // it does not depend on the scale, and starts where the body stands; the rest start after the lead
	promptly
	slowly
	unevenly
	manners
)

// waypoint is a pose on a path, with bounds on how it was reached.
type waypoint struct {
	pose    geom.Pose2
	travel  float64 // m, of the body's fastest point
	strayed float64 // m; how far the true motion may be from here
}

// path is where the base goes in one manner, at one scale. It may branch, but each arc starts where another ends.
type path struct {
	arcs   []arc
	tip    waypoint // the next arc starts here
	bulge  float64  // m; how far a body point strays from the chords of the arcs
	wander float64  // m; the same for the body's origin
	slack  float64  // m; how far the true motion strays from the arcs
}

func (p *path) restart(at geom.Pose2) {
	p.arcs, p.tip, p.bulge, p.wander, p.slack = p.arcs[:0], waypoint{pose: at}, 0, 0, 0
}

// heading is the body's at the end of the last arc.
func (p *path) heading() geom.Vec2 {
	if len(p.arcs) == 0 {
		return p.tip.pose.Heading
	}
	return p.arcs[len(p.arcs)-1].end.Heading
}

// begin lays what does not depend on the scale.
func (s *Sweeper) begin(m *Motion) {
	stop := &s.paths[stopsFirst]
	stop.restart(geom.Origin2())
	s.follow(stop, m.Measured, m.Lead+s.StopTime(m.Measured)/2)
	s.lead, s.stopsWithin = m.Measured.After(m.Lead), s.Fastest(m.Measured)*max(m.Lead, s.StopTime(m.Measured)/2)
}

// lay lays the path of one manner for the command at a scale. One that barely leaves the others is left empty.
// Without all it has only the stop at the end of Hold.
func (s *Sweeper) lay(m *Motion, how manner, scale float64, all bool) {
	p, target := &s.paths[how], m.Command.Scale(scale)
	p.restart(s.lead)
	if scale == 0 {
		return
	}
	switch departure := s.departure(m, target); {
	case how == promptly:
		s.follow(p, m.Command, scale*m.Hold+max(0, scale*scale-m.SlowTo*m.SlowTo)*s.StopTime(m.Command)/2)
		p.slack = unlaid(s.lag(m, target)) + unlaid(departure)
	case how == slowly && s.lag(m, target) > modelError:
		t := takeUp{sweeper: s, path: p, tolerated: modelError}
		t.lay(m, target, all && t.spread(m.Measured, target) > leastSpread)
		p.slack += unlaid(departure)
	case how == unevenly && departure > modelError:
		t := takeUp{sweeper: s, path: p, actuation: s.Actuation, tolerated: max(fineError, departure*s.roughness)}
		t.lay(m, target, all && departure > leastSpread)
	}
}

// unlaid is the slack that stands in for a path which strays too little to be worth laying.
func unlaid(stray float64) float64 {
	if stray > modelError {
		return 0
	}
	return stray
}

// lag bounds how far a slow start leaves the prompt one, in metres. From rest it stays within it.
func (s *Sweeper) lag(m *Motion, target geom.Velocity) float64 {
	if m.Measured.IsZero() {
		return 0
	}
	change := target.Sub(m.Measured)
	return s.Fastest(change) * s.StopTime(change) / 2
}

// glide adds arcs for an even change of velocity, cut until they stray no more than tolerated.
func (s *Sweeper) glide(p *path, from, change geom.Velocity, duration, tolerated float64) {
	pieces, slack := 1.0, 0.0
	if !change.IsZero() {
		slack = s.stray(from, change, duration, 1)
	}
	for slack > tolerated && pieces < mostRampPieces {
		pieces = min(mostRampPieces, math.Ceil(pieces*math.Sqrt(slack/tolerated)+0.01))
		slack = s.stray(from, change, duration, pieces)
	}
	p.tip.strayed += slack
	_, p.slack = stretch(0, p.slack, p.tip.strayed)
	for piece := 0.5; piece < pieces; piece++ {
		s.follow(p, from.Add(change.Scale(piece/pieces)), duration/pieces)
	}
}

// stray bounds how far an even change of velocity departs from arcs at the mean velocity of each of its pieces.
func (s *Sweeper) stray(from, change geom.Velocity, duration, pieces float64) float64 {
	step, bend := change.Scale(1/pieces), 0.0
	for piece := 0.5; piece < pieces; piece++ {
		_, bend = stretch(0, bend, s.bend(step, from.Add(step.Scale(piece))))
	}
	drift := change.Linear.Scale(from.Turn).Sub(from.Linear.Scale(change.Turn)).Len() * duration / pieces / 12
	return (drift + bend/8) * duration / pieces
}

// bend is the part of a change about a mean velocity that leaves the mean's arc, in m/s at the body's edge.
// The rest only retimes the arc, unless it is enough to reverse it.
func (s *Sweeper) bend(change, mean geom.Velocity) float64 {
	weight := s.Body.Reach * s.Body.Reach
	squared := mean.Linear.Dot(mean.Linear) + weight*mean.Turn*mean.Turn
	if squared == 0 {
		return s.Fastest(change)
	}
	along := (change.Linear.Dot(mean.Linear) + weight*change.Turn*mean.Turn) / squared
	if math.Abs(along) > 2 {
		along = math.Copysign(2, along)
	}
	return s.Fastest(change.Sub(mean.Scale(along)))
}

// follow adds the arcs of holding a velocity.
func (s *Sweeper) follow(p *path, v geom.Velocity, seconds float64) {
	if seconds <= 0 || v.IsZero() {
		return
	}
	turn, pieces := v.TurnRate()*seconds, 1.0
	if turn > math.Pi/2 {
		if turn > 4*math.Pi { // further laps sweep nothing new
			lapped := 2*math.Pi + math.Mod(turn, 2*math.Pi)
			seconds, turn = seconds*lapped/turn, lapped
		}
		pieces = math.Ceil(turn / (math.Pi / 2))
		seconds, turn = seconds/pieces, turn/pieces
	}
	step, length := v.After(seconds), seconds
	if turn > 1e-8 {
		length = 2 * step.Heading.Y / ((1 + step.Heading.X) * v.Turn)
	}
	pace := s.Fastest(v)
	_, p.wander = stretch(0, p.wander, v.Speed()*seconds*turn/8)
	_, p.bulge = stretch(0, p.bulge, pace*seconds*turn/8)
	for ; pieces > 0; pieces-- {
		start := p.tip.pose
		p.tip.pose, p.tip.travel = start.Then(step), p.tip.travel+pace*seconds
		p.arcs = append(p.arcs, arc{start, p.tip.pose, v, length * (1 + 1e-9), p.tip.travel})
	}
}
