//go:build ros

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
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
		p.reportStops(unix.SignalName(signal), delays)
	}
	return nil
}

func (p *probe) reportStops(title string, delays []time.Duration) {
	inTime := len(slices.DeleteFunc(slices.Clone(delays), func(d time.Duration) bool { return d > stopLimit }))
	p.report(inTime == len(delays), "%s: a zero within %v in %d of %d trials; p50 %v, slowest %v",
		title, stopLimit, inTime, len(delays), percentile(delays, 50), percentile(delays, 100))
}

// soakSuspensions aims at the worst moment: the shield is inside DDS, holding its locks, as it passes a command on.
func (p *probe) soakSuspensions() error {
	if err := p.suspend("lidar only", stockProfile); err != nil {
		return err
	}
	defer p.startSelf("camera").end(syscall.SIGINT)
	return p.suspend("with clouds", p.cameraProfile())
}

func (p *probe) suspend(title, profile string) error {
	const roundTrip = 400 * time.Microsecond
	defer p.startNode("shield_deadman", profile).end(syscall.SIGINT)
	shield := p.startNode("shield_node", profile)
	defer shield.end(syscall.SIGKILL)
	var delays []time.Duration
	for range 2 * p.trials {
		resumed := time.Now() // the last stop's zeros may follow the first command, and must not pass for this one's
		if err := p.driveUntil(fullSpeed, func(speed float64) bool { return speed > 0 && time.Since(resumed) > 2*stopLimit }); err != nil {
			return err
		}
		for moment := p.propose(fullSpeed).Add(rand.N(roundTrip)); time.Now().Before(moment); {
			continue // a sleep is too coarse
		}
		delays = append(delays, p.timeStop(shield, syscall.SIGSTOP))
		must(0, shield.Process.Signal(syscall.SIGCONT))
	}
	p.reportStops("SIGSTOP as a command passes, "+title, delays)
	return nil
}

// timeSignal starts both processes afresh, and signals the shield on its first admitted command or at full speed.
func (p *probe) timeSignal(signal syscall.Signal, atFirstCommand bool) (time.Duration, error) {
	defer p.startNode("shield_deadman", stockProfile).end(syscall.SIGINT)
	shield := p.startNode("shield_node", stockProfile)
	defer shield.end(syscall.SIGKILL)
	if err := p.driveUntil(fullSpeed, func(speed float64) bool { return speed == fullSpeed || atFirstCommand && speed > 0 }); err != nil {
		return 0, err
	}
	if !atFirstCommand {
		p.await(rand.N(plannerPeriod), is(math.NaN())) // any phase of the heartbeat
	}
	return p.timeStop(shield, signal), nil
}

func (p *probe) timeStop(shield process, signal syscall.Signal) time.Duration {
	signalled := time.Now()
	must(0, shield.Process.Signal(signal))
	// The stop that counts is the one that lasts.
	var stopped time.Time
	for time.Since(signalled) < stopLimit || stopped.IsZero() && time.Since(signalled) < patience {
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
	return stopped.Sub(signalled)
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
	fired := strings.Count(deadMan.output(), "heartbeat ended")
	fmt.Printf("the robot was stopped %d times, for any cause\n", interruptions)
	p.report(fired == 0, "the dead man fired %d times in %v with %d cores loaded", fired, p.loaded, runtime.NumCPU())
	return p.ctx.Err()
}

func (p *probe) soakWithClouds() error {
	const parts, flat = 10, 1.1
	profile := p.startCamera()
	defer p.withCloud.Store(false)
	defer p.startNode("shield_deadman", profile).end(syscall.SIGINT)
	shield := p.startNode("shield_node", profile)
	defer shield.end(syscall.SIGINT)
	if err := p.settle(cruise); err != nil {
		return err
	}
	var whole tally
	var memory []int
	p.zeros.Store(0)
	for range parts {
		p.timeRound(shield, &whole, commandPeriod, p.endurance/parts)
		memory = append(memory, whole.memory)
	}
	zeros := p.zeros.Load()
	fmt.Printf("%v at 200 Hz with scans, clouds and the record\n  shield: %v\n", p.endurance, &whole)
	early, late := slices.Max(memory[:parts/2]), slices.Max(memory[parts/2:])
	p.report(float64(late) <= flat*float64(early), "memory after each tenth: %v MB (the second half within %gx of the first)", memory, flat)
	p.report(zeros == 0, "%d zeros reached the base with nothing in its way", zeros)
	if zeros > 0 {
		fmt.Printf("the shield said:\n%s", shield.output())
	}
	return p.ctx.Err()
}
