package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"motionshield/internal/bag/bagtest"
)

func TestReplayCommand(t *testing.T) {
	recording := bagtest.Write(t, bagtest.Drive{Span: time.Second, Speed: 0.24, Received: time.Hour, Stamped: time.Hour}.Entries())
	replay := func(wantExit int, args ...string) string {
		status, stdout, stderr := shieldSays(append([]string{"replay", recording, "--config", "turtlebot3_burger"}, args...)...)
		require.Equal(t, wantExit, status, stdout+stderr)
		return stdout + stderr
	}

	page := filepath.Join(t.TempDir(), "replay.html")
	var result struct {
		Proposals int
		Decisions map[string]int
	}
	require.NoError(t, json.Unmarshal([]byte(replay(exitSuccess, "--json", "--report", page)), &result))
	require.Equal(t, 10, result.Proposals)
	require.Equal(t, map[string]int{"allow": 0, "allow_with_constraints": 10, "approval_required": 0, "deny": 0}, result.Decisions)
	written, err := os.ReadFile(page)
	require.NoError(t, err)
	require.Contains(t, string(written), "max_speed")

	require.Contains(t, replay(exitSuccess, "--against", "turtlebot3_burger"), "Changed under turtlebot3_burger: 0")
	require.Contains(t, replay(exitFinding, "--against", "turtlebot3_waffle"), "Changed under turtlebot3_waffle: 10")
	require.Contains(t, replay(exitBadInput, "--remap", "scan"), "NAME:=RECORDED")
	require.Contains(t, replay(exitBadInput, "--input", "/teleop"), "lacks\n  /teleop")
}
