package sweep_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/sweep"
)

const (
	margin      = 0.02
	escapeSpeed = 0.05
	// betweenStops is how much of the margin a stop may use that falls between the curves that are laid.
	betweenStops = 0.001
)

// cases cuts a count for -short, under which `make mutate` runs the tests once for each mutant.
func cases(count int) int {
	if testing.Short() {
		return count / 25
	}
	return count
}

func vec(c complex128) geom.Vec2     { return geom.Vec2{X: real(c), Y: imag(c)} }
func velocity(t twist) geom.Velocity { return geom.Velocity{Linear: vec(t.v), Turn: t.w} }

// product sets up the package for the oracle's case, with the points given in a turned and shifted frame.
func (o *oracle) product(t *testing.T) (*sweep.Sweeper, *sweep.Motion, []sweep.Field) {
	body := geom.Circle(o.radius)
	if len(o.corners) > 0 {
		var corners []geom.Vec2
		for _, c := range o.corners {
			corners = append(corners, vec(c))
		}
		var err error
		body, err = geom.Polygon(corners)
		require.NoError(t, err)
	}
	var points sweep.Points
	for _, p := range o.points {
		points.All = append(points.All, vec(p*cmplx.Rect(1, 2)+complex(7, -3)))
	}
	points.Index()
	s := sweep.New(&body, o.braking, o.turnBraking, escapeSpeed)
	if o.wheels {
		s.Actuation = sweep.ByWheel
	} else if o.axes {
		s.Actuation = sweep.ByAxis
	}
	return s,
		&sweep.Motion{Measured: velocity(o.measured), Command: velocity(o.command), Lead: o.lead, Hold: o.hold},
		[]sweep.Field{{Points: &points, Pose: geom.NewPose2(7, -3, 2), Margin: margin}}
}

func bodies() [][]complex128 {
	return [][]complex128{
		nil,
		{0.038 + 0.089i, -0.102 + 0.089i, -0.102 - 0.089i, 0.038 - 0.089i},
		{0.6 - 0.2i, 0.6 + 0.2i, -0.2 + 0.2i, -0.2 - 0.2i},
		{0.4 + 0.25i, 0.4 + 0.15i, 0.1 + 0.15i, 0.1 - 0.15i, 0.4 - 0.15i, 0.4 - 0.25i, -0.3 - 0.25i, -0.3 + 0.25i}, // a fork
	}
}

func randomCase(r *rand.Rand) *oracle {
	between := func(low, high float64) float64 { return low + (high-low)*r.Float64() }
	holonomic := r.IntN(3) == 0
	motion := func() twist {
		t := twist{complex(between(-0.6, 0.6), 0), between(-2, 2)}
		switch {
		case holonomic:
			t.v *= cmplx.Rect(1, between(0, 7))
		case r.IntN(5) == 0:
			t.v = 0
		case r.IntN(4) == 0:
			t.w = 0
		}
		return t
	}
	o := &oracle{
		corners: bodies()[r.IntN(4)], radius: between(0.1, 0.3), braking: between(0.5, 2.5), turnBraking: between(2, 12),
		command: motion(), lead: between(0.02, 0.2), hold: between(0.1, 0.6),
	}
	switch share := r.Float64(); r.IntN(3) {
	case 0:
		o.measured = motion()
	case 1:
		o.measured = twist{o.command.v * complex(share, 0), o.command.w * share}
	}
	for len(o.points) < 6 {
		p := cmplx.Rect(between(0, 0.9), between(0, 7))
		if d := o.distance(p); d > margin && d < 0.3 {
			o.points = append(o.points, p, p+0.001, p+0.002i)
		}
	}
	return o
}

func TestAgainstBruteForce(t *testing.T) {
	const steppingError = 2e-5 // m, of the oracle itself
	r := rand.New(rand.NewPCG(1, 2))
	passed, capped, stopped, lowest := 0, 0, 0, 1.0
	for i := range cases(3000) {
		o := randomCase(r)
		o.axes = imag(o.command.v) != 0
		o.wheels = !o.axes
		s, motion, fields := o.product(t)
		scale := s.Clear(motion, 1, fields).Scale
		switch scale {
		case 0:
			stopped++
		case 1:
			passed++
		default:
			capped++
		}
		if scale > 0 {
			require.GreaterOrEqual(t, o.worst(scale), margin-steppingError, "case %d cannot stop: %+v", i, o)
			require.Greater(t, o.stoppedAfter(scale, o.hold*r.Float64()), margin-betweenStops, "case %d cannot stop early: %+v", i, o)
			require.Greater(t, o.clearance(scale, 1+4*r.Float64(), o.hold*r.Float64()), margin-betweenStops, "case %d: %+v", i, o)
		}
		if scale < 1 {
			// The oracle gets a millimetre more margin: at a graze, any rounding decides between all and nothing.
			if best := o.cap(margin + 0.001); best > 0 {
				for _, slower := range []*oracle{o.careful(), o.thorough()} {
					if scale < 0.97*best {
						best = slower.cap(margin + 0.001)
					}
				}
				require.GreaterOrEqual(t, scale, 0.95*best, "case %d is slowed too much: %+v", i, o)
				lowest = min(lowest, (scale+1e-12)/best)
			}
		}
	}
	t.Logf("%d passed, %d capped, %d stopped; the lowest cap is %.3f of the oracle's", passed, capped, stopped, lowest)
	assert.Greater(t, min(passed, capped, stopped), cases(200))
}

