package core_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/pkg/msgs"
)

func percent(limit float64) msgs.SpeedLimit {
	return msgs.SpeedLimit{Percentage: true, SpeedLimit: limit}
}

// limit is what Nav2's controller goes by.
func (r *rig) limit() msgs.SpeedLimit {
	require.NotEmpty(r, r.limits)
	return r.limits[len(r.limits)-1]
}

// filter publishes a limit as Nav2's speed filter does.
func (r *rig) filter(m msgs.SpeedLimit) {
	r.limits = append(r.limits, m)
	m.Header = r.header("map")
	r.send("speed_limit", &m)
}

func (r *rig) survey(alone bool) {
	for _, out := range r.core.Ports().Outputs {
		if out.Surveyed != nil {
			out.Surveyed(r.now, alone)
		}
	}
}

func TestSpeedLimitGoesToNav2(t *testing.T) {
	people := []detection{{"person", 0.9, 2, 0}}
	r := withPeople(t, &people)
	r.run(2*time.Second, 1, 0)
	assert.True(t, r.limit().Percentage, "an absolute limit can speed a controller up")
	assert.InDelta(t, 100*r.out.Linear.X, r.limit().SpeedLimit, 3)
	people[0].x = 0.5
	r.settled(1, 0)
	assert.Equal(t, percent(5), r.limit(), "zero would mean no limit")
	r.send("speed_limit", new(r.lastLimit)) // the shield hears itself
	people = nil
	r.settled(1, 0)
	assert.Zero(t, r.limit())
}

func TestTheLowerOfBothLimitsHoldsAndNav2sIsPutBack(t *testing.T) {
	for _, c := range []struct{ filter, near msgs.SpeedLimit }{
		{percent(50), percent(5)},
		{percent(3), percent(3)},
		{msgs.SpeedLimit{SpeedLimit: 0.5}, percent(5)},
		{msgs.SpeedLimit{SpeedLimit: 0.03}, msgs.SpeedLimit{SpeedLimit: 0.03}},
	} {
		var people []detection
		r := withPeople(t, &people)
		r.filter(c.filter)
		people = []detection{{"person", 0.9, 0.5, 0}}
		r.run(300 * ms)
		assert.Equal(t, c.near, r.limit())
		r.filter(msgs.SpeedLimit{})
		assert.Equal(t, percent(5), r.limit(), "the filter does not lift the shield's limit")
		r.filter(c.filter)
		r.send("speed_limit", &msgs.SpeedLimit{SpeedLimit: math.NaN()})
		people = nil
		r.run(300 * ms)
		assert.Equal(t, c.filter, r.limit())
	}
}

func TestAShieldThatShutsDownLeavesOnlyNav2sLimit(t *testing.T) {
	r := withPeople(t, &[]detection{{"person", 0.9, 0.5, 0}})
	r.filter(percent(50))
	r.run(300 * ms)
	require.Equal(t, percent(5), r.limit())
	r.core.Hold(r.now, "shutdown", "the shield is shutting down")
	assert.Equal(t, percent(50), r.limit())
}

func TestANewShieldLiftsALimitThatOnlyItsPredecessorCanHaveSet(t *testing.T) {
	for _, alone := range []bool{true, false} {
		r := withPeople(t, &[]detection{})
		r.survey(true)
		r.run(2 * time.Second)
		require.Empty(t, r.limits, "a filter may not have been discovered yet")
		r.survey(alone)
		r.run(2 * time.Second)
		if alone {
			assert.Zero(t, r.limit())
		} else {
			assert.Empty(t, r.limits)
		}
	}
}
