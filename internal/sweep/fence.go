package sweep

import (
	"math"

	"motionshield/internal/geom"
)

// fence is an octagon and a disc that both hold a swept body. It rules out most points for a few additions.
type fence struct {
	frame  geom.Pose2 // of the octagon
	spans  [4]span    // along x, y and the two diagonals, which are not normalised
	radius float64    // m, about the frame's origin
}

type span struct{ low, high float64 }

func (s *span) include(middle, half float64) {
	if middle-half < s.low {
		s.low = middle - half
	}
	if middle+half > s.high {
		s.high = middle + half
	}
}

// enclose fits the fence to the body's box at each knot. It is squared to the body where the limit is, or else to
// where it ends up.
func (s *Sweeper) enclose() {
	knots, furthest, heading := s.knots[:s.layers[0].endKnot], 0.0, s.suspect.heading
	if !s.limited || heading == (geom.Vec2{}) {
		heading = knots[len(knots)-1].pose.Heading
	}
	f, none := &s.fence, span{math.Inf(1), math.Inf(-1)}
	f.frame.Heading, f.spans = heading, [...]span{none, none, none, none}
	centre, half := s.box.low.Add(s.box.high).Scale(0.5), s.box.high.Sub(s.box.low).Scale(0.5)
	for i := range knots {
		k := &knots[i]
		at, turned, loose := k.pose.At.Unrotate(heading), k.pose.Heading.Unrotate(heading), k.loose
		_, furthest = stretch(0, furthest, at.Len()+loose)
		at = at.Add(centre.Rotate(turned))
		cos, sin := math.Abs(turned.X), math.Abs(turned.Y)
		sum, difference := cos+sin, math.Abs(cos-sin)
		if turned.X*turned.Y < 0 {
			sum, difference = difference, sum
		}
		f.spans[0].include(at.X, half.X*cos+half.Y*sin+loose)
		f.spans[1].include(at.Y, half.X*sin+half.Y*cos+loose)
		f.spans[2].include(at.X+at.Y, half.X*sum+half.Y*difference+loose*math.Sqrt2)
		f.spans[3].include(at.X-at.Y, half.X*difference+half.Y*sum+loose*math.Sqrt2)
	}
	f.radius, s.closest = s.core+furthest, len(knots)-1
}

// clearOf reports whether a point is sure to be more than pad from the swept body, less the radius of a disc.
func (f *fence) clearOf(p geom.Vec2, pad float64) bool {
	p = f.frame.Unapply(p)
	if p.X > f.spans[0].high+pad || p.X < f.spans[0].low-pad || p.Y > f.spans[1].high+pad || p.Y < f.spans[1].low-pad {
		return true
	}
	rising, falling, slant := p.X+p.Y, p.X-p.Y, pad*math.Sqrt2
	return rising > f.spans[2].high+slant || rising < f.spans[2].low-slant || falling > f.spans[3].high+slant ||
		falling < f.spans[3].low-slant || p.Dot(p) > (f.radius+pad)*(f.radius+pad)
}
