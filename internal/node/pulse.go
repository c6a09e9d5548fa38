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
	publisher *ros.Publisher
	plain     *msgs.String // the heartbeat while there are no wills
}

func (n *Node) connectDeadMan() (err error) {
	p := &n.pulse
	p.link = deadman.Link{
		Shield: rand.Text(), Timeout: n.profile.DeadMan.Timeout.Duration(),
		Matched: func(topic int) int { return n.actuators[topic].publisher.Matched() },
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
				p.link.Hear(now.Mono, confirmation)
				n.checkDeadMan(now)
			})
		}
	})
	return err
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

func (n *Node) beat(now machine.Now) {
	p := &n.pulse
	n.sink.willChanged = false
	var wills map[string][]byte
	for _, a := range n.actuators {
		if a.LastWill == nil {
			continue
		}
		if will := a.LastWill(now); will != nil {
			if wills == nil {
				wills = map[string][]byte{}
			}
			wills[a.publisher.Topic] = msgs.Append(nil, will)
		}
	}
	heartbeat := p.plain
	if wills != nil {
		heartbeat = deadman.Encode(deadman.Heartbeat{Shield: p.link.Shield, Topics: p.link.Topics, Wills: wills})
	}
	_ = p.publisher.Publish(heartbeat) // the dead man answers a heartbeat that fails
}
