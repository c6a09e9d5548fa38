//go:build ros

package main

import (
	"context"
	"os/signal"
	"syscall"

	"github.com/tiiuae/rclgo/pkg/rclgo"
)

// relay is the baseline: plain rclgo, passing serialized commands on unread. With a cloud, it also takes and drops
// each one, on a wait set of its own.
func relay(withCloud bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT)
	defer stop()
	must(0, rclgo.Init(nil))
	defer rclgo.Uninit() //nolint:errcheck // the process is ending
	node := must(rclgo.NewNode("relay", ""))
	twist := must(rclgo.LoadDynamicMessageTypeSupport("geometry_msgs", "Twist"))
	out := must(node.NewPublisher("cmd_vel", twist, nil))
	commands := must(rclgo.NewWaitSet())
	commands.AddSubscriptions(must(node.NewSubscription("cmd_vel_in", twist, nil, func(s *rclgo.Subscription) {
		if cdr, _, err := s.TakeSerializedMessage(); err == nil {
			must(0, out.PublishSerialized(cdr))
		}
	})))
	if withCloud {
		options := rclgo.NewDefaultSubscriptionOptions()
		options.Qos.Reliability, options.Qos.Depth = rclgo.ReliabilityBestEffort, 1
		clouds, ended := must(rclgo.NewWaitSet()), make(chan error)
		cloud := must(rclgo.LoadDynamicMessageTypeSupport("sensor_msgs", "PointCloud2"))
		clouds.AddSubscriptions(must(node.NewSubscription("points", cloud, options, func(s *rclgo.Subscription) {
			_, _, _ = s.TakeSerializedMessage()
		})))
		go func() { ended <- clouds.Run(ctx) }()
		defer func() { <-ended }()
	}
	return commands.Run(ctx)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
