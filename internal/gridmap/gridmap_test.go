package gridmap

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/shareddata"
	"motionshield/internal/testfile"
	"motionshield/pkg/msgs"
)

const (
	sampleYAML = "image: m.img\nresolution: 0.5\norigin: [1, 2, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
	samplePGM  = "P5\n# saved\n2 2\n255\n\x00\xfe\xcd\x64" // top row black, white; bottom row 205, 100
)

func load(t *testing.T, yaml, picture string) (*Grid, error) {
	t.Helper()
	return Load(filepath.Join(testfile.Folder(t, map[string]string{"m.yaml": yaml, "m.img": picture}), "m.yaml"))
}

func edited(from, to string) string { return strings.Replace(sampleYAML, from, to, 1) }

func samplePNG(t testing.TB) string {
	picture := image.NewNRGBA(image.Rect(0, 0, 2, 2))
	picture.Set(0, 0, color.Black)
	picture.Set(1, 0, color.White)
	picture.Set(0, 1, color.NRGBA{255, 255, 255, 200})
	picture.Set(1, 1, color.NRGBA{255, 0, 0, 255})
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, picture))
	return file.String()
}

func TestLoadReadsAsMapServerDoes(t *testing.T) {
	trinary := []int8{-1, -1, 100, 0}
	for name, c := range map[string]struct {
		yaml, picture string
		want          []int8
	}{
		"trinary, bottom row first": {sampleYAML, samplePGM, trinary},
		"grey 205 free at 0.25":     {edited("0.196", "0.25"), samplePGM, []int8{0, -1, 100, 0}},
		"negated by a boolean":      {edited("negate: 0", "negate: true"), samplePGM, []int8{100, -1, 0, 100}},
		"negated by 1.0":            {edited("negate: 0", "negate: 1.0"), samplePGM, []int8{100, -1, 0, 100}},
		"scale":                     {sampleYAML + "mode: Scale\n", samplePGM, []int8{0, 91, 100, 0}},
		"raw":                       {sampleYAML + "mode: raw\n", samplePGM, []int8{-1, 100, 0, -1}},
		"BOM and CRLF":              {"\ufeff" + strings.ReplaceAll(sampleYAML, "\n", "\r\n"), samplePGM, trinary},
		"CRLF in the PGM header":    {sampleYAML, strings.ReplaceAll(samplePGM, "\n", "\r\n"), trinary},
		"plain PGM":                 {sampleYAML, "P2 2 2 15\n0 15\n12 6\n", trinary},
		"16-bit PGM":                {sampleYAML, "P5 2 2 65535\n\x00\x00\xff\xff\xcd\xcd\x64\x64", trinary},
		"colour PNG with alpha":     {sampleYAML, samplePNG(t), []int8{-1, 100, 100, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			grid, err := load(t, c.yaml, c.picture)
			require.NoError(t, err)
			assert.Equal(t, c.want, grid.Cells)
		})
	}
}

func TestLoadNamesTheFault(t *testing.T) {
	for want, c := range map[string][2]string{
		"line 2: resolution":       {edited("0.5", "0"), samplePGM},
		"line 3: origin":           {edited("[1, 2, 0]", "[1, .nan, 0]"), samplePGM},
		"line 4: negate":           {edited("negate: 0", "negate: [2]"), samplePGM},
		"line 5: occupied_thresh":  {edited("0.65", "65"), samplePGM},
		"free_thresh: must be":     {edited("free_thresh: 0.196\n", ""), samplePGM},
		`unknown key "resolutoin"`: {edited("resolution", "resolutoin"), samplePGM},
		"line 7: mode":             {sampleYAML + "mode: binary\n", samplePGM},
		"no such file":             {edited("m.img", "gone.pgm"), samplePGM},
		"cut short":                {sampleYAML, samplePGM[:len(samplePGM)-1]},
		"not 99999 by 99999":       {sampleYAML, "P5 99999 99999 255\n"},
		"is a picture":             {samplePGM, samplePGM},
		"not a readable":           {sampleYAML, "hello"},
	} {
		_, err := load(t, c[0], c[1])
		assert.ErrorContains(t, err, want)
	}
}

func TestNav2MapsHoldThePublishedPixelCounts(t *testing.T) {
	for name, want := range map[string]map[int8]int{
		"turtlebot3_world": {-1: 138683, 0: 7903, 100: 870},
		"depot":            {0: 170587 + 8894, 100: 5947},
		"depot_speed":      {0: 123746, 50: 28702, 25: 25017},
	} {
		grid, err := Load(shareddata.Path(t, "ros", "maps", name+".yaml"))
		require.NoError(t, err)
		counts := map[int8]int{}
		for _, cell := range grid.Cells {
			counts[cell]++
		}
		for value, count := range want {
			assert.Equal(t, count, counts[value], "%s, value %d", name, value)
		}
	}
}

func TestATurnedGridSurvivesItsMessage(t *testing.T) {
	grid, err := New(4, 2, 0.5, geom.NewPose2(1, 2, math.Pi/2))
	require.NoError(t, err)
	grid.Cells[1*4+3], grid.Cells[0] = Occupied, 101
	got, err := FromOccupancyGrid(grid.OccupancyGrid("map"))
	require.NoError(t, err)
	assert.Equal(t, Occupied, got.At(got.Cell(geom.Vec2{X: 0.3, Y: 3.8})))
	assert.Equal(t, Free, got.At(got.Cell(geom.Vec2{X: 0.8, Y: 3.8})))
	assert.Equal(t, Unknown, got.At(0, 0))
	assert.Equal(t, Unknown, got.At(got.Cell(geom.Vec2{X: math.NaN()})))
	assert.InDelta(t, 0, got.Centre(3, 1).Sub(geom.Vec2{X: 0.25, Y: 3.75}).Len(), 1e-9)
}

func TestMalformedMessagesAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*msgs.OccupancyGrid){
		"holds 3 cells": func(m *msgs.OccupancyGrid) { m.Data = m.Data[:3] },
		"resolution":    func(m *msgs.OccupancyGrid) { m.Info.Resolution = float32(math.NaN()) },
		"turn about z":  func(m *msgs.OccupancyGrid) { m.Info.Origin.Orientation = msgs.Quaternion{X: 1} },
		"not finite":    func(m *msgs.OccupancyGrid) { m.Info.Origin.Position.X = math.Inf(1) },
	} {
		grid, err := New(2, 2, 0.05, geom.Origin2())
		require.NoError(t, err)
		message := grid.OccupancyGrid("map")
		spoil(message)
		_, err = FromOccupancyGrid(message)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzImage(f *testing.F) {
	for _, seed := range []string{samplePGM, "P2 1 1 15 7 ", "P5 1 1 999\n\x01\x01", samplePNG(f)} {
		f.Add([]byte(seed))
	}
	free, occupied := 0.2, 0.6
	f.Fuzz(func(t *testing.T, data []byte) {
		picture, err := decodeImage(data)
		if err != nil {
			return
		}
		grid, err := New(picture.Bounds().Dx(), picture.Bounds().Dy(), 1, geom.Origin2())
		require.NoError(t, err)
		(&description{Mode: "scale", Free: &free, Occupied: &occupied}).fill(grid, picture)
		for _, cell := range grid.Cells {
			require.True(t, cell >= Unknown && cell <= Occupied)
		}
	})
}
