package solid

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
)

// anywhere often lands on a coarse grid, so that parallel and empty segments come up.
func anywhere(random *rand.Rand) geom.Vec3 {
	if random.IntN(2) == 0 {
		return geom.Vec3{X: float64(random.IntN(3) - 1), Y: float64(random.IntN(3) - 1), Z: float64(random.IntN(2))}
	}
	return geom.Vec3{X: random.NormFloat64(), Y: random.NormFloat64(), Z: random.NormFloat64()}
}

func sampledMinimum(c Capsule, distance func(geom.Vec3) float64) float64 {
	least := math.Inf(1)
	for i := range 2001 {
		least = min(least, distance(c.At(float64(i)/2000)))
	}
	return least - c.Radius
}

func TestGapsAgreeWithSampling(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		c, other := Capsule{anywhere(random), anywhere(random), 0.1}, Capsule{anywhere(random), anywhere(random), 0.2}
		box := Between(anywhere(random), anywhere(random))
		box.Pose.Axes, box.Radius = geom.About(geom.Vec3{Z: 1}, float64(random.IntN(2))), 0.05
		toCapsule, _ := c.ToCapsule(&other)
		toBox, at := box.ToCapsule(&c)
		require.InDelta(t, toBox, box.ToPoint(at)-c.Radius, 1e-5)
		for _, gaps := range [][2]float64{{toCapsule, sampledMinimum(c, other.ToPoint)}, {toBox, sampledMinimum(c, box.ToPoint)}} {
			require.LessOrEqual(t, gaps[0], gaps[1]+1e-5)
			require.InDelta(t, gaps[1], gaps[0], 0.002)
		}
	}
}

func TestBoxDistances(t *testing.T) {
	box := Between(geom.Vec3{X: 2, Y: 2, Z: 2}, geom.Vec3{})
	assert.InDelta(t, 5, box.ToPoint(geom.Vec3{X: 5, Y: -4, Z: 1}), 1e-12)
	assert.InDelta(t, -0.5, box.ToPoint(geom.Vec3{X: 1, Y: 1.5, Z: 1}), 1e-12)
	room, _ := box.Holds(&Capsule{geom.Vec3{X: 1, Y: 1, Z: 1}, geom.Vec3{X: 1, Y: 1, Z: 1.7}, 0.1})
	assert.InDelta(t, 0.2, room, 1e-12)
	assert.InDelta(t, math.Sqrt2, box.Extent(geom.Vec3{X: math.Sqrt2 / 2, Y: -math.Sqrt2 / 2}), 1e-12)
}

func TestPointsFindTheNearest(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for size := range 300 {
		centres, c, want := make([]geom.Vec3, size), Capsule{anywhere(random), anywhere(random), 0.1}, 0.5
		for i := range centres {
			centres[i] = anywhere(random).Scale(3)
			want = min(want, c.ToPoint(centres[i])-0.02)
		}
		points, toA := NewPoints(centres, 0.02), math.Inf(1)
		for _, centre := range centres {
			toA = min(toA, centre.Sub(c.A).Len()-0.02)
		}
		require.Equal(t, toA < 0.7, points.AnyWithin(c.A, 0.7))
		if size > 0 {
			require.InDelta(t, toA, points.Nearest(c.A).Sub(c.A).Len()-0.02, 1e-12)
		}
		got, _ := points.ToCapsule(&c, 0.5)
		require.InDelta(t, want, got, 1e-12)
	}
}

func TestCoverEnclosesTheWholeSurface(t *testing.T) {
	random, origin := rand.New(rand.NewPCG(5, 6)), geom.Origin3()
	for range 12 {
		surface := make([]Facet, 1+random.IntN(12))
		for i := range surface {
			surface[i] = Facet{[3]geom.Vec3{anywhere(random), anywhere(random), anywhere(random)}, float64(random.IntN(2)) * 0.1}
		}
		cover := Fit(surface)
		for range 500 {
			facet, u, v := surface[random.IntN(len(surface))], math.Sqrt(random.Float64()), random.Float64()
			point := facet.Corners[0].Scale(1 - u).Add(facet.Corners[1].Scale(u * v)).Add(facet.Corners[2].Scale(u * (1 - v)))
			gap, _ := cover.Gap(&origin, math.Inf(1), func(c Capsule) (float64, geom.Vec3) { return c.ToPoint(point), point })
			require.LessOrEqual(t, gap, -facet.Radius+1e-9)
		}
	}
}

