//go:build ros

package node

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"motionshield/internal/deadman"
	"motionshield/internal/ros"
)

// maxNamed bounds a list of names in a message.
const maxNamed = 4

// bypassWatch finds whoever else can command an actuator.
//
// A dead man is known by its confirmations. A killed one lingers in the graph, so there may be any number. A killed
// shield does not linger for its successor, which never met it, so a second publisher with the shield's name is a rival.
type bypassWatch struct {
	self, confirmations string
	// A process's endpoints come and go one by one, so a suspect counts only when it is seen twice running.
	suspects map[ros.EndpointID]bool
}

func (n *Node) newBypassWatch() (*bypassWatch, error) {
	confirmations, err := n.ros.Resolve(deadman.ConfirmationTopic)
	return &bypassWatch{self: n.ros.Name(), confirmations: confirmations}, err
}

// find names the other publishers of each topic, of which one may have the shield's name.
func (w *bypassWatch) find(g graph, topics []string) (found []Finding) {
	suspects, deadMen := map[ros.EndpointID]bool{}, g.Publishers(w.confirmations)
	for _, topic := range topics {
		var others []ros.Endpoint
		sawSelf := false
		for _, p := range g.Publishers(topic) {
			switch {
			case slices.ContainsFunc(deadMen, p.SharesOwner):
			case p.Node == w.self && !sawSelf:
				sawSelf = true
			default:
				if suspects[p.ID] = true; w.suspects[p.ID] {
					others = append(others, p)
				}
			}
		}
		if len(others) > 0 {
			found = append(found, Finding{topic, fmt.Sprintf("%s also publishes %s, past the shield", nodeNames(others), topic),
				"remap it to an input of the shield, or stop it"})
		}
	}
	w.suspects = suspects
	return found
}

// otherActionClients names the nodes that can send goals straight to an action which the shield guards.
// Each client of an action subscribes to its status, which is how the graph shows it.
func (w *bypassWatch) otherActionClients(g graph, clients []string) (found []Finding) {
	for _, client := range clients {
		action, isGoal := strings.CutSuffix(client, sendGoal)
		if !isGoal {
			continue
		}
		others := slices.DeleteFunc(g.Subscribers(action+"/_action/status"), func(s ros.Endpoint) bool {
			return s.Node == "" || s.Node == w.self || !g.Calls(s.Node, client)
		})
		if len(others) > 0 {
			found = append(found, Finding{action, fmt.Sprintf("%s is also a client of %s, past the shield", nodeNames(others), action),
				"point it at the shield's action, or stop it"})
		}
	}
	return found
}

// nodeNames lists the owners of endpoints that are sorted by name.
func nodeNames(endpoints []ros.Endpoint) string {
	var names []string
	for _, endpoint := range endpoints {
		names = append(names, cmp.Or(endpoint.Node, "a program with no known node name"))
	}
	if names = slices.Compact(names); len(names) > maxNamed {
		names = append(names[:maxNamed], fmt.Sprintf("%d more", len(names)-maxNamed))
	}
	return strings.Join(names, " and ")
}
