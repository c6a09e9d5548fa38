package core_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/shareddata"
	"motionshield/pkg/msgs"
)

// The square from x = 11 to 12 of the map, which is 1 to 2 in odometry.
const square = "polygon: [[11, -0.5], [12, -0.5], [12, 0.5], [11, 0.5]]"

// squareMask is the same square as a Nav2 mask.
func squareMask(t *testing.T, mode string, pixel byte) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "m.pgm"), append([]byte("P5 10 10 255\n"), slices.Repeat([]byte{pixel}, 100)...), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "m.yaml"),
		[]byte("{image: m.pgm, resolution: 0.1, origin: [11, -0.5, 0], negate: 0, free_thresh: 0, occupied_thresh: 0.99, mode: "+mode+"}"), 0o600))
	return "mask: " + filepath.Join(dir, "m.yaml")
}

func withZone(t *testing.T, zone string) *rig {
	r := newRig(t, "", "zones: [{name: bay, "+zone+"}]", "max_speed: 0.22", "max_speed: 0.5")
	r.mount("map", "odom", msgs.Vector3{X: 10}, msgs.Yaw(0))
	return r
}

// drive holds a command and moves the base by what is sent, 0.1 s late and within its braking rate.
func (r *rig) drive(steps int, speed float64, watch func()) {
	for range steps {
		v := &r.measured.Linear.X
		r.x, r.y = r.x+0.1**v*math.Cos(r.yaw), r.y+0.1**v*math.Sin(r.yaw)
		watch()
		*v += max(-0.08, min(0.08, r.out.Linear.X-*v))
		r.run(100*ms, speed, 0)
	}
}

func TestKeepOutHoldsTheWholeFootprint(t *testing.T) {
	for name, shape := range map[string]string{"polygon": square, "mask": squareMask(t, "trinary", 0)} {
		t.Run(name, func(t *testing.T) {
			r := withZone(t, "type: keep_out, "+shape)
			r.y = 0.55 // the centre would pass outside; a wheel would not
			r.drive(80, 0.5, func() { require.Less(t, r.x+0.038, 1.0) })
			r.requireStopped("keep_out_zone")
			assert.Greater(t, r.x, 0.9)
			assert.Equal(t, "bay", r.decision.Packet().Counterexample.Zone)

			r = withZone(t, "type: keep_out, "+shape)
			r.y = 0.62
			r.drive(80, 0.5, func() {})
			assert.Greater(t, r.x, 3.0)
		})
	}
}

func TestBaseInAKeepOutZoneMayOnlyLeave(t *testing.T) {
	for _, x := range []float64{0.98, 1, 1.2} {
		r := withZone(t, "type: keep_out, "+square)
		r.x = x
		r.settled(0.5, 0)
		r.requireStopped("keep_out_zone")
		r.settled(0, 1)
		assert.Positive(t, r.out.Angular.Z)
		r.drive(80, -0.5, func() {
			if r.x > 0.97 {
				require.GreaterOrEqual(t, r.out.Linear.X, -0.05-1e-9)
			}
		})
		assert.Less(t, r.x, 0.5)
	}
}

func TestSpeedLimitIsReachedByTheBoundary(t *testing.T) {
	for zone, limit := range map[string]float64{
		"type: speed, max_speed: 0.1, " + square: 0.1,
		"type: shared, " + square:                0.25,
		"type: speed, mask_base: 100, mask_multiplier: -1, mask_percent: true, " + squareMask(t, "raw", 80): 0.1,
	} {
		r, before, inside := withZone(t, zone), 0.0, 0.0
		r.drive(200, 0.5, func() {
			if v := r.measured.Linear.X; r.x+0.038 > 1 && r.x-0.102 < 2 {
				inside = max(inside, v)
			} else if r.x < 1 {
				before = max(before, v)
			}
		})
		assert.InDelta(t, limit, inside, 1e-9, zone)
		assert.Equal(t, 0.5, before, zone)
		assert.Equal(t, 0.5, r.out.Linear.X, zone)
		assert.Contains(t, r.limits, percent(100*limit/0.5), zone)
	}
}

