package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"motionshield/internal/arm"
	"motionshield/internal/drive"
	"motionshield/internal/geom"
	"motionshield/internal/replay"
	"motionshield/internal/solid"
)

func TestAnArmIsDrawnFromAboveAndFromTheSideOfItsLimit(t *testing.T) {
	left := geom.Vec3{Y: 0.66, Z: 0.4}
	scene := &arm.Scene{Reach: 1.2, Limit: []geom.Vec3{left}, Body: []solid.Capsule{{B: left, Radius: 0.05}}}
	views := drawArm(scene)
	require.Equal(t, map[int]string{10: "M150 120L90 120"}, views[0].Bodies[1].Strokes)
	require.Equal(t, map[int]string{13: "M150 170L232 120"}, views[1].Bodies[1].Strokes)

	var page strings.Builder
	require.NoError(t, HTML(&page, "arm", &replay.Result{Seconds: 1, Interventions: []*replay.Intervention{{Scene: &drive.Scene{}, Arm: scene}}}))
	require.Contains(t, page.String(), `<path class="limit" d="M90 120`)
	require.Contains(t, page.String(), "arm at the limit")
	require.NotRegexp(t, `NaN|ZgotmplZ|way to a stop`, page.String())
}
