package geom_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
)

// The oracles are complex numbers in the plane, and Rodrigues' formula on arrays in space.

const tolerance = 1e-12

type dice struct{ *rand.Rand }

func newDice() dice                { return dice{rand.New(rand.NewPCG(1, 2))} }
func (d dice) number() float64     { return 6*d.Float64() - 3 }
func (d dice) point() complex128   { return complex(d.number(), d.number()) }
func (d dice) triple() [3]float64  { return [3]float64{d.number(), d.number(), d.number()} }
func vec2(z complex128) geom.Vec2  { return geom.Vec2{X: real(z), Y: imag(z)} }
func vec3(v [3]float64) geom.Vec3  { return geom.Vec3{X: v[0], Y: v[1], Z: v[2]} }
func plane(v geom.Vec2) complex128 { return complex(v.X, v.Y) }

func at(t *testing.T, want complex128, got geom.Vec2) {
	t.Helper()
	require.InDelta(t, 0, cmplx.Abs(want-plane(got)), tolerance, "want %v, got %v", want, got)
}

func at3(t *testing.T, want [3]float64, got geom.Vec3) {
	t.Helper()
	require.InDeltaSlice(t, want[:], []float64{got.X, got.Y, got.Z}, tolerance)
}

func TestPlanarPoses(t *testing.T) {
	d := newDice()
	for range 20 {
		origin, yaw, v, next, turn := d.point(), d.number(), d.point(), d.point(), d.number()
		pose, heading := geom.NewPose2(real(origin), imag(origin), yaw), cmplx.Rect(1, yaw)
		at(t, origin+v*heading, pose.Apply(vec2(v)))
		at(t, (v-origin)/heading, pose.Unapply(vec2(v)))
		at(t, (v-origin)/heading, pose.Inverse().Apply(vec2(v)))
		at(t, origin+(next+v*cmplx.Rect(1, turn))*heading, pose.Then(geom.NewPose2(real(next), imag(next), turn)).Apply(vec2(v)))
		at(t, v, geom.Origin2().Apply(vec2(v)))
		at(t, v, geom.Unit(vec2(v).Angle()).Scale(vec2(v).Len()))

		moved := origin + v*heading
		at3(t, [3]float64{real(moved), imag(moved), 2}, pose.Lift().Apply(geom.Vec3{X: real(v), Y: imag(v), Z: 2}))
		pitched := pose.Lift().Then(geom.Pose3{At: geom.Vec3{Z: 1}, Axes: geom.About(geom.Vec3{Y: 1}, 0.4)})
		at(t, moved, pitched.Flat().Apply(vec2(v)))
	}
}

func cross(a, b [3]float64) (c [3]float64) {
	for i := range c {
		c[i] = a[(i+1)%3]*b[(i+2)%3] - a[(i+2)%3]*b[(i+1)%3]
	}
	return c
}

// placed turns v by a rotation vector, then shifts it.
func placed(v, rotation, shift [3]float64) [3]float64 {
	angle := math.Hypot(rotation[0], math.Hypot(rotation[1], rotation[2]))
	once := cross(rotation, v)
	for i, twice := range cross(rotation, once) {
		v[i] += once[i]*math.Sin(angle)/angle + twice*(1-math.Cos(angle))/angle/angle + shift[i]
	}
	return v
}

func TestSpatialPoses(t *testing.T) {
	pose := func(rotation, shift [3]float64) geom.Pose3 {
		angle := vec3(rotation).Len()
		return geom.Pose3{At: vec3(shift), Axes: geom.About(vec3(rotation).Scale(1/angle), angle)}
	}
	d := newDice()
	for range 20 {
		v, r, s, nextR, nextS := d.triple(), d.triple(), d.triple(), d.triple(), d.triple()
		at3(t, placed(v, r, s), pose(r, s).Apply(vec3(v)))
		at3(t, v, pose(r, s).Inverse().Apply(vec3(placed(v, r, s))))
		at3(t, placed(placed(v, nextR, nextS), r, s), pose(r, s).Then(pose(nextR, nextS)).Apply(vec3(v)))
		at3(t, v, geom.Origin3().Apply(vec3(v)))
		at3(t, cross(v, s), vec3(v).Cross(vec3(s)))
		at3(t, [3]float64{v[0] - s[0], v[1] - s[1], v[2] - s[2]}, vec3(v).Sub(vec3(s)))
	}
}

func TestAQuaternionIsNormalisedOrRefused(t *testing.T) {
	thirdTurn, ok := geom.FromQuaternion(0.51, 0.51, 0.51, 0.51)
	assert.True(t, ok)
	at3(t, [3]float64{3, 1, 2}, thirdTurn.Apply(geom.Vec3{X: 1, Y: 2, Z: 3}))
	for _, w := range []float64{0, 0.94, 1.05, math.NaN(), math.Inf(1)} {
		_, ok := geom.FromQuaternion(0, 0, 0, w)
		assert.False(t, ok, w)
	}
}

func TestOneBadComponentIsNotFinite(t *testing.T) {
	for value, want := range map[float64]bool{0: true, -math.MaxFloat64: true, math.NaN(): false, math.Inf(1): false, math.Inf(-1): false} {
		for i := range 3 {
			var v [3]float64
			v[i] = value
			assert.Equal(t, want, vec3(v).Finite(), v)
			assert.Equal(t, want, geom.Velocity{Linear: vec3(v).XY(), Turn: v[2]}.Finite(), v)
		}
	}
}

func TestVelocities(t *testing.T) {
	v, w := geom.Velocity{Linear: vec2(3 + 4i), Turn: -2}, geom.Velocity{Linear: vec2(1 - 1i), Turn: 5}
	assert.Equal(t, geom.Velocity{Linear: vec2(4 + 3i), Turn: 3}, v.Add(w))
	assert.Equal(t, geom.Velocity{Linear: vec2(2 + 5i), Turn: -7}, v.Sub(w))
	assert.Equal(t, geom.Velocity{Linear: vec2(9 + 12i), Turn: -6}, v.Scale(3))
	assert.Equal(t, []float64{5, 2}, []float64{v.Speed(), v.TurnRate()})
	assert.True(t, v.Scale(0).IsZero())
	assert.False(t, geom.Velocity{Turn: 1e-300}.IsZero())
	at(t, 3+4i-2i*(1+2i), v.At(vec2(1+2i)))
}

func TestHoldingAVelocityFollowsItsCircle(t *testing.T) {
	const linear, seconds = 0.3 - 0.4i, 1.5
	at(t, linear*seconds, geom.Velocity{Linear: vec2(linear)}.After(seconds).At)
	for _, turn := range []float64{0.01, -0.1333, 0.1334, -1, 5} { // the series give way at a turn of 0.2 rad
		pose, heading := geom.Velocity{Linear: vec2(linear), Turn: turn}.After(seconds), cmplx.Rect(1, turn*seconds)
		at(t, linear*(heading-1)/complex(0, turn), pose.At)
		assert.InDelta(t, 0, cmplx.Abs(heading-plane(pose.Heading)), 1e-15)
	}
}
