//go:build ros

package node

import (
	"context"
	"errors"
	"slices"
	"time"

	"motionshield/internal/machine"
	"motionshield/internal/ros"
	"motionshield/pkg/msgs"
)

// A check listens at least long enough for discovery, and gives a fault the rest of the time to clear.
const (
	shortestCheck = 2 * time.Second
	longestCheck  = 6 * time.Second
)

// Check listens to the graph, publishing nothing, and returns what is miswired. A shield may be running meanwhile.
func (n *Node) Check(ctx context.Context) ([]Finding, error) {
	if err := n.checkParameters(); err != nil {
		return nil, err
	}
	n.deciding.BeforeWait(func() time.Duration {
		n.Do(n.core.Tick)
		return machine.TickPeriod
	})
	var findings []Finding
	bypasses, err := n.newBypassWatch()
	if err != nil {
		return nil, err
	}
	began, finished := time.Now(), errors.New("finished")
	err = ros.Together(ctx, n.ros.Spin, func(ctx context.Context) error {
		return ros.Every(ctx, graphPeriod, func() error {
			findings = slices.Concat(n.checkInputs(), n.checkOutputs(bypasses))
			if elapsed := time.Since(began); elapsed > longestCheck || elapsed > shortestCheck && len(findings) == 0 {
				return finished
			}
			return nil
		})
	})
	switch {
	case errors.Is(err, finished):
		return findings, nil
	case err == nil:
		err = errors.New("the check was interrupted")
	}
	return nil, err
}

func (n *Node) checkInputs() []Finding {
	findings, _ := n.surveyInputs()
	for _, in := range n.inputs {
		s := in.subscription
		mistyped := slices.ContainsFunc(findings, func(f Finding) bool { return f.Topic == s.Topic })
		if in.Required && s.Received() == 0 && !mistyped {
			findings = append(findings, silence(n.ros, s.Topic, s.Type, n.ros.Publishers(s.Topic)))
		}
	}
	if len(findings) > 0 {
		return findings // what the core says would only repeat them
	}
	remedy := "see docs/troubleshooting.md"
	if n.clock.Simulated == nil && slices.Contains(n.ros.TopicsOfType((&msgs.Clock{}).TypeName()), "/clock") {
		remedy = "the graph has a /clock, so try -p use_sim_time:=true"
	}
	n.Do(func(now machine.Now) {
		for _, status := range n.core.Statuses(now) {
			if status.Level == machine.Error {
				findings = append(findings, Finding{status.Name, status.Message, remedy})
			}
		}
	})
	return findings
}

func (n *Node) checkOutputs(bypasses *bypassWatch) (findings []Finding) {
	ports := n.core.Ports()
	var topics, services []string
	for _, out := range ports.Outputs {
		topic, err := n.ros.Resolve(out.Topic)
		if err != nil {
			findings = append(findings, Finding{out.Topic, err.Error(), "mend the name in the profile"})
		}
		if err != nil || !out.Actuator {
			continue
		}
		topics = append(topics, topic)
		findings = append(findings, unheard(n.ros, topic, out.Type)...)
		if len(n.ros.Subscribers(topic)) == 0 {
			findings = append(findings, Finding{topic, "nothing subscribes to " + topic, "start the robot's driver, or remap the topic"})
		}
	}
	for _, client := range ports.Clients {
		if service, err := n.ros.ResolveService(client.Name); err == nil {
			services = append(services, service)
		}
	}
	return slices.Concat(findings, bypasses.find(n.ros, topics), bypasses.otherActionClients(n.ros, services))
}
