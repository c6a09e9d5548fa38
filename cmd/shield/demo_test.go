package main

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/demo"
)

func TestDemoTellsItsStoryAndDrawsIt(t *testing.T) {
	file := filepath.Join(t.TempDir(), "new folder", "demo.png")
	status, stdout, stderr := shieldSays("demo", "--json", "--picture", file)
	require.Equal(t, exitSuccess, status, stdout+stderr)
	var result demo.Result
	require.NoError(t, json.Unmarshal([]byte(stdout), &result))
	var story []string
	for _, event := range append(result.Unshielded, result.Shielded...) {
		story = append(story, event.Name)
	}
	require.Equal(t, []string{"crash", "slow", "stop", "back_away", "lidar_freeze", "resume", "planner_freeze"}, story)
	assert.Contains(t, result.Shielded[3].Reason, "scan is")

	requirePicture(t, file)
}

func TestDemoNamesAPictureThatItCannotSave(t *testing.T) {
	status, _, stderr := shieldSays("demo", "--picture", t.TempDir())
	assert.Equal(t, exitBadInput, status)
	assert.Contains(t, stderr, "cannot save the picture")
}
