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
func between(spread float64) float64 {
	return min(mostBetween, math.Floor(math.Sqrt(spread/stopSpacing)))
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
	first := t.rest
	t.stops(t.follow(m, target, 1, true))
	spread := t.spread(m.Measured, target)
	if spread <= stopSpacing {
		return
	}
	rates := 1 + between(spread)
	if t.harder(target) > 0 { // a quick start reaches the turn sooner, so its early stops spiral in from further back
		latest := t.rest
		t.path.tip, t.rest = start, first
		t.follow(m, target, 0.5, true)
		t.rest = latest
	}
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
			stretches += max(between(spread), t.cuts(v, change, seconds))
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

// cuts is how many stops a phase needs for its length. A slide takes the short way round, so no stretch may turn far.
// Harder stops are not joined to those of the next stretch, so they must lie closer than the body is long.
func (t *takeUp) cuts(v, change geom.Velocity, seconds float64) float64 {
	s := t.sweeper
	cuts := max(v.TurnRate(), v.Add(change).TurnRate()) * (seconds + s.StopTime(change)) / (math.Pi / 2)
	if mean := v.Add(change.Scale(0.5)); t.harder(mean) > 0 {
		cuts = max(cuts, mean.Speed()*seconds/s.Body.Reach)
	}
	return min(mostBetween, math.Floor(cuts))
}

// harder is how many harder stops go with one that spirals far. They spiral in sooner.
func (t *takeUp) harder(v geom.Velocity) float64 {
	const generosity = 4 // of a departure, against a spread
	if t.actuation == Together {
		return 0
	}
	return between(t.sweeper.departure(&Motion{Measured: v}, v) / generosity)
}

// stops lays a stop, and its harder ones.
func (t *takeUp) stops(v geom.Velocity) {
	t.stop(v, 1)
	rest, rates := t.rest, 1+t.harder(v)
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
