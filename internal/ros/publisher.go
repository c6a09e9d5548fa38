//go:build ros

package ros

/*
#include <rcl/rcl.h>

static rcl_ret_t publish(rcl_publisher_t *publisher, uint8_t *cdr, size_t size) {
	rcl_serialized_message_t view = {cdr, size, size, rcutils_get_default_allocator()};
	return rcl_publish_serialized_message(publisher, &view, NULL);
}
*/
import "C"

import (
	"fmt"
	"sync"
	"time"
	"unsafe"

	"github.com/tiiuae/rclgo/pkg/rclgo"

	"motionshield/pkg/msgs"
)

// Publisher sends on one topic. Any goroutine may use it.
type Publisher struct {
	Topic, Type string // Topic is after remapping
	rcl         *C.rcl_publisher_t

	mutex   sync.Mutex
	encoded []byte
}

// Advertise creates a publisher that keeps the last depth messages for a slow or late subscriber.
func (n *Node) Advertise(topic, typeName string, qos QoS, depth int) (*Publisher, error) {
	support, err := loadTopicType(typeName)
	if err != nil {
		return nil, err
	}
	resolved, err := n.Resolve(topic)
	if err != nil {
		return nil, err
	}
	publisher, err := n.node.NewPublisher(topic, support, &rclgo.PublisherOptions{Qos: qos.profile(depth)})
	if err != nil {
		return nil, fmt.Errorf("cannot publish %s on %s: %w", typeName, resolved, err)
	}
	return &Publisher{Topic: resolved, Type: typeName, rcl: handle[C.rcl_publisher_t](publisher, "rcl_publisher_t")}, nil
}

// Publish sends a message.
func (p *Publisher) Publish(message msgs.Message) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.encoded = msgs.Append(p.encoded[:0], message)
	return p.PublishCDR(p.encoded)
}

// PublishCDR sends a message that is already serialized.
func (p *Publisher) PublishCDR(cdr []byte) error {
	return check(C.publish(p.rcl, (*C.uint8_t)(unsafe.SliceData(cdr)), C.size_t(len(cdr))), "publish")
}

// Matched counts the subscribers that this publisher is connected to.
func (p *Publisher) Matched() int {
	var count C.size_t
	if check(C.rcl_publisher_get_subscription_count(p.rcl, &count), "count subscribers") != nil {
		return 0
	}
	return int(count)
}

// Flush waits until the reliable subscribers have everything, or for the timeout.
func (p *Publisher) Flush(timeout time.Duration) {
	C.rcl_publisher_wait_for_all_acked(p.rcl, C.rcl_duration_value_t(timeout))
	C.rcutils_reset_error()
}
