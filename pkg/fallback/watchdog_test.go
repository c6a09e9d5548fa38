package fallback_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"motionshield/internal/profile"
	"motionshield/pkg/fallback"
)

const (
	planner = iota
	twin
	joystick
)

const (
	latch = iota
	heartbeat
)

const start = 10 * time.Second

func newWatchdog() *fallback.Watchdog {
	return fallback.NewWatchdog(&profile.Profile{
		Inputs: []profile.Input{{Timeout: 0.5, Priority: 10}, {Timeout: 0.5, Priority: 10}, {Timeout: 0.25, Priority: 100}},
		Locks:  []profile.Lock{{Priority: 100}, {Timeout: 1, Priority: 200}},
	})
}

func hear(w *fallback.Watchdog, at time.Duration, inputs ...int) {
	for _, i := range inputs {
		w.Inputs[i].Heard, w.Inputs[i].Stamp = true, at
	}
}

func TestNothingDrivesUntilItIsHeard(t *testing.T) {
	w := newWatchdog()
	assert.Nil(t, w.Driver(0))
	hear(w, 0, twin)
	assert.Same(t, &w.Inputs[twin], w.Driver(0))
}

func TestTheHighestLiveInputDrivesUntilItsOwnTimeout(t *testing.T) {
	w := newWatchdog()
	hear(w, start, planner, twin, joystick)
	assert.Same(t, &w.Inputs[joystick], w.Driver(start+250*time.Millisecond))
	assert.Same(t, &w.Inputs[planner], w.Driver(start+250*time.Millisecond+1), "the first of equals")
	assert.Same(t, &w.Inputs[planner], w.Driver(start+500*time.Millisecond))
	assert.Nil(t, w.Driver(start+500*time.Millisecond+1))
}

func TestALockShutsOutOnlyLowerPriorities(t *testing.T) {
	w := newWatchdog()
	w.Locks[heartbeat].Set(false, start)
	assert.Nil(t, w.LockOn(&w.Inputs[planner], start), "a lock without a timeout is open until it is raised")
	w.Locks[latch].Set(true, start)
	assert.Same(t, &w.Locks[latch], w.LockOn(&w.Inputs[planner], start))
	assert.Nil(t, w.LockOn(&w.Inputs[joystick], start))
	w.Locks[latch].Set(false, 0)
	assert.Nil(t, w.LockOn(&w.Inputs[planner], start))
}

func TestASilentLockCountsAsRaised(t *testing.T) {
	w := newWatchdog()
	in, lock := &w.Inputs[joystick], &w.Locks[heartbeat]
	assert.Same(t, lock, w.LockOn(in, 0), "never heard")
	lock.Set(false, start)
	assert.Nil(t, w.LockOn(in, start+time.Second))
	assert.Same(t, lock, w.LockOn(in, start+time.Second+1))
}

func TestForgettingDropsProposalsAndKeepsLocks(t *testing.T) {
	w := newWatchdog()
	hear(w, start, planner, twin, joystick)
	w.Locks[heartbeat].Set(false, start)
	w.Forget()
	assert.Nil(t, w.Driver(start))
	assert.False(t, w.Locks[heartbeat].Silent(start))
}

func TestAfterARewindEverythingMustBeHeardAgain(t *testing.T) {
	w := newWatchdog()
	hear(w, start, planner, joystick)
	w.Locks[latch].Set(true, start)
	w.Locks[heartbeat].Set(false, start)
	w.Rewind()
	assert.Nil(t, w.Driver(0))
	assert.Same(t, &w.Locks[heartbeat], w.LockOn(&w.Inputs[joystick], 0))
	assert.Same(t, &w.Locks[latch], w.LockOn(&w.Inputs[planner], 0))

	hear(w, 0, joystick)
	w.Locks[heartbeat].Set(false, 0)
	assert.Same(t, &w.Inputs[joystick], w.Driver(0))
	assert.Nil(t, w.LockOn(&w.Inputs[joystick], 0))
}
