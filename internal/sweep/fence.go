package sweep

import (
	"math"

	"motionshield/internal/geom"
)

// fence is an octagon and a disc that both hold a swept body. It rules out most points for a few additions.
type fence struct {
	frame                 geom.Pose2 // of the octagon, in the body frame
	x, y, rising, falling span       // the last two lie along the diagonals, unnormalised
	grown                 float64    // m; how far the swept body reaches past the octagon
	radius                float64    // m, about the body's origin
}

type span struct{ low, high float64 }

func (s *span) include(v float64) { s.low, s.high = stretch(s.low, s.high, v) }

func (s *span) excludes(v, pad float64) bool { return v > s.high+pad || v < s.low-pad }

// enclose fits the fence to the paths. It is squared to where the body ends up, which is where the limit usually is.
func (s *Sweeper) enclose() {
	none, f := span{math.Inf(1), math.Inf(-1)}, &s.fence
	*f = fence{frame: geom.Pose2{Heading: s.paths[s.suspect.how].heading()}, x: none, y: none, rising: none, falling: none}
	wander := 0.0
	f.include(s.Body, geom.Origin2())
	f.include(s.Body, s.lead)
	for how := range s.paths {
		p := &s.paths[how]
		for i := range p.arcs {
			f.include(s.Body, p.arcs[i].end)
		}
		_, f.grown = stretch(0, f.grown, p.bulge+p.slack)
		_, wander = stretch(0, wander, p.wander+p.slack)
	}
	f.grown += s.Body.Radius
	f.radius = s.Body.Reach + math.Sqrt(f.radius) + wander
}

// include widens the fence to the body's corners at a pose. Meanwhile radius holds the square of the furthest travel.
func (f *fence) include(body *geom.Outline, pose geom.Pose2) {
	_, f.radius = stretch(0, f.radius, pose.At.Dot(pose.At))
	pose = geom.Pose2{At: pose.At.Unrotate(f.frame.Heading), Heading: pose.Heading.Unrotate(f.frame.Heading)}
	for _, corner := range body.Corners {
		p := pose.Apply(corner)
		f.x.include(p.X)
		f.y.include(p.Y)
		f.rising.include(p.X + p.Y)
		f.falling.include(p.X - p.Y)
	}
}

// clearOf reports whether a point in the octagon's frame is sure to be more than pad from the swept body.
func (f *fence) clearOf(p geom.Vec2, pad float64) bool {
	wide := pad + f.grown
	return p.Dot(p) > (f.radius+pad)*(f.radius+pad) || f.x.excludes(p.X, wide) || f.y.excludes(p.Y, wide) ||
		f.rising.excludes(p.X+p.Y, wide*math.Sqrt2) || f.falling.excludes(p.X-p.Y, wide*math.Sqrt2)
}
