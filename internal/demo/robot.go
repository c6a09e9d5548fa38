//go:build ros

package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"time"

	"motionshield/internal/profile"
	"motionshield/internal/ros"
	"motionshield/internal/sim"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
)

// startTimeout is how long the other processes get to start and find each other.
const startTimeout = 60 * time.Second

// robot is the simulator as a ROS node, in real time.
type robot struct {
	profile    *profile.Profile
	folder     string
	out        io.Writer
	publishers map[string]*ros.Publisher

	mutex sync.Mutex
	show  *Show // nil between runs
}

// RunRobot plays the story over ROS, and leaves the picture and the other processes' logs in a folder.
func RunRobot(ctx context.Context, node *ros.Node, folder string, out io.Writer) error {
	p, err := profile.Load(Profile)
	if err != nil {
		return err
	}
	r := &robot{profile: p, folder: folder, out: out, publishers: map[string]*ros.Publisher{}}
	if err := errors.Join(r.advertise(node), r.subscribe(node)); err != nil {
		return err
	}
	fmt.Fprintln(out, "A reckless planner, the shield, its dead man and a simulated TurtleBot3 Burger, as separate ROS 2 processes.")
	return ros.Together(ctx, node.Spin, func(ctx context.Context) error {
		result, err := Play(func(shielded bool) (*Show, error) { return r.perform(ctx, shielded) }, filepath.Join(folder, "demo.png"), out)
		if err == nil && len(result.Faults) > 0 {
			return ros.ErrFinding
		}
		return err
	})
}

func (r *robot) advertise(node *ros.Node) (err error) {
	for _, topic := range []struct {
		name    string
		message msgs.Message
		qos     ros.QoS
	}{
		{r.profile.Sources[0].Topic, &msgs.LaserScan{}, ros.QoS{}},
		{r.profile.Odometry.Topic, &msgs.Odometry{}, ros.QoS{Reliable: true}},
		{sim.TransformTopic, &msgs.TFMessage{}, ros.QoS{Reliable: true}},
		{sim.StaticTransformTopic, &msgs.TFMessage{}, ros.QoS{Reliable: true, Latched: true}},
		{cueTopic, &msgs.Clock{}, ros.QoS{}},
	} {
		if r.publishers[topic.name], err = node.Advertise(topic.name, topic.message.TypeName(), topic.qos, 1); err != nil {
			return err
		}
	}
	return nil
}

func (r *robot) subscribe(node *ros.Node) error {
	loop, err := node.NewLoop()
	if err != nil {
		return err
	}
	return errors.Join(
		listen(loop, r.profile.Output.Topic, &msgs.Twist{}, func(twist *msgs.Twist) {
			r.during(func(show *Show) {
				command := sim.VelocityOf(twist)
				if show.sim.Command(command); !show.shielded {
					show.Proposed(command)
				}
				show.Sent(command)
			})
		}),
		listen(loop, r.profile.Inputs[0].Topic, &msgs.Twist{}, func(twist *msgs.Twist) {
			r.during(func(show *Show) { show.Proposed(sim.VelocityOf(twist)) })
		}),
		listen(loop, "shield/decision", &msgs.String{}, func(text *msgs.String) {
			var packet gate.Packet
			if json.Unmarshal([]byte(text.Data), &packet) == nil {
				r.during(func(show *Show) { show.Decided(packet) })
			}
		}))
}

// during runs an event if a show is on.
func (r *robot) during(event func(show *Show)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.show != nil {
		event(r.show)
	}
}

func (r *robot) perform(ctx context.Context, shielded bool) (*Show, error) {
	cast, err := startCast(r.profile, r.folder, shielded)
	defer cast.dismiss()
	if err != nil {
		return nil, err
	}
	began, world := time.Now(), sim.New(Stage(r.profile))
	world.Epoch = time.Duration(began.UnixNano())
	world.Listener = func(topic string, cdr []byte) { err = errors.Join(err, r.publishers[topic].PublishCDR(cdr)) }
	show := NewShow(world, shielded, r.out)
	r.mutex.Lock()
	r.show = show
	r.mutex.Unlock()
	defer r.during(func(*Show) { r.show = nil })

	for over := false; !over && err == nil; {
		time.Sleep(world.Time + sim.Step - time.Since(began))
		r.during(func(*Show) {
			world.Step()
			if over = show.Stepped(); show.Clock() == PlannerDies {
				cast.killPlanner()
			}
			if world.Time%sim.ProposalPeriod == 0 {
				err = errors.Join(err, r.publishers[cueTopic].Publish(&msgs.Clock{Clock: msgs.TimeOf(show.Clock())}))
			}
			if !show.started && world.Time > startTimeout {
				err = fmt.Errorf("the robot never moved; the logs are in %s. %s", r.folder, show.decision.Reason())
			}
		})
		err = errors.Join(err, ctx.Err(), cast.fault())
	}
	return show, err
}
