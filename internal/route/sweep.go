package route

import (
	"math"

	"motionshield/internal/geom"
)

const (
	// A turn is swept in steps of at most this angle, each grown by its arc's bulge: 0.03% of the robot's radius.
	turnStep = 0.05
	// A shorter step, in metres, has no direction worth turning to.
	shortestStep = 1e-6
	mostCorners  = 64
	// mostFootprintEffort bounds the time that one check spends on the footprint. Past it, the circle decides.
	mostFootprintEffort = 5_000_000
	// The effort of one row of the map, beside scanning it: for the circle, and for one edge of the footprint.
	rowEffort, edgeEffort = 4, 16
)

// walker moves the robot over the terrain. It drives straight, facing the way it goes, and turns on the spot.
type walker struct {
	*Terrain
	heading geom.Vec2 // zero if the robot may be taken to face along its first step
	// What is left of the work allowed; see LiveEffort.
	effort, footprintEffort int
	edges                   [3 * mostCorners][2]geom.Vec2
}

// sweep returns the first segment on which the robot touches something. Segment i runs from waypoint i to the next.
// It gives up once the effort is below zero.
func (w *walker) sweep(path []geom.Vec2) (segment int, contact Contact, touches bool) {
	from := w.grid.ToCells(path[0])
	for i := min(1, len(path)-1); i < len(path) && w.effort >= 0; i++ {
		segment = max(i-1, 0)
		to, before := w.grid.ToCells(path[i]), w.heading
		if step := path[i].Sub(path[segment]); w.rules.Footprint != nil && step.Len() > shortestStep {
			w.heading = step.Scale(1 / step.Len())
		}
		if x, y, hit := w.blocked.Touch(from, to, w.radius); hit {
			if contact, touches = w.closely(w.contact(x, y, path[i]), geom.Pose2{At: path[segment], Heading: before}, path[i]); touches {
				return segment, contact, true
			}
		}
		w.effort -= w.effortOf(from, to, rowEffort)
		from = to
	}
	return 0, Contact{}, false
}

// effortOf is the work of testing the robot's way between two points, in cells, that are on the map.
func (w *walker) effortOf(from, to geom.Vec2, eachRow int) int {
	return (int(math.Abs(to.Y-from.Y)+2*w.radius) + 1) * (eachRow + int(math.Abs(to.X-from.X)+2*w.radius)/64)
}

// shift moves the robot from one point to another without turning.
func (w *walker) shift(from, to geom.Vec2) (Contact, bool) {
	contact, touches := w.between(from, to, w.radius)
	if !touches {
		return contact, false
	}
	return w.closely(contact, geom.Pose2{At: from, Heading: w.heading}, to)
}

// closely tries the footprint where the circle has made contact: it turns to the walker's heading, then drives.
func (w *walker) closely(circle Contact, from geom.Pose2, to geom.Vec2) (Contact, bool) {
	if w.rules.Footprint == nil || w.heading == (geom.Vec2{}) || w.footprintEffort < 0 {
		return circle, true
	}
	if from.Heading != (geom.Vec2{}) {
		turn := w.heading.Unrotate(from.Heading).Angle()
		steps := math.Ceil(math.Abs(turn) / turnStep)
		for range int(steps) {
			next := geom.Pose2{At: from.At, Heading: from.Heading.Rotate(geom.Unit(turn / steps))}
			if contact, touches := w.slide(from, next, w.rules.Radius*turnStep*turnStep/8); touches {
				return contact, true
			}
			if from = next; w.footprintEffort < 0 {
				return circle, true
			}
		}
	}
	return w.slide(geom.Pose2{At: from.At, Heading: w.heading}, geom.Pose2{At: to, Heading: w.heading}, 0)
}

// slide tests all that the footprint covers when each corner moves straight from one pose to the other.
func (w *walker) slide(from, to geom.Pose2, bulge float64) (Contact, bool) {
	corners, edges := w.rules.Footprint, w.edges[:0]
	place := func(corner geom.Vec2) [2]geom.Vec2 {
		return [2]geom.Vec2{w.grid.ToCells(from.Apply(corner)), w.grid.ToCells(to.Apply(corner))}
	}
	last := place(corners[len(corners)-1])
	for _, corner := range corners {
		trail := place(corner)
		edges, last = append(edges, trail, [2]geom.Vec2{last[0], trail[0]}, [2]geom.Vec2{last[1], trail[1]}), trail
	}
	if x, y, hit := w.blocked.TouchWithin(edges, (w.rules.Margin+bulge)/w.grid.Resolution); hit {
		return w.contact(x, y, to.At), true
	}
	w.footprintEffort -= w.effortOf(w.grid.ToCells(from.At), w.grid.ToCells(to.At), edgeEffort*len(edges))
	return Contact{}, false
}