func TestEscapeNeverLosesClearance(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	escaped, held := 0, 0
	for i := range cases(1500) {
		o := randomCase(r)
		o.measured = twist{}
		near := complex128(0)
		for d := -1.0; d < 0.001 || d > margin; d = o.distance(near) {
			near = cmplx.Rect(r.Float64(), 7*r.Float64())
		}
		o.points = append(o.points, near)
		s, motion, fields := o.product(t)
		limit := s.Admit(motion, 1, fields)
		before := o.clearance(0, 1, 0)
		if limit.Scale == 0 {
			held++
			// Nothing is held that would have gained room all along its first two millimetres.
			gains, last := o.distance(near) == before, before
			for step := 1.0; step <= 20; step++ {
				crawl := step * 1e-4 / s.Fastest(motion.Command)
				next := o.distance((near - o.command.v*complex(crawl, 0)) * cmplx.Rect(1, -o.command.w*crawl))
				gains, last = gains && next > last+2e-5, next
			}
			crowded := slices.ContainsFunc(o.points, func(p complex128) bool { return p != near && o.distance(p) < margin+0.002 })
			require.False(t, gains && !crowded, "case %d is stuck: %+v", i, o)
			continue
		}
		escaped++
		require.True(t, limit.Escaping)
		require.LessOrEqual(t, s.Fastest(motion.Command)*limit.Scale, escapeSpeed*(1+1e-9))
		require.GreaterOrEqual(t, o.worst(limit.Scale), before-1e-6, "case %d: %+v", i, o)
	}
	assert.Greater(t, min(escaped, held), cases(400))
}

func TestTooClose(t *testing.T) {
	var wall []complex128
	for x := -0.5; x < 0.5; x += 0.005 {
		wall = append(wall, complex(x, 0.104))
	}
	for name, c := range map[string]struct {
		corners           []complex128
		points            []complex128
		measured, command twist
		moves             bool
	}{
		"slides along a wall":             {bodies()[1], wall, twist{}, twist{v: 0.2}, true},
		"does not turn into it":           {bodies()[1], wall, twist{}, twist{w: 1}, false},
		"a round base turns on the spot":  {nil, wall, twist{}, twist{w: 1}, true},
		"backs off a point in the body":   {bodies()[1], []complex128{0.03}, twist{}, twist{v: -0.2}, true},
		"does not push on":                {bodies()[1], []complex128{0.03}, twist{}, twist{v: 0.2}, false},
		"backs off despite odometry":      {bodies()[1], []complex128{0.05}, twist{v: 0.003}, twist{v: -0.2}, true},
		"brakes first when moving fast":   {bodies()[1], []complex128{0.05}, twist{v: 0.2}, twist{v: -0.2}, false},
		"does not back into another":      {bodies()[1], []complex128{0.05, -0.11}, twist{}, twist{v: -0.2}, false},
		"does not coast into the margin":  {bodies()[1], []complex128{0.061}, twist{v: 0.05}, twist{v: 0.2}, false},
		"backs off a point on a corner":   {bodies()[1], []complex128{0.038 + 0.089i}, twist{}, twist{v: -0.2}, true},
		"spins many laps in a free space": {bodies()[1], []complex128{0.3}, twist{w: 30}, twist{w: 30}, true},
	} {
		t.Run(name, func(t *testing.T) {
			o := oracle{c.corners, 0.1, 1, 10, c.measured, c.command, 0.1, 0.3, c.points, true, false, 0, nil}
			s, motion, fields := o.product(t)
			assert.Equal(t, c.moves, s.Admit(motion, 1, fields).Scale > 0)
		})
	}
}

func TestNearestMatchesEveryPoint(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range cases(200) {
		o := randomCase(r)
		for range 100 {
			o.points = append(o.points, cmplx.Rect(0.2+r.Float64(), 7*r.Float64()))
		}
		want := math.Inf(1)
		for _, p := range o.points {
			want = min(want, o.distance(p))
		}
		s, _, fields := o.product(t)
		_, got := fields[0].Points.Nearest(s.Body, fields[0].Pose, 10)
		require.InDelta(t, want, got, 1e-9)
	}
}
