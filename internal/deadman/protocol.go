// Package deadman stops the robot when the shield's heartbeat ends. It holds both ends of that protocol:
// Watch runs in shield_deadman, and Link in the shield.
package deadman

import (
	"encoding/json"
	"fmt"
	"time"

	"motionshield/pkg/msgs"
)

// The topics are relative to the namespace. Each carries JSON in a std_msgs/String.
const (
	HeartbeatTopic    = "shield/heartbeat"
	ConfirmationTopic = "shield/dead_man"
	// NodeName is the dead man's own, before remapping.
	NodeName = "shield_deadman"
	// Depth lets the messages of several shields in one namespace queue without displacing each other.
	Depth = 8

	confirmationPeriod = 100 * time.Millisecond
	maxMessageBytes    = 1 << 20
)

// Heartbeat is what the shield sends from its deciding loop.
type Heartbeat struct {
	Shield string   `json:"shield"` // new at each start
	Topics []string `json:"topics"` // the actuators, after remapping
	// Wills holds the serialized stop for each actuator that a zero velocity does not stop, such as a moving arm,
	// and the request for each service that halts a gripper.
	Wills map[string][]byte `json:"wills,omitempty"`
	// Pending is the topic on which a command is about to leave. Any later heartbeat says that it has.
	Pending string `json:"pending,omitempty"`
}

// Confirmation is the dead man's answer.
type Confirmation struct {
	DeadMan string   `json:"dead_man"` // new at each start
	Hears   string   `json:"hears"`    // the shield whose heartbeat is fresh, if any
	Topics  []string `json:"topics"`
	Matched []int    `json:"matched"` // subscribers connected to its publisher on each topic
	Timeout float64  `json:"timeout"` // s
	// Services are those of the gripper that it is connected to, after remapping.
	Services []string `json:"services,omitempty"`
	// Overrides counts the wills that it has published for a command which stayed pending.
	Overrides int `json:"overrides,omitempty"`
}

// Encode wraps a heartbeat or confirmation for its topic.
func Encode[T Heartbeat | Confirmation](value T) *msgs.String {
	text, _ := json.Marshal(value) // neither type holds anything that can fail
	return &msgs.String{Data: string(text)}
}

// Decode reads a heartbeat or confirmation from its topic.
func Decode[T Heartbeat | Confirmation](cdr []byte) (value T, err error) {
	if len(cdr) > maxMessageBytes {
		return value, fmt.Errorf("%d bytes is over the limit of %d", len(cdr), maxMessageBytes)
	}
	var message msgs.String
	if err := msgs.Unmarshal(cdr, &message); err != nil {
		return value, err
	}
	err = json.Unmarshal([]byte(message.Data), &value)
	return value, err
}

// Zero returns the command that stops a base, or nil if the type is not a velocity.
func Zero(typeName, frame string, now time.Duration) msgs.Message {
	stamped := &msgs.TwistStamped{Header: msgs.Header{Stamp: msgs.TimeOf(now), FrameID: frame}}
	for _, zero := range []msgs.Message{&stamped.Twist, stamped} {
		if zero.TypeName() == typeName {
			return zero
		}
	}
	return nil
}
