package replay

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"motionshield/internal/bag"
	"motionshield/internal/machine"
	"motionshield/pkg/msgs"
)

const (
	clockTopic = "/clock"
	// Stamps further than this from their receive times are on another clock. Less is taken as real delay.
	otherClock = time.Second
	// So many of the first stamps are compared with their receive times.
	stampsSampled = 20
)

// clock rebuilds the two times that the live node would have seen. Monotonic time is the recorder's. ROS time is
// /clock if that was recorded; else the recorder's, if the stamps agree with it; else it follows one topic's stamps.
type clock struct {
	topic    string        // that sets ROS time; empty if the recorder's clock does
	offset   time.Duration // from receive time to ROS time
	received time.Duration // of the latest message
	started  bool
	now      machine.Now
}

// stampOf reads a Clock, or the stamp of a message that starts with a header: both start with a Time.
func stampOf(m bag.Message) (time.Duration, bool) {
	var first msgs.Clock
	err := msgs.Unmarshal(m.Data, &first)
	return first.Clock.Duration(), err == nil
}

func newClock(recording *bag.Bag, bindings []binding) (c *clock, notes []string, err error) {
	c = &clock{topic: referenceTopic(recording.Topics, bindings)}
	if c.topic == "" {
		return c, nil, nil
	}
	var offsets []time.Duration
	enough := errors.New("enough")
	err = recording.Read([]string{c.topic}, func(m bag.Message) error {
		if stamp, ok := stampOf(m); ok {
			if len(offsets) == 0 {
				c.now.ROS, c.offset = stamp, stamp-m.Received
			}
			offsets = append(offsets, (stamp - m.Received).Abs())
		}
		if len(offsets) == stampsSampled {
			return enough
		}
		return nil
	})
	switch {
	case err != nil && !errors.Is(err, enough):
		return nil, nil, err
	case c.topic == clockTopic:
		return c, nil, nil
	case len(offsets) == 0 || slices.Min(offsets) <= otherClock:
		return &clock{}, nil, nil
	}
	c.now.ROS = 0
	return c, []string{fmt.Sprintf("stamps are %.1f s from the recorder's clock and there is no %s, so ROS time follows %s "+
		"and that topic's delay goes unseen", slices.Min(offsets).Seconds(), clockTopic, c.topic)}, nil
}

// referenceTopic is /clock, or else the busiest stamped evidence.
func referenceTopic(topics []bag.Topic, bindings []binding) string {
	if slices.ContainsFunc(topics, func(t bag.Topic) bool { return t.Name == clockTopic && t.Type == (*msgs.Clock)(nil).TypeName() }) {
		return clockTopic
	}
	stamped := []bag.Topic{{}}
	for _, b := range bindings {
		if _, err := msgs.NewField(b.topic.Type, "header.stamp.sec"); err == nil && b.input.Required && !b.input.Proposes {
			stamped = append(stamped, b.topic)
		}
	}
	return slices.MaxFunc(stamped, func(a, b bag.Topic) int { return cmp.Compare(a.Count, b.Count) }).Name
}

// gapTo is the time until a message. Receive times that step back count as no time passing.
func (c *clock) gapTo(m bag.Message) time.Duration {
	if !c.started {
		c.started, c.received = true, m.Received
	}
	return max(m.Received-c.received, 0)
}

// pass moves on by a span in which nothing arrives.
func (c *clock) pass(span time.Duration) machine.Now {
	c.now.Mono += span
	c.received += span
	if c.topic != clockTopic {
		c.now.ROS = max(c.now.ROS, c.received+c.offset)
	}
	return c.now
}

// arrive moves on to a message.
func (c *clock) arrive(m bag.Message) machine.Now {
	c.now.Mono += c.gapTo(m)
	c.received = m.Received
	if m.Topic == c.topic {
		if stamp, ok := stampOf(m); ok {
			c.offset = stamp - m.Received
		}
	} else if c.topic == clockTopic {
		return c.now
	}
	// An offset that jitters must not turn time back, but a restarted simulator does.
	if ros := c.received + c.offset; c.topic == clockTopic || ros > c.now.ROS || c.now.ROS-ros > otherClock {
		c.now.ROS = ros
	}
	return c.now
}
