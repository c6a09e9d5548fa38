package geom_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
)

func polygon(corners ...complex128) (geom.Outline, error) {
	var points []geom.Vec2
	for _, corner := range corners {
		points = append(points, vec2(corner))
	}
	return geom.Polygon(points)
}

// closest works in the frame in which the segment runs from 0 to 1.
func closest(p, a, b complex128) complex128 {
	return a + (b-a)*complex(min(1, max(0, real((p-a)/(b-a)))), 0)
}

// signedDistance tells inside from outside by the winding angle.
func signedDistance(corners []complex128, p complex128) float64 {
	least, winding := math.Inf(1), 0.0
	for i, a := range corners {
		b := corners[(i+1)%len(corners)]
		least, winding = min(least, cmplx.Abs(p-closest(p, a, b))), winding+cmplx.Phase((b-p)/(a-p))
	}
	if math.Abs(winding) > math.Pi {
		return -least
	}
	return least
}

func TestPolygonsAgreeWithTheWindingOracle(t *testing.T) {
	for name, c := range map[string]struct {
		corners []complex128
		convex  bool
		reach   float64
	}{
		"box":                  {[]complex128{-1 - 0.5i, 2 - 0.5i, 2 + 1.5i, -1 + 1.5i}, true, 2.5},
		"sliver":               {[]complex128{-2, 2.5, 1 + 0.25i}, true, 2.5},
		"corner along a side":  {[]complex128{-1, 0, 1, 2i}, true, 2},
		"away from the origin": {[]complex128{1 + 1i, 2 + 1.5i, 1 + 2i}, true, 2.5},
		"dart":                 {[]complex128{-0.5, -1.5 - 2i, 2, -1 + 1i}, false, 2.5},
		"forks":                {[]complex128{-1 - 1i, 2 - 1.5i, 2 - 0.5i, -0.5i, 0.5i, 2 + 0.5i, 2 + 1i, -1 + 1i}, false, 2.5},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDice()
			for i := range 2 * len(c.corners) {
				if i == len(c.corners) {
					slices.Reverse(c.corners)
				}
				c.corners = append(c.corners[1:], c.corners[0])
				o, err := polygon(c.corners...)
				require.NoError(t, err)
				require.Equal(t, c.convex, o.Convex)
				require.Equal(t, c.reach, o.Reach)
				for range 30 {
					p := d.point()
					for _, p := range []complex128{p, complex(real(p), imag(c.corners[0])), complex(real(c.corners[0]), imag(p))} {
						want := signedDistance(c.corners, p)
						require.InDelta(t, want, o.Distance(vec2(p)), tolerance, p)
						boundary, outward := o.Nearest(vec2(p))
						require.InDelta(t, 0, signedDistance(c.corners, plane(boundary)), tolerance, p)
						require.InDelta(t, 0, cmplx.Abs(p-plane(boundary)-plane(outward)*complex(want, 0)), tolerance, p)
					}
				}
				for _, side := range o.Sides {
					middle := plane(side.From) + plane(side.Along)*complex(side.Length/2, 0)
					_, outward := o.Nearest(vec2(middle))
					require.InDelta(t, 0.01, signedDistance(c.corners, middle+plane(outward)*0.01), tolerance)
					require.InDelta(t, side.Offset, real(middle*cmplx.Conj(plane(outward))), tolerance)
				}
			}
		})
	}
}

func TestASideInSeveralPiecesIsMeasuredFromTheNearestOne(t *testing.T) {
	for angle := 0.0; angle < 6; angle += 0.01 { // rounding decides which of the pieces a point is furthest outside
		turn := cmplx.Rect(1, angle)
		corners := []complex128{0, turn, 2 * turn, (2 + 1i) * turn, (2 + 2i) * turn, 2i * turn}
		outline, err := polygon(corners...)
		require.NoError(t, err)
		for _, p := range []complex128{0.5 - 1i, 1.5 - 1i, 3 + 0.5i, 3 + 1.5i, 3 - 1i, -1 - 1i} {
			p *= turn
			require.InDelta(t, signedDistance(corners, p), outline.Distance(geom.Vec2{X: real(p), Y: imag(p)}), 1e-12)
		}
	}
}

