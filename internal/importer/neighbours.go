package importer

import (
	"cmp"
	"math"
	"strings"
)

// base is what the rest of a Nav2 file says about the robot.
type base struct {
	holonomic             bool
	maxSpeed, maxTurnRate float64
}

// convertNeighbours reads nodes that stay in the graph. Their footprint and deceleration are what a planner aims
// for, not measurements, so they are never copied.
func (c *conversion) convertNeighbours() {
	of := func(name string) group { return group{conversion: c, node: c.graph.named(name)} }
	smoother, costmap := of("velocity_smoother"), of("local_costmap")
	c.draft.Odometry.Topic = cmp.Or(smoother.text("odom_topic", ""), of("controller_server").text("odom_topic", ""), "odom")
	if limits := value[[]float64](smoother, "max_velocity", "a list of numbers", nil); len(limits) == 3 {
		c.base = base{limits[1] != 0, max(math.Abs(limits[0]), math.Abs(limits[1])), math.Abs(limits[2])}
		smoother.note("max_velocity", "gives base.max_speed and base.max_turn_rate; lower them if the base is slower")
	}
	if smoother.find("max_decel") != nil {
		smoother.note("max_decel", "is not taken as base.braking: it is what Nav2 asks for, not what the base achieves")
	}
	for _, key := range []string{"footprint", "robot_radius"} {
		if p := costmap.find(key); p != nil && strings.Trim(p.value.Value, "[] ") != "" {
			costmap.note(key, "is %s, but is not taken as the footprint: check first that it holds the whole body", p.value.Value)
		}
	}
}
