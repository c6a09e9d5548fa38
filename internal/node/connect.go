//go:build ros

package node

import (
	"fmt"
	"slices"
	"time"

	"motionshield/internal/machine"
	"motionshield/internal/ros"
	"motionshield/pkg/msgs"
)

// queueDepth is how many messages wait where every one matters, as for /tf.
const queueDepth = 100

// sendGoal ends the name of the service that starts an action.
const sendGoal = "/_action/send_goal"

type input struct {
	machine.Input
	subscription *ros.Subscription

	// Used only by the survey of the graph.
	count   uint64
	heardAt time.Time
}

// silent tells a topic that has stopped from one whose messages are merely old.
func (in *input) silent() bool {
	if count := in.subscription.Received(); count != in.count {
		in.count, in.heardAt = count, time.Now()
	}
	return time.Since(in.heardAt) > time.Second
}

type actuator struct {
	machine.Output
	publisher *ros.Publisher
}

func (n *Node) connectInputs(inputs []machine.Input) (err error) {
	for _, loop := range []**ros.Loop{&n.deciding, &n.sensing, &n.general} {
		if *loop, err = n.ros.NewLoop(); err != nil {
			return err
		}
	}
	if n.clock, err = n.sensing.NewClock(); err != nil {
		return err
	}
	for _, in := range inputs {
		if err := n.connectInput(in); err != nil {
			return err
		}
	}
	return n.checkNoEcho()
}

// checkNoEcho refuses remappings under which a command would renew itself for ever, with no planner.
func (n *Node) checkNoEcho() error {
	for _, out := range n.profile.Actuators() {
		topic, err := n.ros.Resolve(out.Topic)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(n.inputs, func(in *input) bool { return in.Proposes && in.subscription.Topic == topic }) {
			return fmt.Errorf("%s is both an input and the output: remap the planner to the shield's input instead", topic)
		}
	}
	return nil
}

func (n *Node) connectInput(in machine.Input) (err error) {
	loop := n.general
	receive := func(cdr []byte) { n.Do(func(now machine.Now) { in.Receive(now, cdr) }) }
	switch {
	case in.Reduce != nil:
		receive = func(cdr []byte) { n.Do(reduce(in, cdr)) }
		newLoop := n.ros.NewLoop
		if in.Type == new(msgs.PointCloud2).TypeName() {
			newLoop = n.ros.NewBulkLoop
		}
		if loop, err = newLoop(); err != nil {
			return err
		}
	case in.Proposes:
		loop = n.deciding
	case in.Delivery == machine.Newest:
		loop = n.sensing
	}
	hearing, depth := ros.Thorough, queueDepth
	switch in.Delivery {
	case machine.Newest:
		hearing, depth = ros.Adaptive, 1
	case machine.Queued:
		hearing = ros.Adaptive
	}
	subscription, err := loop.Subscribe(in.Topic, in.Type, hearing, depth, receive)
	n.inputs = append(n.inputs, &input{Input: in, subscription: subscription})
	return err
}

// reduce carries a panic over into the event, where it stops the robot like any other.
func reduce(in machine.Input, cdr []byte) (event func(machine.Now)) {
	defer func() {
		if cause := recover(); cause != nil {
			event = func(machine.Now) { panic(cause) }
		}
	}()
	return in.Reduce(cdr)
}

func (n *Node) connectOutputs(outputs []machine.Output) error {
	n.sink.publishers = map[string]*ros.Publisher{}
	for _, out := range outputs {
		depth := 1
		if out.Delivery == machine.Queued {
			depth = queueDepth
		}
		publisher, err := n.ros.Advertise(out.Topic, out.Type, ros.QoS{Reliable: true, Latched: out.Delivery == machine.Latched}, depth)
		if err != nil {
			return err
		}
		n.sink.publishers[out.Topic] = publisher
		if out.Actuator {
			n.actuators = append(n.actuators, &actuator{out, publisher})
		}
	}
	return nil
}

func (n *Node) connectServices(ports machine.Ports) (err error) {
	n.sink.replies, n.sink.clients = make(chan reply, maxQueuedReplies), map[string]*ros.Client{}
	for _, service := range ports.Services {
		err := n.general.Serve(service.Name, service.Type, func(request []byte, send ros.Reply) {
			n.Do(func(now machine.Now) {
				service.Serve(now, request, func(response msgs.Message) { n.sink.reply(send, response) })
			})
		})
		if err != nil {
			return err
		}
	}
	for _, client := range ports.Clients {
		if n.sink.clients[client.Name], err = n.general.NewClient(client.Name, client.Type); err != nil {
			return err
		}
	}
	return nil
}
