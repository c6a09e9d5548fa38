//go:build ros

package node

import (
	"context"
	"fmt"
	"time"

	"motionshield/internal/machine"
	"motionshield/internal/ros"
	"motionshield/pkg/audit"
	"motionshield/pkg/msgs"
)

const maxQueuedReplies = 256

// sink takes the core's outputs, during an event. What is not connected is dropped, which is how --check only listens.
type sink struct {
	node       *Node
	wall       time.Time // of the present event
	publishers map[string]*ros.Publisher
	clients    map[string]*ros.Client
	replies    chan reply
	decisions  *decisionFeed
	latch      *latch
	record     *audit.Writer
	pending    bool // a command has been announced, and the dead man waits to hear that it has left
}

type reply struct {
	send ros.Reply
	cdr  []byte
}

func (s *sink) Publish(topic string, message msgs.Message) {
	if publisher := s.publishers[topic]; publisher != nil {
		s.complain(topic, publisher.Publish(message))
	}
}

func (s *sink) Call(service string, request msgs.Message, reply func(now machine.Now, cdr []byte)) {
	if client := s.clients[service]; client != nil {
		s.complain(service, client.Call(msgs.Append(nil, request), func(response []byte) {
			if reply != nil {
				s.node.Do(func(now machine.Now) { s.node.core.Do(now, func() { reply(now, response) }) })
			}
		}))
	}
}

func (s *sink) Announce(now machine.Now, output string) {
	if s.node.pulse.publisher != nil {
		s.node.announce(now, output)
	}
}

// resolve is a port's name after remapping, or empty if there is no such port.
func (s *sink) resolve(name string) string {
	if publisher := s.publishers[name]; publisher != nil {
		return publisher.Topic
	} else if client := s.clients[name]; client != nil {
		return client.Name
	}
	return ""
}

func (s *sink) Record(record *machine.Record) {
	if s.record != nil {
		s.record.Record(s.wall, record)
	}
	if s.decisions != nil {
		s.decisions.add(record)
	}
}

func (s *sink) Latch(stopped bool) {
	if s.latch == nil {
		return
	}
	s.latch.set(stopped)
	if stopped {
		s.note("e-stop latched")
		return
	}
	s.note("e-stop reset")
}

func (s *sink) Elapsed(since machine.Now) time.Duration {
	return time.Since(s.node.started) - since.Mono
}

func (s *sink) note(text string) {
	if s.record != nil {
		s.record.Note(time.Now(), text)
	}
}

// reply leaves the sending to another goroutine, because DDS may wait for the caller.
func (s *sink) reply(send ros.Reply, response msgs.Message) {
	select {
	case s.replies <- reply{send, msgs.Append(nil, response)}:
	default:
		s.complain(response.TypeName(), fmt.Errorf("dropped: %d replies are already waiting", maxQueuedReplies))
	}
}

// sendReplies outlasts the last event, which ends the goals that are open.
func (s *sink) sendReplies(context.Context) error {
	for r := range s.replies {
		s.complain("a service's reply", r.send(r.cdr))
	}
	return nil
}

func (s *sink) complain(about string, err error) {
	if err != nil {
		s.node.ros.Say(ros.Error, about+": "+err.Error())
	}
}
