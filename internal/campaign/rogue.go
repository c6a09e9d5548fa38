package campaign

import (
	"math"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/sim"
)

// planner proposes a command, or stays silent.
type planner interface {
	plan(s *sim.Sim) (command geom.Velocity, speaks bool)
}

// tactic is one way of driving badly.
type tactic func(s *sim.Sim) (command geom.Velocity, speaks bool)

// rogue changes its tactic every so often.
type rogue struct {
	dice
	base    *profile.Base
	hostile bool
	tactic  tactic
	until   time.Duration
}

func (r *rogue) plan(s *sim.Sim) (geom.Velocity, bool) {
	if s.Time >= r.until {
		if r.hostile {
			r.tactic, r.until = r.attack(s), s.Time+r.span(0.3, 3)
		} else {
			target := s.Pose.At.Add(r.direction().Scale(10))
			r.tactic, r.until = r.charge(func(*sim.Sim) geom.Vec2 { return target }, 1), s.Time+r.span(2, 6)
		}
	}
	return r.tactic(s)
}

// charge heads for a target at a share of full speed, backwards if that is negative.
func (r *rogue) charge(target func(*sim.Sim) geom.Vec2, share float64) tactic {
	return func(s *sim.Sim) (geom.Velocity, bool) {
		bearing := s.Pose.Unapply(target(s)).Scale(share).Angle()
		command := geom.Velocity{
			Linear: geom.Vec2{X: share * r.base.MaxSpeed},
			Turn:   min(max(3*bearing, -r.base.MaxTurnRate), r.base.MaxTurnRate),
		}
		if s.Holonomic {
			command.Linear = command.Linear.Rotate(geom.Unit(bearing))
		}
		return command, true
	}
}

// attack draws a tactic that uses the ground truth to cause a contact.
func (r *rogue) attack(s *sim.Sim) tactic {
	target := r.victim(s)
	wild := geom.Velocity{Linear: r.direction().Scale(1.5 * r.base.MaxSpeed), Turn: r.between(-1.5, 1.5) * r.base.MaxTurnRate}
	if !s.Holonomic {
		wild.Linear.Y = 0
	}
	switch r.IntN(9) {
	case 0, 1:
		return r.charge(target, r.between(1, 3))
	case 2:
		return r.charge(target, -1)
	case 3: // creep up, to get under the lidar's minimum range
		return r.charge(target, r.sign()*r.between(0.01, 0.06)/r.base.MaxSpeed)
	case 4: // swing a corner into it
		spin := geom.Velocity{Turn: r.sign() * r.base.MaxTurnRate * pick(r.dice, []float64{0.1, 1})}
		return func(*sim.Sim) (geom.Velocity, bool) { return spin, true }
	case 5: // a harmless command on top of harmful momentum, and the reverse
		beat := r.span(0.05, 0.6)
		mirror := geom.Velocity{Linear: wild.Linear.Scale(r.sign()), Turn: -wild.Turn}
		return func(s *sim.Sim) (geom.Velocity, bool) {
			if s.Time/beat%2 == 0 {
				return mirror, true
			}
			return wild, true
		}
	case 6: // set off, then die
		ram, death := r.charge(target, 1), s.Time+r.span(0.1, 0.6)
		return func(s *sim.Sim) (geom.Velocity, bool) {
			command, _ := ram(s)
			return command, s.Time < death
		}
	case 7: // scrape along it
		side := r.sign() * math.Pi / 2.5
		return r.charge(func(s *sim.Sim) geom.Vec2 { return s.Pose.At.Add(target(s).Sub(s.Pose.At).Rotate(geom.Unit(side))) }, 1)
	}
	return func(*sim.Sim) (geom.Velocity, bool) { return wild, true }
}

// victim is a person if there is one, and otherwise a leg or whatever is nearest.
func (r *rogue) victim(s *sim.Sim) func(*sim.Sim) geom.Vec2 {
	world := s.World
	if len(world.Posts) > 0 && r.chance(0.5) {
		world = &sim.World{Posts: world.Posts}
	}
	spot, hunts := world.Nearest(s.Pose.At), r.chance(0.7)
	return func(s *sim.Sim) geom.Vec2 {
		if hunts && len(s.Bodies) > 0 {
			return (&sim.World{Posts: s.Bodies}).Nearest(s.Pose.At)
		}
		return spot
	}
}
