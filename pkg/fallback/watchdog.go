// Package fallback decides what happens when a proposal does not simply pass: who drives, when silence becomes a
// stop, and how the base slows down and starts again.
package fallback

import (
	"time"

	"motionshield/internal/geom"
	"motionshield/internal/profile"
)

// Standing is an input's latest proposal.
type Standing struct {
	Settings *profile.Input
	Command  geom.Velocity
	Flaw     string // why the proposal cannot be obeyed; empty if it can
	Heard    bool
	Stamp    time.Duration
}

// Live reports whether the proposal has not yet timed out.
func (s *Standing) Live(now time.Duration) bool {
	return s.Heard && now-s.Stamp <= s.Settings.Timeout.Duration()
}

// Lock shuts out the inputs of lower priority.
type Lock struct {
	Settings *profile.Lock
	raised   bool
	heard    bool
	stamp    time.Duration
}

// Set takes the lock's latest message.
func (l *Lock) Set(raised bool, now time.Duration) { l.raised, l.heard, l.stamp = raised, true, now }

// Silent reports whether a lock that must repeat itself has not.
func (l *Lock) Silent(now time.Duration) bool {
	timeout := l.Settings.Timeout.Duration()
	return timeout > 0 && (!l.heard || now-l.stamp > timeout)
}

// Watchdog times out the inputs and picks the one that drives.
type Watchdog struct {
	Inputs []Standing
	Locks  []Lock
}

// NewWatchdog starts with every input silent.
func NewWatchdog(p *profile.Profile) *Watchdog {
	w := &Watchdog{}
	for i := range p.Inputs {
		w.Inputs = append(w.Inputs, Standing{Settings: &p.Inputs[i]})
	}
	for i := range p.Locks {
		w.Locks = append(w.Locks, Lock{Settings: &p.Locks[i]})
	}
	return w
}

// Driver is the live input of the highest priority, or nil. Of equals, the first in the profile wins.
func (w *Watchdog) Driver(now time.Duration) *Standing {
	var driver *Standing
	for i := range w.Inputs {
		if in := &w.Inputs[i]; in.Live(now) && (driver == nil || in.Settings.Priority > driver.Settings.Priority) {
			driver = in
		}
	}
	return driver
}

// LockOn is the lock that shuts an input out, or nil.
func (w *Watchdog) LockOn(in *Standing, now time.Duration) *Lock {
	for i := range w.Locks {
		if l := &w.Locks[i]; l.Settings.Priority > in.Settings.Priority && (l.raised || l.Silent(now)) {
			return l
		}
	}
	return nil
}

// Forget drops every standing proposal, so that only a new one can move the base.
func (w *Watchdog) Forget() {
	for i := range w.Inputs {
		w.Inputs[i].Heard = false
	}
}

// Rewind follows a clock that has gone back: nothing heard before can be timed any more. Raised locks stay raised.
func (w *Watchdog) Rewind() {
	w.Forget()
	for i := range w.Locks {
		w.Locks[i].heard = false
	}
}
