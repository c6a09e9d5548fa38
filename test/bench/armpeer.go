//go:build ros

package main

import (
	"context"
	"slices"
	"sync"
	"time"

	"motionshield/internal/action"
	"motionshield/internal/armsim"
	"motionshield/internal/machine"
	"motionshield/internal/ros"
	"motionshield/pkg/msgs"
)

const (
	shieldedTopic = "shielded_arm/joint_trajectory"
	updatePeriod  = 10 * time.Millisecond
)

// armPeer is an arm's planner, and controllers that report a result on the update that reaches it.
type armPeer struct {
	machine.Sink // of which an action needs only Publish and Call
	joints       []string
	publishers   map[string]*ros.Publisher
	clients      map[string]*ros.Client
	commands     chan time.Time

	mutex             sync.Mutex
	follower, gripper *action.Client
	controller        armsim.Controller
	goal              *action.Goal
	fingers           float64
}

func newArmPeer(node *ros.Node) *armPeer {
	settings := must(armsim.Profile()).Arm
	a := &armPeer{
		joints: settings.Joints, publishers: map[string]*ros.Publisher{}, clients: map[string]*ros.Client{}, commands: make(chan time.Time, 1<<10),
		controller: armsim.Controller{Position: armsim.Home(), Velocity: make([]float64, len(settings.Joints))}, fingers: settings.Gripper.Open,
	}
	a.follower = action.NewClient("shielded_arm/follow_joint_trajectory", msgs.FollowJointTrajectoryAction, a)
	a.gripper = action.NewClient("shielded_gripper/gripper_cmd", msgs.GripperCommandAction, a)
	trajectory := new(msgs.JointTrajectory).TypeName()
	ports := machine.Ports{Outputs: []machine.Output{
		{Topic: shieldedTopic, Type: trajectory}, {Topic: settings.JointStates, Type: new(msgs.JointState).TypeName()},
		{Topic: settings.DescriptionTopic, Type: new(msgs.String).TypeName(), Delivery: machine.Latched},
	}}
	ports.Add(a.follower.Ports())
	ports.Add(a.gripper.Ports())
	ports.Add(action.NewServer(settings.Controller+"/follow_joint_trajectory", a, action.Handler{
		Type: msgs.FollowJointTrajectoryAction, NewGoal: func() msgs.Message { return &msgs.FollowJointTrajectoryGoal{} },
		NoResult: &msgs.FollowJointTrajectoryResult{}, Cancelled: func(machine.Now, *action.Goal) {},
		Start: func(now machine.Now, goal *action.Goal, message msgs.Message) {
			a.take(now, &message.(*msgs.FollowJointTrajectoryGoal).Trajectory)
			a.goal.Finish(false, &msgs.FollowJointTrajectoryResult{})
			a.goal = goal
		},
	}).Ports())
	ports.Add(action.NewServer(settings.Gripper.Controller+"/gripper_cmd", a, action.Handler{
		Type: msgs.GripperCommandAction, NewGoal: func() msgs.Message { return &msgs.GripperCommandGoal{} },
		NoResult: &msgs.GripperCommandResult{}, Cancelled: func(machine.Now, *action.Goal) {},
		Start: func(_ machine.Now, goal *action.Goal, message msgs.Message) {
			a.commands <- time.Now()
			a.fingers = max(0.02, message.(*msgs.GripperCommandGoal).Command.Position)
			goal.Finish(true, &msgs.GripperCommandResult{Position: a.fingers})
		},
	}).Ports())
	loop := a.connect(node, ports)
	must(loop.Subscribe(settings.TrajectoryTopic(), trajectory, ros.Plain, 10, func(cdr []byte) {
		if message := new(msgs.JointTrajectory); msgs.Unmarshal(cdr, message) == nil {
			a.do(func(now machine.Now) { a.take(now, message) })
		}
	}))
	a.Publish(settings.DescriptionTopic, &msgs.String{Data: armsim.Description()})
	return a
}

func (a *armPeer) connect(node *ros.Node, ports machine.Ports) *ros.Loop {
	loop := must(node.NewLoop())
	for _, out := range ports.Outputs {
		a.publishers[out.Topic] = must(node.Advertise(out.Topic, out.Type, ros.QoS{Reliable: true, Latched: out.Delivery == machine.Latched}, 1))
	}
	for _, client := range ports.Clients {
		a.clients[client.Name] = must(loop.NewClient(client.Name, client.Type))
	}
	for _, service := range ports.Services {
		must(0, loop.Serve(service.Name, service.Type, func(request []byte, send ros.Reply) {
			a.do(func(now machine.Now) {
				service.Serve(now, request, func(response msgs.Message) { _ = send(msgs.Append(nil, response)) }) // a lost reply fails its trial
			})
		}))
	}
	return loop
}

func (a *armPeer) do(event func(machine.Now)) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	event(machine.Now{ROS: time.Duration(time.Now().UnixNano())})
}

func (a *armPeer) Publish(topic string, message msgs.Message) {
	must(0, a.publishers[topic].Publish(message))
}

func (a *armPeer) Call(service string, request msgs.Message, reply func(machine.Now, []byte)) {
	must(0, a.clients[service].Call(msgs.Append(nil, request), func(cdr []byte) { a.do(func(now machine.Now) { reply(now, cdr) }) }))
}

func (a *armPeer) take(now machine.Now, trajectory *msgs.JointTrajectory) {
	a.commands <- time.Now()
	a.controller.Take(now.ROS, trajectory, a.controller.Position, a.controller.Velocity)
}

func (a *armPeer) run(ctx context.Context) error {
	return ros.Every(ctx, updatePeriod, func() error {
		a.do(func(now machine.Now) {
			c := &a.controller
			c.Update(now.ROS)
			a.Publish("joint_states", &msgs.JointState{
				Header: msgs.Header{Stamp: msgs.TimeOf(now.ROS)}, Name: append(slices.Clone(a.joints), "finger"),
				Position: append(slices.Clone(c.Position), a.fingers), Effort: make([]float64, len(a.joints)+1),
			})
			if !c.Running() {
				a.goal.Finish(true, &msgs.FollowJointTrajectoryResult{})
			}
		})
		return nil
	})
}

func (a *armPeer) position() (position []float64) {
	a.do(func(machine.Now) { position = slices.Clone(a.controller.Position) })
	return position
}

// begin forgets earlier commands, and returns the time.
func (a *armPeer) begin() time.Time {
	for len(a.commands) > 0 {
		<-a.commands
	}
	return time.Now()
}

func (a *armPeer) firstCommand(sent time.Time) (delay time.Duration, arrived bool) {
	select {
	case at := <-a.commands:
		return at.Sub(sent), true
	case <-time.After(time.Second):
		return 0, false
	}
}
