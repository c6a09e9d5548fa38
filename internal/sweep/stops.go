package sweep

import (
	"math"

	"motionshield/internal/geom"
)

// A spread is how far two stops end from each other's line, in metres.
const (
	leastSpread = 0.002 // less is left to the margin
	stopSpacing = 0.05  // more gets a stop in between
	mostBetween = 7
)

// between is how many stops to add across a spread. What they leave out falls with the square of their number.
func between(spread, spacing float64) float64 {
	return min(mostBetween, math.Floor(math.Sqrt(spread/spacing)))
}

// takeUp lays a base that needs time to change its velocity.
type takeUp struct {
	sweeper   *Sweeper
	path      *path
	actuation Actuation
	tolerated float64  // m that each phase may stray
	rest      waypoint // where the last stop ended
	stopped   bool     // one has been laid
}

// lay lays the stop at the end of Hold. With all it adds what that leaves out, most of it on the inside of a turn:
// the stop may come at any time, and the base may be quicker than its profile says.
// The body slides from where each stop ends to where the next does.
func (t *takeUp) lay(m *Motion, target geom.Velocity, all bool) {
	if !all {
		t.stop(t.follow(m, target, 1, false), 1)
		return
	}
	s, start := t.sweeper, t.path.tip
	t.stops(m.Measured)
	t.stops(t.follow(m, target, 1, true))
	spread := t.spread(m.Measured, target)
	if spread <= stopSpacing {
		return
	}
	rates := 1 + between(spread, stopSpacing)
	for rate := rates - 1; rate > 0; rate-- {
		t.path.tip = start
		t.stop(t.follow(m, target, rate/rates, false), 1)
	}
	t.path.tip = start
	s.follow(t.path, target, m.Hold)
	t.stop(target, 1)
}

// follow obeys the command for Hold, taking it up in a share of the profile's time, and returns the velocity reached.
// With early, stops branch off along the way.
func (t *takeUp) follow(m *Motion, target geom.Velocity, share float64, early bool) geom.Velocity {
	s, v, left := t.sweeper, m.Measured, m.Hold
	phases, spreadBefore := s.phases(target.Sub(v), t.actuation, share), 0.0
	for _, phase := range [...]part{phases[0], phases[1], {seconds: m.Hold}} {
		seconds := min(phase.seconds, left)
		if seconds <= 0 {
			continue
		}
		change, stretches, spread := phase.rate.Scale(seconds), 1.0, 0.0
		if early {
			spread = s.spread(v, change, seconds)
			// A slide takes the short way round, so no stretch may turn far.
			quarterTurns := max(v.TurnRate(), v.Add(change).TurnRate()) * seconds / (math.Pi / 2)
			stretches += max(between(spread, stopSpacing), min(mostBetween, math.Floor(quarterTurns)))
		}
		step := change.Scale(1 / stretches)
		for i := range int(stretches) {
			if i > 0 || left < m.Hold && max(spread, spreadBefore) > leastSpread {
				t.stops(v)
			}
			s.glide(t.path, v, step, seconds/stretches, t.tolerated/stretches)
			v = v.Add(step)
		}
		left, spreadBefore = left-seconds, spread
	}
	return v
}

// stops lays a stop and, where it spirals far, harder ones too, which spiral in sooner.
func (t *takeUp) stops(v geom.Velocity) {
	t.stop(v, 1)
	if t.actuation == Together {
		return
	}
	const generosity = 4 // of a departure, against a spread
	rest, rates := t.rest, 1+between(t.sweeper.departure(&Motion{Measured: v}, v)/generosity, stopSpacing)
	for rate := rates - 1; rate > 0; rate-- {
		t.stop(v, rate/rates)
	}
	t.rest = rest
}

// stop lays a stop from the path's tip, in a share of the profile's time, and leaves the tip where it was.
func (t *takeUp) stop(v geom.Velocity, share float64) {
	s, p := t.sweeper, t.path
	trunk := p.tip
	for _, phase := range s.phases(v.Scale(-1), t.actuation, share) {
		if change := phase.rate.Scale(phase.seconds); phase.seconds > 0 {
			s.glide(p, v, change, phase.seconds, t.tolerated)
			v = v.Add(change)
		}
	}
	if p.tip, t.rest = t.rest, p.tip; t.stopped {
		s.follow(p, p.tip.pose.Inverse().Then(t.rest.pose).Twist(), 1)
	}
	p.tip, t.stopped = trunk, true
}

// spread is that of a whole take-up.
func (t *takeUp) spread(v, target geom.Velocity) (spread float64) {
	for _, phase := range t.sweeper.phases(target.Sub(v), t.actuation, 1) {
		if change := phase.rate.Scale(phase.seconds); phase.seconds > 0 {
			spread, v = spread+t.sweeper.spread(v, change, phase.seconds), v.Add(change)
		}
	}
	return spread
}

// spread estimates how far a change of velocity moves the end of a stop off the line that it was on, in metres.
func (s *Sweeper) spread(from, change geom.Velocity, seconds float64) float64 {
	mean := from.Add(change.Scale(0.5))
	stopping := s.StopTime(mean)
	return s.bend(change, mean) * (seconds + stopping) * (1 + mean.Speed()*stopping/2/s.Body.Reach) / 2
}
