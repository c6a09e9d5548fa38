package campaign

import (
	"cmp"
	"math"
	"slices"
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/sim"
)

const escapeSpeed = 0.1 // m/s

// escapes reports whether the robot, left alone, obeys any of the slow moves that truly have room.
// Turning on the spot frees a robot with corners. A disc must also drive off.
func (p *play) escapes() bool {
	p.rig.Dismiss()
	for _, move := range p.waysOut() {
		if p.obeys(steady(move), 3*time.Second) {
			return true
		}
	}
	away := p.rig.Pose.At.Sub(p.Setup.World.Nearest(p.rig.Pose.At))
	return len(p.Setup.Corners) == 0 && p.obeys(turnAndGo(away), 15*time.Second)
}

// obeys reports whether the body gets anywhere in time. A contact on the way is a failure, and not also being stuck.
func (p *play) obeys(driver planner, within time.Duration) bool {
	const enough = 0.05 // metres, of the body's fastest point
	from, lever := p.rig.Pose, p.Setup.Reach()-p.Setup.Radius
	for end := p.rig.Time + within; p.rig.Time < end; {
		p.turn(driver)
		turned := math.Abs(p.rig.Pose.Heading.Unrotate(from.Heading).Angle())
		if p.Failed() || p.rig.Pose.At.Sub(from.At).Len()+turned*lever > enough {
			return true
		}
	}
	return false
}

// turnAndGo faces a direction, then drives in it.
type turnAndGo geom.Vec2

func (t turnAndGo) plan(s *sim.Sim) (geom.Velocity, bool) {
	if off := geom.Vec2(t).Unrotate(s.Pose.Heading).Angle(); math.Abs(off) > 0.2 {
		return geom.Velocity{Turn: math.Copysign(1, off)}, true
	}
	return geom.Velocity{Linear: geom.Vec2{X: escapeSpeed}}, true
}

// waysOut lists the slow moves that touch nothing for a second, the one that ends with the most room first.
func (p *play) waysOut() []geom.Velocity {
	turn := escapeSpeed / p.Setup.Reach()
	moves := []geom.Velocity{}
	if len(p.Setup.Corners) > 0 {
		moves = append(moves, geom.Velocity{Turn: turn}, geom.Velocity{Turn: -turn})
	}
	for _, ahead := range []float64{escapeSpeed, -escapeSpeed} {
		for _, bend := range []float64{0, turn / 2, -turn / 2} {
			moves = append(moves, geom.Velocity{Linear: geom.Vec2{X: ahead}, Turn: bend})
		}
		if p.Setup.Holonomic {
			moves = append(moves, geom.Velocity{Linear: geom.Vec2{Y: ahead}})
		}
	}
	near := p.Setup.World.Within(p.rig.Pose.At, p.Setup.Reach()+1)
	room := func(move geom.Velocity, after float64) float64 {
		return p.Setup.Gap(p.rig.Pose.Then(move.After(after)), near)
	}
	moves = slices.DeleteFunc(moves, func(move geom.Velocity) bool {
		return min(room(move, 0.1), room(move, 0.25), room(move, 0.5), room(move, 0.75), room(move, 1)) <= 0
	})
	slices.SortStableFunc(moves, func(a, b geom.Velocity) int { return cmp.Compare(room(b, 1), room(a, 1)) })
	return moves
}
