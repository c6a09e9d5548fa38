package campaign

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/geom"
	"motionshield/internal/sim"
)

// doorway sends the burger, as a seed equips it, straight through an opening that is wider than itself by spare.
func doorway(t *testing.T, c *Campaign, seed uint64, habit sim.Habit, spare float64) (none, shield Outcome) {
	t.Helper()
	e := &Episode{policy: c.policy, Kind: Kind{Seed: seed, Planner: Competent, Habit: habit}}
	e.equip(newDice(seed, 1), &c.fleet[0], false)
	e.Setup.Lidar.Noise = 0.01
	e.Setup.World, e.Setup.Start, e.Setup.Seed = &sim.World{}, geom.NewPose2(-0.7, 0, 0), seed
	e.Setup.World.AddBox(geom.Origin2(), 4, 3)
	e.Setup.World.AddDoorway(geom.Origin2(), 0.178+spare, 1.5)
	ahead := geom.Velocity{Linear: geom.Vec2{X: 0.22}}
	for pose := e.Setup.Start; pose.At.X < 0.7; pose = pose.Then(ahead.After(waypointSeconds)) {
		e.route = append(e.route, waypoint{pose: pose, motion: ahead})
	}
	e.route[len(e.route)-1].halt = true
	none, err := e.Play(Unguarded, nil)
	require.NoError(t, err)
	shield, err = e.Play(Shield, nil)
	require.NoError(t, err)
	return none, shield
}

func TestTheBurgerPassesADoorwayTenCentimetresWiderThanItself(t *testing.T) {
	c := generated(t)
	for _, habit := range []sim.Habit{sim.Gazebo, sim.LDS01, sim.LDS02} {
		for seed := range uint64(10) {
			_, shield := doorway(t, c, seed, habit, 0.1)
			assert.True(t, shield.Reached, fmt.Sprint(habit, ", seed ", seed))
		}
	}
}

func TestTheBurgerStopsAtADoorwayThatIsTooNarrow(t *testing.T) {
	c := generated(t)
	for _, habit := range []sim.Habit{sim.Gazebo, sim.LDS01, sim.LDS02} {
		none, shield := doorway(t, c, 1, habit, -0.01)
		assert.True(t, none.Failed(), habit)
		assert.False(t, shield.Failed() || shield.Reached || shield.Stuck, "%v: %+v", habit, shield)
	}
}
