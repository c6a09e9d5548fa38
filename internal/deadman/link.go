package deadman

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// A confirmation stands for three of its periods, and as long as the network may delay a heartbeat.
	confirmationLife = 3 * confirmationPeriod
	// How long the dead man gets to find every subscriber that the shield has. A killed one it will never find.
	discoveryGrace = 2 * time.Second
	// How long a subscriber that the dead man has found gets to find the dead man. DDS does not say when it has.
	settlingTime = 250 * time.Millisecond
)

// Link is what the shield knows of its dead man. Its times are monotonic.
type Link struct {
	Shield  string
	Topics  []string
	Timeout time.Duration // the longest that the stopping distance allows for
	// Matched counts the subscribers connected to the shield's own publisher on a topic, given by its index.
	Matched func(topic int) int
	// Services, if set, lists those that the shield is connected to and leaves wills for.
	Services func() []string

	objection string // to the latest confirmation
	expiry    time.Duration
	stranger  string // about a dead man of other actuators
	discovery discovery
	overrides int
}

// discovery is how far one run of the dead man has got with connecting to the subscribers.
type discovery struct {
	deadMan        string
	matched        []int
	began, changed time.Duration
	complete       bool
	served         bool // it has been connected to each of the shield's services
	servedAt       time.Duration
}

// Hear takes a confirmation, and reports whether it tells of a new override.
func (l *Link) Hear(now time.Duration, c Confirmation) (overridden bool) {
	if !slices.Equal(c.Topics, l.Topics) || len(c.Matched) != len(l.Topics) {
		l.stranger = fmt.Sprintf("the dead man guards %.200q, not %q: give it the shield's profile and remappings",
			strings.Join(c.Topics, ", "), strings.Join(l.Topics, ", "))
		return false
	}
	l.objection = cmp.Or(l.objectionTo(c), l.awaitDiscovery(now, c), l.awaitServices(now, c))
	l.expiry, l.stranger = now+confirmationLife+l.Timeout, ""
	overridden, l.overrides = c.Overrides > l.overrides, c.Overrides
	return overridden
}

func (l *Link) objectionTo(c Confirmation) string {
	switch unmatched := slices.IndexFunc(c.Matched, func(count int) bool { return count < 1 }); {
	case c.Hears != l.Shield:
		return "the dead man does not hear the shield's heartbeat"
	case c.Timeout > l.Timeout.Seconds():
		return fmt.Sprintf("the dead man's timeout is %g s, the profile allows for %g s: give both the same profile",
			c.Timeout, l.Timeout.Seconds())
	case unmatched >= 0:
		return fmt.Sprintf("nothing listens to the dead man on %s: is the robot's driver running?", l.Topics[unmatched])
	}
	return ""
}

// awaitDiscovery guards against a dead man that has found a recorder but not yet the base, since DDS connects each
// pair separately. Later subscribers do not interrupt a moving robot.
func (l *Link) awaitDiscovery(now time.Duration, c Confirmation) string {
	d := &l.discovery
	if d.deadMan != c.DeadMan || d.matched == nil || slices.Contains(d.matched, 0) {
		*d = discovery{deadMan: c.DeadMan, began: now}
	}
	if !slices.Equal(d.matched, c.Matched) {
		d.matched, d.changed = slices.Clone(c.Matched), now
	}
	for i, count := range c.Matched {
		if !d.complete && now-d.began < discoveryGrace && (count < l.Matched(i) || now-d.changed < settlingTime) {
			return "the dead man is still connecting to the subscribers of " + l.Topics[i]
		}
	}
	d.complete = true
	return ""
}

// awaitServices objects to a dead man that cannot reach a gripper which the shield can. The two find a controller that
// starts later at slightly different times, which must not interrupt a moving arm.
func (l *Link) awaitServices(now time.Duration, c Confirmation) string {
	if l.Services == nil {
		return ""
	}
	d, services := &l.discovery, l.Services()
	missing := slices.IndexFunc(services, func(name string) bool { return !slices.Contains(c.Services, name) })
	if missing < 0 {
		d.served, d.servedAt = d.complete, now
	} else if !d.served || now-d.servedAt > discoveryGrace {
		return fmt.Sprintf("the dead man is not connected to %s: give it the shield's profile and remappings", services[missing])
	}
	return ""
}

// Fault says why the robot may not move, or is empty while a dead man covers it.
func (l *Link) Fault(now time.Duration) string {
	switch {
	case now < l.expiry:
		return l.objection
	case l.stranger != "":
		return l.stranger
	}
	return "no dead man answers: run shield_deadman with the shield's arguments, or state base.command_timeout"
}
