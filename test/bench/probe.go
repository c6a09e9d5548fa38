//go:build ros

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"motionshield/internal/ros"
	"motionshield/pkg/msgs"
)

const (
	fullSpeed     = 0.22 // m/s, a burger's
	plannerPeriod = 50 * time.Millisecond
	patience      = 20 * time.Second
)

// probe is a burger's sensors, planner and base, with a stopwatch.
type probe struct {
	options
	sensing
	ctx         context.Context
	folder      string
	planner     planner
	outputs     chan output
	diagnostics atomic.Pointer[msgs.DiagnosticArray]
	zeros       atomic.Int64 // commands to the base that were stops
	missed      bool
}

type planner struct {
	*ros.Publisher
	command func(speed float64) msgs.Message
}

func plainCommand(speed float64) msgs.Message { return &msgs.Twist{Linear: msgs.Vector3{X: speed}} }

type output struct {
	speed float64
	at    time.Time
}

func newProbe(node *ros.Node, o options) (*probe, error) {
	p := &probe{options: o, outputs: make(chan output, 1<<16), folder: must(os.MkdirTemp("", "bench"))}
	var twist msgs.Twist
	p.planner = planner{must(node.Advertise("cmd_vel_in", twist.TypeName(), ros.QoS{Reliable: true}, 1)), plainCommand}
	must(must(node.NewLoop()).Subscribe("cmd_vel", twist.TypeName(), ros.Plain, 10, func(cdr []byte) {
		at := time.Now()
		if msgs.Unmarshal(cdr, &twist) == nil {
			p.outputs <- output{twist.Linear.X, at}
		}
		if twist.Linear.X == 0 {
			p.zeros.Add(1)
		}
	}))
	must(must(node.NewLoop()).Subscribe("/diagnostics", (&msgs.DiagnosticArray{}).TypeName(), ros.Lossy, 1, func(cdr []byte) {
		if array := new(msgs.DiagnosticArray); msgs.Unmarshal(cdr, array) == nil {
			p.diagnostics.Store(array)
		}
	}))
	return p, p.advertiseSensors(node)
}

// propose sends one command, and returns when it did.
func (p *probe) propose(speed float64) time.Time {
	for len(p.outputs) > 0 {
		<-p.outputs
	}
	sent := time.Now()
	must(0, p.planner.Publish(p.planner.command(speed)))
	return sent
}

// await returns when the base first gets a matching speed, or false after the timeout.
func (p *probe) await(timeout time.Duration, matches func(speed float64) bool) (time.Time, bool) {
	for expired := time.After(timeout); ; {
		select {
		case out := <-p.outputs:
			if matches(out.speed) {
				return out.at, true
			}
		case <-expired:
			return time.Time{}, false
		}
	}
}

// driveUntil proposes a speed, at a planner's rate, until the base gets a matching one.
func (p *probe) driveUntil(speed float64, matches func(speed float64) bool) error {
	for began := time.Now(); time.Since(began) < patience && p.ctx.Err() == nil; {
		p.propose(speed)
		if _, matched := p.await(plannerPeriod, matches); matched {
			return nil
		}
	}
	return errors.Join(p.ctx.Err(), fmt.Errorf("%g m/s did not pass; diagnostics: %+v", speed, p.diagnostics.Load()))
}

func is(wanted float64) func(float64) bool {
	return func(speed float64) bool { return speed == wanted }
}

// report prints a figure against its target.
func (p *probe) report(met bool, format string, values ...any) {
	verdict := "met   "
	if !met {
		verdict, p.missed = "MISSED", true
	}
	fmt.Printf("%s  %s\n", verdict, fmt.Sprintf(format, values...))
}

func percentile(samples []time.Duration, percent int) time.Duration {
	sorted := slices.Sorted(slices.Values(samples))
	return sorted[(len(sorted)*percent+99)/100-1].Round(time.Microsecond)
}
