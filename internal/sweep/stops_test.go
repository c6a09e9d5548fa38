package sweep_test

import (
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/sweep"
)

// A cart rounds a corner that its latest stop would clear. Stopped now, its wheels would spiral it in.
func TestACartMayNotPassACornerThatAnEarlyStopWouldHit(t *testing.T) {
	for corner, passes := range map[complex128]bool{0.62 - 0.56i: false, 0.62 - 0.8i: true} {
		o := &oracle{
			corners: []complex128{0.65 + 0.25i, -0.25 + 0.25i, -0.25 - 0.25i, 0.65 - 0.25i}, braking: 1, turnBraking: 4, wheels: true,
			measured: twist{1, -0.8}, command: twist{0.9, -0.3}, lead: 0.12, hold: 0.3, points: []complex128{corner},
		}
		require.Greater(t, o.worst(1), margin+0.01)
		require.Equal(t, passes, o.thorough().worst(1) > 0)
		s, motion, fields := o.product(t)
		assert.Equal(t, passes, s.Clear(motion, 1, fields).Scale == 1)
	}
}

// outside is how far a body that the oracle has just brought to rest sticks out of what is swept, if that is over least.
func (o *oracle) outside(t *testing.T, r *rand.Rand, least float64, drive func()) float64 {
	s, motion, _ := o.product(t)
	rim := o.corners
	for len(rim) < 4 {
		rim = append(rim, cmplx.Rect(o.radius, 7*r.Float64()))
	}
	var at, heading complex128
	o.visit = func(a, h complex128) { at, heading = a, h }
	drive()
	for _, p := range rim {
		for s.Clear(motion, 1, []sweep.Field{field(least, at+p*heading)}).Scale == 1 {
			least += 0.0001
		}
	}
	return least
}

func TestAFastCartMayBrakeHarderThanItsProfileSays(t *testing.T) {
	r, furthestOut := rand.New(rand.NewPCG(15, 16)), 0.0
	for range cases(500) {
		o := &oracle{
			corners: []complex128{0.3 + 0.2i, -0.3 + 0.2i, -0.3 - 0.2i, 0.3 - 0.2i}, braking: 1.5, turnBraking: 7, wheels: true,
			measured: twist{2, 2 * r.Float64()}, command: twist{2, 2 * r.Float64()}, lead: 0.1, hold: 0.4,
		}
		agility := 1 + 2*r.Float64()
		furthestOut = o.outside(t, r, furthestOut, func() { o.chasing(1, o.hold*r.Float64(), agility, agility) })
	}
	t.Logf("at most %.1f mm outside", 1000*furthestOut)
	assert.Less(t, furthestOut, betweenStops)
}

func TestAQuickStartMayBeStoppedEarlyAndHard(t *testing.T) {
	o := &oracle{
		corners: []complex128{0.3 + 0.2i, -0.3 + 0.2i, -0.3 - 0.2i, 0.3 - 0.2i}, braking: 1.5, turnBraking: 7, wheels: true,
		measured: twist{2, 0.1}, command: twist{2, 1.66}, lead: 0.1, hold: 0.4,
	}
	assert.Less(t, o.outside(t, nil, 0, func() { o.chasing(1, 0.14, 1.83, 1.83) }), betweenStops)
}

func TestStopsBetweenThoseLaidAreSweptToo(t *testing.T) {
	r, atItsRates, quicker := rand.New(rand.NewPCG(13, 14)), 0.0, 0.0
	for i := range 4 * cases(625) {
		o := randomCase(r)
		o.axes = imag(o.command.v) != 0
		o.wheels = !o.axes
		stop, agility := o.hold*min(1, max(0, 1.5*r.Float64()-0.25)), 1/r.Float64()
		atItsRates = o.outside(t, r, atItsRates, func() { o.clearance(1, 1, stop) })
		atItsRates = o.outside(t, r, atItsRates, func() { o.unevenClearance(1, stop) })
		quicker = o.outside(t, r, quicker, func() { o.clearance(1, min(agility, 20), stop) })
		quicker = o.outside(t, r, quicker, func() { o.chasing(1, stop, min(agility, 20), min(1/r.Float64(), 20)) })
		require.LessOrEqual(t, atItsRates, betweenStops, "case %d: %+v", i, o)
		require.LessOrEqual(t, quicker, betweenStops, "case %d: %+v", i, o)
	}
	t.Logf("at most %.1f mm outside at the profile's rates, and %.1f mm at quicker ones", 1000*atItsRates, 1000*quicker)
}

// The stops of a small, fast body fan out much wider than it is.
func TestAPostAmongTheStopsOfASmallFastBodyIsMet(t *testing.T) {
	o := &oracle{radius: 0.02, braking: 1.5, turnBraking: 7, wheels: true, measured: twist{2, -0.6}, command: twist{2, 0.8}, lead: 0.1, hold: 0.4}
	s, motion, _ := o.product(t)
	var rest complex128
	o.visit = func(at, _ complex128) { rest = at }
	for stop := 0.02; stop < o.hold; stop += 0.04 {
		for _, agility := range []float64{1.2, 1.5, 2, 3} {
			o.chasing(1, stop, 1, agility)
			limit := s.Clear(motion, 1, []sweep.Field{field(0.002, rest)})
			require.Less(t, limit.Scale, 1.0, "stopped after %v s, %v times as hard", stop, agility)
			require.Equal(t, 1.0, s.Clear(motion, 1, []sweep.Field{field(0.002, rest+2)}).Scale)
		}
	}
}
