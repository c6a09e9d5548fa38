package sweep

import (
	"math"

	"motionshield/internal/geom"
)

// fence is an octagon and a disc that both hold a swept body. It rules out most points for a few additions.
type fence struct {
	x, y, rising, falling span // the last two lie along the diagonals, unnormalised
	radius                float64
}

type span struct{ low, high float64 }

func (s *span) include(v float64) { s.low, s.high = stretch(s.low, s.high, v) }

func (s *span) excludes(v, pad float64) bool { return v > s.high+pad || v < s.low-pad }

// beyond is twice the distance from v to the span.
func (s *span) beyond(v float64) float64 {
	return math.Abs(v-s.low) + math.Abs(v-s.high) - (s.high - s.low)
}

// restingFence holds the body's corners where it stands.
func restingFence(body *geom.Outline) fence {
	none := span{math.Inf(1), math.Inf(-1)}
	f := fence{x: none, y: none, rising: none, falling: none}
	f.include(body, geom.Origin2())
	return f
}

func (f *fence) include(body *geom.Outline, pose geom.Pose2) {
	for _, corner := range body.Corners {
		p := pose.Apply(corner)
		f.x.include(p.X)
		f.y.include(p.Y)
		f.rising.include(p.X + p.Y)
		f.falling.include(p.X - p.Y)
	}
}

// enclose fits the fence to the path.
func (s *Sweeper) enclose() {
	f, travel := &s.fence, 0.0
	*f = s.resting
	for _, end := range s.path.ends {
		f.include(s.Body, end)
		_, travel = stretch(0, travel, end.At.Dot(end.At))
	}
	s.grown = s.Body.Radius + s.path.bulge
	f.radius = s.Body.Reach + math.Sqrt(travel) + s.path.wander
}

// clearOf reports whether p is sure to be more than pad from everywhere that the path takes the body.
func (s *Sweeper) clearOf(p geom.Vec2, pad float64) bool {
	f, wide := &s.fence, pad+s.grown
	return f.x.excludes(p.X, wide) || f.y.excludes(p.Y, wide) || p.Dot(p) > (f.radius+pad)*(f.radius+pad) ||
		f.rising.excludes(p.X+p.Y, wide*math.Sqrt2) || f.falling.excludes(p.X-p.Y, wide*math.Sqrt2)
}

// remoteness ranks points by their distance from the fence's box.
func (f *fence) remoteness(p geom.Vec2) float64 {
	x, y := f.x.beyond(p.X), f.y.beyond(p.Y)
	return x*x + y*y
}
