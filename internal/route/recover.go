package route

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"motionshield/internal/geom"
)

// waypointSpacing, in metres, is close enough for a follower that steers at the next waypoint.
const waypointSpacing = 0.1

var (
	errNoWay    = errors.New("every way to the goal is blocked or too narrow")
	errTooGreat = errors.New("the search for a way to the goal reached its limit")
)

// Recover plans a route. It keeps well clear of walls where it can, and takes a tight way where it must.
// Effort bounds the search; see LiveEffort.
func (t *Terrain) Recover(start, goal geom.Vec2, effort int) ([]geom.Vec2, error) {
	if contact, touches := t.between(start, start, t.radius); touches {
		return nil, fmt.Errorf("at the start the circle that holds the robot %s; drive clear first", contact.describe())
	}
	if contact, touches := t.between(goal, goal, t.radius); touches {
		return nil, fmt.Errorf("at the goal the circle that holds the robot %s", contact.describe())
	}
	from, to := t.grid.ToCells(start), t.grid.ToCells(goal)
	for i := range t.layers {
		l := &t.layers[i]
		if t.fits(from, to, l.radius) {
			return spaced([]geom.Vec2{start, goal}), nil
		}
		first, leaves := t.join(l, from)
		last, arrives := t.join(l, to)
		if !leaves || !arrives {
			continue
		}
		if corners := l.find(first, last, &effort); corners != nil {
			path := t.straighten(slices.Concat([]geom.Vec2{from}, corners, []geom.Vec2{to}), l.radius)
			for j, corner := range path {
				path[j] = t.grid.ToWorld(corner)
			}
			path[0], path[len(path)-1] = start, goal
			return spaced(path), nil
		}
	}
	if effort <= 0 {
		return nil, errTooGreat
	}
	return nil, errNoWay
}

func (t *Terrain) fits(from, to geom.Vec2, radius float64) bool {
	_, _, touches := t.blocked.Touch(from, to, radius)
	return !touches
}

// join finds the nearest cell of the layer that the robot can reach from p in a straight line.
func (t *Terrain) join(l *layer, p geom.Vec2) (best cell, found bool) {
	own, nearest := cell{int(p.X), int(p.Y)}, math.Inf(1)
	for ring := 0; ring <= int(l.radius-t.radius)+2 && !found; ring++ {
		for y := own.y - ring; y <= own.y+ring; y++ {
			step := 1
			if y > own.y-ring && y < own.y+ring {
				step = 2 * ring
			}
			for x := own.x - ring; x <= own.x+ring; x += step {
				c := cell{x, y}
				if distance := c.centre().Sub(p).Len(); distance < nearest && !l.rows.Has(x, y) && t.fits(p, c.centre(), t.radius) {
					best, nearest, found = c, distance, true
				}
			}
		}
	}
	return best, found
}

// straighten drops each corner that a straight line can pass by.
func (t *Terrain) straighten(corners []geom.Vec2, radius float64) []geom.Vec2 {
	kept := corners[:1]
	for i := 1; i < len(corners)-1; i++ {
		if !t.fits(kept[len(kept)-1], corners[i+1], radius) {
			kept = append(kept, corners[i])
		}
	}
	return append(kept, corners[len(corners)-1])
}

func spaced(corners []geom.Vec2) []geom.Vec2 {
	path := append(make([]geom.Vec2, 0, int(Length(corners)/waypointSpacing)+len(corners)+1), corners[0])
	for i, to := range corners[1:] {
		back := corners[i].Sub(to)
		steps := math.Ceil(back.Len() / waypointSpacing)
		for left := steps - 1; left >= 0; left-- {
			path = append(path, to.Add(back.Scale(left/steps)))
		}
	}
	return path
}

// Length is the distance along a path.
func Length(path []geom.Vec2) (metres float64) {
	for i := 1; i < len(path); i++ {
		metres += path[i].Sub(path[i-1]).Len()
	}
	return metres
}

// Pairs is a path as JSON holds it.
func Pairs(path []geom.Vec2) [][2]float64 {
	pairs := make([][2]float64, len(path))
	for i, p := range path {
		pairs[i] = [2]float64{p.X, p.Y}
	}
	return pairs
}
