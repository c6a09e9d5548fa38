//go:build ros

package deadman

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"motionshield/internal/action"
	"motionshield/internal/profile"
	"motionshield/internal/ros"
	"motionshield/pkg/msgs"
)

// flushTimeout bounds the wait for subscribers to acknowledge the last stop.
const flushTimeout = 200 * time.Millisecond

type process struct {
	id            string
	node          *ros.Node
	profile       *profile.Profile
	clock         *ros.Clock
	started       time.Time
	watch         Watch
	actuators     []*ros.Publisher
	gripper       []*ros.Client
	confirmations *ros.Publisher
	announced     string
}

// Run is the dead man, until ctx ends.
func Run(ctx context.Context, node *ros.Node) error {
	name, err := ros.Parameter(node, "config", "")
	if err != nil {
		return err
	}
	if name == "" {
		return errors.New("no profile: give the shield's arguments, such as --ros-args -p config:=turtlebot3_burger")
	}
	p := &process{id: rand.Text(), node: node, started: time.Now()}
	if p.profile, err = profile.Load(name); err != nil {
		return err
	}
	if err := p.connect(); err != nil {
		return err
	}
	node.Say(ros.Info, fmt.Sprintf("guarding %v with a timeout of %v", p.watch.Topics, p.watch.Timeout))
	defer p.leave()
	return node.Spin(ctx)
}

func (p *process) connect() (err error) {
	p.watch.Timeout = p.profile.DeadMan.Timeout.Duration()
	// This comes first, since it is how the shield tells the publishers below from a bypass.
	text := (&msgs.String{}).TypeName()
	if p.confirmations, err = p.node.Advertise(ConfirmationTopic, text, ros.QoS{Reliable: true}, 1); err != nil {
		return err
	}
	for _, actuator := range p.profile.Actuators() {
		publisher, err := p.node.Advertise(actuator.Topic, actuator.Type, ros.QoS{Reliable: true}, 1)
		if err != nil {
			return err
		}
		p.actuators, p.watch.Topics = append(p.actuators, publisher), append(p.watch.Topics, publisher.Topic)
	}
	loop, err := p.node.NewLoop()
	if err != nil {
		return err
	}
	if p.clock, err = loop.NewClock(); err != nil {
		return err
	}
	if err := p.connectGripper(loop); err != nil {
		return err
	}
	loop.BeforeWait(p.act)
	_, err = loop.Subscribe(HeartbeatTopic, text, ros.Lossy, Depth, func(cdr []byte) {
		if beat, err := Decode[Heartbeat](cdr); err == nil {
			p.watch.Hear(time.Since(p.started), beat)
		}
	})
	return err
}

func (p *process) connectGripper(loop *ros.Loop) error {
	arm := p.profile.Arm
	if arm == nil || arm.Gripper == nil {
		return nil
	}
	for _, port := range action.NewClient(arm.Gripper.Controller+profile.GripperAction, msgs.GripperCommandAction, nil).Ports().Clients {
		client, err := loop.NewClient(port.Name, port.Type)
		if err != nil {
			return err
		}
		p.gripper = append(p.gripper, client)
	}
	return nil
}

func (p *process) act() time.Duration {
	duties := p.watch.Due(time.Since(p.started))
	p.perform(duties)
	if hears := p.watch.Hears(); hears != p.announced {
		p.announce(hears)
	}
	return duties.Sleep
}

// perform ignores a failure to publish: the stop and the confirmation are repeated, and silence holds the shield.
func (p *process) perform(duties Duties) {
	for _, actuator := range p.actuators {
		if will := duties.Wills[actuator.Topic]; len(will) > 0 {
			_ = actuator.PublishCDR(will)
		}
		if !duties.Stop {
			continue
		}
		if zero := Zero(actuator.Type, p.profile.Frames.Base, p.clock.At(time.Now())); zero != nil {
			_ = actuator.Publish(zero)
		}
	}
	for _, client := range p.gripper {
		if will := duties.Wills[client.Name]; len(will) > 0 {
			_ = client.Call(will, nil)
		}
	}
	if !duties.Confirm {
		return
	}
	confirmation := Confirmation{
		DeadMan: p.id, Hears: p.watch.Hears(), Topics: p.watch.Topics, Timeout: p.watch.Timeout.Seconds(), Overrides: p.watch.Overrides(),
	}
	for _, actuator := range p.actuators {
		confirmation.Matched = append(confirmation.Matched, actuator.Matched())
	}
	for _, client := range p.gripper {
		if client.Available() {
			confirmation.Services = append(confirmation.Services, client.Name)
		}
	}
	_ = p.confirmations.Publish(Encode(confirmation))
}

func (p *process) announce(hears string) {
	p.announced = hears
	if hears == "" {
		p.node.Say(ros.Error, "the shield's heartbeat ended: stopping the robot")
		return
	}
	p.node.Say(ros.Info, "hearing the shield")
}

// leave acts as if the heartbeat had ended, which also tells a live shield at once that it is uncovered.
func (p *process) leave() {
	duties := p.watch.Due(time.Since(p.started) + p.watch.Timeout)
	p.perform(duties)
	for _, actuator := range p.actuators {
		actuator.Flush(flushTimeout)
	}
}
