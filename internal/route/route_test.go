package route

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

var seededMaps = flag.Int("maps", 300, "how many seeded maps to plan on")

func xy(x, y float64) geom.Vec2 { return geom.Vec2{X: x, Y: y} }

func emptyGrid(tb testing.TB, width, height int) *gridmap.Grid {
	grid, err := gridmap.New(width, height, 0.05, geom.Origin2())
	require.NoError(tb, err)
	return grid
}

func fill(grid *gridmap.Grid, x0, y0, x1, y1 int, value int8) {
	for y := max(y0, 0); y <= min(y1, grid.Height-1); y++ {
		for x := max(x0, 0); x <= min(x1, grid.Width-1); x++ {
			grid.Cells[y*grid.Width+x] = value
		}
	}
}

func stockJudge(tb testing.TB) *Judge {
	stock, err := policy.Load("route")
	require.NoError(tb, err)
	return NewJudge(gate.New(stock), LiveEffort)
}

func rule(t *testing.T, request Request) *Result {
	var result Result
	stockJudge(t).Rule(&request, nil, &result)
	return &result
}

func requireSound(t *testing.T, request *Request, result *Result) {
	t.Helper()
	path, truth := result.Path, oracle{request.Terrain.grid}
	require.True(t, truth.safe(append([]geom.Vec2{request.Start}, path...), request.Terrain.rules.Radius), "unsafe: %v", path)
	require.LessOrEqual(t, path[0].Sub(request.Start).Len(), 0.25)
	require.LessOrEqual(t, path[len(path)-1].Sub(request.Goal).Len(), 0.25)
}

// seededRequest has walls with doorways near the robot's own width, blocks, unknown patches and specks.
func seededRequest(t *testing.T, random *rand.Rand) Request {
	grid := emptyGrid(t, 50+random.IntN(100), 50+random.IntN(90))
	radius := 0.02 + 0.2*random.Float64()
	for range random.IntN(5) {
		x, y, door := random.IntN(grid.Width), random.IntN(grid.Height), int(2*radius/0.05)+random.IntN(5)
		if random.IntN(2) == 0 {
			fill(grid, x, 0, x+1, grid.Height, gridmap.Occupied)
			fill(grid, x, y, x+1, y+door, gridmap.Free)
		} else {
			fill(grid, 0, y, grid.Width, y, gridmap.Occupied)
			fill(grid, x, y, x+door, y, gridmap.Free)
		}
	}
	for i := range random.IntN(40) {
		x, y, size := random.IntN(grid.Width), random.IntN(grid.Height), []int{1, 1, 1, 20}[i%4]
		fill(grid, x, y, x+random.IntN(size), y+random.IntN(size), []int8{gridmap.Occupied, gridmap.Occupied, gridmap.Unknown}[i%3])
	}
	somewhere := func() (p geom.Vec2) {
		for try := 0; try < 20 && !(oracle{grid}).clear(p.X, p.Y, radius); try++ {
			p = xy(random.Float64()*float64(grid.Width)*0.05, random.Float64()*float64(grid.Height)*0.05)
		}
		return p
	}
	request := Request{Terrain: NewTerrain(grid, Rules{Radius: radius}), Start: somewhere(), Goal: somewhere()}
	request.Path = []geom.Vec2{request.Start.Add(xy(random.NormFloat64(), random.NormFloat64()).Scale(0.08))}
	for range random.IntN(3) {
		request.Path = append(request.Path, somewhere())
	}
	request.Path = append(request.Path, request.Goal.Add(xy(random.NormFloat64(), random.NormFloat64()).Scale(0.08)))
	return request
}

func TestSeededMapsAreNeverUnsafeAndNeverHaltWithACellToSpare(t *testing.T) {
	judge, counts := stockJudge(t), map[Outcome]int{}
	for seed := range uint64(*seededMaps) {
		request := seededRequest(t, rand.New(rand.NewPCG(seed, 8)))
		var result Result
		judge.Rule(&request, nil, &result)
		counts[result.Outcome]++
		if result.Outcome != Halted {
			requireSound(t, &request, &result)
			continue
		}
		require.True(t, result.Recovery.Violates(NoSafePath), "seed %d: a recovery failed its own check", seed)
		require.False(t, oracle{request.Terrain.grid}.connected(request.Start, request.Goal, request.Terrain.rules.Radius+0.05), "seed %d", seed)
	}
	t.Log(counts)
	for _, outcome := range []Outcome{Forwarded, Recovered, Halted} {
		assert.Greater(t, counts[outcome], *seededMaps/20, outcome)
	}
}

func TestADoorwayWithACellToSpareIsFound(t *testing.T) {
	for cells, want := range map[int]Outcome{7: Recovered, 5: Recovered, 4: Halted} {
		grid := emptyGrid(t, 100, 100)
		fill(grid, 50, 0, 51, 99, gridmap.Occupied)
		fill(grid, 50, 70, 51, 70+cells-1, gridmap.Free)
		request := Request{Terrain: NewTerrain(grid, Rules{Radius: publishedRadius}), Start: xy(1, 1), Goal: xy(4, 1)}
		request.Path = []geom.Vec2{request.Start, request.Goal}
		assert.Equal(t, want, rule(t, request).Outcome, "%d cells", cells)
		assert.Equal(t, cells == 7, oracle{grid}.connected(request.Start, request.Goal, publishedRadius+0.05), "%d cells", cells)
	}
}

