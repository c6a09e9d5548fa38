package pin

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"motionshield/config"
	"motionshield/internal/profile"
	"motionshield/internal/testfile"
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
	prof, pol := loaded(t, text)
	_, err = Check(testfile.Write(t, "rover.pin", string(saved)), prof, pol, []byte(upgradeKey))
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
	} {
		err := checked(t, pinnedEarlier(t), text)
		require.ErrorIs(t, err, ErrMismatch, named)
		assert.ErrorContains(t, err, named+" was")
	}
	assert.ErrorContains(t, checked(t, pinnedEarlier(t), rover+"policy: route\n"), "the policy has changed")
}

func TestASettingCannotBeStruckFromAKeyedPin(t *testing.T) {
	pinned := pinnedEarlier(t)
	delete(pinned.Settings, "policy")
	assert.ErrorIs(t, checked(t, pinned, rover), ErrMismatch)
}

// pinnedUnder is the pin of a release whose stock policy for a base was another.
func pinnedUnder(t *testing.T, change func(stock string) string) Pin {
	t.Helper()
	prof, _ := loaded(t, rover)
	file, err := config.Policy("drive", "")
	require.NoError(t, err)
	earlier, err := policy.Parse("drive", []byte(change(string(file.Text))))
	require.NoError(t, err)
	pinned, err := Of(prof, earlier, []byte(upgradeKey))
	require.NoError(t, err)
	return pinned
}

func TestAChangedStockPolicyIsNamedWithWhatToDo(t *testing.T) {
	const advice = "An upgrade can change a stock policy (here drive): see the changelog. Review the change, then pin again with `shield pin`."
	require.NoError(t, checked(t, pinnedUnder(t, strings.Clone), rover))
	for named, edit := range map[string][2]string{
		`: rule drive has changed \(drive:\d+\)\. `:             {"when: speed >= 0", "when: speed >= 0.1"},
		`: rule drive is new \(drive:\d+\); rule go is gone\. `: {"name: drive", "name: go"},
		`: rule slow is gone\. `:                                {"\nrules:\n", "\nrules:\n  - {name: slow, on: drive, require: speed < 1}\n"},
	} {
		pinned := pinnedUnder(t, func(stock string) string { return strings.Replace(stock, edit[0], edit[1], 1) })
		err := checked(t, pinned, rover)
		require.ErrorIs(t, err, ErrMismatch, named)
		assert.Regexp(t, named, err.Error())
		assert.ErrorContains(t, err, advice)

		pinned.Parts = nil
		assert.ErrorContains(t, checked(t, pinned, rover), ": the policy has changed. "+advice)
	}
}

func TestAChangedDefaultIsNamedWithoutTheNewOnes(t *testing.T) {
	earlier := settings(pinnedEarlier(t).Settings)
	earlier["base.margin"] = "0.5"
	prof, _ := loaded(t, rover)
	written, err := writtenSettings(prof)
	require.NoError(t, err)
	err = checked(t, seal(earlier, written, []byte(upgradeKey)), rover)
	assert.Regexp(t, `rover.pin: base.margin was 0.5 and is [0-9.]+\. The profile itself is as it was pinned\. Review`, err.Error())
}
