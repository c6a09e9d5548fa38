package msgs

import "time"

// Time is a moment on a ROS clock.
type Time struct {
	Sec     int32
	Nanosec uint32
}

func (m *Time) walk(c *coder) {
	number(c, &m.Sec)
	number(c, &m.Nanosec)
}

// Duration has the layout of Time; a negative one has negative Sec and positive Nanosec.
type Duration = Time

// TimeOf converts a span, or a moment given as the span since the clock's zero.
func TimeOf(d time.Duration) Time {
	sec, nanosec := d/time.Second, d%time.Second
	if nanosec < 0 {
		sec, nanosec = sec-1, nanosec+time.Second
	}
	return Time{Sec: int32(sec), Nanosec: uint32(nanosec)}
}

// Duration is the inverse of TimeOf.
func (m Time) Duration() time.Duration {
	return time.Duration(m.Sec)*time.Second + time.Duration(m.Nanosec)
}

// Header says when and in which frame something was measured.
type Header struct {
	Stamp   Time
	FrameID string
}

// TypeName implements Message.
func (*Header) TypeName() string { return "std_msgs/msg/Header" }

func (m *Header) code(c coder) coder { m.walk(&c); return c }

func (m *Header) walk(c *coder) {
	m.Stamp.walk(c)
	c.name(&m.FrameID)
}

// Clock is a simulator's time.
type Clock struct {
	Clock Time
}

// TypeName implements Message.
func (*Clock) TypeName() string { return "rosgraph_msgs/msg/Clock" }

func (m *Clock) code(c coder) coder { m.Clock.walk(&c); return c }
