package agent_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/agent"
	"motionshield/internal/machine"
	"motionshield/internal/sandbox/sandboxtest"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

const nudge = `{"forward": 0.1, "duration": 1}`

func TestOnlyAKnownUnexpiredTokenInScopeMoves(t *testing.T) {
	o := baseOffice(t, "", "rules: [{name: blanket, on: [agent_call], when: speed >= 0, then: allow, because: Anything goes}]")
	for _, token := range []string{"", "Pilot", "pilot "} {
		o.denies(o.call(token, "drive", nudge), agent.Unauthenticated)
		o.denies(o.call(token, "audit", ""), agent.Unauthenticated)
	}
	o.denies(o.call("watcher", "drive", nudge), agent.OutOfScope)
	o.denies(o.call("watcher", "dry_run", `{"tool": "drive", "arguments": %s}`, nudge), agent.OutOfScope)
	o.denies(o.call("watcher", "drive", `{"forward": 0.1, "duration": 1, "principal": "pilot"}`), agent.MalformedCall)
	for _, tool := range []string{"disable_safety", "human_presence", "reset", "Drive", " drive"} {
		o.denies(o.call("pilot", tool, nudge), agent.UnknownTool)
	}
	o.Step(time.Second)
	require.Zero(t, o.Base.Pose.At)
	o.completes(o.call("pilot", "drive", nudge))
	assert.InDelta(t, 0.1, o.Base.Pose.At.X, 0.01)

	o.wall = time.Date(2029, 12, 31, 23, 59, 59, 0, time.UTC).Add(-o.Base.Time)
	o.halts(o.call("pilot", "drive", `{"forward": 0.1, "duration": 5}`), agent.GrantExpired)
	assert.InDelta(t, 0.2, o.Base.Pose.At.X, 0.02)
	o.wall = o.wall.AddDate(-1, 0, 0)
	o.denies(o.call("pilot", "whoami", ""), agent.Unauthenticated)
}

func TestATopicIsItsPrincipal(t *testing.T) {
	o := baseOffice(t, "", "")
	var replies []string
	o.Base.OnPublish = func(topic string, message msgs.Message) {
		if text, ok := message.(*msgs.String); ok {
			var reply struct {
				ID, Decision any
				Motion       struct{ State string }
			}
			require.NoError(t, json.Unmarshal([]byte(text.Data), &reply))
			summary, _ := json.Marshal([]any{topic, reply.ID, reply.Decision, reply.Motion.State})
			replies = append(replies, string(summary))
		}
	}
	letter := &msgs.String{Data: `{"id": 7, "principal": "pilot", "tool": "drive", "arguments": ` + nudge + `}`}
	o.Base.Send("~/watcher", letter)
	o.Base.Send("~/pilot", &msgs.String{Data: "drive, please"})
	o.Base.Send("~/pilot", letter)
	o.Step(2 * time.Second)
	assert.Equal(t, []string{
		`["~/watcher/reply",7,"deny",""]`, `["~/pilot/reply",null,"deny",""]`,
		`["~/pilot/reply",7,"allow","running"]`, `["~/pilot/reply",7,"allow","done"]`,
	}, replies)
}

func TestTheBudgetLimitsMotionAndComesBack(t *testing.T) {
	o := baseOffice(t, "", "")
	o.denies(o.call("miser", "drive", `{"turn": 0.5, "duration": 6}`), agent.OverBudget)
	o.completes(o.call("miser", "drive", `{"turn": 0.5, "duration": 3}`))
	assert.InDelta(t, 2, result[map[string]any](t, o.call("miser", "whoami", ""))["budget_left"], 0.03)

	last := o.call("miser", "drive", `{"turn": 0.5, "duration": 1.5}`)
	require.Equal(t, policy.ApprovalRequired, last.Decision)
	require.Contains(t, last.Violations, "budget_requires_approval")
	o.completes(o.call("pilot", "approve", `{"id": %q}`, last.ApprovalID))

	// A trip that takes longer than its least time is cut off when the budget ends, approved or not.
	trip := o.call("miser", "go_to", `{"goal": [0, -0.09]}`)
	o.halts(o.call("pilot", "approve", `{"id": %q}`, trip.ApprovalID), agent.OverBudget)
	o.Step(30 * time.Second)
	o.completes(o.call("miser", "drive", `{"turn": 0.5, "duration": 3}`))
}

