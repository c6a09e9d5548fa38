package route

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
	"motionshield/pkg/gate"
)

// cart is a rectangle about its axle.
type cart struct{ front, back, side float64 }

func (c cart) rules() Rules {
	return Rules{
		Radius:    math.Hypot(max(c.front, c.back), c.side),
		Footprint: []geom.Vec2{xy(c.front, c.side), xy(-c.back, c.side), xy(-c.back, -c.side), xy(c.front, -c.side)},
	}
}

// gap is the widest separation along any of the four axes of the cart and of a cell: negative where they overlap.
func (c cart) gap(x, y, yaw float64, cell geom.Vec2) float64 {
	sin, cos := math.Sincos(yaw)
	long, lead := (c.front+c.back)/2, (c.front-c.back)/2
	dx, dy, square := cell.X-x-lead*cos, cell.Y-y-lead*sin, 0.025*(math.Abs(cos)+math.Abs(sin))
	return max(math.Abs(dx*cos+dy*sin)-long-square, math.Abs(dy*cos-dx*sin)-c.side-square,
		math.Abs(dx)-0.025-long*math.Abs(cos)-c.side*math.Abs(sin), math.Abs(dy)-0.025-long*math.Abs(sin)-c.side*math.Abs(cos))
}

// leastGap turns and drives along a path in small steps.
func (c cart) leastGap(path []geom.Vec2, yaw float64, cells []geom.Vec2) float64 {
	const steps = 1000
	least := math.Inf(1)
	for i := 1; i < len(path); i++ {
		a, b := path[i-1], path[i]
		turn := math.Remainder(math.Atan2(b.Y-a.Y, b.X-a.X)-yaw, 2*math.Pi)
		for k := 0.0; k <= steps; k++ {
			for _, cell := range cells {
				least = min(least, c.gap(a.X, a.Y, yaw+turn*k/steps, cell), c.gap(a.X+(b.X-a.X)*k/steps, a.Y+(b.Y-a.Y)*k/steps, yaw+turn, cell))
			}
		}
		yaw += turn
	}
	return least
}

func TestTheFootprintIsClearJustWhenSamplingSaysSo(t *testing.T) {
	random, judge, d := rand.New(rand.NewPCG(9, 9)), stockJudge(t), new(gate.Decision)
	near := func() geom.Vec2 { return xy(1.5+2*random.Float64(), 1.5+2*random.Float64()) }
	denied, passedOnlyByFootprint := 0, 0
	for trial := range 400 {
		grid, c := emptyGrid(t, 100, 100), cart{0.05 + 0.5*random.Float64(), 0.05 + 0.3*random.Float64(), 0.05 + 0.2*random.Float64()}
		var cells []geom.Vec2
		for range 2 {
			x, y := grid.Cell(near())
			grid.Cells[y*100+x], cells = gridmap.Occupied, append(cells, grid.Centre(x, y))
		}
		path, yaw := []geom.Vec2{near(), near(), near()}, random.Float64()*7
		judge.Check(&Request{Terrain: NewTerrain(grid, c.rules()), Start: path[0], Heading: geom.Unit(yaw), Goal: path[2], Path: path}, nil, d)
		if gap := c.leastGap(path, yaw, cells); gap <= 0 || gap > 0.003 {
			require.Equal(t, gap > 0, d.Verdict.Admits(), "trial %d, gap %v", trial, gap)
		}
		if !d.Verdict.Admits() {
			denied++
		} else if !(oracle{grid}).safe(path, c.rules().Radius) {
			passedOnlyByFootprint++
		}
	}
	assert.Greater(t, min(denied, passedOnlyByFootprint), 40)
}

func TestALongRobotPassesADoorButCannotTurnInIt(t *testing.T) {
	grid := emptyGrid(t, 120, 100)
	fill(grid, 60, 0, 61, 99, gridmap.Occupied)
	fill(grid, 60, 43, 61, 56, gridmap.Free) // 0.7 m wide, about y = 2.5
	rules := cart{0.8, 0.2, 0.3}.rules()
	for margin, want := range map[float64]Outcome{0.049: Forwarded, 0.051: Halted} {
		rules.Margin = margin
		request := Request{Terrain: NewTerrain(grid, rules), Start: xy(1, 2.5), Heading: xy(0, 1), Goal: xy(4.5, 2.5)}
		request.Path = []geom.Vec2{request.Start, request.Goal}
		assert.Equal(t, want, rule(t, request).Outcome, "margin %v", margin)

		request.Goal, request.Path = request.Start, []geom.Vec2{request.Start, xy(3, 2.5), request.Start}
		assert.True(t, rule(t, request).Proposal.Violates(HitsObstacle))
	}
}

func TestTheCircleDecidesOnceTheFootprintHasTakenTooLong(t *testing.T) {
	grid := emptyGrid(t, 120, 100)
	fill(grid, 0, 57, 119, 57, gridmap.Occupied) // a wall that only the circle touches
	request := Request{Terrain: NewTerrain(grid, cart{0.8, 0.2, 0.3}.rules()), Start: xy(1, 2.5), Heading: xy(1, 0), Goal: xy(4, 2.5)}
	for steps, want := range map[int]Outcome{300: Forwarded, 30_000: Halted} {
		request.Path = nil
		for i := range steps + 1 {
			request.Path = append(request.Path, xy(1+3*float64(i)/float64(steps), 2.5))
		}
		assert.Equal(t, want, rule(t, request).Outcome, "%d steps", steps)
	}
}
