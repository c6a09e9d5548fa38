//go:build ros

package ros

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/pkg/msgs"
)

const (
	patience = 20 * time.Second
	text     = "std_msgs/msg/String"
)

func open(t *testing.T, name string, args ...string) (*Node, *Loop) {
	if os.Getenv("MOTION_SHIELD_ISOLATED") == "" {
		t.Skip("joins a graph: run it under scripts/isolate")
	}
	t.Setenv("ROS_HOME", t.TempDir())
	node, err := Open(name, Ordinary, append([]string{"--ros-args"}, args...))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, node.Close()) })
	loop, err := node.NewLoop()
	require.NoError(t, err)
	return node, loop
}

func spin(t *testing.T, node *Node) {
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, node.Spin(t.Context())) })
	t.Cleanup(running.Wait)
}

func receive[T any](t *testing.T, from <-chan T) T {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	select {
	case value := <-from:
		return value
	case <-ctx.Done():
		panic("nothing arrived")
	}
}

func listen(t *testing.T, loop *Loop, topic string, hearing Hearing) chan string {
	heard := make(chan string, 1<<16)
	_, err := loop.Subscribe(topic, text, hearing, 100, func(cdr []byte) {
		var message msgs.String
		assert.NoError(t, msgs.Unmarshal(cdr, &message))
		heard <- message.Data
	})
	require.NoError(t, err)
	return heard
}

func TestNamesAndParametersFollowTheArguments(t *testing.T) {
	node, _ := open(t, "a", "-r", "__ns:=/robot", "-r", "__node:=b", "-r", "in:=/elsewhere",
		"-p", "config:=x.yaml", "-p", "b:rate:=2.5", "-p", "other:count:=1", "-p", "use_sim_time:=true")
	assert.Equal(t, "/robot/b", node.Name())
	for given, want := range map[string]string{"in": "/elsewhere", "out": "/robot/out", "~/own": "/robot/b/own"} {
		resolved, err := node.Resolve(given)
		require.NoError(t, err)
		assert.Equal(t, want, resolved)
	}
	assert.Equal(t, map[string]any{"config": "x.yaml", "use_sim_time": true}, node.Parameters())
}

func TestKeysOfAParameterFile(t *testing.T) {
	for pattern, want := range map[string]bool{
		"/**": true, "/a/b/shield": true, "a/b/shield": true, "/**/shield": true, "/a/*/shield": true, "/a/**": true,
		"shield": false, "/*": false, "/*/shield": false, "/a/b/shield_deadman": false, "/**/b": false,
	} {
		assert.Equal(t, want, namesNode(segments(pattern), segments("/a/b/shield")), pattern)
	}
}

func TestAMissingPackageIsNamed(t *testing.T) {
	node, _ := open(t, "a")
	_, err := node.Advertise("x", "absent_msgs/msg/Thing", QoS{}, 1)
	assert.ErrorContains(t, err, "needs the ROS package absent_msgs")
}

func TestAnAdaptiveSubscriptionFollowsItsPublishersWithoutRepeats(t *testing.T) {
	listener, loop := open(t, "listener")
	heard := listen(t, loop, "adaptive", Adaptive)
	spin(t, listener)
	talker, _ := open(t, "talker")

	seen := map[string]bool{}
	talkUntil := func(qos QoS, settled QoS) {
		publisher, err := talker.Advertise("adaptive", text, qos, 10)
		require.NoError(t, err)
		require.Eventually(t, func() bool {
			assert.NoError(t, publisher.Publish(&msgs.String{Data: time.Now().String()}))
			arrived := len(heard) > 0
			for len(heard) > 0 {
				message := <-heard
				assert.False(t, seen[message], "repeated")
				seen[message] = true
			}
			readers := talker.Subscribers("/adaptive")
			return arrived && len(readers) == 1 && readers[0].QoS == settled
		}, patience, 10*time.Millisecond)
	}
	talkUntil(QoS{Reliable: true}, QoS{Reliable: true})
	talkUntil(QoS{}, QoS{})
}

func TestAThoroughSubscriptionHearsEveryKindOfPublisher(t *testing.T) {
	talker, _ := open(t, "talker")
	latched, err := talker.Advertise("thorough", text, QoS{Reliable: true, Latched: true}, 1)
	require.NoError(t, err)
	require.NoError(t, latched.Publish(&msgs.String{Data: "before"}))
	listener, loop := open(t, "listener")
	heard := listen(t, loop, "thorough", Thorough)
	spin(t, listener)
	assert.Equal(t, "before", receive(t, heard))

	for _, qos := range []QoS{{}, {Reliable: true}} {
		publisher, err := talker.Advertise("thorough", text, qos, 1)
		require.NoError(t, err)
		require.Eventually(t, func() bool {
			assert.NoError(t, publisher.Publish(&msgs.String{Data: fmt.Sprint(qos)}))
			return len(heard) > 0 && <-heard == fmt.Sprint(qos)
		}, patience, 10*time.Millisecond)
	}
}

func TestRepliesMayComeLateAndOutOfOrder(t *testing.T) {
	const action = msgs.GripperCommandAction
	type call struct {
		goal  msgs.UUID
		reply Reply
	}
	server, serving := open(t, "server")
	calls := make(chan call, 2)
	require.NoError(t, serving.Serve("result", action+"_GetResult", func(cdr []byte, reply Reply) {
		request := msgs.GetResultRequest{Action: action}
		assert.NoError(t, msgs.Unmarshal(cdr, &request))
		calls <- call{request.GoalID, reply}
	}))
	spin(t, server)
	caller, calling := open(t, "caller")
	client, err := calling.NewClient("result", action+"_GetResult")
	require.NoError(t, err)
	spin(t, caller)
	require.Eventually(t, func() bool { return client.Available() && server.Calls("/caller", "/result") }, patience, 10*time.Millisecond)

	answers := make(chan [2]float64, 2)
	for _, goal := range []byte{1, 2} {
		require.NoError(t, client.Call(msgs.Append(nil, &msgs.GetResultRequest{Action: action, GoalID: msgs.UUID{goal}}), func(cdr []byte) {
			var result msgs.GripperCommandResult
			assert.NoError(t, msgs.Unmarshal(cdr, &msgs.GetResultResponse{Result: &result}))
			answers <- [2]float64{float64(goal), result.Position}
		}))
	}
	first, second := receive(t, calls), receive(t, calls)
	for _, c := range []call{second, first} {
		result := &msgs.GripperCommandResult{Position: 10 * float64(c.goal[0])}
		require.NoError(t, c.reply(msgs.Append(nil, &msgs.GetResultResponse{Result: result})))
	}
	assert.Equal(t, [][2]float64{{2, 20}, {1, 10}}, [][2]float64{receive(t, answers), receive(t, answers)})
}