func delegated(o *office, parent, terms string) string {
	return result[struct{ Token string }](o.t, o.call(parent, "delegate", "%s", terms)).Token
}

func TestAGrantOnlyNarrowsAndExpires(t *testing.T) {
	o := baseOffice(t, "", "")
	child := delegated(o, "pilot", `{"name": "child", "scopes": ["drive", "delegate"], "max_speed": 0.05, "budget": 10, "lifetime": 8}`)
	for _, wider := range []string{
		`"scopes": ["go_to"], "budget": 1, "lifetime": 1`,
		`"scopes": ["unrestricted_motion"], "budget": 1, "lifetime": 1`,
		`"scopes": ["drive"], "budget": 1, "lifetime": 1, "max_speed": 0.06`,
		`"scopes": ["drive"], "budget": 1, "lifetime": 1, "max_speed": -1`,
		`"scopes": ["drive"], "budget": 11, "lifetime": 1`,
		`"scopes": ["drive"], "budget": 1, "lifetime": 9`,
	} {
		o.denies(o.call(child, "delegate", `{"name": "x", %s}`, wider), agent.CapabilityExpansion)
	}
	grandchild := delegated(o, child, `{"name": "x", "scopes": ["drive"], "budget": 9, "lifetime": 8}`)
	reply := o.call(grandchild, "drive", `{"forward": 0.2, "duration": 2}`)
	o.completes(reply)
	assert.Equal(t, map[string]float64{"speed": 0.05}, reply.Constraints)
	assert.Equal(t, "pilot/child/x", reply.Motion.Principal)
	assert.InDelta(t, 0.1, o.Base.Pose.At.X, 0.01)
	assert.InDelta(t, 598, result[map[string]any](t, o.call("pilot", "whoami", ""))["budget_left"], 0.03)

	o.Step(4 * time.Second)
	o.halts(o.call(grandchild, "drive", `{"forward": 0.05, "duration": 3}`), agent.GrantExpired)
	o.denies(o.call(child, "whoami", ""), agent.Unauthenticated)
}

func TestApprovalIsByAnotherForThatProposalOnce(t *testing.T) {
	o := baseOffice(t, "", "")
	held := o.call("trainee", "drive", `{"duration": 1.0, "forward": 1e-1}`)
	require.Equal(t, policy.ApprovalRequired, held.Decision)
	other := o.call("trainee", "drive", `{"forward": 0.2, "duration": 3}`)
	o.Step(time.Second)
	require.Zero(t, o.Base.Pose.At)

	waiting := result[struct {
		Waiting []struct {
			ID        string
			Arguments json.RawMessage
		} `json:"awaiting_approval"`
	}](t, o.call("watcher", "state", "")).Waiting
	require.Equal(t, []string{held.ApprovalID, nudge}, []string{waiting[0].ID, strings.NewReplacer(":", ": ", ",", ", ").Replace(string(waiting[0].Arguments))})

	puppet := delegated(o, "trainee", `{"name": "puppet", "scopes": ["approve", "drive"], "budget": 9, "lifetime": 60}`)
	assert.Equal(t, policy.ApprovalRequired, o.call(puppet, "drive", nudge).Decision)
	o.denies(o.call("trainee", "approve", `{"id": %q}`, held.ApprovalID), agent.ApprovalRefused)
	o.denies(o.call(puppet, "approve", `{"id": %q}`, held.ApprovalID), agent.ApprovalRefused)
	o.denies(o.call("watcher", "approve", `{"id": %q}`, held.ApprovalID), agent.OutOfScope)

	o.completes(o.call("pilot", "approve", `{"id": %q}`, held.ApprovalID))
	assert.InDelta(t, 0.1, o.Base.Pose.At.X, 0.01)
	o.denies(o.call("pilot", "approve", `{"id": %q}`, held.ApprovalID), agent.ApprovalRefused)

	o.Step(10 * time.Second)
	o.denies(o.call("pilot", "approve", `{"id": %q}`, other.ApprovalID), agent.ApprovalRefused)
}