func TestSectorsFindTheFurthestBall(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for round := range 30 {
		balls := make([]ball, 1+random.IntN(300))
		for i := range balls {
			if balls[i].centre = anywhere(random); round%2 == 0 {
				balls[i].centre = balls[i].centre.Scale(1 / (1e-9 + balls[i].centre.Len()))
			}
			balls[i].radius = float64(round%3) * 0.3 * random.Float64()
		}
		h := newHull(balls)
		for range 1000 {
			direction, reach := anywhere(random), math.Inf(-1)
			if direction.Len() == 0 {
				continue
			}
			direction = direction.Scale(1 / direction.Len())
			for i := range balls {
				reach = max(reach, balls[i].extent(direction))
			}
			require.InDelta(t, reach, h.furthest(direction).Dot(direction), 1e-12)
		}
	}
}

func TestHullsMeasureAPlateToABoxExactly(t *testing.T) {
	random, origin := rand.New(rand.NewPCG(11, 12)), geom.Origin3()
	a, b, c := geom.Vec3{X: -1}, geom.Vec3{X: 1}, geom.Vec3{Y: 1}
	plate := Fit([]Facet{Triangle(a, b, c)})
	for range 200 {
		box := Between(anywhere(random).Scale(0.1), anywhere(random).Scale(0.1))
		box.Pose.At, box.Pose.Axes = anywhere(random), geom.About(geom.Vec3{X: 0.6, Z: 0.8}, random.Float64())
		want := math.Inf(1)
		for i := range 1001 { // the plate as lines from one corner to the far edge
			gap, _ := box.ToCapsule(&Capsule{A: c, B: (&Capsule{A: a, B: b}).At(float64(i) / 1000)})
			want = min(want, gap)
		}
		if gap, _ := plate.ToBox(&origin, &box, 10, false); want > 0.002 {
			require.LessOrEqual(t, gap, want+1e-9)
			require.InDelta(t, want, gap, 0.001)
		}
	}
}

func TestACapsuleIsFittedClosely(t *testing.T) {
	cover := Fit([]Facet{{[3]geom.Vec3{{}, {X: 0.3, Y: 0.4}, {X: 0.3, Y: 0.4}}, 0.06}})
	assert.InDelta(t, 0.06, cover.Whole.Radius, 0.001)
	assert.Empty(t, cover.Pieces)
}

// A roof of two slopes dips by 2 mm in the middle, which its hull bridges.
func TestFacetsFollowAShallowDent(t *testing.T) {
	var roof []Facet
	for i := range 40 {
		at := func(i int, y float64) geom.Vec3 {
			return geom.Vec3{X: float64(i-20) / 200, Y: y, Z: math.Abs(float64(i-20)) / 10000}
		}
		roof = append(roof, Triangle(at(i, -0.1), at(i+1, -0.1), at(i+1, 0.1)), Triangle(at(i, -0.1), at(i+1, 0.1), at(i, 0.1)))
	}
	cover, ball, origin := Fit(roof), Fit([]Facet{{Radius: 0.01}}), geom.Origin3()
	for x := 0.005; x < 0.09; x += 0.007 {
		box := Between(geom.Vec3{X: x, Z: 0.02}, geom.Vec3{X: x, Z: 0.03})
		want := (0.02 - 0.02*x) / math.Hypot(1, 0.02)
		byHull, _ := cover.ToBox(&origin, &box, 1, false)
		toBox, _ := cover.ToBox(&origin, &box, 1, true)
		box.Pose.At.Z = 0.02
		toBall, _ := cover.ToCover(&origin, &ball, &box.Pose, 1, true)
		assert.InDelta(t, 0.018, byHull, 1e-6)
		assert.InDelta(t, want, toBox, 1e-6)
		assert.InDelta(t, want-0.01, toBall, 1e-6)
	}
}

