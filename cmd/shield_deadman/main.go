//go:build ros

// Command shield_deadman stops the robot when the shield's heartbeat ends. It takes the shield's arguments.
package main

import (
	"fmt"
	"os"

	"motionshield/internal/deadman"
	"motionshield/internal/ros"
	_ "motionshield/internal/sysmon" // saves processor time
)

func main() {
	if len(ros.OwnArgs(os.Args[1:])) > 0 {
		fmt.Fprintln(os.Stderr, "usage: shield_deadman --ros-args -p config:=PROFILE [the shield's other ROS arguments]")
		os.Exit(2)
	}
	os.Exit(ros.Main(deadman.NodeName, ros.Unshared, os.Args[1:], deadman.Run))
}
