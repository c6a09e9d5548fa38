package kinematics

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/urdf"
)

// A gimbal's levers are exact, so its bound has no slack to hide a missing term. Its tip's height is sin(tilt) sin(turn).
func TestSagAlongADirectionBoundsAGimbalClosely(t *testing.T) {
	robot, err := urdf.Parse([]byte(`<robot name="gimbal"><link name="a"/><link name="b"/>
<link name="c"><collision><origin xyz="1 0 0"/><geometry><sphere radius="0.001"/></geometry></collision></link>
<joint name="tilt" type="continuous"><parent link="a"/><child link="b"/><axis xyz="1 0 0"/></joint>
<joint name="turn" type="continuous"><parent link="b"/><child link="c"/><axis xyz="0 0 1"/></joint></robot>`))
	require.NoError(t, err)
	chain, err := NewChain(robot, []string{"tilt", "turn"})
	require.NoError(t, err)
	body, err := NewBody(chain, urdf.Locator{}, nil)
	require.NoError(t, err)
	random, closest := rand.New(rand.NewPCG(1, 1)), 0.0
	some := func() float64 { return float64(random.IntN(2)) * 0.3 * random.Float64() }
	for range 5000 {
		from, shifts, strays := []float64{some(), 7 * random.Float64()}, []float64{some(), some()}, []float64{some() * some(), some()}
		height := func(share, off float64) float64 {
			return math.Sin(from[0]+share*shifts[0]+off*strays[0]) * math.Sin(from[1]+share*shifts[1]+off*strays[1])
		}
		share, sag := random.Float64(), body.SagAlong(geom.Vec3{Z: 1}, body.Place(from, nil), body.Parts[0].Swings, shifts, strays)
		off := math.Abs(height(share, 2*random.Float64()-1) - (1-share)*height(0, 0) - share*height(1, 0))
		require.LessOrEqual(t, off, sag+1e-12)
		closest = max(closest, off/(sag+1e-12))
	}
	assert.Greater(t, closest, 0.95)
	assert.InDelta(t, 0, body.SagAlong(geom.Vec3{Z: 1}, body.Place([]float64{0, 0}, nil), body.Parts[0].Swings, []float64{0, 3}, []float64{0, 1}), 1e-12)
}