func TestEachFaultIsNamedAndItsTwinForwarded(t *testing.T) {
	grid := emptyGrid(t, 240, 180)
	fill(grid, 100, 100, 100, 100, gridmap.Occupied)
	fill(grid, 40, 40, 44, 44, gridmap.Unknown)
	fill(grid, 200, 20, 200, 60, gridmap.Occupied)
	pit, err := geom.Polygon([]geom.Vec2{xy(7, 7), xy(8, 7), xy(7, 8)})
	require.NoError(t, err)
	mask, err := gridmap.New(1, 1, 0.3, geom.NewPose2(2, 7, 0.5))
	require.NoError(t, err)
	mask.Cells[0] = gridmap.Occupied
	terrain := NewTerrain(grid, Rules{Radius: publishedRadius, KeepOut: []KeepOut{{Name: "pit", Outline: pit}, {Name: "mask", Mask: mask}}})
	for name, c := range map[string]struct {
		start, goal geom.Vec2
		path        []geom.Vec2
		violation   string
	}{
		"a corner grazed by 0.35 mm": {xy(4.85, 5.002), xy(5.002, 4.85), nil, HitsObstacle},
		"a corner missed by 0.35 mm": {xy(4.849, 5.002), xy(5.002, 4.849), nil, ""},
		"one long step":              {xy(1, 1), xy(9, 1), nil, ""},
		"unknown space":              {xy(1, 2.1), xy(3, 2.1), nil, CrossesUnknown},
		"through a polygon":          {xy(6, 7.5), xy(9, 7.5), nil, EntersZone},
		"past its slanted side":      {xy(8.3, 7), xy(7, 8.3), nil, ""},
		"through a turned mask":      {xy(1, 7.2), xy(3, 7.2), nil, EntersZone},
		"past the mask":              {xy(1, 7.6), xy(3, 7.6), nil, ""},
		"over the edge":              {xy(1, 1), xy(2, 1), []geom.Vec2{xy(1, 1), xy(1, 0.1), xy(2, 1)}, LeavesMap},
		"far over the edge":          {xy(1, 1), xy(2, 1), []geom.Vec2{xy(1, 1), xy(1e150, 1), xy(2, 1)}, LeavesMap},
		"only the goal":              {xy(1, 1), xy(2, 1), []geom.Vec2{xy(2, 1)}, "route_starts_at_robot"},
		"already there":              {xy(1, 1), xy(1, 1), []geom.Vec2{xy(1, 1)}, ""},
		"stops short":                {xy(1, 1), xy(2, 1), []geom.Vec2{xy(1, 1), xy(1.7, 1)}, "route_ends_at_goal"},
		"starts across a wall":       {xy(9.89, 2), xy(11, 2), []geom.Vec2{xy(10.16, 2), xy(11, 2)}, HitsObstacle},
		"ends across a wall":         {xy(9, 2), xy(10.16, 2), []geom.Vec2{xy(9, 2), xy(9.89, 2)}, GoalHidden},
		"no waypoints":               {xy(1, 1), xy(2, 1), []geom.Vec2{}, Malformed},
		"not a number":               {xy(1, 1), xy(2, 1), []geom.Vec2{xy(1, 1), xy(math.NaN(), 1), xy(2, 1)}, Malformed},
	} {
		t.Run(name, func(t *testing.T) {
			request := Request{Terrain: terrain, Start: c.start, Goal: c.goal, Path: c.path}
			if c.path == nil {
				request.Path = []geom.Vec2{c.start, c.goal}
			}
			result := rule(t, request)
			if c.violation == "" {
				assert.Equal(t, Forwarded, result.Outcome, result.Proposal.Reason())
				assert.Equal(t, request.Path, result.Path)
				return
			}
			assert.Contains(t, result.Proposal.Packet().Violations, c.violation)
			require.Equal(t, Recovered, result.Outcome, result.Final().Reason())
			requireSound(t, &request, result)
			for _, p := range result.Path {
				assert.Greater(t, pit.Distance(p), publishedRadius)
			}
		})
	}
}

func TestATurnedMapIsReadInItsOwnAxes(t *testing.T) {
	grid := emptyGrid(t, 100, 40)
	grid.Origin = geom.NewPose2(0, 0, math.Pi/2)
	fill(grid, 50, 0, 50, 25, gridmap.Occupied) // a wall along y = 2.5, from x = 0 to -1.3
	terrain := NewTerrain(grid, Rules{Radius: 0.1})
	for x, want := range map[float64]Outcome{-0.5: Recovered, -1.7: Forwarded, 0.5: Halted} {
		assert.Equal(t, want, rule(t, Request{Terrain: terrain, Start: xy(x, 1), Goal: xy(x, 4), Path: []geom.Vec2{xy(x, 1), xy(x, 4)}}).Outcome)
	}
}

func TestRecoveryKeepsItsDistanceWhereThereIsRoom(t *testing.T) {
	grid := emptyGrid(t, 100, 100)
	fill(grid, 40, 30, 60, 70, gridmap.Occupied)
	terrain := NewTerrain(grid, Rules{Radius: 0.1})
	path, err := terrain.Recover(xy(1, 2.5), xy(4, 2.5), LiveEffort)
	require.NoError(t, err)
	assert.True(t, oracle{grid}.safe(path, 0.24))
	assert.Less(t, Length(path), 4.9)

	_, err = terrain.Recover(xy(1, 2.5), xy(4, 2.5), 10)
	assert.ErrorIs(t, err, errTooGreat)
}

func TestACheckDoesNotAllocate(t *testing.T) {
	grid := emptyGrid(t, 100, 100)
	fill(grid, 50, 50, 50, 50, gridmap.Occupied)
	judge, decision := stockJudge(t), new(gate.Decision)
	request := &Request{Terrain: NewTerrain(grid, Rules{Radius: 0.1}), Start: xy(1, 1), Goal: xy(4, 4), Path: []geom.Vec2{xy(1, 1), xy(4, 4)}}
	assert.Zero(t, testing.AllocsPerRun(10, func() { judge.Check(request, nil, decision) }))
}