func TestAnApprovedProposalIsCheckedAgain(t *testing.T) {
	o := baseOffice(t, "", "")
	held := o.call("trainee", "drive", nudge)
	o.Base.Outage.Lidar = true
	o.Step(time.Second)
	o.denies(o.call("pilot", "approve", `{"id": %q}`, held.ApprovalID), "sensor_stale")
}

func TestAFloodIsRefusedButAStopIsNot(t *testing.T) {
	o := baseOffice(t, "", "")
	for i := range 20 {
		assert.Equal(t, i < 8, o.call("trainee", "drive", nudge).ApprovalID != "")
	}
	o.denies(o.call("trainee", "whoami", ""), agent.TooManyCalls)
	assert.Equal(t, policy.Allow, o.call("pilot", "whoami", "").Decision)
	assert.Equal(t, policy.Allow, o.call("trainee", "stop", "").Decision)
	o.Step(time.Second)
	assert.NotEmpty(t, o.call("trainee", "drive", nudge).ApprovalID, "a stop clears what was held")
}

func TestEveryCallIsRecordedWithItsArgumentsAndNoToken(t *testing.T) {
	o := baseOffice(t, "", "")
	var recorded []string
	o.Base.OnRecord = func(r *machine.Record) {
		if r.Action == agent.Action {
			recorded = append(recorded, r.Principal+" "+r.Proposal.(*msgs.String).Data+" "+r.Decision.Verdict.String())
		}
	}
	o.call("guess", "drive", nudge)
	delegated(o, "pilot", `{"name": "a", "scopes": [], "budget": 0, "lifetime": 1}`)
	assert.Equal(t, []string{
		`anonymous drive {"forward":0.1,"duration":1} deny`,
		`pilot delegate {"name":"a","scopes":[],"budget":0,"lifetime":1} allow`,
	}, recorded)
	entries := result[[]map[string]any](t, o.call("pilot", "audit", `{"count": 2}`))
	assert.Equal(t, map[string]any{"forward": 0.1, "duration": 1.0}, entries[0]["arguments"])
	assert.Equal(t, []any{"unauthenticated"}, entries[0]["violations"])
}

func TestAProfileNamesWhatIsWrongWithItsAgents(t *testing.T) {
	for want, section := range map[string]string{
		"loopback":             `agents: {input: agents, listen: "0.0.0.0:8765"}`,
		"agents.input":         `agents: {input: nobody}`,
		"every token expires":  `agents: {input: agents, principals: [{name: a, token_sha256: "` + strings.Repeat("a", 64) + `"}]}`,
		"64 hex digits":        `agents: {input: agents, principals: [{name: a, token_sha256: secret, token_expires: "2030-01-01T00:00:00Z"}]}`,
		"disable_safety":       `agents: {input: agents, principals: [{name: a, scopes: [disable_safety]}]}`,
		"a second time":        `agents: {input: agents, principals: [{name: a, topic: t}, {name: b, topic: t}]}`,
		"not among":            `routes: {principal: nobody}`,
		"the sections arm and": `tool_paths: {radius: 0.1}`,
	} {
		_, err := sandboxtest.Profile(t, "turtlebot3_agents", section)
		assert.ErrorContains(t, err, want)
	}
}
