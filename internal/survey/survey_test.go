package survey

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
	"motionshield/internal/shareddata"
)

type box [4]float64 // x0, y0, x1, y1

// floor is 12 m square and solid but for the rooms, less the things standing in them. The plan is turned about its middle.
func floor(t *testing.T, turn float64, rooms []box, things ...box) *gridmap.Grid {
	grid, err := gridmap.New(240, 240, 0.05, geom.Origin2())
	require.NoError(t, err)
	within := func(p geom.Vec2, boxes []box) bool {
		for _, b := range boxes {
			if p.X > b[0] && p.Y > b[1] && p.X < b[2] && p.Y < b[3] {
				return true
			}
		}
		return false
	}
	middle := geom.Vec2{X: 6, Y: 6}
	for i := range grid.Cells {
		p := grid.Centre(i%240, i/240).Sub(middle).Rotate(geom.Unit(turn)).Add(middle)
		if !within(p, rooms) || within(p, things) {
			grid.Cells[i] = gridmap.Occupied
		}
	}
	return grid
}

func scan(t *testing.T, grid *gridmap.Grid, route ...geom.Vec2) map[string][]Finding {
	findings, err := Scan(grid, Options{Radius: 0.1, Narrow: 1.5, Sight: 4, Route: route})
	require.NoError(t, err)
	byKind := map[string][]Finding{}
	for _, f := range findings {
		byKind[f.Kind] = append(byKind[f.Kind], f)
	}
	return byKind
}

func TestFloorPlansAtAnyAngle(t *testing.T) {
	across, up := box{1, 5.2, 11, 6.8}, box{5.2, 1, 6.8, 11}
	for name, c := range map[string]struct {
		rooms, things          []box
		pinches, corners, ways int
	}{
		"an empty room":                {rooms: []box{{2.5, 2.5, 9.5, 9.5}}},
		"a straight corridor":          {rooms: []box{{1, 5, 11, 7}}},
		"a corridor with a recess":     {rooms: []box{{1, 5, 11, 7}, {5, 6, 6.8, 7.3}}},
		"a bend is not a junction":     {rooms: []box{{1, 5.1, 6.9, 6.9}, {5.1, 1, 6.9, 6.9}}, corners: 1},
		"a T":                          {rooms: []box{across, {5.2, 1, 6.8, 6}}, corners: 2, ways: 3},
		"a crossroads is one junction": {rooms: []box{across, up}, corners: 4, ways: 4},
		"two doors in one corridor": {
			rooms: []box{{1, 5, 11, 7}}, pinches: 2,
			things: []box{{4, 4, 4.1, 5.6}, {4, 6.4, 4.1, 8}, {8, 4, 8.1, 5.6}, {8, 6.4, 8.1, 8}},
		},
	} {
		for _, turn := range []float64{0, 0.3, math.Pi / 4} {
			found := scan(t, floor(t, turn, c.rooms, c.things...))
			ways := 0
			for _, junction := range found[Junction] {
				ways += junction.Ways
			}
			assert.Equal(t, [3]int{c.pinches, c.corners, c.ways}, [3]int{len(found[Pinch]), len(found[BlindCorner]), ways},
				"%s, turned %.2f: %v", name, turn, found)
		}
	}
}

func TestAPinchOneCellLongIsFoundWhereverItStands(t *testing.T) {
	for x := 5.0; x < 5.5; x += 0.05 {
		grid := floor(t, 0, []box{{1, 5, 11, 7}}, box{x, 4, x + 0.05, 5.7}, box{x, 6.3, x + 0.05, 8})
		for _, route := range [][]geom.Vec2{nil, {{X: 2, Y: 5.85}, {X: 10, Y: 5.85}}} {
			pinches := scan(t, grid, route...)[Pinch]
			require.Len(t, pinches, 1)
			assert.InDelta(t, 0.6, pinches[0].Width, 1e-9)
			assert.InDelta(t, x+0.025, pinches[0].Position[0], 0.051)
			assert.InDelta(t, 6, pinches[0].Position[1], 1e-9)
		}
	}
}

func TestAThinPostHidesNobody(t *testing.T) {
	room := []box{{3.5, 3.5, 8.5, 8.5}}
	assert.Empty(t, scan(t, floor(t, 0, room, box{5.9, 5.9, 6.1, 6.1}))[BlindCorner])
	assert.NotEmpty(t, scan(t, floor(t, 0, room, box{5.5, 5.5, 6.5, 6.5}))[BlindCorner])
}

func TestPostsInALineOfSightAreNoScreenButASlattedFenceIs(t *testing.T) {
	room := []box{{3.5, 3.5, 8.5, 8.5}}
	slats := func(depth, pitch float64) (boxes []box) {
		for i := range 4 {
			x, y := 5.1+depth*float64(i), 5.5+pitch*float64(i)
			boxes = append(boxes, box{x, y, x + 0.2, y + 0.2})
		}
		return boxes
	}
	assert.Empty(t, scan(t, floor(t, 0, room, slats(0.55, 0.2)...))[BlindCorner])
	assert.NotEmpty(t, scan(t, floor(t, 0, room, slats(0, 0.25)...))[BlindCorner])
}

func TestARouteReportsOnlyWhatItPasses(t *testing.T) {
	grid := floor(t, 0, []box{{0.2, 5.2, 11.8, 6.8}, {8.2, 1, 9.8, 6}})
	assert.Empty(t, scan(t, grid, geom.Vec2{X: 1, Y: 6}, geom.Vec2{X: 3, Y: 6}))
	passing := scan(t, grid, geom.Vec2{X: 1, Y: 6}, geom.Vec2{X: 11, Y: 6})
	assert.Len(t, passing[Junction], 1)
	assert.Len(t, passing[BlindCorner], 2)

	_, err := Scan(grid, Options{Route: []geom.Vec2{{X: 1, Y: 6}, {X: 13, Y: 6}}})
	assert.ErrorContains(t, err, "waypoint 1")
	_, err = Scan(grid, Options{Route: slices.Repeat([]geom.Vec2{{X: 1, Y: 6}, {X: 11, Y: 6}}, 1000)})
	assert.ErrorContains(t, err, "cells long")
}

func BenchmarkScanOfASpeckledHall(b *testing.B) {
	grid, err := gridmap.New(4000, 1000, 0.05, geom.Origin2())
	require.NoError(b, err)
	random := rand.New(rand.NewPCG(1, 0))
	for range 8000 {
		grid.Cells[random.IntN(len(grid.Cells))] = gridmap.Occupied
	}
	for b.Loop() {
		_, err = Scan(grid, Options{Radius: 0.1, Narrow: 1.5, Sight: 4})
	}
	require.NoError(b, err)
}

func BenchmarkScan(b *testing.B) {
	for _, name := range []string{"depot", "warehouse"} {
		b.Run(name, func(b *testing.B) {
			grid, err := gridmap.Load(shareddata.Path(b, "ros", "maps", name+".yaml"))
			require.NoError(b, err)
			for b.Loop() {
				_, err = Scan(grid, Options{Radius: 0.1, Narrow: 1.5, Sight: 4})
			}
			require.NoError(b, err)
		})
	}
}
