//go:build ros

package ros

import (
	"sync/atomic"
	"time"

	"motionshield/pkg/msgs"
)

// Clock tells ROS time: the computer's, or with use_sim_time the last that /clock gave, which is zero at first.
type Clock struct {
	// Simulated is the subscription to /clock, or nil.
	Simulated *Subscription
	latest    atomic.Int64
}

// NewClock creates a clock. A simulated one is kept up to date by the loop.
func (l *Loop) NewClock() (*Clock, error) {
	c := &Clock{}
	simulated, err := Parameter(l.node, "use_sim_time", false)
	if !simulated {
		return c, err
	}
	var message msgs.Clock
	c.Simulated, err = l.Subscribe("/clock", message.TypeName(), Lossy, 1, func(cdr []byte) {
		if msgs.Unmarshal(cdr, &message) == nil {
			c.latest.Store(int64(message.Clock.Duration()))
		}
	})
	return c, err
}

// At returns the ROS time, given the computer's present time.
func (c *Clock) At(wall time.Time) time.Duration {
	if c.Simulated != nil {
		return time.Duration(c.latest.Load())
	}
	return time.Duration(wall.UnixNano())
}
