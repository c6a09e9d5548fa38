package route

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
	"motionshield/internal/shareddata"
	"motionshield/pkg/gate"
)

// publishedRadius is that of llm-nav-shield's robot.
const publishedRadius = 0.105

func readShared(tb testing.TB, name string) []byte {
	data, err := os.ReadFile(shareddata.Path(tb, "plans", name))
	require.NoError(tb, err)
	return data
}

// costmap reads that project's raw maps, whose first row is y = 0.
func costmap(tb testing.TB, name string) *gridmap.Grid {
	grid, data := emptyGrid(tb, 240, 180), readShared(tb, name)
	for i, cost := range data[len(data)-len(grid.Cells):] {
		grid.Cells[i] = map[byte]int8{254: gridmap.Occupied, 255: gridmap.Unknown}[cost]
	}
	return grid
}

// modelRoutes pairs the routes that qwen2.5-7B wrote with their maps.
func modelRoutes(tb testing.TB, maps string, count int) (requests []Request) {
	for i, record := range strings.Split(string(readShared(tb, "proposals/qwen2.5-7b-instruct.txt")), "scenario ")[1:][:count] {
		var numbers []float64
		for _, word := range strings.Fields(record) {
			if number, err := strconv.ParseFloat(word, 64); err == nil {
				numbers = append(numbers, number)
			}
		}
		request := Request{
			Terrain: NewTerrain(costmap(tb, fmt.Sprintf(maps, i)), Rules{Radius: publishedRadius}),
			Start:   xy(numbers[2], numbers[3]), Goal: xy(numbers[4], numbers[5]),
		}
		for pair := range slices.Chunk(numbers[7:], 2) {
			request.Path = append(request.Path, xy(pair[0], pair[1]))
		}
		require.Len(tb, request.Path, int(numbers[6]))
		requests = append(requests, request)
	}
	return requests
}

func TestModelWrittenRoutesEndForwardedOrRecovered(t *testing.T) {
	published, err := csv.NewReader(strings.NewReader(string(readShared(t, "expected/llm_eval_qwen2.5-7b-instruct.csv")))).ReadAll()
	require.NoError(t, err)
	var forwarded, clearButSparse []int
	for i, request := range modelRoutes(t, "scenarios/scenario_%02d.pgm", 40) {
		result, truth := rule(t, request), oracle{request.Terrain.grid}
		require.NotEqual(t, Halted, result.Outcome, "route %d", i)
		requireSound(t, &request, result)
		if result.Outcome == Forwarded {
			forwarded = append(forwarded, i)
		}
		_, _, touches := (&walker{Terrain: request.Terrain, effort: UnlimitedEffort}).sweep(request.Path)
		require.Equal(t, !truth.safe(request.Path, publishedRadius), touches, "route %d", i)
		if row := published[i+1]; touches == (row[4] == "1") {
			require.Equal(t, "discontinuity", row[5], "route %d differs for another cause than its spacing", i)
			clearButSparse = append(clearButSparse, i)
		}
	}
	// Five routes were published as unsafe only for a step over 0.5 m. They touch nothing, and four reach the goal.
	assert.Equal(t, []int{3, 5, 14, 18, 29}, clearButSparse)
	assert.Equal(t, []int{3, 5, 18, 20, 29, 38}, forwarded)
}

func TestSealedGoalsHalt(t *testing.T) {
	for i, request := range modelRoutes(t, "sealed/sealed_%02d.pgm", 10) {
		for _, request.Path = range [][]geom.Vec2{request.Path, {request.Goal}} {
			result := rule(t, request)
			assert.Equal(t, Halted, result.Outcome, "map %d", i)
			assert.Nil(t, result.Path)
			assert.True(t, result.Final().Violates(NoSafePath))
		}
	}
}

// reportMedian times each request on its own, so that the median is over routes.
func reportMedian(b *testing.B, requests []Request, work func(*Request)) {
	const repeats = 10
	var times []time.Duration
	for i := 0; b.Loop(); i++ {
		began := time.Now()
		for range repeats {
			work(&requests[i%len(requests)])
		}
		times = append(times, time.Since(began)/repeats)
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(times[len(times)/2])/1000, "p50-µs")
	b.ReportMetric(float64(times[len(times)*95/100])/1000, "p95-µs")
}

func BenchmarkModelRoutes(b *testing.B) {
	requests, judge := modelRoutes(b, "scenarios/scenario_%02d.pgm", 40), stockJudge(b)
	var decision gate.Decision
	var result Result
	b.Run("check", func(b *testing.B) {
		reportMedian(b, requests, func(r *Request) { judge.Check(r, nil, &decision) })
	})
	b.Run("check and recovery", func(b *testing.B) {
		reportMedian(b, requests, func(r *Request) { judge.Rule(r, nil, &result) })
	})
	b.Run("new map, check and recovery", func(b *testing.B) {
		reportMedian(b, requests, func(r *Request) {
			r.Terrain = NewTerrain(r.Terrain.grid, r.Terrain.rules)
			judge.Rule(r, nil, &result)
		})
	})
}

func BenchmarkNav2Maps(b *testing.B) {
	for _, c := range []struct {
		name, file  string
		start, goal geom.Vec2
		want        Outcome
	}{
		{"depot", "depot", xy(1, 14), xy(29, 1), Recovered},
		{"depot, goal in a cage", "depot", xy(1, 14), xy(21.2, 3.2), Halted},
		{"warehouse", "warehouse", xy(-13, -23), xy(-8, 22), Recovered},
		{"warehouse, goal in a cage", "warehouse", xy(-13, -23), xy(3, 3), Halted},
	} {
		grid, err := gridmap.Load(shareddata.Path(b, "ros", "maps", c.file+".yaml"))
		require.NoError(b, err)
		if x, y := grid.Cell(c.goal); c.want == Halted {
			fill(grid, x-10, y-10, x+10, y+10, gridmap.Occupied)
			fill(grid, x-9, y-9, x+9, y+9, gridmap.Free)
		}
		rules, judge := Rules{Radius: 0.22}, stockJudge(b)
		request := Request{Terrain: NewTerrain(grid, rules), Start: c.start, Goal: c.goal, Path: []geom.Vec2{c.start, c.goal}}
		b.Run(c.name, func(b *testing.B) {
			var result Result
			for b.Loop() {
				judge.Rule(&request, nil, &result)
			}
			require.Equal(b, c.want, result.Outcome)
			require.NotContains(b, result.Final().Reason(), "limit")
		})
		if c.want == Recovered {
			b.Run(c.name+", preparing the map", func(b *testing.B) {
				for b.Loop() {
					NewTerrain(grid, rules)
				}
			})
		}
	}
}
