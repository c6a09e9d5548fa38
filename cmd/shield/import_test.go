package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/internal/profile"
)

func TestImportPrintsOnlyTheProfileOnStandardOutput(t *testing.T) {
	status, stdout, stderr := shieldSays("import", "../../internal/importer/testdata/mux.yaml")
	require.Equal(t, exitSuccess, status)
	imported, err := profile.Parse(config.File{Text: []byte(stdout)})
	require.NoError(t, err)
	require.Len(t, imported.Inputs, 2)
	require.Contains(t, stderr, "until you fill in base.footprint")

	status, _, stderr = shieldSays("import", "../../config/turtlebot3_burger.yaml")
	require.Equal(t, exitBadInput, status)
	require.Contains(t, stderr, "found neither")
}
