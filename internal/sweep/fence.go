package sweep

import (
	"math"

	"motionshield/internal/geom"
)

// fence is an octagon and a disc that both hold a swept body. It rules out most points for a few additions.
type fence struct {
	low, high [4]float64 // along x, y and the two diagonals
	radius    float64
}

func spread(p geom.Vec2) [4]float64 {
	return [4]float64{p.X, p.Y, (p.X + p.Y) * (1 / math.Sqrt2), (p.X - p.Y) * (1 / math.Sqrt2)}
}

func (f *fence) include(body *geom.Outline, pose geom.Pose2) {
	for _, corner := range body.Corners {
		along := spread(pose.Apply(corner))
		f.low[0], f.high[0] = stretch(f.low[0], f.high[0], along[0])
		f.low[1], f.high[1] = stretch(f.low[1], f.high[1], along[1])
		f.low[2], f.high[2] = stretch(f.low[2], f.high[2], along[2])
		f.low[3], f.high[3] = stretch(f.low[3], f.high[3], along[3])
	}
}

// enclose fits the fence to the path.
func (s *Sweeper) enclose() {
	s.fence = s.resting
	travel := 0.0
	for _, end := range s.path.ends {
		s.fence.include(s.Body, end)
		travel = max(travel, end.At.Dot(end.At))
	}
	grow := s.Body.Radius + s.path.bulge
	for i := range s.fence.low {
		s.fence.low[i] -= grow
		s.fence.high[i] += grow
	}
	s.fence.radius = s.Body.Reach + math.Sqrt(travel)
	if travel > 0 || s.path.lead.At != (geom.Vec2{}) {
		s.fence.radius += s.path.bulge
	}
}

// excludes reports whether p is sure to be more than pad from the fence.
func (f *fence) excludes(p geom.Vec2, pad float64) bool {
	along := spread(p)
	for i := range along {
		if along[i] > f.high[i]+pad || along[i] < f.low[i]-pad {
			return true
		}
	}
	return p.Dot(p) > (f.radius+pad)*(f.radius+pad)
}

// outside estimates how far p is from the fence; it is never too much.
func (f *fence) outside(p geom.Vec2) float64 {
	along, most := spread(p), math.Inf(-1)
	for i := range along {
		if along[i]-f.high[i] > most {
			most = along[i] - f.high[i]
		}
		if f.low[i]-along[i] > most {
			most = f.low[i] - along[i]
		}
	}
	return most
}
