package core_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestRetreatFromAWalkerKeepsThemBehind(t *testing.T) {
	for name, c := range map[string]struct {
		x, y, pace, turn float64
		moves            bool
	}{
		"standing behind and aside": {-0.5, 0.5, 0, 0, true},
		"walking up from behind":    {-0.7, 0.1, 1, 0, true},
		"walking up from aside":     {-0.5, 0.5, 1, 0, false},
		"walking up during a turn":  {-0.7, 0.1, 1, 0.6, false},
	} {
		t.Run(name, func(t *testing.T) {
			people := []detection{{"person", 0.9, c.x - c.pace, c.y}}
			r := withPeople(t, &people)
			for range 10 {
				people[0].x += c.pace / 10
				r.run(100*ms, 0.2, c.turn)
			}
			assert.Equal(t, c.moves, r.out.Linear.X > 0, r.why())
		})
	}
}

func TestADiscMayNotPassASpinOffAsARetreat(t *testing.T) {
	for turn, moves := range map[float64]bool{0.2: true, 2.5: false} {
		people := []detection{{"person", 0.9, -0.4, 0}}
		r := withPeople(t, &people, "footprint: [[0.038, 0.089], [-0.033, 0.089], [-0.102, 0.07], [-0.102, -0.07], [-0.033, -0.089], [0.038, -0.089]]", "radius: 0.1")
		assert.Equal(t, moves, r.settled(0.08, turn) > 0, r.why())
	}
}

func TestAMeasuredWallAccountsForTooCloseReadings(t *testing.T) {
	speed := func(before func(float64) float64) float64 {
		r := newRig(t)
		r.ranges = before
		r.run(time.Second)
		r.x, r.ranges = 0.02, ahead(0.2, -inf)
		return r.settled(0.2, 0)
	}
	assert.InDelta(t, 0.08, speed(wall(0.135)), 0.03, "the wall is known to be 4.5 cm from the body")
	assert.Zero(t, speed(all(3)), "what was never measured may be touching it")
}

func TestASurfaceThatDipsInsideTheMinimumRangeLeavesAWayOut(t *testing.T) {
	backs := func(halfWidth float64) bool {
		const bearing = 1.95 // rad; beside the tapered rear
		r := newRig(t)
		r.ranges = func(angle float64) float64 {
			if math.Abs(angle-bearing) < halfWidth {
				return -inf
			}
			return ahead(halfWidth+0.04, 0.123)(angle - bearing)
		}
		return r.settled(-0.1, 0) < 0
	}
	assert.True(t, backs(0.05), "each too-close beam is within a centimetre of a return")
	assert.False(t, backs(0.15), "the middle ones are not, so something may be touching the body there")
}

func TestBrakingFromAnArcSpiralsInwards(t *testing.T) {
	speed := func(drive string) float64 {
		r := newRig(t, "drive: differential", "drive: "+drive, "max_speed: 0.22", "max_speed: 1", "turn_braking: 10.0", "turn_braking: 4")
		r.measured = *twist(1, 1)
		r.ranges = func(angle float64) float64 { return ahead(0.01, 0.83)(angle - 0.6) } // well inside the arc
		r.run(2*time.Second, 1, 1)
		return r.out.Linear.X
	}
	assert.Less(t, speed("differential"), 1.0)
	assert.Equal(t, 1.0, speed("holonomic"))
}

func TestALegThatASimulatedLidarSeesThroughIsKept(t *testing.T) {
	for name, c := range map[string]struct {
		glimpse  func(float64) float64
		approach float64
		cleared  bool
	}{
		"too close, then gone":            {ahead(0.2, -inf), 0, true},
		"too close, then wholly inside":   {ahead(0.2, -inf), 0.002, false},
		"seen through, with failed beams": {func(angle float64) float64 { return 3 * math.Mod(math.Round(math.Abs(angle)*180/math.Pi), 2) }, 0, false},
	} {
		r := newRig(t)
		r.ranges = ahead(0.1, 0.135)
		r.run(200 * ms)
		r.x, r.ranges = 0.044, c.glimpse
		r.run(200 * ms)
		r.x, r.ranges = r.x+c.approach, all(3)
		assert.Equal(t, c.cleared, r.settled(0.2, 0) == 0.2, name)
	}
}
