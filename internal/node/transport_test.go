//go:build ros

package node

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/ros"
)

func TestSharedMemoryIsUsedOnlyForLargeMessages(t *testing.T) {
	camera := filepath.Join(t.TempDir(), "camera.yaml")
	require.NoError(t, os.WriteFile(camera, []byte("base: {radius: 0.2}\nsources: [{name: eye, type: cloud, topic: points}]"), 0o600))
	for config, want := range map[string]ros.Transport{"turtlebot3_burger": ros.Unshared, "nonesuch": ros.Unshared, camera: ros.Roomy} {
		assert.Equal(t, want, Transport([]string{"--ros-args", "-p", "config:=" + config}), config)
	}
}
