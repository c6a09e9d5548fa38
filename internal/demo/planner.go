//go:build ros

package demo

import (
	"context"

	"motionshield/internal/ros"
	"motionshield/internal/sim"
	"motionshield/pkg/msgs"
)

// PlannerRole is the argument that makes shield_demo the planner.
const PlannerRole = "planner"

// cueTopic carries the story's time to the planner.
const cueTopic = "demo/cue"

// RunPlanner answers each cue with a command on cmd_vel.
func RunPlanner(ctx context.Context, node *ros.Node) error {
	var twist msgs.Twist
	commands, err := node.Advertise("cmd_vel", twist.TypeName(), ros.QoS{Reliable: true}, 1)
	if err != nil {
		return err
	}
	loop, err := node.NewLoop()
	if err != nil {
		return err
	}
	err = listen(loop, cueTopic, &msgs.Clock{}, func(cue *msgs.Clock) {
		twist = sim.TwistOf(Plan(cue.Clock.Duration()))
		_ = commands.Publish(&twist) // the next cue brings another
	})
	if err != nil {
		return err
	}
	return node.Spin(ctx)
}

func listen[M msgs.Message](loop *ros.Loop, topic string, message M, hear func(M)) error {
	_, err := loop.Subscribe(topic, message.TypeName(), ros.Lossy, 10, func(cdr []byte) {
		if msgs.Unmarshal(cdr, message) == nil {
			hear(message)
		}
	})
	return err
}
