package agent_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"motionshield/internal/agent"
	"motionshield/internal/authority"
	"motionshield/internal/machine"
	"motionshield/internal/sandbox"
	"motionshield/internal/sandbox/sandboxtest"
	"motionshield/internal/sim"
	"motionshield/pkg/policy"
)

// staff are the principals of most tests. Each one's token is its name.
func staff(input string) string {
	principals := ""
	for _, p := range [][2]string{
		{"pilot", "scopes: [state, audit, drive, go_to, delegate, approve, move_joint, move_tool, grasp, release], max_speed: 0.2, topic: ~/pilot"},
		{"trainee", "scopes: [drive, go_to, move_tool, approve, delegate], supervised: true"},
		{"miser", "scopes: [drive, go_to, delegate], budget: 5, budget_period: 30"},
		{"gentle", "scopes: [grasp, move_joint], max_force: 8, max_turn_rate: 0.1"},
		{"watcher", "scopes: [state], topic: ~/watcher"},
	} {
		principals += fmt.Sprintf("\n    - {name: %s, %s, token_sha256: %q, token_expires: '2030-01-01T00:00:00Z'}", p[0], p[1], authority.Hash(p[0]))
	}
	return fmt.Sprintf("agents:\n  input: %q\n  approval_timeout: 10\n  principals:%s\n", input, principals)
}

// office is a desk on a simulated robot.
type office struct {
	*sandbox.Sandbox
	t    *testing.T
	wall time.Time
}

func newOffice(t *testing.T, s *sandbox.Sandbox) *office {
	return &office{s, t, time.Date(2029, 1, 1, 0, 0, 0, 0, time.UTC)}
}

func baseOffice(t *testing.T, changes, rules string, people ...sim.Person) *office {
	return newOffice(t, sandboxtest.Start(t, "turtlebot3_agents", staff("agents")+changes, rules, people...))
}

// call returns at once. The reply's Motion is brought up to date when that ends.
func (o *office) call(token, tool, arguments string, values ...any) *agent.Reply {
	reply, desk := new(agent.Reply), o.Core.Desk()
	o.Do(func(now machine.Now) {
		*reply = desk.Handle(now, desk.ByToken(now, token, o.wall.Add(now.Mono)), desk.Read(tool, fmt.Appendf(nil, arguments, values...)),
			func(end agent.Progress) { reply.Motion = &end })
	})
	return reply
}

func (o *office) finish(reply *agent.Reply) *agent.Progress {
	o.t.Helper()
	require.NotNil(o.t, reply.Motion, reply.Reason)
	for range 1200 {
		if reply.Motion.State != agent.Running {
			break
		}
		o.Step(100 * time.Millisecond)
	}
	o.Step(time.Second)
	return reply.Motion
}

func (o *office) completes(reply *agent.Reply) {
	o.t.Helper()
	end := o.finish(reply)
	require.Equal(o.t, agent.Done, end.State, end.Because)
}

func (o *office) halts(reply *agent.Reply, rule string) {
	o.t.Helper()
	end := o.finish(reply)
	require.Equal(o.t, agent.Halted, end.State)
	require.Contains(o.t, end.Decision.Violations, rule, end.Because)
}

func (o *office) denies(reply *agent.Reply, rule string) {
	o.t.Helper()
	require.Equal(o.t, policy.Deny, reply.Decision, reply.Reason)
	require.Contains(o.t, reply.Violations, rule, reply.Reason)
	require.Nil(o.t, reply.Motion)
}

// result is a reply's result as a client sees it.
func result[T any](t *testing.T, reply *agent.Reply) (value T) {
	t.Helper()
	require.True(t, reply.Decision.Admits(), reply.Reason)
	text, err := json.Marshal(reply.Result)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &value))
	return value
}
