//go:build ros

package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"syscall"
	"time"
)

const (
	cruise        = 0.2 // m/s
	commandPeriod = 5 * time.Millisecond
	hazardLimit   = 400 * time.Millisecond // under the command's timeout, which would stop the robot too
	settling      = time.Second            // for discovery, and for subscriptions to turn reliable
)

// tally is what one subject did over all its rounds.
type tally struct {
	trips        []time.Duration
	lost         int
	cpu, elapsed time.Duration
	memory       int
}

func (t *tally) load() float64 { return 100 * t.cpu.Seconds() / t.elapsed.Seconds() }

func (t *tally) String() string {
	return fmt.Sprintf("p50 %v, p99 %v, %d of %d unanswered, %.1f%% of a core, %d MB",
		percentile(t.trips, 50), percentile(t.trips, 99), t.lost, len(t.trips), t.load(), t.memory)
}

func (p *probe) measureRoundTrips() error {
	for _, beams := range []int{360, 1440} {
		p.scan(room(beams))
		relayed, shielded, err := p.compare(fmt.Sprintf("%d beams", beams), "relay", stockProfile, 1.15, 1.5, nil)
		if err != nil {
			return err
		}
		p.report(shielded.memory <= 2*relayed.memory, "the node holds %d MB, the relay %d MB (limit 2x)", shielded.memory, relayed.memory)
		p.report(shielded.load() <= 5, "the node used %.1f%% of a core, the relay %.1f%% (limit 5%%)", shielded.load(), relayed.load())
	}
	return nil
}

// compare times a fresh relay and a fresh shield in turn, since a machine's speed drifts.
func (p *probe) compare(title, relayKind, config string, p50Limit, p99Limit float64, afterShield func() error) (relayed, shielded *tally, err error) {
	relayed, shielded = &tally{}, &tally{}
	for range p.rounds {
		relay := p.startSelf(relayKind)
		err := p.timeTrips(relay, relayed)
		relay.end(syscall.SIGINT)
		if err != nil {
			return nil, nil, err
		}
		shield, deadMan := p.startNode("shield_node", config), p.startNode("shield_deadman", config)
		if err = p.timeTrips(shield, shielded); err == nil && afterShield != nil {
			err = afterShield()
		}
		shield.end(syscall.SIGINT)
		deadMan.end(syscall.SIGINT)
		if err != nil {
			return nil, nil, fmt.Errorf("%w\n%s", err, shield.output())
		}
	}
	fmt.Printf("%s, commands at 200 Hz, record on\n  relay:  %v\n  shield: %v\n", title, relayed, shielded)
	ratio := func(percent int) float64 {
		return percentile(shielded.trips, percent).Seconds() / percentile(relayed.trips, percent).Seconds()
	}
	p.report(ratio(50) <= p50Limit, "%s: round trip at p50 is %.2fx the relay's (limit %gx)", title, ratio(50), p50Limit)
	p.report(ratio(99) <= p99Limit, "%s: round trip at p99 is %.2fx the relay's (limit %gx)", title, ratio(99), p99Limit)
	return relayed, shielded, nil
}

func (p *probe) settle(speed float64) error {
	p.speed.Store(math.Float64bits(speed))
	if err := p.driveUntil(speed, is(speed)); err != nil {
		return err
	}
	began := time.Now()
	return p.driveUntil(speed, func(got float64) bool { return got == speed && time.Since(began) > settling })
}

func (p *probe) timeTrips(subject process, into *tally) error {
	err := p.settle(cruise)
	if err == nil {
		p.timeRound(subject, into, commandPeriod, p.round)
	}
	return err
}

