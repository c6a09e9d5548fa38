package pin

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"motionshield/config"
	"motionshield/internal/profile"
	"motionshield/pkg/policy"
)

const (
	upgradeKey = "0123456789abcdef"
	rover      = "base: {radius: 0.2}\nsources: [{name: camera, type: cloud, topic: points, self_filter: null}]\n"
)

func loaded(t *testing.T, text string) (*profile.Profile, *policy.Policy) {
	t.Helper()
	prof, err := profile.Parse(config.File{Name: "rover.yaml", Text: []byte(text)})
	require.NoError(t, err)
	pol, err := policy.Load(prof.PolicyName())
	require.NoError(t, err)
	return prof, pol
}

// pinnedEarlier is the pin of a release that had no memory section, no escape_speed and no release_frames.
func pinnedEarlier(t *testing.T) Pin {
	t.Helper()
	prof, pol := loaded(t, rover)
	effective, err := effectiveSettings(prof, pol)
	require.NoError(t, err)
	known := len(effective)
	maps.DeleteFunc(effective, func(name, _ string) bool {
		return strings.HasPrefix(name, "memory.") || name == "base.escape_speed" || name == "sources[0].release_frames"
	})
	require.Less(t, len(effective), known)
	written, err := writtenSettings(prof)
	require.NoError(t, err)
	return seal(effective, written, []byte(upgradeKey))
}

func checked(t *testing.T, pinned Pin, text string) error {
	t.Helper()
	saved, err := yaml.Marshal(pinned)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "rover.pin")
	require.NoError(t, os.WriteFile(path, saved, 0o600))
	prof, pol := loaded(t, text)
	_, err = Check(path, prof, pol, []byte(upgradeKey))
	return err
}

func TestAPinOutlastsAReleaseThatAddsSettings(t *testing.T) {
	require.NoError(t, checked(t, pinnedEarlier(t), rover))
	assert.NoError(t, checked(t, pinnedEarlier(t), "# reviewed\n"+strings.Replace(rover, "0.2", "0.20", 1)))
}

func TestAnEarlierPinStillRefusesEveryEdit(t *testing.T) {
	for named, text := range map[string]string{
		"base.radius":            strings.Replace(rover, "0.2", "0.1", 1),
		"base.escape_speed":      strings.Replace(rover, "0.2", "0.2, escape_speed: 0.2", 1),
		"base.creep_distance":    strings.Replace(rover, "0.2", "0.2, creep_distance: 1", 1),
		"sources[0].self_filter": strings.Replace(rover, ", self_filter: null", "", 1),
		"routes.goal":            rover + "routes: {}\n",
		"policy":                 rover + "policy: route\n",
	} {
		err := checked(t, pinnedEarlier(t), text)
		require.ErrorIs(t, err, ErrMismatch, named)
		assert.ErrorContains(t, err, named+" was")
	}
}

func TestASettingCannotBeStruckFromAKeyedPin(t *testing.T) {
	pinned := pinnedEarlier(t)
	delete(pinned.Settings, "policy")
	assert.ErrorIs(t, checked(t, pinned, rover), ErrMismatch)
}
