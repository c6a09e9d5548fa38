//go:build ros

package node

import (
	"crypto/rand"
	"time"

	"motionshield/internal/deadman"
	"motionshield/internal/machine"
	"motionshield/internal/ros"
	"motionshield/pkg/msgs"
)

// A tick that is due within tickLead of a command is moved to tickGap after it: the command has then reached the base,
// and the next is furthest off.
const (
	tickLead = machine.TickPeriod / 4
	tickGap  = time.Millisecond
)

// pulse is the tick, and the heartbeat that follows each.
type pulse struct {
	due       time.Duration
	link      deadman.Link
	ports     machine.Ports
	publisher *ros.Publisher
	plain     *msgs.String // the heartbeat while there are no wills
}

func (n *Node) connectDeadMan() (err error) {
	p := &n.pulse
	p.ports = n.core.Ports()
	p.link = deadman.Link{
		Shield: rand.Text(), Timeout: n.profile.DeadMan.Timeout.Duration(),
		Matched:  func(topic int) int { return n.actuators[topic].publisher.Matched() },
		Services: n.servicesWithWills,
	}
	for _, a := range n.actuators {
		p.link.Topics = append(p.link.Topics, a.publisher.Topic)
	}
	p.plain = deadman.Encode(deadman.Heartbeat{Shield: p.link.Shield, Topics: p.link.Topics})
	if p.publisher, err = n.ros.Advertise(deadman.HeartbeatTopic, p.plain.TypeName(), ros.QoS{}, 1); err != nil {
		return err
	}
	n.deciding.BeforeWait(n.tickIfDue)
	_, err = n.general.Subscribe(deadman.ConfirmationTopic, p.plain.TypeName(), ros.Lossy, deadman.Depth, func(cdr []byte) {
		if confirmation, err := deadman.Decode[deadman.Confirmation](cdr); err == nil {
			n.Do(func(now machine.Now) {
				if p.link.Hear(now.Mono, confirmation) {
					n.core.Do(now, func() { p.ports.Override(now) })
				}
				n.checkDeadMan(now)
			})
		}
	})
	return err
}

func (n *Node) servicesWithWills() (names []string) {
	for _, port := range n.pulse.ports.Clients {
		if client := n.sink.clients[port.Name]; port.LastWill != nil && client.Available() {
			names = append(names, client.Name)
		}
	}
	return names
}

func (n *Node) tickIfDue() time.Duration {
	p := &n.pulse
	switch elapsed := time.Since(n.started); {
	case elapsed >= p.due:
		p.due = max(p.due, elapsed-tickLead) + machine.TickPeriod
		n.Do(n.tick)
	case elapsed >= p.due-tickLead:
		p.due = min(p.due, elapsed+tickGap)
	}
	return p.due - time.Since(n.started)
}

// tick sends the heartbeat last, so that a core which hangs or panics counts as dead.
func (n *Node) tick(now machine.Now) {
	n.checkDeadMan(now)
	n.core.Tick(now)
	n.beat(now)
}

func (n *Node) checkDeadMan(now machine.Now) {
	if n.needsDeadMan() {
		n.hold(now, "dead_man", n.pulse.link.Fault(now.Mono))
	}
}

// needsDeadMan is false where the only actuator is a base that stops by itself.
func (n *Node) needsDeadMan() bool {
	base := n.profile.Base
	return len(n.actuators) > 1 || len(n.actuators) == 1 && (base == nil || base.CommandTimeout == 0)
}

func (n *Node) beat(now machine.Now) { n.announce(now, "") }

// announce sends a heartbeat. One that names an output is followed by another as the event ends.
func (n *Node) announce(now machine.Now, output string) {
	p := &n.pulse
	n.sink.pending = output != ""
	heartbeat := p.plain
	if wills := p.ports.Wills(now, n.sink.resolve); wills != nil {
		heartbeat = deadman.Encode(deadman.Heartbeat{Shield: p.link.Shield, Topics: p.link.Topics, Wills: wills, Pending: n.sink.resolve(output)})
	}
	_ = p.publisher.Publish(heartbeat) // the dead man answers a heartbeat that fails
}
