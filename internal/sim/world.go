// Package sim is a small, seeded 2D simulator of a mobile base, its sensors and the people around it.
// It judges the shield, so it takes only vector arithmetic from geom: its distances and its dynamics are its own.
package sim

import (
	"math"

	"motionshield/internal/geom"
)

// Wall is a straight face of an obstacle.
type Wall struct{ From, To geom.Vec2 }

// Post is a round obstacle, such as a chair leg.
type Post struct {
	At     geom.Vec2
	Radius float64
}

// World is what stands still, in the map frame. A simulation never changes it.
type World struct {
	Walls []Wall
	Posts []Post
}

// AddBox adds a rectangle whose length lies along the pose's heading.
func (w *World) AddBox(centre geom.Pose2, length, width float64) {
	x, y := length/2, width/2
	corners := [...]geom.Vec2{{X: x, Y: y}, {X: -x, Y: y}, {X: -x, Y: -y}, {X: x, Y: -y}}
	for i, corner := range corners {
		w.Walls = append(w.Walls, Wall{centre.Apply(corner), centre.Apply(corners[(i+1)%len(corners)])})
	}
}

// AddDoorway adds a wall across the pose's heading, with an opening at the pose and a wing of that length each side.
func (w *World) AddDoorway(centre geom.Pose2, opening, wing float64) {
	const thickness = 0.1
	for _, side := range []float64{-1, 1} {
		w.AddBox(centre.Then(geom.NewPose2(0, side*(opening+wing)/2, 0)), thickness, wing)
	}
}

// Room is a stock world, 6 m by 4 m about the origin, with a crate and the four thin legs of a table.
func Room() *World {
	w := &World{}
	w.AddBox(geom.Origin2(), 6, 4)
	w.AddBox(geom.NewPose2(1.5, 0, 0), 0.6, 0.8)
	for _, at := range []geom.Vec2{{X: -2, Y: 0.8}, {X: -1.2, Y: 0.8}, {X: -2, Y: 1.4}, {X: -1.2, Y: 1.4}} {
		w.Posts = append(w.Posts, Post{at, 0.015})
	}
	return w
}

// Within is the part of the world that comes within a distance of a point.
func (w *World) Within(centre geom.Vec2, distance float64) *World {
	part := &World{}
	part.gather(w, centre, distance)
	return part
}

func (w *World) gather(from *World, centre geom.Vec2, distance float64) {
	w.Walls, w.Posts = w.Walls[:0], w.Posts[:0]
	for _, wall := range from.Walls {
		if wall.squaredDistance(centre) <= distance*distance {
			w.Walls = append(w.Walls, wall)
		}
	}
	for _, post := range from.Posts {
		if post.At.Sub(centre).Len() <= distance+post.Radius {
			w.Posts = append(w.Posts, post)
		}
	}
}

// Hides reports whether a wall stands between two points.
func (w *World) Hides(from, to geom.Vec2) bool {
	for _, wall := range w.Walls {
		if wall.crosses(Wall{from, to}) {
			return true
		}
	}
	return false
}

// Nearest is the point of any obstacle that is closest to p. In an empty world it is p.
func (w *World) Nearest(p geom.Vec2) geom.Vec2 {
	nearest, least := p, math.Inf(1)
	consider := func(q geom.Vec2) {
		if d := q.Sub(p); d.Dot(d) < least {
			nearest, least = q, d.Dot(d)
		}
	}
	for _, wall := range w.Walls {
		consider(wall.closest(p))
	}
	for _, post := range w.Posts {
		consider(post.At)
	}
	return nearest
}

func (w Wall) closest(p geom.Vec2) geom.Vec2 {
	span := w.To.Sub(w.From)
	share := p.Sub(w.From).Dot(span) / span.Dot(span)
	if !(share > 0) { // also a wall of no length
		return w.From
	}
	if share > 1 {
		return w.To
	}
	return w.From.Add(span.Scale(share))
}

func (w Wall) squaredDistance(p geom.Vec2) float64 {
	d := w.closest(p).Sub(p)
	return d.Dot(d)
}

func (w Wall) leftOf(p geom.Vec2) bool { return w.To.Sub(w.From).Cross(p.Sub(w.From)) > 0 }

func (w Wall) crosses(other Wall) bool {
	return w.leftOf(other.From) != w.leftOf(other.To) && other.leftOf(w.From) != other.leftOf(w.To)
}

// vicinity keeps the part of a world around a moving point, so that a large map costs little.
type vicinity struct {
	World
	centre geom.Vec2
	filled bool
}

func (v *vicinity) around(whole *World, p geom.Vec2, distance float64) *World {
	const slack = 0.5
	if !v.filled || p.Sub(v.centre).Len() > slack {
		v.gather(whole, p, distance+slack)
		v.centre, v.filled = p, true
	}
	return &v.World
}
