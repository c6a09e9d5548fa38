package gridmap

import (
	"testing"

	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
)

func FuzzDescription(f *testing.F) {
	const image = "image: m.img\n"
	f.Add(edited(image, ""))
	f.Add(edited(image, "mode: scale\n"))
	f.Fuzz(func(t *testing.T, rest string) {
		grid, err := load(t, image+rest, samplePGM) // a key cannot repeat, so no other file is read
		if err != nil {
			require.ErrorContains(t, err, "m.yaml")
			return
		}
		require.True(t, grid.Resolution > 0 && geom.Finite(grid.Resolution) && grid.Origin.At.Finite())
		for _, cell := range grid.Cells {
			require.True(t, cell >= Unknown && cell <= Occupied)
		}
	})
}
