//go:build ros

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"time"

	"motionshield/internal/ros"
	"motionshield/pkg/msgs"
)

// stage is a fresh shield, and a further peer for the traffic that a scene adds to the probe's.
type stage struct {
	*probe
	peer          *ros.Node
	profile       settings
	random        *rand.Rand // for setting the scene; each stream has its own
	tasks         []func(context.Context) error
	commandPeriod time.Duration
	hazard        func(raised bool) (sent time.Time)
}

// perform sets a scene, and runs a measurement once the shield passes commands in it.
func (p *probe) perform(set func(*stage), measure func(s *stage, shield process) error) (err error) {
	s := &stage{probe: p, profile: stockSettings(), random: rand.New(rand.NewPCG(1, 2)), commandPeriod: commandPeriod}
	if s.peer, err = ros.Open("peer", ros.Ordinary, nil); err != nil {
		return err
	}
	defer func(usual planner) { p.planner, err = usual, errors.Join(err, s.peer.Close()) }(p.planner)
	p.scan(room(360))
	set(s)
	profile := s.profile.write(p.folder)
	defer p.startNode("shield_deadman", profile).end(syscall.SIGINT)
	shield := p.startNode("shield_node", profile)
	defer shield.end(syscall.SIGINT)
	err = ros.Together(p.ctx, append(s.tasks, s.peer.Spin, func(context.Context) error {
		if err := p.settle(cruise); err != nil {
			return err
		}
		return measure(s, shield)
	})...)
	if err != nil {
		return fmt.Errorf("%w\n%s", err, shield.output())
	}
	return nil
}

// stream publishes at a rate. It returns the switch of its hazard, which publishes at once.
func (s *stage) stream(topic string, hertz int, compose func(random *rand.Rand, hazard bool) msgs.Message) func(bool) time.Time {
	var mutex sync.Mutex
	var raised bool
	var cdr []byte
	random := rand.New(rand.NewPCG(s.random.Uint64(), 0))
	publisher := must(s.peer.Advertise(topic, compose(random, false).TypeName(), ros.QoS{}, 1))
	publish := func(change func()) time.Time {
		mutex.Lock()
		defer mutex.Unlock()
		change()
		cdr = msgs.Append(cdr[:0], compose(random, raised))
		sent := time.Now()
		must(0, publisher.PublishCDR(cdr))
		return sent
	}
	period := time.Duration(float64(time.Second) / float64(hertz) * (1 + 0.01*random.Float64())) // so that streams meet in every phase
	s.tasks = append(s.tasks, func(ctx context.Context) error {
		return ros.Every(ctx, period, func() error { publish(func() {}); return nil })
	})
	return func(hazard bool) time.Time { return publish(func() { raised = hazard }) }
}

// caller returns a function that calls a service and waits for its reply.
func (s *stage) caller(name string, request msgs.Message) func() {
	client := must(must(s.peer.NewLoop()).NewClient(name, strings.TrimSuffix(request.TypeName(), "_Request")))
	return func() {
		replied := make(chan struct{})
		must(0, client.Call(msgs.Append(nil, request), func([]byte) { close(replied) }))
		select {
		case <-replied:
		case <-time.After(patience):
			panic(name + " did not reply")
		}
	}
}

func spread(samples []time.Duration) string {
	return fmt.Sprintf("p50 %v, slowest %v", percentile(samples, 50), percentile(samples, 100))
}

func (p *probe) surveyTopics() error {
	fmt.Println("Round trips of commands, at 200 Hz unless stated, beside a 360-beam scan; then from a hazard to the first zero.")
	for _, scene := range scenes {
		for _, size := range scene.sizes {
			title := fmt.Sprintf(scene.title, size)
			if !strings.Contains(title, p.only) {
				continue
			}
			err := p.perform(func(s *stage) { scene.set(s, size) }, func(s *stage, shield process) error {
				var trips tally
				p.timeRound(shield, &trips, s.commandPeriod, p.round)
				fmt.Printf("%-42s %v\n", title, &trips)
				if s.hazard == nil {
					return nil
				}
				delays, err := p.timeStops(p.trials, s.hazard)
				if err == nil {
					fmt.Printf("%42s %s\n", "to zero:", spread(delays))
				}
				return err
			})
			if err != nil {
				p.report(false, "%s: %v", title, err)
			}
		}
	}
	return p.ctx.Err()
}

// surveyServices calls each service while commands flow, which it must not hold up.
func (p *probe) surveyServices() error {
	names := []string{"config", "digest", "profile.base.max_speed"}
	services := []struct {
		name    string
		request msgs.Message
	}{
		{"reset", &msgs.TriggerRequest{}}, {"reload", &msgs.TriggerRequest{}},
		{"list_parameters", &msgs.ListParametersRequest{}}, {"get_parameters", &msgs.GetParametersRequest{Names: names}},
	}
	var calls []func()
	return p.perform(func(s *stage) {
		for _, service := range services {
			calls = append(calls, s.caller("shield/"+service.name, service.request))
		}
	}, func(_ *stage, shield process) error {
		for i, call := range calls {
			var trips tally
			var delays []time.Duration
			var driving sync.WaitGroup
			driving.Go(func() { p.timeRound(shield, &trips, commandPeriod, p.round) })
			for range p.trials {
				began := time.Now()
				call()
				delays = append(delays, time.Since(began))
				time.Sleep(p.round/time.Duration(p.trials) - time.Since(began))
			}
			driving.Wait()
			fmt.Printf("%-16s %s; commands meanwhile: %v\n", services[i].name, spread(delays), &trips)
		}
		return nil
	})
}

// measureStart times cold starts, with the sensors and the planner already running. The relay's is DDS's discovery.
func (p *probe) measureStart() error {
	var relayed, shielded []time.Duration
	timeStart := func(into *[]time.Duration, processes ...process) error {
		began := time.Now()
		err := p.driveUntil(cruise, func(speed float64) bool { return speed > 0 })
		*into = append(*into, time.Since(began))
		for _, started := range processes {
			started.end(syscall.SIGINT)
		}
		time.Sleep(settling)
		return err
	}
	for range p.rounds {
		err := errors.Join(timeStart(&relayed, p.startSelf("relay")),
			timeStart(&shielded, p.startNode("shield_node", stockProfile), p.startNode("shield_deadman", stockProfile)))
		if err != nil {
			return err
		}
	}
	fmt.Printf("From a start to the first command passed on\n  relay:  %s\n  shield: %s\n", spread(relayed), spread(shielded))
	return nil
}
