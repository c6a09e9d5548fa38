package deadman

import (
	"slices"
	"time"
)

// stopPeriod is how often the stop is repeated while no shield is heard.
const stopPeriod = 20 * time.Millisecond

// Watch is the dead man's state. Its times are monotonic. It starts as if the shield had just died,
// since it may have.
type Watch struct {
	Topics  []string
	Timeout time.Duration

	latest           Heartbeat // zero once it has expired
	expiry           time.Duration
	nextStop         time.Duration
	nextConfirmation time.Duration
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
	if beat.Shield != w.latest.Shield {
		w.nextConfirmation = now
	}
	w.latest, w.expiry = beat, now+w.Timeout
}

// Hears names the shield whose heartbeat is fresh, if any.
func (w *Watch) Hears() string { return w.latest.Shield }

// Due returns the duties of this moment, and counts them as done.
func (w *Watch) Due(now time.Duration) Duties {
	var duties Duties
	if w.Hears() != "" && now >= w.expiry {
		duties.Wills = w.latest.Wills
		w.latest, w.nextStop, w.nextConfirmation = Heartbeat{}, now, now
	}
	next := w.expiry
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
