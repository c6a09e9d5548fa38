package pin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"motionshield/internal/pin"
	"motionshield/internal/profile"
	"motionshield/internal/testfile"
	"motionshield/pkg/policy"
)

const key = "0123456789abcdef"

// robot is a folder of files, by name.
type robot map[string]string

func reviewed() robot {
	return robot{
		"robot.yaml": `policy: rules.yaml
base: {radius: 0.2, margin: 0.05, max_speed: 0.5, max_turn_rate: 1, braking: 1, turn_braking: 2, reaction_time: 0.1}
sources: [{name: scan, type: scan, topic: scan, max_age: 0.3}]
zones: [{name: stairs, type: keep_out, mask: mask.yaml}]
`,
		"rules.yaml": "rules: [{name: slow, on: [drive], when: speed <= 0.3, then: allow, because: Slow is fine}]\n",
		"mask.yaml":  "{image: mask.pgm, resolution: 0.5, origin: [0, 0, 0], negate: 0, occupied_thresh: 0.65, free_thresh: 0.2}\n",
		"mask.pgm":   "P2 2 1 255 0 255\n",
	}
}

func (r robot) with(t *testing.T, file, old, replacement string) robot {
	require.Contains(t, r[file], old)
	r[file] = strings.ReplaceAll(r[file], old, replacement)
	return r
}

func (r robot) load(t *testing.T) (*profile.Profile, *policy.Policy) {
	t.Helper()
	prof, err := profile.Load(filepath.Join(testfile.Folder(t, r), "robot.yaml"))
	require.NoError(t, err)
	pol, err := policy.Load(prof.PolicyName())
	require.NoError(t, err)
	return prof, pol
}

func (r robot) pin(t *testing.T, key string) string {
	t.Helper()
	prof, pol := r.load(t)
	pinned, err := pin.Of(prof, pol, []byte(key))
	require.NoError(t, err)
	text, err := yaml.Marshal(pinned)
	require.NoError(t, err)
	return string(text)
}

func (r robot) check(t *testing.T, pinned, key string) error {
	t.Helper()
	prof, pol := r.load(t)
	_, err := pin.Check(testfile.Write(t, "robot.pin", pinned), prof, pol, []byte(key))
	return err
}

func TestAChangeOfEffectIsRefusedAndNamed(t *testing.T) {
	pinned := reviewed().pin(t, key)
	for _, c := range []struct{ file, old, replacement, named string }{
		{"robot.yaml", "margin: 0.05", "margin: 0.05000000001", "base.margin was 0.05 and is 0.05000000001"},
		{"robot.yaml", "max_age: 0.3", "max_age: 3", "sources[0].max_age was 0.3 and is 3"},
		{"robot.yaml", "zones:", "dead_man: {timeout: 2}\nzones:", "dead_man.timeout was"},
		{"robot.yaml", "zones:", "#", `zones[0].name was "stairs" and is unset`},
		{"rules.yaml", "0.3", "0.4", "rule slow has changed ("},
		{"mask.pgm", "255 0 255", "255 255 255", "zones[0].mask was sha256:"},
		{"mask.yaml", "[0, 0, 0]", "[0, 0, 1]", "zones[0].mask was sha256:"},
	} {
		err := reviewed().with(t, c.file, c.old, c.replacement).check(t, pinned, key)
		require.ErrorIs(t, err, pin.ErrMismatch, c.named)
		assert.ErrorContains(t, err, c.named)
	}
}

func TestAnArmsDescriptionIsPinnedDownToItsMeshes(t *testing.T) {
	arm := func() robot {
		return robot{
			"robot.yaml": `policy: arm
arm: {urdf: arm.urdf, srdf: arm.srdf, joints: [j], max_acceleration: [1], max_speed: 1, moving_mass: 1, controller: c,
  workspace: {min: [-1, -1, 0], max: [1, 1, 1]}}
`,
			"arm.urdf": `<robot name="r"><link name="l"><collision><geometry><mesh filename="l.obj"/></geometry></collision></link></robot>`,
			"arm.srdf": `<robot name="r"/>`,
			"l.obj":    "v 0 0 0",
		}
	}
	pinned := arm().pin(t, "")
	require.NoError(t, arm().check(t, pinned, ""))
	assert.ErrorContains(t, arm().with(t, "arm.urdf", `"r"`, `"s"`).check(t, pinned, ""), "arm.urdf was")
	assert.ErrorContains(t, arm().with(t, "arm.srdf", `"r"`, `"s"`).check(t, pinned, ""), "arm.srdf was")
	assert.ErrorContains(t, arm().with(t, "l.obj", "v 0", "v 1").check(t, pinned, ""), "arm.urdf.l.collision[0] was")
}

func TestAChangeOfSpellingStillMatches(t *testing.T) {
	pinned := reviewed().pin(t, key)
	for _, c := range []struct{ file, old, replacement string }{
		{"robot.yaml", "\n", " # reviewed\r\n\r\n"},
		{"robot.yaml", "braking: 1,", "braking: 1.0,"},
		{"robot.yaml", "zones:", "odometry: {topic: odom}\nzones:"},
		{"robot.yaml", "rules.yaml", "./rules.yaml"},
		{"rules.yaml", "speed <= 0.3", "speed<=0.30"},
	} {
		assert.NoError(t, reviewed().with(t, c.file, c.old, c.replacement).check(t, pinned, key), c.replacement)
	}
	assert.NoError(t, reviewed().check(t, "\ufeff"+strings.ReplaceAll(pinned, "\n", "\r\n"), key))
}

func TestAKeyedPinCannotBeMadeWithoutTheKey(t *testing.T) {
	faster := reviewed().with(t, "robot.yaml", "max_speed: 0.5", "max_speed: 2")
	edited := strings.Replace(reviewed().pin(t, key), `base.max_speed: "0.5"`, `base.max_speed: "2"`, 1)
	assert.ErrorContains(t, faster.check(t, edited, key), "the pin was edited")
	assert.ErrorContains(t, faster.check(t, faster.pin(t, ""), key), "made without one")
	assert.ErrorContains(t, faster.check(t, faster.pin(t, key+"x"), key), "the key is another")
	assert.ErrorContains(t, faster.check(t, faster.pin(t, key), ""), "none is given")
	assert.NoError(t, faster.check(t, faster.pin(t, ""), ""))
}

func TestAPinThatCannotBeReadIsRefused(t *testing.T) {
	for pinned, cause := range map[string]string{
		"":                        "robot.pin",
		"version: 1\n":            "is not a digest",
		"version: 2\ndigest: x\n": "line 1: version is 2",
		"version: 1\ndigets: x\n": "digets",
	} {
		assert.ErrorContains(t, reviewed().check(t, pinned, ""), cause)
	}
	prof, pol := reviewed().load(t)
	_, err := pin.Check(filepath.Join(t.TempDir(), "absent"), prof, pol, nil)
	assert.ErrorIs(t, err, os.ErrNotExist)
}
