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
// The base keeps its measured velocity for Lead. Then it obeys the command for Hold, and then it brakes. It may
// take up the command at once, or as slowly as it brakes; or the stop may come first. All three are swept,
// and so is a base that does not keep to its arc meanwhile: see Actuation.
type Motion struct {
	Measured, Command geom.Velocity
	Lead, Hold        float64 // s
	// SlowTo is the scale of the command that braking must reach; zero is a stop.
	SlowTo float64
}

// path is everywhere that the base may go under a motion at one scale.
type path struct {
	arcs    []arc
	ends    []geom.Pose2
	bulge   float64 // m; how far a body point strays from the chords between ends
	wander  float64 // m; the same for the body's origin
	slack   float64 // m; how far the true motion strays from the arcs
	braking int     // arcs[:braking] do not depend on the scale
	prompt  int     // arcs[braking:prompt] take up the command at once; the rest take it up slowly
	lead    waypoint
	fixed   [2]float64 // bulge and wander of the braking arcs

	brakingTravel float64 // m, of the body's fastest point
}

// waypoint is a pose, and how far the body's fastest point has moved to get there.
type waypoint struct {
	pose   geom.Pose2
	travel float64
}

// begin lays the arcs that do not depend on the scale.
func (s *Sweeper) begin(m *Motion) {
	p := &s.path
	p.arcs, p.ends, p.bulge, p.wander = p.arcs[:0], p.ends[:0], 0, 0
	pace, seconds := s.Fastest(m.Measured), m.Lead+s.StopTime(m.Measured)/2
	p.brakingTravel = pace * seconds
	if s.unevenError > 0 { // the even search has dealt with the stop, but every path must start where the body stands
		seconds = m.Lead
	}
	s.follow(waypoint{pose: geom.Origin2()}, m.Measured, seconds)
	p.lead = waypoint{m.Measured.After(m.Lead), pace * m.Lead}
	p.braking, p.fixed = len(p.arcs), [2]float64{p.bulge, p.wander}
}

// lay completes the path for the command at a scale.
func (s *Sweeper) lay(m *Motion, scale float64) {
	p := &s.path
	p.arcs, p.ends = p.arcs[:p.braking], p.ends[:p.braking]
	p.bulge, p.wander, p.slack = p.fixed[0], p.fixed[1], 0
	if s.unevenError > 0 {
		p.prompt = p.braking
		s.layUneven(m, m.Command.Scale(scale))
		return
	}
	if scale > 0 {
		braked := max(0, scale*scale-m.SlowTo*m.SlowTo) * s.StopTime(m.Command) / 2
		s.follow(p.lead, m.Command, scale*m.Hold+braked)
	}
	p.prompt = len(p.arcs)
	if scale > 0 && !m.Measured.IsZero() { // from rest, a slow start stays within the prompt one
		s.ramp(m, m.Command.Scale(scale))
	}
}

// ramp lays the path of a base that changes velocity only as fast as it brakes.
func (s *Sweeper) ramp(m *Motion, target geom.Velocity) {
	change := target.Sub(m.Measured)
	duration := s.StopTime(change)
	if lag := s.Fastest(change) * duration / 2; lag <= modelError {
		s.path.slack = lag
		return
	}
	if duration > m.Hold {
		change, duration = change.Scale(m.Hold/duration), m.Hold
	}
	reached := m.Measured.Add(change)
	s.follow(s.glide(s.path.lead, m.Measured, change, duration, modelError), reached, m.Hold-duration+s.StopTime(reached)/2)
}

// glide adds arcs for an even change of velocity, cut until they stray no more than tolerated, and returns where they end.
func (s *Sweeper) glide(at waypoint, from, change geom.Velocity, duration, tolerated float64) waypoint {
	pieces, slack := 1.0, s.stray(from, change, duration, 1)
	for slack > tolerated && pieces < mostRampPieces {
		pieces = min(mostRampPieces, math.Ceil(pieces*math.Sqrt(slack/tolerated)+0.01))
		slack = s.stray(from, change, duration, pieces)
	}
	s.path.slack += slack
	for piece := 0.5; piece < pieces; piece++ {
		at = s.follow(at, from.Add(change.Scale(piece/pieces)), duration/pieces)
	}
	return at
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

// follow adds the arcs of holding a velocity, and returns where they end.
func (s *Sweeper) follow(from waypoint, v geom.Velocity, seconds float64) waypoint {
	if seconds <= 0 || v.IsZero() {
		return from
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
	p, step, length := &s.path, v.After(seconds), seconds
	if turn > 1e-8 {
		length = 2 * step.Heading.Y / ((1 + step.Heading.X) * v.Turn)
	}
	pace := s.Fastest(v)
	_, p.wander = stretch(0, p.wander, v.Speed()*seconds*turn/8)
	_, p.bulge = stretch(0, p.bulge, pace*seconds*turn/8)
	for ; pieces > 0; pieces-- {
		p.arcs = append(p.arcs, arc{from.pose, v, length * (1 + 1e-9), pace, from.travel + pace*seconds})
		from = waypoint{from.pose.Then(step), from.travel + pace*seconds}
		p.ends = append(p.ends, from.pose)
	}
	return from
}
