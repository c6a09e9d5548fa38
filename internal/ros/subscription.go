//go:build ros

package ros

/*
#include <rcl/rcl.h>
#include <rcl/error_handling.h>

// Returns when the message was sent, or -1 if there was none: a wait may end for a message that is then dropped.
static int64_t take(rcl_subscription_t *subscription, rcl_serialized_message_t *into) {
	rmw_message_info_t info = rmw_get_zero_initialized_message_info();
	if (rcl_take_serialized_message(subscription, into, &info, NULL) == RCL_RET_OK) return info.source_timestamp < 0 ? 0 : info.source_timestamp;
	rcl_reset_error();
	return -1;
}
*/
import "C"

import (
	"fmt"
	"sync/atomic"

	"github.com/tiiuae/rclgo/pkg/rclgo"
)

// Hearing says how a subscription connects. All but Plain hear reliable and best-effort publishers.
type Hearing uint8

const (
	// Adaptive is reliable while every publisher is, and best effort otherwise.
	Adaptive Hearing = iota
	// Lossy never waits for a lost message to be sent again.
	Lossy
	// Thorough is reliable with each publisher that is, from its first message, and fetches what a latched one holds.
	Thorough
	// Plain is ROS's default, as a base's driver has it: reliable only.
	Plain
)

// Subscription delivers one topic. DDS has no reader that suits every publisher, so it may have several.
type Subscription struct {
	Topic, Type string // Topic is after remapping
	loop        *Loop
	given       string
	support     topicType
	hearing     Hearing
	depth       int
	receive     func(cdr []byte)
	buffer      buffer
	received    atomic.Uint64

	// Used only by the loop.
	readers []*reader
	recent  history
	proven  bool // the newer of two adaptive readers has delivered

	// An adaptive subscription's change of reader; see adapt.go.
	wanted   QoS
	changing bool
	offered  atomic.Pointer[reader]
	retired  atomic.Pointer[reader]
}

type reader struct {
	owner        *Subscription
	subscription *rclgo.Subscription
	rcl          *C.rcl_subscription_t
}

// Subscribe calls receive on the loop's thread for each message, keeping the last depth while it is busy.
// The bytes are overwritten by the next message.
func (l *Loop) Subscribe(topic, typeName string, hearing Hearing, depth int, receive func(cdr []byte)) (*Subscription, error) {
	s := &Subscription{Type: typeName, loop: l, given: topic, hearing: hearing, depth: depth, receive: receive}
	var err error
	if s.support, err = loadTopicType(typeName); err != nil {
		return nil, err
	}
	if s.Topic, err = l.node.Resolve(topic); err != nil {
		return nil, err
	}
	if l.member != l.node.member {
		s.given = s.Topic
	}
	kinds := []QoS{{Reliable: hearing == Plain}}
	if hearing == Thorough {
		kinds = append(kinds, QoS{Reliable: true}, QoS{Reliable: true, Latched: true})
	}
	for _, qos := range kinds {
		r, err := s.newReader(qos)
		if err != nil {
			return nil, err
		}
		s.readers = append(s.readers, r)
	}
	s.buffer = newBuffer()
	l.node.onClose(func() error { s.buffer.free(); return nil })
	l.subscriptions = append(l.subscriptions, s)
	return s, nil
}

// Received counts the messages delivered so far.
func (s *Subscription) Received() uint64 { return s.received.Load() }

func (s *Subscription) newReader(qos QoS) (*reader, error) {
	options := &rclgo.SubscriptionOptions{Qos: qos.profile(s.depth)}
	subscription, err := s.loop.member.node.NewSubscription(s.given, s.support, options, nil)
	if err != nil {
		return nil, fmt.Errorf("cannot subscribe to %s as %s: %w", s.Topic, s.Type, err)
	}
	return &reader{s, subscription, handle[C.rcl_subscription_t](subscription, "rcl_subscription_t")}, nil
}

func (r *reader) deliver() {
	s := r.owner
	sent := int64(C.take(r.rcl, s.buffer.c))
	if sent < 0 {
		return
	}
	s.noteDelivery(r)
	if s.recent.add(sent) {
		s.received.Add(1)
		s.receive(s.buffer.bytes())
	}
}