func TestRepeatedCornersAreDropped(t *testing.T) {
	o, err := polygon(0, 1, 1, 1i, 0)
	require.NoError(t, err)
	assert.Equal(t, []geom.Vec2{{}, {X: 1}, {Y: 1}}, o.Ring())
}

func TestShapesWithoutAnInsideAreRefused(t *testing.T) {
	for _, corners := range [][]complex128{nil, {1}, {1, 1i}, {0, 1, 2}, {0, 1, cmplx.NaN()}, {0, 1e200, 1e200i}} {
		_, err := polygon(corners...)
		assert.ErrorContains(t, err, "enclose an area", corners)
	}
	bowTie := []complex128{0, 3 + 2i, 3, 1i}
	for range bowTie {
		bowTie = append(bowTie[1:], bowTie[0])
		_, err := polygon(bowTie...)
		assert.ErrorContains(t, err, "sides cross", bowTie)
	}
}

func TestCircles(t *testing.T) {
	o := geom.Circle(2)
	assert.Equal(t, []float64{3, -1.5, -2}, []float64{o.Distance(vec2(3 + 4i)), o.Distance(vec2(0.5i)), o.Distance(vec2(0))})
	for p, direction := range map[complex128]complex128{3 + 4i: 0.6 + 0.8i, -0.5i: -1i, 0: 1} {
		boundary, outward := o.Nearest(vec2(p))
		at(t, 2*direction, boundary)
		at(t, direction, outward)
	}
	ring := o.Ring()
	require.Len(t, ring, 32)
	for i, corner := range ring {
		at(t, cmplx.Rect(2, float64(i)*math.Pi/16), corner)
	}
}

func TestNearestOnSegment(t *testing.T) {
	d := newDice()
	for range 50 {
		p, a, b := d.point(), d.point(), d.point()
		at(t, closest(p, a, b), geom.NearestOnSegment(vec2(p), vec2(a), vec2(b)))
		at(t, a, geom.NearestOnSegment(vec2(p), vec2(a), vec2(a)))
	}
}

func TestACrossingThroughACornerIsRefused(t *testing.T) {
	for _, corners := range [][]complex128{{0, 1 + 1i, 3 + 3i, 3 - 1i, 2i}, {0, 1 + 1i, 3 + 3i, 3 - 1i, 1 + 1i, 2i}} {
		for range corners {
			corners = append(corners[1:], corners[0])
			_, err := polygon(corners...)
			assert.ErrorContains(t, err, "lies on another side", corners)
		}
	}
}

func TestAFacingLineTouchesTheOutlineAndHasItAllBehind(t *testing.T) {
	box, err := geom.Polygon([]geom.Vec2{{X: 3, Y: 1}, {X: 5, Y: 1}, {X: 5, Y: 2}, {X: 3, Y: 2}})
	require.NoError(t, err)
	notched, err := geom.Polygon([]geom.Vec2{{X: 3, Y: 1}, {X: 5, Y: 1}, {X: 4, Y: 1.5}, {X: 5, Y: 2}, {X: 3, Y: 2}})
	require.NoError(t, err)
	for _, outline := range []geom.Outline{box, notched, geom.Circle(2)} {
		for angle := 0.1; angle < 2*math.Pi; angle += 0.2 {
			p := geom.Unit(angle).Scale(7)
			outward, offset := outline.Facing(p)
			furthest := math.Inf(-1)
			for _, corner := range outline.Corners {
				furthest = max(furthest, corner.Dot(outward)+outline.Radius)
			}
			require.InDelta(t, 1, outward.Len(), 1e-12)
			require.InDelta(t, furthest, offset, 1e-12)
			if outline.Convex {
				require.InDelta(t, outline.Distance(p), p.Dot(outward)-offset, 1e-12)
			}
		}
	}
}
