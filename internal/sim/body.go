package sim

import (
	"math"

	"motionshield/internal/geom"
)

// Body is a robot's true shape in its own frame: a polygon, or with no corners a disc.
type Body struct {
	Corners []geom.Vec2
	Radius  float64
}

// Reach is the distance from the body's origin to its furthest point.
func (b *Body) Reach() float64 {
	reach := b.Radius
	for _, corner := range b.Corners {
		reach = max(reach, corner.Len())
	}
	return reach
}

// Extent is how far the body goes ahead of its origin, behind it and to either side.
func (b *Body) Extent() (front, back, side float64) {
	front, back, side = b.Radius, b.Radius, b.Radius
	for _, corner := range b.Corners {
		front, back, side = max(front, corner.X), max(back, -corner.X), max(side, math.Abs(corner.Y))
	}
	return front, back, side
}

// Gap is the distance from the body to the nearest obstacle: zero or less on contact, +Inf in an empty world.
func (b *Body) Gap(pose geom.Pose2, w *World) float64 {
	gap, reach := math.Inf(1), b.Reach()
	for _, post := range w.Posts {
		if post.At.Sub(pose.At).Len()-post.Radius-reach < gap {
			gap = min(gap, b.GapTo(pose, post))
		}
	}
	for _, wall := range w.Walls {
		if limit := gap + reach; wall.squaredDistance(pose.At) < limit*limit {
			gap = min(gap, b.gapToWall(Wall{pose.Unapply(wall.From), pose.Unapply(wall.To)}))
		}
	}
	return gap
}

// GapTo is the distance from the body to one post: zero or less on contact.
func (b *Body) GapTo(pose geom.Pose2, post Post) float64 {
	p := pose.Unapply(post.At)
	if b.Covers(p) {
		return -post.Radius
	}
	if len(b.Corners) == 0 {
		return p.Len() - b.Radius - post.Radius
	}
	least := math.Inf(1)
	for i := range b.Corners {
		least = min(least, b.edge(i).squaredDistance(p))
	}
	return math.Sqrt(least) - post.Radius
}

// Covers reports whether a point in the body's frame is inside it.
func (b *Body) Covers(p geom.Vec2) bool {
	inside := p.Dot(p) < b.Radius*b.Radius
	for i := range b.Corners {
		edge := b.edge(i)
		if rising := edge.To.Y > p.Y; rising != (edge.From.Y > p.Y) && edge.leftOf(p) == rising {
			inside = !inside
		}
	}
	return inside
}

func (b *Body) edge(i int) Wall {
	if i == 0 {
		return Wall{b.Corners[len(b.Corners)-1], b.Corners[0]}
	}
	return Wall{b.Corners[i-1], b.Corners[i]}
}

func (b *Body) gapToWall(wall Wall) float64 {
	if len(b.Corners) == 0 {
		return math.Sqrt(wall.squaredDistance(geom.Vec2{})) - b.Radius
	}
	if b.Covers(wall.From) {
		return 0
	}
	least := math.Inf(1)
	for i := range b.Corners {
		edge := b.edge(i)
		if edge.crosses(wall) {
			return 0
		}
		least = min(least, wall.squaredDistance(edge.To), edge.squaredDistance(wall.From), edge.squaredDistance(wall.To))
	}
	return math.Sqrt(least)
}
