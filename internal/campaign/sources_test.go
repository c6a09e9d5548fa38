package campaign

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachKindOfSourceKeepsTheBaseOffObstacles(t *testing.T) {
	for name, c := range map[string]struct {
		lidar   bool
		sensors []sensor
	}{
		"a depth camera":    {false, []sensor{&camera{height: 0.2, tall: 1, keys: ", max_age: 0.3, field_of_view: 1.52"}}},
		"a ring of sonars":  {false, []sensor{sonars{count: 16, furthest: 3, central: true}}},
		"a costmap":         {false, []sensor{costmap{}}},
		"all, with a lidar": {true, []sensor{&camera{height: 0.6, tall: 1, tilt: 0.4}, sonars{count: 8, furthest: 0.5}, costmap{}}},
	} {
		t.Run(name, func(t *testing.T) {
			total, goals, reached, stuck := 0.0, 0, 0, 0
			eachEpisode(t, alone, func(e *Episode) {
				outcome, driven := e.playWith(t, c.lidar, c.sensors...)
				assert.False(t, outcome.Failed(), e.Kind)
				if total += driven; e.Planner == Competent {
					goals++
				}
				if outcome.Reached {
					reached++
				} else if outcome.Stuck {
					stuck++
				}
			})
			t.Logf("%.0f m driven, %d of %d goals, %d stuck", total, reached, goals, stuck)
			assert.Greater(t, total, 0.5*float64(*episodesEach))
		})
	}
}

func TestWalkersWhoPassCloseToACameraLeaveNothingBehind(t *testing.T) {
	for _, seed := range []uint64{2, 41} {
		e := generated(t).Episode(seed)
		require.True(t, e.Walkers > 0 && e.Planner == Competent, e.Kind)
		outcome, _ := e.playWith(t, true, &camera{height: 0.3, tall: 1.7})
		assert.True(t, outcome.Reached, e.Kind)
	}
}
