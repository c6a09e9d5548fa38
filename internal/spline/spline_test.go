package spline

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// wander makes waypoints for two joints, from rest to rest, with one to three fields.
func wander(random *rand.Rand, fields int) []Point {
	points := make([]Point, 2+random.IntN(6))
	for i := range points {
		p, moving := &points[i], 0.0
		if i > 0 {
			p.Time = points[i-1].Time + 0.1 + random.Float64()
		}
		if i > 0 && i < len(points)-1 {
			moving = 1
		}
		for _, field := range []*[]float64{&p.Position, &p.Velocity, &p.Acceleration}[:fields] {
			*field = []float64{random.NormFloat64(), random.NormFloat64()}
		}
		p.Velocity, p.Acceleration = scaled(p.Velocity, moving), scaled(p.Acceleration, moving)
	}
	return points
}

func positionsAt(c *Curve, t float64) []float64 {
	positions := make([]float64, c.Joints)
	c.At(t, positions, nil)
	return positions
}

func TestCubicPeaksBetweenItsWaypoints(t *testing.T) {
	curve := New([]Point{{0, []float64{0}, []float64{0}, nil}, {1, []float64{1}, []float64{0}, nil}})
	demand := curve.Demand(Limits{[]float64{1.2}, []float64{12}}, []float64{0})
	assert.InDelta(t, 1.5/1.2, demand.Velocity.Value, 1e-9)
	assert.InDelta(t, 0.5, demand.Acceleration.Value, 1e-9)
	assert.Zero(t, demand.Corner.Value)
}

func TestCornersCountAsAcceleration(t *testing.T) {
	curve := New([]Point{{Position: []float64{0}}, {Time: 1, Position: []float64{1}}, {Time: 2, Position: []float64{0}}})
	assert.Equal(t, Share{2, 0, 1}, curve.Demand(Limits{[]float64{1}, []float64{10}}, []float64{0}).Corner)
}

func TestExtremesAgreeWithDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 150 {
		points := wander(random, 1+round%3)
		curve := New(points)
		lowest, highest, travelled := math.Inf(1), math.Inf(-1), 0.0
		for s := range curve.Segments() {
			const steps = 2000
			p, h := curve.polynomials[2*s], (points[s+1].Time-points[s].Time)/steps
			for order, field := range [][]float64{points[s+1].Position, points[s+1].Velocity, points[s+1].Acceleration}[:1+round%3] {
				require.InDelta(t, field[0], []func(float64) float64{p.position, p.velocity, p.acceleration}[order](h*steps), 1e-8)
			}
			var speed, acceleration float64
			for i := range steps + 1 {
				before, here, after := p.position(float64(i-1)*h), p.position(float64(i)*h), p.position(float64(i+1)*h)
				speed, acceleration = max(speed, math.Abs(after-before)/(2*h)), max(acceleration, math.Abs(after-2*here+before)/(h*h))
				if lowest, highest = min(lowest, here), max(highest, here); i > 0 {
					travelled += math.Abs(here - before)
				}
			}
			speeds, accelerations := curve.Bounds(s)
			require.InDelta(t, speed, speeds[0], 1e-4*(1+speed))
			require.InDelta(t, acceleration, accelerations[0], 1e-4*(1+acceleration))
		}
		require.InDelta(t, lowest, curve.Lowest[0].Value, 1e-5)
		require.InDelta(t, highest, positionsAt(curve, curve.Highest[0].Time)[0], 1e-5)
		readings := make([]float64, 2)
		curve.Travel(0, curve.Duration(), readings)
		require.LessOrEqual(t, travelled, readings[0]+1e-9)
		for range 50 {
			from := random.Float64() * curve.Duration()
			to := from + math.Pow(random.Float64(), 4)*(curve.Duration()-from)
			curve.Travel(from, to, readings)
			require.LessOrEqual(t, math.Abs(positionsAt(curve, to)[0]-positionsAt(curve, from)[0]), readings[0]+1e-9)
		}
	}
}

