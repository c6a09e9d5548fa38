//go:build ros

package node

import (
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/deadman"
	"motionshield/internal/machine"
	"motionshield/internal/ros"
	"motionshield/pkg/msgs"
)

// running is a shield in this process, and the last that it has published.
type running struct {
	*Node
	command   atomic.Pointer[msgs.Twist]
	heartbeat atomic.Pointer[deadman.Heartbeat]
}

func run(t *testing.T) *running {
	if os.Getenv("MOTION_SHIELD_ISOLATED") == "" {
		t.Skip("publishes cmd_vel: run it under scripts/isolate")
	}
	t.Setenv("ROS_HOME", t.TempDir())
	graph, err := ros.Open("shield", ros.Ordinary, []string{"--ros-args", "-r", "__ns:=/" + t.Name(), "-p", "config:=turtlebot3_burger"})
	require.NoError(t, err)
	r := &running{}
	r.Node, err = New(graph)
	require.NoError(t, err)
	listening, err := graph.NewLoop()
	require.NoError(t, err)
	_, err = listening.Subscribe("cmd_vel", "geometry_msgs/msg/Twist", ros.Lossy, 1, func(cdr []byte) {
		command := &msgs.Twist{}
		assert.NoError(t, msgs.Unmarshal(cdr, command))
		r.command.Store(command)
	})
	require.NoError(t, err)
	_, err = listening.Subscribe(deadman.HeartbeatTopic, "std_msgs/msg/String", ros.Lossy, 1, func(cdr []byte) {
		beat, err := deadman.Decode[deadman.Heartbeat](cdr)
		assert.NoError(t, err)
		r.heartbeat.Store(&beat)
	})
	require.NoError(t, err)

	var ended sync.WaitGroup
	ended.Go(func() {
		assert.NoError(t, r.Run(t.Context()))
		assert.NoError(t, graph.Close())
	})
	t.Cleanup(ended.Wait)
	soon(t, func() bool { return r.heartbeat.Load() != nil })
	return r
}

func soon(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, 20*time.Second, time.Millisecond)
}

func TestAPanicStopsTheRobotAndHoldsIt(t *testing.T) {
	r := run(t)
	moving := msgs.Twist{Linear: msgs.Vector3{X: 0.2}}
	r.Do(func(machine.Now) {
		r.sink.Publish("cmd_vel", &moving)
		soon(t, func() bool { command := r.command.Load(); return command != nil && *command == moving })
		panic("a fault in the core")
	})
	soon(t, func() bool { return *r.command.Load() == msgs.Twist{} })
	r.Do(func(now machine.Now) {
		r.core.Release(now, "dead_man")
		fault, _ := r.core.World().Held()
		assert.Equal(t, "internal_error", fault.Rule)
		assert.Contains(t, fault.Because, "a fault in the core")
	})
}

func TestAHungCoreSendsNoHeartbeat(t *testing.T) {
	r := run(t)
	r.Do(func(machine.Now) {
		soon(t, func() bool {
			r.heartbeat.Store(nil)
			time.Sleep(10 * machine.TickPeriod)
			return r.heartbeat.Load() == nil
		})
	})
	soon(t, func() bool { return r.heartbeat.Load() != nil })
}
