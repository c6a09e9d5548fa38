// Package ros connects the shield to a ROS 2 graph. Messages, requests and replies cross it as CDR bytes.
//
// rclgo makes the context, node, publishers and subscriptions, and answers graph queries. Waiting, taking, publishing
// and services call rcl directly, because rclgo allocates for every message and cannot wait with a timeout.
//
// Whatever touches rcl needs the build tag ros; scripts/with-ros sets the cgo flags.
package ros
