package core_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/pkg/msgs"
)

func TestSafeCommandPassesUnchanged(t *testing.T) {
	for name, reading := range map[string]float64{"walls": 3, "nothing in range": inf} {
		r := newRig(t)
		r.ranges = all(reading)
		r.sense()
		r.ask(0.2, -0.7)
		assert.Equal(t, *twist(0.2, -0.7), r.out, name)
	}
}

func TestWhatABeamSays(t *testing.T) {
	for name, c := range map[string]struct {
		ranges    func(float64) float64
		low, high float64
	}{
		"too close":                {ahead(0.2, -inf), 0, 0},
		"under the minimum range":  {ahead(0.2, 0.05), 0, 0},
		"all NaN":                  {all(math.NaN()), 0, 0},
		"all zero":                 {all(0), 0, 0},
		"all negative":             {all(-1), 0, 0},
		"covered":                  {all(-inf), 0, 0},
		"one beam on a leg":        {ahead(0.001, 0.125), 0.1, 0.13}, // 3.5 cm to spare: 0.19 s at 0.128 m/s, then braking
		"one beam far off":         {ahead(0.001, 0.6), 0.22, 0.22},
		"an ordinary gap of zeros": {ahead(0.03, 0), 0.22, 0.22},
		"a hall that recedes out of range": {func(angle float64) float64 {
			return min(3.45, 1.5/math.Abs(math.Sin(angle))) * float64(min(1, int(math.Abs(angle)/0.44)))
		}, 0.22, 0.22},
		"a wide gap of zeros":      {ahead(1, 0), 0.15, 0.15},
		"a wide gap of NaN":        {ahead(1, math.NaN()), 0.15, 0.15},
		"beyond the maximum range": {ahead(1, 4.5), 0.15, 0.15},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.ranges = c.ranges
			speed := r.settled(0.5, 0)
			assert.GreaterOrEqual(t, speed, c.low-1e-9, r.why())
			assert.LessOrEqual(t, speed, c.high, r.why())
		})
	}
}

func TestASteadyPolicyCapIsNotBlamedOnTheRamp(t *testing.T) {
	r := newRig(t)
	r.ranges = ahead(1, 0)
	r.settled(0.22, 0)
	assert.Equal(t, []string{"unknown_sector_ahead"}, r.decision.Packet().Violations)
	r.ranges = all(3)
	r.sense()
	assert.Equal(t, []string{"ramp_up"}, r.decision.Packet().Violations)
}

func TestAnEngineLimitIsNamedOnlyWhileItIsUnderThePolicysCap(t *testing.T) {
	for distance, want := range map[float64][]string{0.14: {"unknown_sector_ahead"}, 0.125: {"stopping_distance", "unknown_sector_ahead"}} {
		r := newRig(t)
		r.ranges = func(angle float64) float64 {
			if math.Abs(angle) <= 0.1 {
				return distance
			}
			return ahead(1, 0)(angle)
		}
		r.sense()
		r.ask(0.22, 0)
		packet := r.decision.Packet()
		assert.Equal(t, want, packet.Violations)
		assert.Equal(t, len(want) > 1, packet.Counterexample != nil)
	}
}

func TestUntrustedBeamsAreNotFree(t *testing.T) {
	r := coldRig(t, "no_return_range: 0.5", "no_return_range: 0")
	r.mount("base_footprint", "base_scan", msgs.Vector3{X: lidarX}, msgs.Yaw(0))
	r.ranges = ahead(1, 0)
	speed := r.settled(0.2, 0)
	assert.Less(t, 0.19*speed+speed*speed/2/0.8, 0.032, "it must stop a cell short of where the blind ring ends")
	assert.Contains(t, r.why(), "no sensor has seen")
	assert.Equal(t, -0.2, r.settled(-0.2, 0))
}

