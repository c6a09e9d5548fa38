package deadman

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/machine"
	"motionshield/pkg/msgs"
)

const (
	ms      = time.Millisecond
	timeout = 75 * ms
)

func base() []string { return []string{"/cmd_vel"} }

func TestWatchStopsUntilItHearsAndFromTheTimeoutOn(t *testing.T) {
	w := Watch{Topics: base(), Timeout: timeout}
	assert.True(t, w.Due(0).Stop)
	assert.False(t, w.Due(ms).Stop, "the stop is repeated at a rate")

	w.Hear(30*ms, Heartbeat{Shield: "a", Topics: base()})
	assert.Equal(t, Duties{Confirm: true, Sleep: timeout}, w.Due(30*ms))
	assert.Equal(t, Duties{Sleep: 1}, w.Due(30*ms+timeout-1))
	assert.Equal(t, Duties{Stop: true, Confirm: true, Sleep: stopPeriod}, w.Due(30*ms+timeout))
	assert.Empty(t, w.Hears())
	assert.True(t, w.Due(time.Hour).Stop)
}

func TestWatchIgnoresTheShieldOfAnotherActuator(t *testing.T) {
	w := Watch{Topics: base(), Timeout: timeout}
	w.Hear(0, Heartbeat{Shield: "a", Topics: base()})
	w.Hear(70*ms, Heartbeat{Shield: "b", Topics: []string{"/arm"}})
	assert.True(t, w.Due(timeout).Stop)
}

func TestWatchPublishesOnlyTheLastWillAndOnlyOnce(t *testing.T) {
	w := Watch{Topics: []string{"/arm"}, Timeout: timeout}
	for i := range byte(3) {
		sent := Heartbeat{Shield: "a", Topics: w.Topics, Wills: map[string][]byte{"/arm": {0xff, i}}}
		beat, err := Decode[Heartbeat](msgs.Append(nil, Encode(sent)))
		require.NoError(t, err)
		w.Hear(0, beat)
		assert.Empty(t, w.Due(0).Wills)
	}
	assert.Equal(t, map[string][]byte{"/arm": {0xff, 2}}, w.Due(timeout).Wills)
	assert.Empty(t, w.Due(time.Second).Wills)
}

func TestWatchPublishesAPendingWillUnlessAnotherHeartbeatFollows(t *testing.T) {
	wills := map[string][]byte{"/arm": {1}, "/gripper": {2}}
	for _, followed := range []bool{true, false} {
		w := Watch{Timeout: timeout}
		w.Hear(0, Heartbeat{Shield: "a", Wills: wills, Pending: "/arm"})
		assert.Equal(t, Duties{Confirm: true, Sleep: machine.Grace}, w.Due(0))
		if followed {
			w.Hear(ms, Heartbeat{Shield: "a", Wills: wills})
			assert.Empty(t, w.Due(machine.Grace).Wills)
			assert.Zero(t, w.Overrides())
			continue
		}
		assert.Equal(t, Duties{Wills: map[string][]byte{"/arm": {1}}, Confirm: true, Sleep: timeout - machine.Grace}, w.Due(machine.Grace))
		assert.Empty(t, w.Due(timeout-1).Wills)
		assert.Equal(t, wills, w.Due(timeout).Wills, "the command may have come after the first")
		assert.Equal(t, 1, w.Overrides())
	}
}

func TestLinkReportsEachOverrideOnce(t *testing.T) {
	link, confirmation := newLink(new(1))
	var reported []bool
	for _, confirmation.Overrides = range []int{0, 1, 1, 3, 0, 1} { // the dead man restarts at the fifth
		reported = append(reported, link.Hear(0, confirmation))
	}
	assert.Equal(t, []bool{false, true, false, true, false, true}, reported)
}

func newLink(ownSubscribers *int) (*Link, Confirmation) {
	link := &Link{Shield: "a", Topics: base(), Timeout: timeout, Matched: func(int) int { return *ownSubscribers }}
	return link, Confirmation{Hears: "a", Topics: base(), Matched: []int{1}, Timeout: timeout.Seconds()}
}

func TestLinkAdmitsMotionOnlyOnAFullConfirmation(t *testing.T) {
	for want, spoil := range map[string]func(*Confirmation){
		"does not hear":     func(c *Confirmation) { c.Hears = "an earlier shield" },
		"nothing listens":   func(c *Confirmation) { c.Matched[0] = 0 },
		"timeout is 0.076":  func(c *Confirmation) { c.Timeout = 0.076 },
		`guards "/another"`: func(c *Confirmation) { c.Topics[0] = "/another" },
		"guards":            func(c *Confirmation) { c.Matched = nil },
	} {
		link, confirmation := newLink(new(1))
		assert.Contains(t, link.Fault(0), "no dead man")
		spoil(&confirmation)
		link.Hear(0, confirmation)
		assert.Contains(t, link.Fault(0), want)

		_, confirmation = newLink(nil)
		link.Hear(0, confirmation)
		link.Hear(settlingTime, confirmation)
		assert.Empty(t, link.Fault(settlingTime+confirmationLife+timeout-1))
		assert.Contains(t, link.Fault(settlingTime+confirmationLife+timeout), "no dead man")
	}
}

func TestLinkWaitsForDiscoveryOnlyAtFirstAndNotForEver(t *testing.T) {
	subscribers := 2
	link, confirmation := newLink(&subscribers)
	for now := time.Duration(0); now < discoveryGrace; now += confirmationPeriod {
		link.Hear(now, confirmation)
		require.Contains(t, link.Fault(now), "still connecting")
	}
	link.Hear(discoveryGrace, confirmation)
	assert.Empty(t, link.Fault(discoveryGrace))

	subscribers = 1
	link, confirmation = newLink(&subscribers)
	link.Hear(0, confirmation)
	link.Hear(settlingTime-1, confirmation)
	assert.Contains(t, link.Fault(settlingTime-1), "still connecting")
	link.Hear(settlingTime, confirmation)
	subscribers = 2 // someone starts a recorder
	link.Hear(settlingTime, confirmation)
	assert.Empty(t, link.Fault(settlingTime))

	confirmation.DeadMan, confirmation.Matched = "restarted", []int{2}
	link.Hear(settlingTime, confirmation)
	assert.Contains(t, link.Fault(settlingTime), "still connecting")
}

func TestLinkNeedsTheDeadManToReachAGripperThatTheShieldReaches(t *testing.T) {
	var services []string
	link, confirmation := newLink(new(1))
	link.Services = func() []string { return services }
	fault := func(now time.Duration) string {
		link.Hear(now, confirmation)
		return link.Fault(now)
	}
	fault(0)
	assert.Empty(t, fault(time.Second), "no gripper controller is running")
	services = []string{"/gripper"}
	assert.Empty(t, fault(time.Second+discoveryGrace))
	assert.Contains(t, fault(time.Second+discoveryGrace+1), "not connected to /gripper")
	confirmation.Services = services
	assert.Empty(t, fault(4*time.Second))

	confirmation.DeadMan, confirmation.Services = "restarted", nil
	fault(4 * time.Second)
	assert.Contains(t, fault(5*time.Second), "not connected to /gripper")
}

func TestDecodeRefusesWhatIsNotTheProtocol(t *testing.T) {
	for _, cdr := range [][]byte{nil, msgs.Append(nil, &msgs.String{Data: "hello"}), make([]byte, maxMessageBytes+1)} {
		_, err := Decode[Confirmation](cdr)
		assert.Error(t, err)
	}
}
