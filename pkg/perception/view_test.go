package perception

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
)

// oddFan has one beam that differs from the rest, and that beam is often at the seam.
func oddFan(r *rand.Rand) (f *fan, odd int) {
	f = &fan{pose: geom.NewPose2(r.Float64(), r.Float64(), 7*r.Float64()), step: []float64{0.2, 0.0175, 0.001}[r.IntN(3)] * (1 - r.Float64()/10)}
	lap := int(2 * math.Pi / f.step)
	f.beams = make([]beam, []int{lap, lap + 1, lap + 2, lap - 1, lap - 3, lap / 2, 1}[r.IntN(7)])
	usual, unusual := 3*r.Float64(), 3*r.Float64()*float64(r.IntN(2))
	for i := range f.beams {
		f.beams[i].reach = usual
	}
	odd = []int{0, len(f.beams) - 1, r.IntN(len(f.beams))}[r.IntN(3)]
	f.beams[odd].reach = unusual
	return f, odd
}

func TestADiscIsSettledOnlyIfEachPointOfItAgrees(t *testing.T) {
	r, seen, hidden := rand.New(rand.NewPCG(1, 1)), 0, 0
	for i := range 5000 {
		f, odd := oddFan(r)
		radius, along := 0.01+0.3*r.Float64(), geom.Unit((float64(odd)+r.Float64()-0.5)*f.step)
		// The point lies on the odd beam, and just inside the disc.
		point := f.pose.Apply(along.Scale(3 * r.Float64()))
		for range 10 {
			centre := point.Add(geom.Unit(7 * r.Float64()).Scale(0.999 * radius))
			all, none := f.settles(centre, radius)
			for _, p := range []geom.Vec2{point, centre, centre.Add(centre.Sub(point))} {
				require.False(t, all && !f.sees(p) || none && f.sees(p), "case %d", i)
			}
			if all {
				seen++
			} else if none {
				hidden++
			}
		}
	}
	assert.Greater(t, min(seen, hidden), 2000)
}
