package audit

import (
	"bytes"
	"math"
	"strconv"

	"motionshield/internal/digest"
	"motionshield/pkg/msgs"
)

// maxPartBytes bounds a proposal, packet or output, so that a line stays under maxLineBytes.
const maxPartBytes = maxLineBytes / 4

// Message is a proposal or an output. A velocity is spelt out; anything else is kept as it is on the wire.
type Message struct {
	Type    string   `json:"type,omitempty"`
	Linear  []Number `json:"linear,omitempty"`  // m/s
	Angular []Number `json:"angular,omitempty"` // rad/s
	CDR     []byte   `json:"cdr,omitempty"`
	Digest  string   `json:"cdr_digest,omitempty"` // stands in for CDR of more than 256 KiB
}

// Number is written as a string where JSON has no number for it: a NaN command belongs on the record.
type Number float64

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	text := strconv.FormatFloat(float64(n), 'g', -1, 64)
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		text = strconv.Quote(text)
	}
	return []byte(text), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (n *Number) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(string(bytes.Trim(text, `"`)), 64)
	*n = Number(value)
	return err
}

// velocity is linear x, y, z and then angular x, y, z.
type velocity [6]Number

// widen keeps the component of larger magnitude on each axis.
func (v *velocity) widen(other *velocity) {
	for axis, value := range other {
		if math.Abs(float64(value)) > math.Abs(float64(v[axis])) {
			v[axis] = value
		}
	}
}

func (v velocity) message() *Message { return &Message{Linear: v[:3], Angular: v[3:]} }

// shape is what the messages of one run share. A start or a stop therefore always begins an entry.
type shape struct {
	typeName   string // empty for no message
	isVelocity bool
	moving     bool
}

// snapshot is a copy of a message that is valid only during a call.
type snapshot struct {
	shape
	velocity velocity
	cdr      []byte
}

func (s *snapshot) take(message msgs.Message) {
	*s = snapshot{cdr: s.cdr[:0]}
	switch m := message.(type) {
	case nil:
		return
	case *msgs.Twist:
		s.takeTwist(m)
	case *msgs.TwistStamped:
		s.takeTwist(&m.Twist)
	default:
		s.cdr = msgs.Append(s.cdr, m)
	}
	s.typeName = message.TypeName()
}

func (s *snapshot) takeTwist(t *msgs.Twist) {
	s.velocity = velocity{
		Number(t.Linear.X), Number(t.Linear.Y), Number(t.Linear.Z),
		Number(t.Angular.X), Number(t.Angular.Y), Number(t.Angular.Z),
	}
	s.isVelocity, s.moving = true, s.velocity != velocity{}
}

func (s *snapshot) copyFrom(source *snapshot) {
	s.shape, s.velocity, s.cdr = source.shape, source.velocity, append(s.cdr[:0], source.cdr...)
}

func (s *snapshot) message() *Message {
	switch {
	case s.typeName == "":
		return nil
	case s.isVelocity:
		return s.velocity.message()
	case len(s.cdr) > maxPartBytes:
		return &Message{Type: s.typeName, Digest: digest.Of(nil, s.cdr)}
	default:
		return &Message{Type: s.typeName, CDR: s.cdr}
	}
}
