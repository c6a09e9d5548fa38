package campaign

import (
	"math"

	"motionshield/internal/geom"
	"motionshield/internal/sim"
)

// Times at the route's own speed, in seconds.
const (
	routeSeconds    = 9
	longestLeg      = 3
	waypointSeconds = 0.05
)

// waypoint is a pose on a route, and the motion that leads on from it.
type waypoint struct {
	pose   geom.Pose2
	motion geom.Velocity
	halt   bool // the motion changes too much here to be taken on the move
}

// route is a way that the whole body can drive with room to spare.
type route []waypoint

func (r route) seconds() float64 { return float64(len(r)) * waypointSeconds }

// berth is the least room that a route leaves: the shield's margin, three times the lidar's noise,
// and a tenth of a second at full speed for errors of tracking.
func (e *Episode) berth() float64 { return e.profile.Base.Margin + 0.03 + 0.1*e.profile.Base.MaxSpeed }

// wander grows a route leg by leg. It comes out short if it is cornered.
func (e *Episode) wander(d dice, start geom.Pose2, world *sim.World) route {
	var r route
	var last geom.Velocity
	for tries := 0; r.seconds() < routeSeconds && tries < 40; tries++ {
		motion, duration := e.drawLeg(d)
		if motion.Linear == (geom.Vec2{}) && last.Linear == motion.Linear {
			continue
		}
		steps, stride := int(duration/waypointSeconds), motion.After(waypointSeconds)
		leg, pose := make(route, steps), start
		for i := range leg {
			leg[i], pose = waypoint{pose: pose, motion: motion}, pose.Then(stride)
		}
		near := world.Within(start.At, motion.Speed()*duration+e.Setup.Reach()+e.berth())
		if e.Setup.Gap(pose, near) >= e.berth() && e.fits(leg, near) {
			leg[0].halt = motion.Linear.Dot(last.Linear) <= 0.95*motion.Speed()*last.Speed()
			r, start, last = append(r, leg...), pose, motion
		}
	}
	return append(r, waypoint{pose: start, motion: last, halt: true})
}

// drawLeg is a straight run, an arc, a turn on the spot or, for a holonomic base, a slide.
func (e *Episode) drawLeg(d dice) (motion geom.Velocity, duration float64) {
	base := e.profile.Base
	motion.Linear.X, duration = base.MaxSpeed, d.between(1, longestLeg)
	switch kind := d.Float64(); {
	case kind < 0.15:
		motion = geom.Velocity{Turn: d.sign() * min(base.MaxTurnRate, 1)}
		duration = d.between(0.5, math.Pi/2) / motion.TurnRate()
	case kind < 0.35 && e.Setup.Holonomic:
		motion.Linear = d.direction().Scale(base.MaxSpeed)
	case kind < 0.65:
		motion.Turn = d.sign() * d.between(0.1, min(base.MaxTurnRate/2, 0.7))
	}
	return motion, duration
}

func (e *Episode) fits(r route, world *sim.World) bool {
	berth := e.berth()
	for i := range r {
		if e.Setup.Gap(r[i].pose, world) < berth {
			return false
		}
	}
	return true
}

// furnish crowds the route with doorways, corridor walls, crates and thin legs, and most often puts a room around it.
func (e *Episode) furnish(d dice) *sim.World {
	world := &sim.World{}
	_, _, side := e.Setup.Extent()
	reach := e.Setup.Reach()
	for range 30 {
		piece, at := &sim.World{}, pick(d, e.route).pose
		beside := func(offset float64) geom.Pose2 { return at.Then(geom.NewPose2(0, d.sign()*offset, 0)) }
		room := e.berth() * d.between(1.01, 2.5)
		switch kind := d.Float64(); {
		case kind < 0.1:
			piece.AddDoorway(at, 2*(side+room), d.between(0.5, 1.5))
		case kind < 0.25:
			piece.AddBox(beside(side+room+0.05), d.between(1, 3), 0.1)
		case kind < 0.55:
			size := d.between(0.2, 0.8)
			piece.AddBox(geom.Pose2{At: beside(reach + room + size + d.between(0, 1)).At, Heading: d.direction()}, size, d.between(0.2, 0.8))
		default:
			radius := d.between(0.01, 0.025)
			piece.Posts = []sim.Post{{At: beside(side + room + radius + d.between(0, 0.5)).At, Radius: radius}}
		}
		if e.fits(e.route, piece) {
			world.Walls, world.Posts = append(world.Walls, piece.Walls...), append(world.Posts, piece.Posts...)
		}
	}
	if d.chance(0.8) {
		e.enclose(world, reach+d.between(0.5, 2))
	}
	return world
}

func (e *Episode) enclose(world *sim.World, room float64) {
	spread := sim.World{}
	for _, w := range e.route {
		spread.Posts = append(spread.Posts, sim.Post{At: w.pose.At, Radius: room})
	}
	low, high := spread.Bounds()
	world.AddBox(geom.NewPose2((low.X+high.X)/2, (low.Y+high.Y)/2, 0), high.X-low.X, high.Y-low.Y)
}
