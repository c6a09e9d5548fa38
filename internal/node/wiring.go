//go:build ros

package node

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"motionshield/internal/machine"
	"motionshield/internal/ros"
)

// graphPeriod is how often the graph is searched for miswiring and bypasses.
const graphPeriod = 200 * time.Millisecond

// Finding is something miswired, and how to mend it.
type Finding struct {
	Topic   string `json:"topic"`
	Problem string `json:"problem"`
	Remedy  string `json:"remedy"`
}

func (f Finding) String() string { return f.Problem + ": " + f.Remedy }

// graph is what the checks ask of ROS.
type graph interface {
	Publishers(topic string) []ros.Endpoint
	Subscribers(topic string) []ros.Endpoint
	TopicsOfType(typeName string) []string
	Calls(node, service string) bool
}

func (n *Node) watchGraph(ctx context.Context) error {
	bypasses, err := n.newBypassWatch()
	if err != nil {
		return err
	}
	var services []string
	for _, client := range n.sink.clients {
		services = append(services, client.Name)
	}
	slices.Sort(services)
	outputs := n.core.Ports().Outputs
	return ros.Every(ctx, graphPeriod, func() error {
		faults, hints := n.surveyInputs()
		var guarded []string
		for _, a := range n.actuators {
			guarded = append(guarded, a.publisher.Topic)
			faults = append(faults, unheard(n.ros, a.publisher.Topic, a.Type)...)
		}
		found := bypasses.find(n.ros, guarded)
		found = append(found, bypasses.otherActionClients(n.ros, services)...)
		n.surveyOutputs(outputs)
		n.Do(func(now machine.Now) {
			for i, in := range n.inputs {
				n.core.Explain(in.Topic, hints[i])
			}
			n.hold(now, "bypass", joinFindings(found))
			n.wiring = wiringStatus(append(found, faults...))
		})
		return nil
	})
}

func (n *Node) surveyOutputs(outputs []machine.Output) {
	for _, out := range outputs {
		if out.Surveyed != nil {
			publishers := n.ros.Publishers(n.sink.publishers[out.Topic].Topic)
			alone := !slices.ContainsFunc(publishers, func(p ros.Endpoint) bool { return p.Node != n.ros.Name() })
			n.Do(func(now machine.Now) { out.Surveyed(now, alone) })
		}
	}
}

// surveyInputs returns what is wrong whether or not messages arrive, and for each input why it would be silent.
func (n *Node) surveyInputs() (faults []Finding, hints []string) {
	for _, in := range n.inputs {
		s := in.subscription
		publishers := n.ros.Publishers(s.Topic)
		mismatches := wrongTypes(s.Topic, s.Type, publishers)
		faults = append(faults, mismatches...)
		if in.Delivery == machine.Latched && s.Received() == 0 {
			faults = append(faults, unlatched(s.Topic, publishers)...)
		}
		hint := joinFindings(mismatches)
		if hint == "" && in.Required && (in.silent() || len(publishers) == 0) {
			hint = silence(n.ros, s.Topic, s.Type, publishers).String()
		}
		hints = append(hints, hint)
	}
	if clock := n.clock.Simulated; clock != nil && clock.Received() == 0 {
		faults = append(faults, Finding{clock.Topic, "use_sim_time is true, but " + clock.Topic + " is silent",
			"start the simulator, or set use_sim_time to false"})
	}
	return faults, hints
}

// silence explains why a topic with no publisher of the wrong type would say nothing.
func silence(g graph, topic, typeName string, publishers []ros.Endpoint) Finding {
	if len(publishers) > 0 {
		return Finding{topic, fmt.Sprintf("%s advertises %s, but nothing arrives", nodeNames(publishers), topic),
			"see that it is running, and that the network keeps up"}
	}
	finding := Finding{topic, "nothing publishes " + topic, "start its driver, or remap the topic"}
	var candidates []string
	for _, other := range g.TopicsOfType(typeName) {
		if len(candidates) < maxNamed && len(g.Publishers(other)) > 0 {
			candidates = append(candidates, other)
		}
	}
	if len(candidates) > 0 {
		finding.Remedy = fmt.Sprintf("start its driver, or remap the topic; %s is published on %s", shortType(typeName), strings.Join(candidates, ", "))
	}
	return finding
}

func wrongTypes(topic, typeName string, publishers []ros.Endpoint) []Finding {
	for _, p := range publishers {
		if p.Type != typeName {
			return []Finding{{topic, fmt.Sprintf("%s carries %s, the profile says %s", topic, shortType(p.Type), shortType(typeName)),
				"change the type in the profile, or in " + nodeNames([]ros.Endpoint{p})}}
		}
	}
	return nil
}

// unlatched names publishers that do not keep their message for a subscriber that comes later.
func unlatched(topic string, publishers []ros.Endpoint) []Finding {
	if len(publishers) == 0 || slices.ContainsFunc(publishers, func(p ros.Endpoint) bool { return p.QoS.Latched && p.QoS.Reliable }) {
		return nil
	}
	return []Finding{{topic, fmt.Sprintf("the QoS of %s on %s keeps no message for a late subscriber", nodeNames(publishers), topic),
		"make it reliable and transient local"}}
}

// unheard names a subscriber that the shield's commands cannot reach.
func unheard(g graph, topic, typeName string) []Finding {
	for _, s := range g.Subscribers(topic) {
		name := nodeNames([]ros.Endpoint{s})
		switch {
		case s.Type != typeName:
			return []Finding{{topic, fmt.Sprintf("%s takes %s on %s, the profile says %s", name, shortType(s.Type), topic, shortType(typeName)),
				"change the output's type in the profile"}}
		case s.QoS.Latched:
			return []Finding{{topic, fmt.Sprintf("%s asks for transient-local QoS on %s, and commands are volatile", name, topic),
				"make that subscription volatile"}}
		}
	}
	return nil
}

func wiringStatus(faults []Finding) machine.Status {
	if len(faults) == 0 {
		return machine.Status{Name: "wiring", State: "sound", Message: "no fault found in the graph"}
	}
	text := joinFindings(faults)
	return machine.Status{Name: "wiring", Level: machine.Error, State: text, Message: text}
}

func joinFindings(findings []Finding) string {
	lines := make([]string, len(findings))
	for i, finding := range findings {
		lines[i] = finding.String()
	}
	return strings.Join(lines, "; ")
}

func shortType(typeName string) string { return typeName[strings.LastIndex(typeName, "/")+1:] }