func TestScanGeometryComesFromEachMessage(t *testing.T) {
	for name, change := range map[string]func(r *rig, m *msgs.LaserScan){
		"from minus pi": func(_ *rig, m *msgs.LaserScan) {
			m.AngleMin, m.Ranges = -math.Pi, slices.Concat(m.Ranges[133:], m.Ranges[:133])
		},
		"clockwise": func(_ *rig, m *msgs.LaserScan) {
			m.AngleMin, m.AngleIncrement = 265*m.AngleIncrement, -m.AngleIncrement
			slices.Reverse(m.Ranges)
		},
		"upside down": func(r *rig, m *msgs.LaserScan) {
			r.mount("base_footprint", "flipped", msgs.Vector3{X: lidarX}, msgs.Quaternion{X: 1})
			m.Header.FrameID = "/flipped"
			slices.Reverse(m.Ranges[1:])
		},
		"claiming 0 to 100 m": func(_ *rig, m *msgs.LaserScan) { m.RangeMin, m.RangeMax = 0, 100 },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.beams, r.ranges = 266, func(angle float64) float64 { return ahead(0.05, 0.15)(angle - 0.9) } // ahead left
			m := r.scan()
			change(r, m)
			r.send("scan", m)
			assert.Equal(t, 0.2, r.ask(0.2, -2))
			assert.Less(t, r.ask(0.2, 2), 0.17)
		})
	}
}

func TestMalformedScanStopsAndRecovers(t *testing.T) {
	for name, change := range map[string]func(*msgs.LaserScan){
		"no beams":        func(m *msgs.LaserScan) { m.Ranges = nil },
		"no step":         func(m *msgs.LaserScan) { m.AngleIncrement = 0 },
		"in degrees":      func(m *msgs.LaserScan) { m.AngleIncrement = 1 },
		"NaN angle":       func(m *msgs.LaserScan) { m.AngleMin = float32(math.NaN()) },
		"limits reversed": func(m *msgs.LaserScan) { m.RangeMax = 0 },
		"from the future": func(m *msgs.LaserScan) { m.Header.Stamp.Sec++ },
		"no frame":        func(m *msgs.LaserScan) { m.Header.FrameID = "" },
		"unknown frame":   func(m *msgs.LaserScan) { m.Header.FrameID = "laser" },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			require.Equal(t, 0.2, r.ask(0.2, 0))
			m := r.scan()
			change(m)
			r.send("scan", m)
			assert.Zero(t, r.out)
			assert.Contains(t, r.why(), "scan ")
			assert.Equal(t, 0.2, r.settled(0.2, 0))
		})
	}
}

// approach drives at a wall until it is inside the minimum range, where the lidar then gives the reading.
func approach(t *testing.T, blind float64) *rig {
	r := newRig(t)
	r.ranges = ahead(0.1, 0.135)
	r.run(200 * ms)
	r.x, r.ranges = 0.046, ahead(0.2, blind)
	r.run(time.Minute)
	return r
}

func TestObstacleInsideTheMinimumRangeIsRemembered(t *testing.T) {
	for name, blind := range map[string]float64{"zero": 0, "NaN": math.NaN(), "infinite": inf, "seen through": 3} {
		t.Run(name, func(t *testing.T) {
			r := approach(t, blind)
			r.settled(0.2, 0)
			r.requireStopped("stopping_distance")
			assert.InDelta(t, -0.05, r.settled(-0.2, 0), 1e-9, "it backs away slowly")
			r.x, r.ranges = -0.01, all(3)
			assert.Equal(t, 0.2, r.settled(0.2, 0), "once in view, the spot is seen to be empty")
		})
	}
}

func TestReturnFromBeyondClearsTheBlindRing(t *testing.T) {
	for _, blind := range []float64{0, -inf} {
		for _, beyond := range []float64{3, inf} {
			r := approach(t, blind)
			r.ranges = ahead(0.2, math.NaN())
			assert.Zero(t, r.settled(0.2, 0), "a failed reading proves nothing")
			r.ranges = all(beyond)
			assert.Equal(t, 0.2, r.settled(0.2, 0), r.why())
		}
	}
}

