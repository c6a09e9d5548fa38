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

// roundBase has a radius of 0.1 m and brakes at 2 m/s².
func roundBase() *sweep.Sweeper {
	body := geom.Circle(0.1)
	s := sweep.New(&body, 2, 10, escapeSpeed)
	s.Actuation = sweep.ByWheel
	return s
}

func TestBrakingToASlowerSpeedTakesLessRoom(t *testing.T) {
	// At 1.6 m/s it holds for 0.32 m, and slows to 0.8 m/s in another 0.48 m.
	motion := &sweep.Motion{Command: velocity(twist{v: 2}), Hold: 0.2, SlowTo: 0.4}
	limit := roundBase().Clear(motion, 1, []sweep.Field{field(0, 0.9)})
	assert.True(t, limit.Scale > 0.76 && limit.Scale <= 0.8, limit)
	assert.InDelta(t, 0.9, limit.Point.X, 1e-9)
	// Under that speed it only holds.
	limit = roundBase().Clear(motion, 1, []sweep.Field{field(0, 0.2)})
	assert.True(t, limit.Scale > 0.237 && limit.Scale <= 0.25, limit)
}

func TestWhenAnEscapeIsAllowed(t *testing.T) {
	yielding := func(points ...complex128) sweep.Field {
		f := field(margin, points...)
		f.Yields = true
		return f
	}
	// Backing off at 0.05 m/s for the lead and the hold, and braking, takes this much room.
	const run, fullEscape = 0.05*0.3 + 0.05*0.05/4, escapeSpeed / 0.2
	ahead := field(margin, 0.115)
	for name, c := range map[string]struct {
		fields         []sweep.Field
		measured, most float64
		low, high      float64
	}{
		"away from a wall":                    {[]sweep.Field{ahead}, 0, 1, fullEscape, fullEscape},
		"no faster than asked":                {[]sweep.Field{ahead}, 0, 0.1, 0.1, 0.1},
		"whichever field is too close":        {[]sweep.Field{ahead, field(margin)}, 0, 1, fullEscape, fullEscape},
		"at half as much again as allowed":    {[]sweep.Field{ahead}, -0.074, 1, fullEscape, fullEscape},
		"not at more":                         {[]sweep.Field{ahead}, -0.076, 1, 0, 0},
		"with just enough room behind":        {[]sweep.Field{field(margin, 0.115, -0.1151-run)}, 0, 1, fullEscape, fullEscape},
		"slower with less":                    {[]sweep.Field{field(margin, 0.115, -0.1149-run)}, 0, 1, 0.9 * fullEscape, 0.999 * fullEscape},
		"keeping another field's margin":      {[]sweep.Field{ahead, field(margin, -0.1199-run)}, 0, 1, 0.8 * fullEscape, 0.999 * fullEscape},
		"and its slack, past one that yields": {[]sweep.Field{ahead, yielding(), field(margin, -0.1204-run)}, 0, 1, 0.8 * fullEscape, 0.999 * fullEscape},
		"keeping half of one that yields":     {[]sweep.Field{ahead, yielding(-0.1099 - run)}, 0, 1, 0.9 * fullEscape, 0.999 * fullEscape},
		"and half when nearly touching":       {[]sweep.Field{field(margin, 0.101, -0.1099-run)}, 0, 1, 0.9 * fullEscape, 0.999 * fullEscape},
		"not when nothing is too close":       {[]sweep.Field{yielding(-0.1209)}, 0, 1, 0, 0.0225},
		"but when a yielding field is":        {[]sweep.Field{yielding(-0.1207)}, 0, 1, 0.16, 0.175},
		"or will be once the base has slid":   {[]sweep.Field{yielding(-0.1264)}, -0.05, 1, 0.24, fullEscape},
		"and no sooner":                       {[]sweep.Field{yielding(-0.1265)}, -0.05, 1, 0, 0.03},
	} {
		motion := &sweep.Motion{Measured: velocity(twist{v: complex(c.measured, 0)}), Command: velocity(twist{v: -0.2}), Lead: 0.1, Hold: 0.2}
		limit := roundBase().Admit(motion, c.most, c.fields)
		assert.True(t, limit.Scale >= c.low && limit.Scale <= c.high, "%s: %+v", name, limit)
		assert.Equal(t, c.low > 0, limit.Escaping, name)
		assert.GreaterOrEqual(t, limit.Field, 0, name)
	}
}

func TestAnEscapeIsNotCarriedIntoTheNextCommand(t *testing.T) {
	s, fields := roundBase(), []sweep.Field{field(margin, 0.115)}
	motion := &sweep.Motion{Command: velocity(twist{v: -0.2}), Hold: 0.2}
	require.True(t, s.Admit(motion, 1, fields).Escaping)
	assert.Zero(t, s.Clear(motion, 1, fields).Scale)
	assert.Equal(t, sweep.Limit{Scale: 1, Field: -1}, s.Admit(motion, 1, []sweep.Field{field(margin, 0.1201)}))
	assert.Equal(t, sweep.Limit{Scale: 1, Field: -1}, s.Admit(motion, 1, []sweep.Field{field(margin, 5)}))
}

