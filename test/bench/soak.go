//go:build ros

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const stopLimit = 100 * time.Millisecond

func (p *probe) soakSignals() error {
	p.speed.Store(math.Float64bits(fullSpeed))
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		var delays []time.Duration
		for trial := range p.trials {
			delay, err := p.timeSignal(signal, trial%2 == 0)
			if err != nil {
				return err
			}
			delays = append(delays, delay)
		}
		inTime := len(slices.DeleteFunc(slices.Clone(delays), func(d time.Duration) bool { return d > stopLimit }))
		p.report(inTime == p.trials, "%s: a zero within %v in %d of %d trials; p50 %v, slowest %v",
			unix.SignalName(signal), stopLimit, inTime, p.trials, percentile(delays, 50), percentile(delays, 100))
	}
	return nil
}

// timeSignal starts both processes afresh, and signals the shield on its first admitted command or at full speed.
func (p *probe) timeSignal(signal syscall.Signal, atFirstCommand bool) (time.Duration, error) {
	deadMan := p.startNode("shield_deadman", stockProfile)
	defer deadMan.end(syscall.SIGINT)
	shield := p.startNode("shield_node", stockProfile)
	defer shield.end(syscall.SIGKILL)
	if err := p.driveUntil(fullSpeed, func(speed float64) bool { return speed == fullSpeed || atFirstCommand && speed > 0 }); err != nil {
		return 0, err
	}
	if !atFirstCommand {
		p.await(rand.N(plannerPeriod), is(math.NaN())) // any phase of the heartbeat
	}
	signalled := time.Now()
	must(0, shield.Process.Signal(signal))
	// The stop that counts is the one that lasts.
	var stopped time.Time
	for time.Since(signalled) < 2*stopLimit || stopped.IsZero() && time.Since(signalled) < patience {
		var speed float64
		at, heard := p.await(stopLimit/10, func(got float64) bool { speed = got; return true })
		if heard && speed != 0 {
			stopped = time.Time{}
		} else if heard && stopped.IsZero() {
			stopped = at
		}
	}
	if stopped.IsZero() {
		stopped = time.Now()
	}
	if stopped.Sub(signalled) > stopLimit {
		fmt.Printf("late: signal at %.3f, zero after %v; the dead man said:\n%s", float64(signalled.UnixMilli())/1e3,
			stopped.Sub(signalled), must(os.ReadFile(deadMan.log)))
	}
	return stopped.Sub(signalled), nil
}

func (p *probe) soakUnderLoad() error {
	deadMan := p.startNode("shield_deadman", stockProfile)
	defer deadMan.end(syscall.SIGINT)
	defer p.startNode("shield_node", stockProfile).end(syscall.SIGINT)
	if err := p.settle(fullSpeed); err != nil {
		return err
	}
	for range runtime.NumCPU() {
		defer p.startSelf("-loaded", p.loaded.String(), "spin").end(syscall.SIGKILL)
	}
	interruptions := 0
	for began := time.Now(); time.Since(began) < p.loaded && p.ctx.Err() == nil; {
		p.propose(fullSpeed)
		if _, stopped := p.await(plannerPeriod, is(0)); stopped {
			interruptions++
			if err := p.driveUntil(fullSpeed, is(fullSpeed)); err != nil {
				return err
			}
		}
	}
	fired := strings.Count(string(must(os.ReadFile(deadMan.log))), "heartbeat ended")
	fmt.Printf("the robot was stopped %d times, for any cause\n", interruptions)
	p.report(fired == 0, "the dead man fired %d times in %v with %d cores loaded", fired, p.loaded, runtime.NumCPU())
	return p.ctx.Err()
}
