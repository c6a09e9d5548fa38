//go:build ros

package node

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"motionshield/internal/ros"
)

// endpoints is a graph, by topic.
type endpoints map[string][]ros.Endpoint

func (e endpoints) Publishers(topic string) []ros.Endpoint  { return e[topic] }
func (e endpoints) Subscribers(topic string) []ros.Endpoint { return e[topic] }
func (endpoints) TopicsOfType(string) []string              { return nil }
func (endpoints) Calls(node, _ string) bool                 { return node != "/recorder" }

func of(node string, process byte) ros.Endpoint {
	return ros.Endpoint{Node: node, ID: ros.EndpointID{process}}
}

func TestWhoCountsAsABypass(t *testing.T) {
	for want, publishers := range map[string][]ros.Endpoint{
		"":                               {of("/shield", 1), of("/guard", 2), of("/guard", 3), of("", 4)},
		"/teleop also publishes":         {of("/shield", 1), of("/teleop", 9)},
		"/shield also publishes":         {of("/shield", 1), of("/shield", 9)},
		"/shield_deadman also publishes": {of("/shield", 1), of("/shield_deadman", 9)},
		"no known node name":             {of("", 9), of("/shield", 1)},
	} {
		g := endpoints{"/cmd_vel": publishers, "/confirm": {of("/guard", 2), of("", 4)}}
		w := bypassWatch{self: "/shield", confirmations: "/confirm"}
		assert.Empty(t, w.find(g, []string{"/cmd_vel"}), "at first sight")
		found := joinFindings(w.find(g, []string{"/cmd_vel"}))
		assert.Contains(t, found, want)
		assert.Equal(t, want == "", found == "")
	}
}

func TestOnlyAnotherClientBypassesAnAction(t *testing.T) {
	w, clients := bypassWatch{self: "/shield"}, []string{"/arm/_action/get_result", "/arm/_action/send_goal"}
	beside := func(node string) string {
		return joinFindings(w.otherActionClients(endpoints{"/arm/_action/status": {of(node, 9), of("/shield", 1)}}, clients))
	}
	assert.Empty(t, beside("/recorder"))
	assert.Contains(t, beside("/move_group"), "/move_group is also a client of /arm,")
}