func TestBeamWithoutReadingClearsNothing(t *testing.T) {
	r := newRig(t)
	r.ranges = ahead(0.1, 0.13)
	slowed := r.settled(0.22, 0)
	r.ranges = ahead(0.2, 0)
	r.run(5 * time.Second)
	assert.InDelta(t, slowed, r.settled(0.22, 0), 1e-3)
	r.run(5 * time.Second)
	assert.Equal(t, 0.22, r.settled(0.22, 0), "only age does")
}

func TestOldReturnsMoveWithOdometry(t *testing.T) {
	r := newRig(t)
	r.ranges = wall(0.3)
	late := r.scan()
	r.ranges, r.x = nil, 0.17
	r.run(100 * ms)
	require.Equal(t, 0.2, r.ask(0.2, 0))
	r.send("scan", late)
	assert.InDelta(t, 0.1, r.out.Linear.X, 0.03, "the wall is 4 cm outside the margin by now")
}

func TestOdometryResetKeepsWhatIsBesideTheBase(t *testing.T) {
	for name, c := range map[string]struct {
		silence   time.Duration
		x, y, yaw float64
	}{"a leap": {0, 40, -7, 2}, "a short step to the origin": {0, 0, 0, 0}, "a restart": {3 * time.Second, -1, 0, 0}} {
		t.Run(name, func(t *testing.T) {
			r := approach(t, 0)
			r.noOdometry = true
			r.run(c.silence)
			r.x, r.y, r.yaw, r.noOdometry = c.x, c.y, c.yaw, false
			r.settled(0.2, 0)
			r.requireStopped("stopping_distance")
			assert.Negative(t, r.settled(-0.2, 0))
		})
	}
}

func TestSpeckleFilterDoesNotHideWhatApproaches(t *testing.T) {
	r := newRig(t, "", "    confirm_frames: 2")
	for distance := 1.5; distance > 0.3; distance -= 0.15 {
		r.ranges = ahead(0.1, distance)
		r.run(100 * ms)
	}
	assert.Less(t, r.core.World().Clearance(), 0.4)
}

func TestFreeSpaceLapsesWhileTheLidarIsDown(t *testing.T) {
	r := newRig(t)
	r.ranges = nil
	r.run(time.Minute)
	r.ranges = all(3)
	front := r.scan()
	front.AngleMin, front.Ranges = -1.5, front.Ranges[:170]
	r.send("scan", front)
	assert.Greater(t, r.ask(-0.2, 0), -0.16)
}

func TestRotationSweepsTheRealFootprint(t *testing.T) {
	// A post beside the tail, 25 degrees of turn away from it.
	post := func(angle float64) float64 { return ahead(0.01, 0.135)(angle - 1.9) }
	r := newRig(t, "[-0.102, 0.07], [-0.102, -0.07]", "[-0.4, 0.07], [-0.4, -0.07]")
	r.ranges = post
	r.settled(0, -2)
	assert.Less(t, -r.out.Angular.Z, 1.5)
	r.ranges = all(3)
	r.settled(0, -2)
	assert.Equal(t, -2.0, r.out.Angular.Z)
}

const frontOnly = "    field_of_view: 4.712"

func TestUnseenSpaceIsNotFree(t *testing.T) {
	r := newRig(t, "", frontOnly)
	assert.Equal(t, 0.22, r.settled(0.22, 0))
	for range 100 { // reverse for as long as it is allowed
		r.x += r.ask(-0.2, 0) * 0.1
		r.run(100 * ms)
	}
	r.ask(-0.2, 0)
	r.requireStopped("unseen_space")
	assert.Greater(t, r.x, -0.06, "no further than the blind ring and half a cell")
}

func TestReversesIntoRememberedSpace(t *testing.T) {
	r := newRig(t, "", frontOnly)
	for range 30 {
		r.x += 0.02
		r.run(100 * ms)
	}
	assert.Equal(t, -0.2, r.settled(-0.2, 0))
	r.run(6 * time.Second)
	assert.Greater(t, r.settled(-0.2, 0), -0.16, "the memory has lapsed")
	assert.Equal(t, 0.2, r.settled(0.2, 0.3))
}