func TestQueriesMatchEveryPoint(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	var points sweep.Points // reused, as it is for each scan
	for count := 60; count >= 0; count -= 3 {
		points.All = points.All[:0]
		for i := range count {
			points.All = append(points.All, vec(cmplx.Rect(2*r.Float64()*float64(min(1, i%5)), 7*r.Float64())+1))
		}
		points.Index()
		if count%2 == 1 {
			var parts []*sweep.Points
			for chunk := range slices.Chunk(slices.Clone(points.All), 1+count/4) {
				parts = append(parts, &sweep.Points{All: chunk})
				parts[len(parts)-1].Index()
			}
			points.Join(parts)
			require.Len(t, points.All, count)
		}
		for range 5 {
			centre, radius, least := vec(cmplx.Rect(3*r.Float64(), 7*r.Float64())), 2*r.Float64(), math.Inf(1)
			var within []geom.Vec2
			for _, p := range points.All {
				apart := math.Hypot(p.X-centre.X, p.Y-centre.Y)
				if least = min(least, apart); apart <= radius {
					within = append(within, p)
				}
			}
			require.ElementsMatch(t, within, points.Within(centre, radius))
			nearest, distance := points.NearestTo(centre)
			require.InDelta(t, min(least, 9), min(distance, 9), 1e-12)
			require.True(t, count == 0 || nearest.Sub(centre).Len() == distance)
		}
	}
	points.All = append(points.All, geom.Vec2{X: 3, Y: 4})
	points.Index()
	assert.Len(t, points.Within(geom.Vec2{}, 5), 1, "the radius is inclusive")
}

func TestEachOfSeveralJoinedSetsIsSwept(t *testing.T) {
	near, behind := field(margin, 0.2), field(margin, -0.3, -0.31, -0.32, -0.33, -0.34, -0.35)
	motion := &sweep.Motion{Command: velocity(twist{v: 1}), Hold: 0.2}
	want := roundBase().Clear(motion, 1, []sweep.Field{near}).Scale
	for _, parts := range [][]*sweep.Points{{near.Points, behind.Points}, {behind.Points, behind.Points, near.Points}} {
		joined := field(margin, 0.1)
		joined.Points.Join(parts)
		assert.Equal(t, want, roundBase().Clear(motion, 1, []sweep.Field{joined}).Scale)
		joined.Points.Join(nil)
		assert.Equal(t, 1.0, roundBase().Clear(motion, 1, []sweep.Field{joined}).Scale)
	}
}

func TestTheEnvelopeHasTheMiddleAndEndOfEachArc(t *testing.T) {
	for _, turn := range []float64{0, 2} {
		motion := &sweep.Motion{Command: velocity(twist{1, turn}), Hold: 0.25 - turn/20}
		s := roundBase()
		s.Actuation = sweep.Together
		poses := s.Envelope(motion, 1)
		require.Len(t, poses, 2)
		for i, seconds := range []float64{0.25, 0.5} {
			want := complex(seconds, 0)
			if turn != 0 {
				want = 0.5i + cmplx.Rect(0.5, turn*seconds-math.Pi/2)
			}
			assert.InDelta(t, 0, poses[i].At.Sub(vec(want)).Len(), 1e-6)
		}
	}
}

func TestALongLeadIsSwept(t *testing.T) {
	motion := &sweep.Motion{Measured: velocity(twist{v: 0.5}), Command: velocity(twist{v: 0.5}), Lead: 2, Hold: 0.1}
	assert.Zero(t, roundBase().Clear(motion, 1, []sweep.Field{field(margin, 1.1)}).Scale)
	assert.Equal(t, 1.0, roundBase().Clear(motion, 1, []sweep.Field{field(margin, 1.24)}).Scale)
}

func TestAPointThatOnlyTheLeadPassesIsMet(t *testing.T) {
	motion := &sweep.Motion{Measured: velocity(twist{v: 0.5}), Command: velocity(twist{v: 0.5}), Lead: 3, Hold: 0.1}
	assert.Zero(t, roundBase().Clear(motion, 1, []sweep.Field{field(margin, 0.2+0.119i)}).Scale)
	assert.Equal(t, 1.0, roundBase().Clear(motion, 1, []sweep.Field{field(margin, 0.2+0.121i)}).Scale)
}

func TestACapDoesNotDependOnWhatWasAskedBefore(t *testing.T) {
	r, capped := rand.New(rand.NewPCG(11, 12)), 0
	for i := range cases(5000) {
		o := randomCase(r)
		o.wheels = imag(o.command.v) == 0
		fresh, motion, fields := o.product(t)
		want := fresh.Clear(motion, 1, fields).Scale
		if want == 0 || want == 1 {
			continue
		}
		capped++
		used, _, _ := o.product(t)
		for _, most := range []float64{want, want * 1.001, want * 1.02, 1} {
			used.Clear(motion, 1, []sweep.Field{field(margin, cmplx.Rect(r.Float64(), 7*r.Float64()))})
			used.Clear(motion, 1, []sweep.Field{field(margin, 2.2)})
			got := used.Clear(motion, most, fields).Scale
			if same := got == want || got == most && most < 1.02*want; !same {
				require.Less(t, min(o.thorough().worst(0.01), o.thorough().worst(want/2)), margin+0.002,
					"case %d: %v of %v, not %v, though going slower is safe", i, got, most, want)
			}
		}
	}
	assert.Greater(t, capped, cases(500))
}

func TestASearchThatNeverSettlesEndsInAStop(t *testing.T) {
	motion := &sweep.Motion{Command: velocity(twist{v: 0.5}), Hold: 0.1}
	assert.Zero(t, roundBase().Clear(motion, math.NaN(), []sweep.Field{field(margin, 1)}).Scale)
}

func TestAHeldBaseIsNotEscapingAndASlowedEscapeNamesItsCause(t *testing.T) {
	motion := &sweep.Motion{Command: velocity(twist{v: -0.2}), Hold: 0.2}
	assert.False(t, roundBase().Admit(motion, 1, []sweep.Field{field(margin, -0.115)}).Escaping)
	behind := field(margin, -0.125)
	limit := roundBase().Admit(motion, 1, []sweep.Field{behind, field(margin, 0.115)})
	assert.True(t, limit.Escaping)
	assert.InDelta(t, -0.125, limit.Point.X, 1e-9)
}
