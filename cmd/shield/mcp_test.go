package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// connected is a client of `shield mcp`, which must end well when the client leaves.
func connected(tb testing.TB, flags ...string) *mcp.ClientSession {
	stdin, toServer := io.Pipe()
	fromServer, stdout := io.Pipe()
	status := make(chan int)
	go func() { status <- run(append([]string{"mcp"}, flags...), stdin, stdout, tb.Output()) }()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(tb.Context(), &mcp.IOTransport{Reader: fromServer, Writer: toServer}, nil)
	require.NoError(tb, err)
	tb.Cleanup(func() {
		require.NoError(tb, session.Close())
		assert.Equal(tb, exitSuccess, <-status)
	})
	return session
}

func TestMCPServesEitherSimulatedRobotOverStandardStreams(t *testing.T) {
	for flag, c := range map[string]struct{ tools, tool, arguments string }{
		"--start=0,1": {"approve audit delegate drive dry_run go_to state stop whoami", "go_to", `{"goal": [0.5, 1]}`},
		"--arm": {
			"approve audit delegate dry_run grasp move_joint move_tool release state stop whoami",
			"move_tool", `{"waypoints": [[0.5, 0.1, 0.3]], "speed": 0.2, "force": 1}`,
		},
	} {
		session := connected(t, "--pace=20", flag)
		var names []string
		for tool, err := range session.Tools(t.Context(), nil) {
			require.NoError(t, err)
			names = append(names, tool.Name)
		}
		assert.Equal(t, c.tools, strings.Join(names, " "))
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: json.RawMessage(c.arguments)})
		require.NoError(t, err)
		assert.Contains(t, result.Content[0].(*mcp.TextContent).Text, `"state":"done"`)
	}
}

func TestMCPNamesBadInput(t *testing.T) {
	for want, flag := range map[string]string{"no agents": "--config=turtlebot3_burger", "no principal": "--as=root", "--pace": "--pace=0"} {
		status, _, stderr := shieldSays("mcp", flag)
		assert.Equal(t, exitBadInput, status)
		assert.Contains(t, stderr, want)
	}
}

func TestTokenPrintsAHashAndAnExpiry(t *testing.T) {
	_, output, _ := shieldSays("token", "--json", "--lifetime", "8h")
	var made struct {
		Token   string
		Hash    string    `json:"token_sha256"`
		Expires time.Time `json:"token_expires"`
	}
	require.NoError(t, json.Unmarshal([]byte(output), &made))
	assert.Len(t, made.Token, 26)
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte(made.Token))), made.Hash)
	assert.WithinDuration(t, time.Now().Add(8*time.Hour), made.Expires, time.Minute)
}