func TestACurveStaysWithinItsStraysOfAChord(t *testing.T) {
	random, shifts, strays := rand.New(rand.NewPCG(5, 5)), make([]float64, 2), make([]float64, 2)
	for round := range 600 {
		points := wander(random, 1+round%3)
		for round%2 == 0 && len(points) < 4*tracedSegments {
			for _, p := range wander(random, 1+round%3) {
				p.Time = points[len(points)-1].Time + 0.1 + random.Float64()
				points = append(points, p)
			}
		}
		curve := New(points)
		from := random.Float64() * curve.Duration()
		to := from + math.Pow(random.Float64(), 3)*(curve.Duration()-from)
		curve.Chord(from, to, shifts, strays)
		start, end := positionsAt(curve, from), positionsAt(curve, to)
		for step := range 200 {
			least, most := 0.0, 1.0 // the shares of the chord that are near enough to this posture
			for j, position := range positionsAt(curve, from+(to-from)*float64(step)/200) {
				require.InDelta(t, math.Abs(end[j]-start[j]), shifts[j], 1e-12)
				a, b := (position-start[j]-strays[j]-1e-12)/(end[j]-start[j]), (position-start[j]+strays[j]+1e-12)/(end[j]-start[j])
				least, most = max(least, min(a, b)), min(most, max(a, b))
			}
			require.LessOrEqual(t, least, most)
		}
	}
}

func TestAStraightMoveFromRestDoesNotStray(t *testing.T) {
	rest, shifts, strays := []float64{0, 0}, make([]float64, 2), make([]float64, 2)
	New([]Point{{0, rest, rest, rest}, {1, []float64{1, -2}, rest, rest}}).Chord(0, 0.3, shifts, strays)
	assert.InDeltaSlice(t, rest, strays, 1e-12)
}

func TestSlowingKeepsThePath(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for round := range 60 {
		points := wander(random, 1+round%3)
		at := random.Float64() * points[len(points)-1].Time
		require.InDeltaSlice(t, positionsAt(New(points), at), positionsAt(New(Slowed(points, 0.4)), at/0.4), 1e-9)
	}
}

// The waypoints of a changed schedule are joined up again as a controller would, and that curve is judged.
func TestChangesOfPaceKeepToThePathAndTheLimits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	limits := Limits{[]float64{100, 100}, []float64{4, 9}}
	for round := range 600 {
		fields := 1 + round%3
		curve := New(wander(random, fields))
		demand := curve.Demand(limits, []float64{0, 0})
		top := min(1, math.Sqrt(0.9/demand.Acceleration.Value), 0.9/demand.Corner.Value)
		first := random.Float64() * curve.Duration() / top
		stopped := Steady(curve, top).Changed(first, 0, limits.Acceleration)
		end, _ := stopped.End()
		require.LessOrEqual(t, demand.StoppableRate(end-first), top, "it stops no later than promised")

		second := first + random.Float64()*2*(end-first)
		resumed := stopped.Changed(second, top*(0.2+0.8*random.Float64()), limits.Acceleration)
		_, complete := resumed.End()
		require.True(t, complete)
		for from, schedule := range map[float64]Schedule{max(0, first-0.05): stopped, max(1e-9, second-0.05): resumed} {
			if end, _ := schedule.End(); from >= end {
				continue
			}
			sent := New(schedule.Waypoints(from, math.Inf(1)))
			for i := range 101 {
				t0 := sent.Duration() * float64(i) / 100
				along, _ := schedule.At(from + t0)
				require.InDeltaSlice(t, positionsAt(curve, along), positionsAt(sent, t0), 0.001, "round %d", round)
			}
			if fields > 1 {
				require.LessOrEqual(t, sent.Demand(limits, sent.Points[0].Velocity).Acceleration.Value, 1.02, "round %d", round)
				require.InDeltaSlice(t, []float64{0, 0}, sent.Points[sent.Segments()].Velocity, 0)
			}
		}
	}
}

func TestHaltBrakesEvenly(t *testing.T) {
	moving := Point{Time: 1, Position: []float64{0, 1}, Velocity: []float64{2, -1}}
	assert.Equal(t, Point{1.5, []float64{0.5, 0.75}, []float64{0, 0}, nil}, Halt(moving, []float64{4, 4}))
}
