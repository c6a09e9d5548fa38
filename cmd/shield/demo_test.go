package main

import (
	"bytes"
	"encoding/json"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/demo"
)

func TestDemoTellsItsStoryAndDrawsIt(t *testing.T) {
	file := filepath.Join(t.TempDir(), "new folder", "demo.png")
	var out, errs bytes.Buffer
	require.Equal(t, exitSuccess, run([]string{"demo", "--json", "--picture", file}, nil, &out, &errs), "%s%s", &out, &errs)
	var result demo.Result
	require.NoError(t, json.Unmarshal(out.Bytes(), &result))
	var story []string
	for _, event := range append(result.Unshielded, result.Shielded...) {
		story = append(story, event.Name)
	}
	require.Equal(t, []string{"crash", "slow", "stop", "back_away", "lidar_freeze", "resume", "planner_freeze"}, story)
	assert.Contains(t, result.Shielded[3].Reason, "scan is")

	drawn, err := os.ReadFile(file)
	require.NoError(t, err)
	_, err = png.Decode(bytes.NewReader(drawn))
	assert.NoError(t, err)
}

func TestDemoNamesAPictureThatItCannotSave(t *testing.T) {
	var out, errs bytes.Buffer
	assert.Equal(t, exitBadInput, run([]string{"demo", "--picture", t.TempDir()}, nil, &out, &errs))
	assert.Contains(t, errs.String(), "cannot save the picture")
}
