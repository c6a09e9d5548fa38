package arm_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/armsim"
	"motionshield/internal/geom"
	"motionshield/pkg/msgs"
)

func (r *rig) markers() map[string][]msgs.Point {
	drawn := map[string][]msgs.Point{}
	for _, marker := range r.Core.Markers(r.Now()).Markers {
		require.Equal(r.t, "base_link", marker.Header.FrameID)
		drawn[marker.Ns] = marker.Points
	}
	return drawn
}

func TestMarkersShowTheCellThePathAndWhatLimitsIt(t *testing.T) {
	r := start(t)
	r.People = []msgs.Detection3D{armsim.Person(0, 4)}
	r.settle()
	drawn := r.markers()
	assert.Empty(t, drawn["arm/tool_path"])
	assert.InDelta(t, 4, drawn["arm/people"][0].Y, 1e-9)
	require.Len(t, drawn["arm/restricted"], 2*12)
	assert.InDelta(t, 0, geom.Vec3(drawn["arm/restricted"][0]).Sub(geom.Vec3{X: -0.8, Y: -0.2}).Len(), 1e-9)

	goal := r.swing()
	r.Run(seconds(1.6))
	drawn = r.markers()
	path := drawn["arm/tool_path"]
	assert.InDelta(t, 0, geom.Vec3(path[0]).Sub(r.tool()).Len(), 0.06)
	assert.InDelta(t, 0, geom.Vec3(path[len(path)-1]).Sub(onSwing(math.Pi/2)).Len(), 1e-6)
	assert.Empty(t, drawn["arm/limiting_point"])
	r.succeeds(goal)

	r.refused(r.move(pose(pan, 2.9), 3), "restricted_zone_intersection")
	drawn = r.markers()
	assert.Less(t, drawn["arm/limiting_point"][0].X, -0.35)
	assert.NotEmpty(t, drawn["arm/limiting_posture"])
}
