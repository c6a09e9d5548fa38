package sweep_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/sweep"
)

// Random obstacles seldom lie where a bound is tight. These tests put them on the very edge of the oracle's sweep.

func field(margin float64, points ...complex128) sweep.Field {
	f := sweep.Field{Points: &sweep.Points{}, Pose: geom.NewPose2(7, -3, 2), Margin: margin}
	for _, p := range points {
		f.Points.All = append(f.Points.All, vec(p*cmplx.Rect(1, 2)+complex(7, -3)))
	}
	f.Points.Index()
	return f
}

// variedCase stretches a random case, so that each term of a bound has cases in which it is the largest.
func variedCase(r *rand.Rand) *oracle {
	o := randomCase(r)
	pick := func(factors ...float64) float64 { return factors[r.IntN(len(factors))] }
	size, speed := pick(0.1, 1, 1, 3), pick(0.2, 1, 1, 3)
	for i := range o.corners {
		o.corners[i] *= complex(size, 0)
	}
	o.command.v, o.measured.v = o.command.v*complex(speed, 0), o.measured.v*complex(speed, 0)
	o.radius, o.hold, o.lead, o.braking = o.radius*size, o.hold*pick(0.1, 1, 1, 2), o.lead*pick(0, 1, 3), o.braking*speed*pick(0.5, 1, 4)
	if o.points = nil; r.IntN(4) > 0 {
		o.axes = imag(o.command.v) != 0
		o.wheels = !o.axes
	}
	return o
}

// traces lists every place that a corner, or a circle's centre, passes.
func (o *oracle) traces(scale float64) (places []complex128, radius float64) {
	corners := o.corners
	if corners == nil {
		corners, radius = []complex128{0}, o.radius
	}
	o.visit = func(at, heading complex128) {
		for _, corner := range corners {
			places = append(places, at+corner*heading)
		}
	}
	o.worst(scale)
	o.visit = nil
	return places, radius
}

func furthest(places []complex128, direction complex128) (best complex128) {
	most := math.Inf(-1)
	for _, p := range places {
		if along := real(p)*real(direction) + imag(p)*imag(direction); along > most {
			best, most = p, along
		}
	}
	return best
}

// ringAround gives four points in each direction, the nearest of them just outside the margin:
// by 3 mm, and a share of the sweep's width.
func ringAround(places []complex128, radius, first, share float64) (missed []complex128) {
	for angle := first; angle < 2*math.Pi; angle += 0.25 {
		edge := furthest(places, cmplx.Rect(1, angle))
		miss := 0.003 + share*cmplx.Abs(furthest(places, -cmplx.Rect(1, angle))-edge)
		for _, beyond := range []float64{miss, 2 * miss, 5 * miss, miss + 0.1} {
			missed = append(missed, edge+cmplx.Rect(radius+margin+beyond, angle))
		}
	}
	return missed
}

func TestAGrazeIsCaughtAndANearMissPasses(t *testing.T) {
	r, wide := rand.New(rand.NewPCG(7, 8)), 0
	for i := range cases(3000) {
		o, most := variedCase(r), min(1, 0.3+r.Float64())
		s, motion, _ := o.product(t)
		places, radius := o.traces(most)
		var grazed []complex128
		first := r.Float64() / 4
		for angle := first; angle < 2*math.Pi; angle += 0.25 {
			edge := furthest(places, cmplx.Rect(1, angle))
			graze := 0.00005 + 0.0002*cmplx.Abs(edge) // above the oracle's own error
			grazed = append(grazed, edge+cmplx.Rect(radius+margin-graze, angle))
		}
		missed := ringAround(places, radius, first, 0)
		for _, slower := range []*oracle{o.careful(), o.thorough()} {
			if s.Clear(motion, most, []sweep.Field{field(margin, missed...)}).Scale < most {
				places, _ = slower.traces(most)
				missed = ringAround(places, radius, first, 0)
			}
		}
		if s.Clear(motion, most, []sweep.Field{field(margin, missed...)}).Scale < most {
			wide++ // a slide between two stops can cut wide, where they end far apart
			missed = ringAround(places, radius, first, 0.25)
		}
		around := field(margin, missed...)
		if limit := s.Clear(motion, most, []sweep.Field{around}); limit != (sweep.Limit{Scale: most, Field: -1}) {
			t.Fatalf("case %d is slowed for nothing, to %+v: %+v", i, limit, o)
		}
		for j, p := range grazed {
			// The point stands alone, or leads a cluster, in any field.
			fields := []sweep.Field{field(0), field(margin, append([]complex128{p}, missed[4*j:4*j+r.IntN(5)]...)...), around}
			if j%2 == 0 {
				fields = fields[1:2]
			}
			if limit := s.Clear(motion, most, fields); limit.Scale >= most || limit.Field < j%2 {
				t.Fatalf("case %d grazes %v, with %+v: %+v", i, p, limit, o)
			}
		}
	}
	t.Logf("%d sweeps were over 3 mm too wide", wide)
	require.LessOrEqual(t, wide, cases(100))
}

func TestLapsOfACircleAreSweptWhole(t *testing.T) {
	body := geom.Circle(0.05)
	s := sweep.New(&body, 1e9, 1e9, escapeSpeed)
	for _, turn := range []float64{1.5, 2, 5, 7, 12, 13, 20} {
		motion := &sweep.Motion{Command: velocity(twist{2, 4}), Hold: turn / 4}
		for angle := 0.3; angle < 6; angle += 0.1 {
			for offset, within := range map[float64]bool{-0.071: false, -0.069: true, 0.069: true, 0.071: false} {
				limit := s.Clear(motion, 1, []sweep.Field{field(margin, 0.5i+cmplx.Rect(0.5+offset, angle-math.Pi/2))})
				if math.Abs(angle-turn) > 0.05 {
					require.Equal(t, within && angle < turn, limit.Scale < 1, "%v rad of %v, %v m off", angle, turn, offset)
				}
			}
		}
		end := s.Envelope(motion, 1)
		require.InDelta(t, 0, end[len(end)-1].At.Sub(vec(0.5i+cmplx.Rect(0.5, turn-math.Pi/2))).Len(), 1e-6)
	}
}