func TestCreepIsLimitedInDistance(t *testing.T) {
	r := newRig(t, "", frontOnly, "  margin:", "  creep_distance: 0.3\n  margin:")
	for range 200 {
		r.measured.Linear.X = r.ask(-0.2, 0)
		r.x += r.measured.Linear.X * 0.1
		r.run(100 * ms)
	}
	assert.InDelta(t, -0.31, r.x, 0.04)
}

func TestSpeckleFilterCountsFrames(t *testing.T) {
	plain, r := newRig(t), newRig(t, "", "    confirm_frames: 2\n    release_frames: 3")
	plain.ranges = ahead(0.1, 0.14)
	unfiltered := plain.settled(0.22, 0)
	r.settled(0.22, 0)
	r.ranges = plain.ranges
	r.run(100*ms, 0.22, 0)
	for range 10 {
		assert.Equal(t, 0.22, r.ask(0.22, 0), "one frame is speckle, however many commands come")
	}
	r.run(100*ms, 0.22, 0)
	assert.Less(t, r.out.Linear.X, unfiltered*0.9, "the wait is charged to the stopping distance")
	r.ranges = all(3)
	r.run(200*ms, 0.22, 0)
	assert.Less(t, r.out.Linear.X, unfiltered, "it releases late")
	assert.Equal(t, 0.22, r.settled(0.22, 0))
}

func TestSelfFilterHidesTheRobotsOwnPosts(t *testing.T) {
	post := func(angle float64) float64 { return ahead(0.04, 0.13)(math.Remainder(angle-math.Pi, 2*math.Pi)) }
	long := []string{"[-0.102, 0.07], [-0.102, -0.07]", "[-0.17, 0.07], [-0.17, -0.07]"}
	r := newRig(t, long...)
	r.ranges = post
	assert.Zero(t, r.settled(-0.2, 0))
	r = newRig(t, append(long, "", "    self_filter: 0")...)
	r.ranges = post
	assert.Equal(t, -0.2, r.settled(-0.2, 0))
}

func TestGhostIsNotCarriedIntoTheBlindRingForGood(t *testing.T) {
	r := newRig(t)
	r.ranges = ahead(0.1, 0.3)
	r.run(200 * ms)
	r.ranges = ahead(0.3, 0) // whoever stood there has left, and nothing is in range behind
	r.run(time.Second)
	r.x = 0.211
	r.run(time.Second)
	assert.Zero(t, r.settled(0.1, 0))
	r.run(10 * time.Second)
	assert.Equal(t, 0.1, r.settled(0.1, 0))
}

func TestSweepTimeBringsReturnsNearer(t *testing.T) {
	clearance := func(scanTime float32) float64 {
		r := newRig(t)
		for range 4 {
			r.x += 0.02
			r.run(100 * ms)
		}
		r.ranges = wall(0.3)
		m := r.scan()
		m.ScanTime = scanTime
		r.send("scan", m)
		return r.core.World().Clearance()
	}
	assert.InDelta(t, 0.23, clearance(0), 1e-4)
	assert.InDelta(t, 0.19, clearance(0.2), 1e-4)
}

func TestSpaceThatTheBodyHidesFromItsLidarIsUnseen(t *testing.T) {
	r := newRig(t, "[-0.102, 0.07], [-0.102, -0.07]", "[-0.17, 0.07], [-0.17, -0.07]", "", "    self_filter: 0")
	r.ranges = func(angle float64) float64 { return ahead(0.5, 0.13)(math.Remainder(angle-math.Pi, 2*math.Pi)) }
	r.run(6 * time.Second)
	r.drive(20, -0.2, func() {})
	assert.Greater(t, r.x, -0.06, "the blind ring is free")
	r.requireStopped("unseen_space")
	r.drive(20, 0.2, func() {})
	assert.Equal(t, 0.2, r.out.Linear.X)
}
