package deadman

import (
	"slices"
	"time"

	"motionshield/internal/machine"
)

// stopPeriod is how often the stop is repeated while no shield is heard.
const stopPeriod = 20 * time.Millisecond

// Watch is the dead man's state. Its times are monotonic. It starts as if the shield had just died,
// since it may have.
type Watch struct {
	Topics  []string
	Timeout time.Duration

	latest           Heartbeat // zero once it has expired
	heard            time.Duration
	nextStop         time.Duration
	nextConfirmation time.Duration
	overrides        int
	overrode         bool // since the latest heartbeat
}

// Duties is what the dead man must do now.
type Duties struct {
	Stop    bool              // publish zero on each velocity topic
	Wills   map[string][]byte // publish each once
	Confirm bool
	Sleep   time.Duration // until more may be due
}

// Hear takes a heartbeat. One from a shield of other actuators says nothing about these.
func (w *Watch) Hear(now time.Duration, beat Heartbeat) {
	if beat.Shield == "" || !slices.Equal(beat.Topics, w.Topics) {
		return
	}
	if beat.Shield != w.latest.Shield || w.overrode { // an override is reported twice, since a confirmation may be lost
		w.nextConfirmation = now
	}
	w.latest, w.heard, w.overrode = beat, now, false
}

// Hears names the shield whose heartbeat is fresh, if any.
func (w *Watch) Hears() string { return w.latest.Shield }

// Overrides is for the Confirmation.
func (w *Watch) Overrides() int { return w.overrides }

// Due returns the duties of this moment, and counts them as done.
func (w *Watch) Due(now time.Duration) Duties {
	var duties Duties
	next := w.heard + w.Timeout
	if w.Hears() != "" && now >= next {
		duties.Wills = w.latest.Wills
		w.latest, w.nextStop, w.nextConfirmation = Heartbeat{}, now, now
	}
	// The controller may or may not have a pending command. The will suits both cases only until the two part.
	if topic := w.latest.Pending; topic != "" && now < w.heard+machine.Grace {
		next = w.heard + machine.Grace
	} else if topic != "" {
		duties.Wills = map[string][]byte{topic: w.latest.Wills[topic]}
		w.latest.Pending, w.overrides, w.overrode, w.nextConfirmation = "", w.overrides+1, true, now
	}
	if w.Hears() == "" {
		if duties.Stop = now >= w.nextStop; duties.Stop {
			w.nextStop = now + stopPeriod
		}
		next = w.nextStop
	}
	if duties.Confirm = now >= w.nextConfirmation; duties.Confirm {
		w.nextConfirmation = now + confirmationPeriod
	}
	duties.Sleep = min(next, w.nextConfirmation) - now
	return duties
}
