package main

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/internal/profile"
)

func TestImportPrintsOnlyTheProfileOnStandardOutput(t *testing.T) {
	var stdout, stderr bytes.Buffer
	require.Equal(t, exitSuccess, run([]string{"import", "../../internal/importer/testdata/mux.yaml"}, nil, &stdout, &stderr))
	imported, err := profile.Parse(config.File{Text: stdout.Bytes()})
	require.NoError(t, err)
	require.Len(t, imported.Inputs, 2)
	require.Contains(t, stderr.String(), "until you fill in base.footprint")

	require.Equal(t, exitBadInput, run([]string{"import", "../../config/turtlebot3_burger.yaml"}, nil, &stdout, &stderr))
	require.Contains(t, stderr.String(), "found neither")
}