// A square frame has a hole that its convex hull would fill.
func TestHullsFollowADent(t *testing.T) {
	var frame []Facet
	for _, side := range [][2]geom.Vec3{{{X: 1, Y: 1}, {X: -1, Y: 1}}, {{X: -1, Y: 1}, {X: -1, Y: -1}}, {{X: -1, Y: -1}, {X: 1, Y: -1}}, {{X: 1, Y: -1}, {X: 1, Y: 1}}} {
		a, b, up := side[0].Scale(0.1), side[1].Scale(0.1), geom.Vec3{Z: 0.1}
		frame = append(frame, Triangle(a, b, b.Add(up)), Triangle(a, b.Add(up), a.Add(up)), Triangle(a, b, b.Scale(1.2)))
	}
	random, origin := rand.New(rand.NewPCG(7, 8)), geom.Origin3()
	outers, ball := [2]Cover{Fit(frame), Fit(slices.Repeat(frame, 300))}, Fit([]Facet{{Radius: 0.01}}) // the second is merged on a grid
	for i := range 300 {
		pose, outer := origin, &outers[i%2]
		pose.At = geom.Vec3{X: 0.07 + 0.02*random.Float64(), Y: 0.02*random.Float64() - 0.01, Z: 0.05}
		gap, _ := outer.ToCover(&origin, &ball, &pose, 1, false)
		require.LessOrEqual(t, gap, 0.09-pose.At.X+1e-9)
		require.InDelta(t, 0.09-pose.At.X, gap, 0.002)
	}
}

// A crumpled sheet has enough facets to be merged on a grid, and dents at every depth.
func TestAFineSurfaceIsAsNearAsItsNearestFacet(t *testing.T) {
	random, origin := rand.New(rand.NewPCG(13, 14)), geom.Origin3()
	var sheet []Facet
	at := func(x, y int) geom.Vec3 {
		return geom.Vec3{X: float64(x) / 200, Y: float64(y) / 200, Z: 0.01*math.Sin(float64(x)/5) + 0.002*math.Sin(float64(x*y))}
	}
	for i := range 40 * 40 {
		x, y := i/40-20, i%40-20
		sheet = append(sheet, Triangle(at(x, y), at(x+1, y), at(x, y+1)), Triangle(at(x+1, y), at(x+1, y+1), at(x, y+1)))
	}
	cover := Fit(sheet)
	for range 40 {
		up := geom.Vec3{X: 0.2 * random.NormFloat64(), Y: 0.2 * random.NormFloat64(), Z: 1}
		up = up.Scale(1 / up.Len())
		ball := Box{Pose: geom.Pose3{At: up.Scale(0.03).Add(geom.Vec3{X: 0.1*random.Float64() - 0.05}), Axes: Facing(up)}, Radius: 0.01}
		nearest, highest := math.Inf(1), math.Inf(-1)
		for _, facet := range sheet {
			a, b, c := facet.Corners[0], facet.Corners[1], facet.Corners[2]
			highest = max(highest, a.Dot(up), b.Dot(up), c.Dot(up))
			for i := 0; i <= 50 && ball.ToPoint(a) < nearest+0.01; i++ { // the facet as lines from one corner to the far edge
				nearest = min(nearest, (&Capsule{A: c, B: (&Capsule{A: a, B: b}).At(float64(i) / 50)}).ToPoint(ball.Pose.At)-ball.Radius)
			}
		}
		gap, _ := cover.ToBox(&origin, &ball, 1, true)
		require.LessOrEqual(t, gap, nearest+1e-9)
		require.InDelta(t, nearest, gap, 2e-6)
		for _, apart := range []float64{0.005, -0.02} {
			wall := Box{Pose: geom.Pose3{At: up.Scale(highest + apart + 1), Axes: Facing(up)}, Half: geom.Vec3{X: 1, Y: 1, Z: 1}}
			gap, _ := cover.ToBox(&origin, &wall, 1, false)
			require.InDelta(t, apart, gap, 1e-9)
		}
	}
}
