package gridmap

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
)

func speckled(t *testing.T, random *rand.Rand) *Bitmap {
	// Sizes cluster around the word boundaries.
	grid, err := New(60+random.IntN(6)+64*random.IntN(3), 60+random.IntN(6), 1, geom.Origin2())
	require.NoError(t, err)
	for range 40 {
		grid.Cells[random.IntN(len(grid.Cells))] = []int8{Unknown, Lethal, Occupied, Lethal - 1}[random.IntN(4)]
	}
	b := grid.Blocked(false)
	for i, value := range grid.Cells {
		if b.Has(i%b.Width, i/b.Width) != (value == Unknown || value >= Lethal) {
			t.Fatalf("cell %d of value %d", i, value)
		}
	}
	return b
}

func toSquare(p geom.Vec2, x, y int) float64 {
	return math.Hypot(max(float64(x)-p.X, p.X-float64(x+1), 0), max(float64(y)-p.Y, p.Y-float64(y+1), 0))
}

// clearance searches each blocked square by thirds, which converges because the distance is convex along a segment.
func clearance(b *Bitmap, from, to geom.Vec2) float64 {
	least := min(from.X, from.Y, to.X, to.Y, float64(b.Width)-max(from.X, to.X), float64(b.Height)-max(from.Y, to.Y))
	for i := range b.Width * b.Height {
		x, y := i%b.Width, i/b.Width
		if !b.Has(x, y) {
			continue
		}
		p, q := from, to
		for range 70 {
			if third := q.Sub(p).Scale(1.0 / 3); toSquare(p.Add(third), x, y) < toSquare(q.Sub(third), x, y) {
				q = q.Sub(third)
			} else {
				p = p.Add(third)
			}
		}
		least = min(least, toSquare(p, x, y))
	}
	return least
}

func TestTouchChangesExactlyAtTheClearance(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		b := speckled(t, random)
		for i := range 100 {
			from := geom.Vec2{X: random.Float64() * float64(b.Width), Y: random.Float64() * float64(b.Height)}
			if i%3 == 0 {
				from = geom.Vec2{X: math.Round(from.X*2) / 2, Y: math.Round(from.Y*2) / 2}
			}
			dx, dy := random.NormFloat64()*8, random.NormFloat64()*8
			to := from.Add([]geom.Vec2{{X: dx, Y: dy}, {X: dx, Y: dy}, {X: dx}, {Y: dy}, {}, {X: dx, Y: dy * 1e-15}, {X: dx, Y: dx}}[i%7])
			room := clearance(b, from, to)
			x, y, touches := b.Touch(from, to, max(room, 0))
			require.True(t, touches && b.Has(x, y), "%v to %v at %v", from, to, room)
			_, _, cut := b.Touch(from, to, 0)
			require.Equal(t, cut, b.Cuts(from, to), "%v to %v", from, to)
			if room > 1e-6 {
				_, _, touches = b.Touch(from, to, room-1e-6)
				require.False(t, touches, "%v to %v under %v", from, to, room)
			}
		}
	}
}

func TestGrownAndTransposedAgreeWithTouch(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for trial := range 40 {
		b, radius := speckled(t, random), random.Float64()*[]float64{1, 8, 8, 40}[trial%4]
		grown := b.Grown(radius)
		turned := grown.Transposed()
		for i := range b.Width * b.Height {
			x, y := i%b.Width, i/b.Width
			centre := geom.Vec2{X: float64(x) + 0.5, Y: float64(y) + 0.5}
			if _, _, want := b.Touch(centre, centre, radius); want != grown.Has(x, y) || want != turned.Has(y, x) {
				t.Fatalf("cell %d, %d at radius %v: want %v", x, y, radius, want)
			}
		}
	}
}

func TestRunStopsWhereAWalkWould(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 10 {
		b := speckled(t, random)
		for i := range b.Width * b.Height {
			x, y, step := i%b.Width, i/b.Width, random.IntN(2)*2-1
			opens := func(x, y int) bool { return !b.Has(x, y) && b.Has(x-step, y) }
			want := x + step
			for !b.Has(want, y) && !opens(want, y-1) && !opens(want, y+1) {
				want += step
			}
			if end, opening := b.Run(x, y, step); end != want || opening == b.Has(want, y) {
				t.Fatalf("from %d, %d by %d: got %d, want %d", x, y, step, end, want)
			}
		}
	}
}
