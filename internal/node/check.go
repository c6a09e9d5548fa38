//go:build ros

package node

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/internal/ros"
	"motionshield/pkg/msgs"
)

// A check listens at least long enough for discovery, and gives a fault the rest of the time to clear.
const (
	shortestCheck = 2 * time.Second
	longestCheck  = 6 * time.Second
)

// Report is the outcome of a check.
type Report struct {
	Findings []Finding `json:"findings"`
	Notes    []Finding `json:"notes"` // not faults: a planner may start later
}

// Check listens to the graph, publishing nothing, and says what is miswired. A shield may be running meanwhile.
func (n *Node) Check(ctx context.Context) (*Report, error) {
	if err := n.checkParameters(); err != nil {
		return nil, err
	}
	var clients []*ros.Client // kept from the sink, so that nothing is called
	for _, port := range n.core.Ports().Clients {
		client, err := n.general.NewClient(port.Name, port.Type)
		if err != nil {
			return nil, err
		}
		clients = append(clients, client)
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
			findings = slices.Concat(n.checkInputs(), n.checkOutputs(bypasses), checkClients(n.ros, clients, bypasses))
			if elapsed := time.Since(began); elapsed > longestCheck || elapsed > shortestCheck && len(findings) == 0 {
				return finished
			}
			return nil
		})
	})
	switch {
	case errors.Is(err, finished):
		return &Report{append([]Finding{}, findings...), n.absentPlanners()}, nil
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
	var topics []string
	for _, out := range n.core.Ports().Outputs {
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
	return append(findings, bypasses.find(n.ros, topics)...)
}

func checkClients(g graph, clients []*ros.Client, bypasses *bypassWatch) (findings []Finding) {
	var services []string
	for _, client := range clients {
		services = append(services, client.Name)
		if action, isGoal := strings.CutSuffix(client.Name, sendGoal); isGoal && !client.Available() {
			findings = append(findings, Finding{action, "nothing serves the action " + action, "start the controller, or mend its name in the profile"})
		}
	}
	return append(findings, bypasses.otherActionClients(g, services)...)
}

// keptForAgents is true of an input that the agent tools have to themselves, and reach without its topic.
func (n *Node) keptForAgents(in *input) bool {
	p := n.profile
	return p.Agents != nil && len(p.Inputs) > 1 &&
		slices.ContainsFunc(p.Inputs, func(given profile.Input) bool { return given.Name == p.Agents.Input && given.Topic == in.Topic })
}

func (n *Node) absentPlanners() []Finding {
	notes := []Finding{}
	for _, in := range n.inputs {
		if topic := in.subscription.Topic; in.Proposes && !n.keptForAgents(in) && len(n.ros.Publishers(topic)) == 0 {
			notes = append(notes, Finding{topic, "nothing publishes " + topic + " yet", "point a planner at it"})
		}
	}
	return notes
}
