//go:build ros

package node

import (
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"motionshield/internal/deadman"
	"motionshield/internal/machine"
	"motionshield/internal/ros"
)

// Do runs one event at the core. Any goroutine may call it. After the last stop it does nothing.
func (n *Node) Do(event func(now machine.Now)) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if n.closed {
		return
	}
	wall := time.Now()
	now := machine.Now{ROS: n.clock.At(wall), Mono: wall.Sub(n.started)}
	n.sink.wall = wall
	defer n.survive(now)
	event(now)
	if n.sink.pending {
		n.beat(now)
	}
}

// survive turns a panic into a stop that lasts until the node is restarted, since the core's state is then unknown.
func (n *Node) survive(now machine.Now) {
	cause := recover()
	if cause == nil {
		return
	}
	for _, a := range n.actuators {
		if zero := deadman.Zero(a.Type, n.profile.Frames.Base, now.ROS); zero != nil {
			n.sink.Publish(a.Topic, zero)
		}
	}
	if n.panicked {
		return
	}
	n.panicked = true
	because := fmt.Sprintf("internal error (%v): please report it, and restart the shield", cause)
	n.ros.Say(ros.Error, because)
	go os.Stderr.Write(debug.Stack())
	// A panic here ends the process, and leaves the robot to the dead man.
	n.hold(now, "internal_error", because)
}

// hold holds the robot for one of the driver's own reasons, or lifts that hold if the reason is empty.
func (n *Node) hold(now machine.Now, rule, because string) {
	if n.holds[rule] == because {
		return
	}
	n.holds[rule] = because
	if because == "" {
		n.core.Release(now, rule)
		return
	}
	n.core.Hold(now, rule, because)
}
