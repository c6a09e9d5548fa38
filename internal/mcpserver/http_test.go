package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/agent"
	"motionshield/internal/authority"
	"motionshield/internal/geom"
	"motionshield/internal/machine"
	"motionshield/internal/sandbox"
	"motionshield/internal/sandbox/sandboxtest"
	"motionshield/pkg/policy"
)

const turning = `{"turn": 0.5, "duration": 30}`

// site is the tools of a simulated robot, on a loopback port of the test's own.
type site struct {
	*sandbox.Sandbox
	url string
}

func startSite(tb testing.TB) *site {
	robot := sandboxtest.Start(tb, "turtlebot3_agents", fmt.Sprintf(`agents: {input: agents, principals: [
		{name: new, scopes: [drive], token_sha256: %q, token_expires: "2999-01-01T00:00:00Z"},
		{name: old, scopes: [drive], token_sha256: %q, token_expires: "2001-01-01T00:00:00Z"}]}`, authority.Hash("fresh"), authority.Hash("stale")), "")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	served := make(chan error)
	go func() { served <- Serve(tb.Context(), listener, robot.Core.Desk(), robot.Do) }()
	tb.Cleanup(func() { require.NoError(tb, <-served) })
	return &site{robot, "http://" + listener.Addr().String() + "/mcp"}
}

func (s *site) post(ctx context.Context, tool, arguments string, headers ...string) (status int, reply agent.Reply) {
	body := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`, tool, arguments)
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.url, strings.NewReader(body))
	headers = append(headers, "Content-Type", "application/json", "Accept", "application/json, text/event-stream")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, reply
	}
	defer response.Body.Close()
	var envelope struct {
		Result struct{ StructuredContent *agent.Reply }
	}
	envelope.Result.StructuredContent = &reply
	text, _ := io.ReadAll(response.Body)
	_ = json.Unmarshal(text, &envelope) // a refusal by status has no JSON
	return response.StatusCode, reply
}

func (s *site) awaitMoving(t *testing.T, moving bool) {
	require.Eventually(t, func() bool {
		var output geom.Velocity
		s.Do(func(machine.Now) { output = s.Base.Output })
		return output.IsZero() != moving
	}, 20*time.Second, time.Millisecond)
}

func TestEachCallNeedsALiveTokenButAStopNeedsNone(t *testing.T) {
	s := startSite(t)
	for _, header := range []string{"", "Bearer", "Bearer stale", "Basic fresh", "Bearer " + authority.Hash("fresh")} {
		_, reply := s.post(t.Context(), "drive", turning, "Authorization", header)
		assert.Equal(t, []string{agent.Unauthenticated}, reply.Violations, header)
	}
	_, reply := s.post(t.Context(), "disable_safety", "{}", "Authorization", "Bearer fresh")
	assert.Contains(t, reply.Violations, agent.UnknownTool)

	ended := make(chan agent.Reply)
	go func() {
		_, reply := s.post(t.Context(), "drive", turning, "Authorization", "bearer fresh")
		ended <- reply
	}()
	s.awaitMoving(t, true)
	_, reply = s.post(t.Context(), "stop", "{}")
	assert.Equal(t, policy.Allow, reply.Decision)
	assert.Equal(t, agent.Stopped, (<-ended).Motion.State)
	s.awaitMoving(t, false)
}

func TestAMotionEndsWhenItsCallerHangsUp(t *testing.T) {
	s := startSite(t)
	ctx, hangUp := context.WithCancel(t.Context())
	go s.post(ctx, "drive", turning, "Authorization", "Bearer fresh")
	s.awaitMoving(t, true)
	hangUp()
	s.awaitMoving(t, false)
}

func TestWebPagesAndHugeBodiesAreTurnedAway(t *testing.T) {
	s := startSite(t)
	for _, c := range []struct {
		want      int
		arguments string
		headers   []string
	}{
		{http.StatusOK, "{}", nil},
		{http.StatusForbidden, "{}", []string{"Origin", "https://page.invalid"}},
		{http.StatusForbidden, "{}", []string{"Host", "page.invalid"}},
		{http.StatusRequestEntityTooLarge, `{"a": "` + strings.Repeat("a", maxRequestBytes) + `"}`, nil},
	} {
		status, _ := s.post(t.Context(), "stop", c.arguments, c.headers...)
		assert.Equal(t, c.want, status, c.headers)
	}
}

func BenchmarkDryRunOverHTTP(b *testing.B) {
	s := startSite(b)
	for b.Loop() {
		b.StopTimer()
		s.Step(60 * time.Millisecond) // stays under the limit on calls
		b.StartTimer()
		_, reply := s.post(b.Context(), "dry_run", `{"tool": "drive", "arguments": `+turning+`}`, "Authorization", "Bearer fresh")
		require.True(b, reply.Decision.Admits())
	}
}