func TestZonesNeedTheMapFrame(t *testing.T) {
	r := newRig(t, "", "zones: [{name: bay, type: keep_out, "+square+"}]")
	r.ask(0.2, 0)
	r.requireStopped("transform_missing")
}

func TestNav2MasksLoad(t *testing.T) {
	maps := shareddata.Path(t, "ros", "maps")
	r := withZone(t, "type: keep_out, mask: "+filepath.Join(maps, "warehouse_keepout.yaml")+"}, {name: slow, type: speed, "+
		"mask_base: 100, mask_multiplier: -1, mask_percent: true, mask: "+filepath.Join(maps, "depot_speed.yaml"))
	var limits []float64
	for _, z := range r.core.World().Zones[1:] {
		limits = append(limits, z.MaxSpeed)
	}
	assert.Subset(t, limits, []float64{0.25, 0.375}, "pixels 127 and 191 are 50% and 25% dark")
}

func TestRobotFixedZones(t *testing.T) {
	const box = "polygon: [[0, -0.3], [0.6, -0.3], [0.6, 0.3], [0, 0.3]]"
	for zone, want := range map[string]*msgs.Twist{
		"type: stop, " + box:                                       twist(0, 0),
		"type: stop, min_points: 20, " + box:                       twist(0.2, 0.4),
		"type: slow, ratio: 0.5, radius: 0.6":                      twist(0.1, 0.2),
		"type: limit, max_speed: 0.15, max_turn_rate: 0.1, " + box: twist(0.05, 0.1),
	} {
		r := withZone(t, zone)
		require.Equal(t, 0.2, r.settled(0.2, 0.4))
		r.ranges = ahead(0.05, 0.55)
		r.settled(0.2, 0.4)
		assert.Equal(t, *want, r.out, zone)
		assert.Negative(t, r.settled(-0.2, 0), zone)
	}
}

func TestAJumpOfTheLocaliserDecidesAgainAtOnce(t *testing.T) {
	r := withZone(t, "type: keep_out, "+square)
	require.Equal(t, 0.2, r.settled(0.2, 0))
	r.mount("map", "odom", msgs.Vector3{X: 10.1}, msgs.Yaw(0))
	assert.Equal(t, 0.2, r.out.Linear.X)
	r.mount("map", "odom", msgs.Vector3{X: 10.95}, msgs.Yaw(0))
	r.requireStopped("keep_out_zone")
}

func TestBaseMayLeaveWhereASpeedMaskAllowsNoSpeed(t *testing.T) {
	r := withZone(t, "type: speed, mask_base: 100, mask_multiplier: -1, mask_percent: true, "+squareMask(t, "raw", 100))
	r.drive(80, 0.5, func() { require.Less(t, r.x+0.038, 1.0) })
	r.mount("map", "odom", msgs.Vector3{X: 10.05}, msgs.Yaw(0))
	assert.Zero(t, r.settled(0.5, 0))
	r.drive(40, -0.5, func() {})
	assert.Less(t, r.x, 0.5, r.why())
}

func TestALongBaseBacksItsNoseOutOfAKeepOutZone(t *testing.T) {
	for _, yaw := range []float64{0, -0.15} {
		// The zone runs along the left, nearer to the axle than where it crosses ahead.
		r := newRig(t, "", "zones: [{name: bay, type: keep_out, polygon: [[-2, 0.25], [0.55, 0.25], [0.55, -1], [2, -1], [2, 1], [-2, 1]]}]",
			"[[0.038, 0.089]", "[[0.6, 0.089]", "[0.038, -0.089]]", "[0.6, -0.089]]")
		r.mount("map", "odom", msgs.Vector3{}, msgs.Yaw(0))
		r.yaw = yaw
		r.settled(0.2, 0)
		r.requireStopped("keep_out_zone")
		assert.Negative(t, r.settled(-0.2, 0), r.why())
	}
}
