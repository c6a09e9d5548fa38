//go:build ros

// Command bench times the built node from outside, through real topics. It runs in the checkout; see `make bench` and `make soak`.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"time"

	"motionshield/internal/ros"
)

type options struct {
	bin, only string
	rounds    int
	round     time.Duration
	trials    int
	loaded    time.Duration
	endurance time.Duration
}

func main() {
	var o options
	flag.StringVar(&o.bin, "bin", "bin", "folder of shield_node and shield_deadman")
	flag.StringVar(&o.only, "only", "", "run only the scenes of `topics` whose titles hold this text")
	flag.IntVar(&o.rounds, "rounds", 5, "rounds of relay and shield, in turn")
	flag.DurationVar(&o.round, "round", 3*time.Second, "length of a round")
	flag.IntVar(&o.trials, "trials", 100, "obstacles, and signals of each kind")
	flag.DurationVar(&o.loaded, "loaded", 10*time.Minute, "length of the run with every core busy")
	flag.DurationVar(&o.endurance, "endurance", 30*time.Minute, "length of the run at 200 Hz with clouds")
	flag.Parse()
	if os.Getenv("MOTION_SHIELD_ISOLATED") == "" {
		fmt.Fprintln(os.Stderr, "bench publishes cmd_vel: run it under scripts/isolate")
		os.Exit(2)
	}
	switch flag.Arg(0) {
	case "relay", "relay-with-cloud":
		fmt.Fprintln(os.Stderr, relay(flag.Arg(0) != "relay"))
	case "spin":
		for end := time.Now().Add(o.loaded); time.Now().Before(end); {
			continue
		}
	case "camera":
		must(0, os.Setenv(transportVariable, cameraTransport))
		os.Exit(ros.Main("camera", ros.Ordinary, nil, runCamera))
	default:
		must(0, os.Setenv(transportVariable, cameraTransport)) // for the probe alone
		os.Exit(ros.Main("probe", ros.Ordinary, nil, func(ctx context.Context, node *ros.Node) error { return measure(ctx, node, o, flag.Args()) }))
	}
}

func measure(ctx context.Context, node *ros.Node, o options, names []string) error {
	must(0, os.Unsetenv(transportVariable))
	measurements := map[string]func(*probe) error{
		"relay-ratio": (*probe).measureRoundTrips, "obstacle": (*probe).measureObstacles, "cloud": (*probe).measureClouds,
		"topics": (*probe).surveyTopics, "services": (*probe).surveyServices, "start": (*probe).measureStart, "arm": (*probe).measureArm,
		"signals": (*probe).soakSignals, "suspensions": (*probe).soakSuspensions, "load": (*probe).soakUnderLoad, "endurance": (*probe).soakWithClouds,
	}
	p, err := newProbe(node, o)
	if err != nil {
		return err
	}
	defer os.RemoveAll(p.folder)
	err = ros.Together(ctx, append(p.sensors(), node.Spin, func(ctx context.Context) error {
		p.ctx = ctx
		for _, name := range names {
			measurement, known := measurements[name]
			if !known {
				return fmt.Errorf("no measurement is named %q", name)
			}
			if err := measurement(p); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil
	})...)
	if err == nil && p.missed {
		return ros.ErrFinding
	}
	return err
}
