//go:build ros

package node

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"motionshield/internal/core"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/internal/ros"
	"motionshield/internal/version"
	"motionshield/pkg/audit"
)

// flushTimeout bounds the wait for subscribers to acknowledge the last stop.
const flushTimeout = 200 * time.Millisecond

// Node is the core, connected to a graph.
type Node struct {
	setup
	ros     *ros.Node
	rules   atomic.Pointer[rules]
	clock   *ros.Clock
	started time.Time

	// Fixed once connected.
	deciding  *ros.Loop // proposals and ticks
	sensing   *ros.Loop // sensors and the clock; a wait costs more with each topic in it
	general   *ros.Loop // transforms, switches, services and the dead man
	inputs    []*input
	actuators []*actuator
	sink      sink

	mutex    sync.Mutex // held for each event
	core     *core.Core
	holds    map[string]string // the driver's own, by rule
	panicked bool
	closed   bool
	pulse    pulse
	wiring   machine.Status
}

// New loads the profile and policy, and subscribes to their inputs. It publishes nothing until Run.
func New(node *ros.Node) (*Node, error) {
	n := &Node{ros: node, started: time.Now(), holds: map[string]string{}, wiring: wiringStatus(nil)}
	n.sink.node = n
	var err error
	if n.setup, err = readSetup(node); err != nil {
		return nil, err
	}
	loaded, err := n.loadRules()
	if err != nil {
		return nil, err
	}
	n.rules.Store(loaded)
	if n.core, err = core.New(n.profile, loaded.policy, &n.sink); err != nil {
		return nil, err
	}
	return n, n.connectInputs(n.core.Ports().Inputs)
}

// Profile returns the profile in force.
func (n *Node) Profile() *profile.Profile { return n.profile }

// Core returns the core, which may be used only inside Do.
func (n *Node) Core() *core.Core { return n.core }

// Run shields the robot until ctx ends, and then publishes a stop. Each companion runs beside it until its own
// context ends; one that fails ends the run.
func (n *Node) Run(ctx context.Context, companions ...func(context.Context) error) (err error) {
	if err := n.checkParameters(); err != nil {
		return err
	}
	stopped, err := n.openStorage()
	defer func() { err = errors.Join(err, n.closeStorage()) }()
	if err != nil {
		return err
	}
	reporter, err := n.connect()
	if err != nil {
		return err
	}
	n.ros.Say(ros.Info, fmt.Sprintf("Motion Shield %s, profile %s, %s", version.String(), n.config, n.rules.Load().Digest))
	n.Do(func(now machine.Now) {
		n.checkDeadMan(now)
		if stopped {
			n.core.EStop(now)
		}
	})

	return ros.Together(ctx, append(companions, n.ros.Spin, n.stopAtEnd, reporter.run, n.watchGraph, n.sink.sendReplies, n.sink.decisions.run)...)
}

func (n *Node) connect() (*reporter, error) {
	ports := n.core.Ports()
	if err := errors.Join(n.connectOutputs(ports.Outputs), n.connectServices(ports)); err != nil {
		return nil, err
	}
	if err := errors.Join(n.connectDeadMan(), n.connectDecisions(), n.serveSettings()); err != nil {
		return nil, err
	}
	return newReporter(n)
}

// stopAtEnd is the last event. It follows the signal at once, without waiting for any thread to end.
func (n *Node) stopAtEnd(ctx context.Context) error {
	<-ctx.Done()
	n.Do(func(now machine.Now) {
		defer func() { n.closed = true }()
		n.hold(now, "shutdown", "the shield is shutting down")
		n.beat(now)
		if arm := n.core.Arm(); arm != nil {
			arm.Close()
		}
	})
	close(n.sink.replies)
	for _, a := range n.actuators {
		a.publisher.Flush(flushTimeout)
	}
	if advice := n.sink.publishers[n.profile.Output.SpeedLimit]; advice != nil {
		advice.Flush(flushTimeout)
	}
	return nil
}

// openStorage reports whether the e-stop was latched when the node last ran.
func (n *Node) openStorage() (stopped bool, err error) {
	dir := audit.DefaultDir(n.ros.Name())
	if n.sink.latch, stopped, err = openLatch(latchPath(dir)); err != nil || !n.profile.Record.Enabled {
		return stopped, err
	}
	if written := n.profile.Record.Directory; written != "" {
		dir = n.profile.Path(audit.ExpandHome(written))
	}
	n.sink.record, err = audit.Open(audit.Options{
		Dir: dir, Node: n.ros.Name(), Version: version.String(), Config: n.rules.Load().Digest,
		Key: n.key, Budget: int64(n.profile.Record.BudgetMiB * (1 << 20)),
	})
	return stopped, err
}

func (n *Node) closeStorage() (err error) {
	if n.sink.latch != nil {
		err = n.sink.latch.close()
	}
	if n.sink.record != nil {
		err = errors.Join(err, n.sink.record.Close())
	}
	return err
}
