package geom_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
)

func TestGlidingMatchesSmallSteps(t *testing.T) {
	const steps = 1000
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 200 {
		size := []float64{0.7, 0.7, 0.7, 2, 10}[i%5]
		within := func(most float64) float64 { return most * (2*r.Float64() - 1) }
		v, turn := complex(within(1), within(1)), within(size)
		change, turnChange, seconds := complex(within(1), within(1)), within(size), 0.5+r.Float64()
		var want complex128
		for step := 0.5; step < steps; step++ {
			share := step / steps
			want += (v + change*complex(share, 0)) * cmplx.Rect(seconds/steps, (turn+turnChange*share/2)*share*seconds)
		}
		velocity := func(v complex128, turn float64) geom.Velocity {
			return geom.Velocity{Linear: geom.Vec2{X: real(v), Y: imag(v)}, Turn: turn}
		}
		got := velocity(v, turn).Gliding(velocity(change, turnChange), seconds)
		require.Less(t, cmplx.Abs(complex(got.At.X, got.At.Y)-want), 3e-5*(cmplx.Abs(v)+cmplx.Abs(change))*seconds, "case %d", i)
		require.InDelta(t, 0, got.Heading.Sub(geom.Unit((turn+turnChange/2)*seconds)).Len(), 1e-6*math.Ceil(size), "case %d", i)
	}
}

func TestGlidingGivesUpOnManyLaps(t *testing.T) {
	for turn, finite := range map[float64]bool{57: true, 58: false} { // it turns half as far, and the two count together
		require.Equal(t, finite, geom.Velocity{}.Gliding(geom.Velocity{Turn: turn}, 1).At.Finite())
	}
}
