//go:build ros

// Command shield_demo is the simulated robot of `make demo`. It starts the planner, which is itself again,
// and the shield and dead man that lie beside it, each as a ROS 2 process of its own.
package main

import (
	"context"
	"fmt"
	"os"

	"motionshield/internal/demo"
	"motionshield/internal/ros"
)

func main() {
	args := ros.OwnArgs(os.Args[1:])
	switch {
	case os.Getenv("MOTION_SHIELD_ISOLATED") == "":
		fmt.Fprintln(os.Stderr, "shield_demo drives recklessly, so it runs only where no real robot can hear: use `make demo`")
	case len(args) == 1 && args[0] == demo.PlannerRole:
		os.Exit(ros.Main("reckless_planner", ros.Ordinary, os.Args[1:], demo.RunPlanner))
	case len(args) == 1:
		os.Exit(ros.Main("simulated_burger", ros.Ordinary, os.Args[1:], func(ctx context.Context, node *ros.Node) error {
			return demo.RunRobot(ctx, node, args[0], os.Stdout)
		}))
	default:
		fmt.Fprintln(os.Stderr, "usage: shield_demo OUTPUT_FOLDER")
	}
	os.Exit(2)
}