// timeRound gives each command a speed of its own, so that a repeat of the last is not taken for its answer.
func (p *probe) timeRound(subject process, into *tally, period, length time.Duration) {
	began, cpu := time.Now(), subject.cpu()
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for i := 1; time.Since(began) < length && p.ctx.Err() == nil; i++ {
		<-ticker.C
		speed := cruise - float64(i)*1e-9
		sent := p.propose(speed)
		at, answered := p.await(plannerPeriod, is(speed))
		if !answered {
			at, into.lost = time.Now(), into.lost+1
		}
		into.trips = append(into.trips, at.Sub(sent))
	}
	into.cpu, into.elapsed, into.memory = into.cpu+subject.cpu()-cpu, into.elapsed+time.Since(began), subject.memory()
}

func (p *probe) measureObstacles() error {
	defer p.startNode("shield_deadman", stockProfile).end(syscall.SIGINT)
	defer p.startNode("shield_node", stockProfile).end(syscall.SIGINT)
	open := room(360)
	p.scan(open)
	if err := p.settle(cruise); err != nil {
		return err
	}
	delays, err := p.timeStops(p.trials, func(hazard bool) time.Time {
		if hazard {
			return p.scan(blocked(open))
		}
		return p.scan(open)
	})
	if err != nil {
		return err
	}
	p50, p99 := percentile(delays, 50), percentile(delays, 99)
	p.report(p50 < 500*time.Microsecond, "obstacle scan to first zero at p50 is %v (limit 0.5 ms)", p50)
	p.report(p99 < 2*time.Millisecond, "obstacle scan to first zero at p99 is %v (limit 2 ms)", p99)
	return nil
}

// timeStops raises and clears a hazard in front of a cruising robot. set returns when it sent the news.
func (p *probe) timeStops(trials int, set func(hazard bool) time.Time) (delays []time.Duration, err error) {
	for range trials {
		if err := p.driveUntil(cruise, is(cruise)); err != nil {
			return nil, err
		}
		if _, stopped := p.await(rand.N(plannerPeriod), is(0)); stopped {
			return nil, fmt.Errorf("the robot stopped with nothing in its way: %+v", p.diagnostics.Load())
		}
		sent := set(true)
		at, stopped := p.await(hazardLimit, is(0))
		if !stopped {
			return nil, errors.New("a hazard did not stop the robot")
		}
		delays = append(delays, at.Sub(sent))
		set(false)
	}
	return delays, nil
}

// startCamera returns the profile that uses it.
func (p *probe) startCamera() string {
	p.withCloud.Store(true)
	return p.cameraProfile()
}

func (p *probe) cameraProfile() string {
	profile := stockSettings()
	profile.add("sources", cameraSource, "points")
	p.scan(room(360))
	return profile.write(p.folder)
}

func (p *probe) measureClouds() error {
	profile := p.startCamera()
	defer p.withCloud.Store(false)

	var sent, arrived int64
	_, shielded, err := p.compare("300,000-point cloud", "relay-with-cloud", profile, 1.25, 2, func() error {
		sentBefore, arrivedBefore := p.countClouds()
		time.Sleep(p.round)
		sentAfter, arrivedAfter := p.countClouds()
		sent, arrived = sent+sentAfter-sentBefore, arrived+arrivedAfter-arrivedBefore
		return p.ctx.Err()
	})
	if err != nil {
		return err
	}
	p.report(100*arrived >= 99*sent, "%d of %d best-effort clouds arrived (limit 99%%)", arrived, sent)
	p.report(shielded.load() < 15, "the node used %.1f%% of a core (limit 15%%)", shielded.load())
	return nil
}

// countClouds pauses the camera until the shield's diagnostics have caught up with it.
func (p *probe) countClouds() (sent, arrived int64) {
	p.withCloud.Store(false)
	defer p.withCloud.Store(true)
	time.Sleep(1500 * time.Millisecond)
	for _, status := range p.diagnostics.Load().Status {
		for _, pair := range status.Values {
			if pair.Key == "received /points" {
				arrived = must(strconv.ParseInt(pair.Value, 10, 64))
			}
		}
	}
	return p.cloudsSent.Load(), arrived
}
