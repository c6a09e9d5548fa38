package profile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/internal/profile"
)

func parse(text string) (*profile.Profile, error) {
	return profile.Parse(config.File{Name: "p.yaml", Text: []byte(text)})
}

func TestStockProfilesLoad(t *testing.T) {
	require.Subset(t, config.Profiles(), []string{"turtlebot3_burger", "turtlebot3_waffle"})
	for _, name := range config.Profiles() {
		p, err := profile.Load(name)
		require.NoError(t, err)
		if p.Base != nil {
			assert.Empty(t, p.Unfilled(), name)
		}
	}
	_, err := profile.Load("burger")
	assert.ErrorContains(t, err, "turtlebot3_burger")
}

func TestAsPeopleSaveIt(t *testing.T) {
	const clean = "base:\n  drive: holonomic\n  radius: 1.0\noutput:\n  type: TwistStamped\n"
	want, err := parse(clean)
	require.NoError(t, err)
	for _, text := range []string{
		"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\n\n"), "---\n" + clean + "---\n",
		strings.NewReplacer("1.0", "1", "holonomic", "Holonomic", "TwistStamped", "twiststamped").Replace(clean),
	} {
		got, err := parse(text)
		require.NoError(t, err, text)
		got.File = want.File
		assert.Equal(t, want, got, text)
	}
}

func TestFaultsNameCauseAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "p.yaml is empty",
		"version: 1":                      "base is missing",
		"base: {}\nversion: 2":            "line 2: version is 2; this release reads version 1",
		"base:\n  brakeing: 1":            `line 2: unknown key "brakeing"`,
		"base:\n  braking: 0,8":           "line 2: expected a number, found `0,8`",
		"base:\n  braking: .nan":          "line 2: base.braking is NaN; it must be from 0.05 to 20",
		"base:\n  margin: 0":              "line 2: base.margin is 0",
		"base: {radius: '1'}":             "found `1` in quotes",
		"```yaml":                         "line 1: this line is a Markdown fence",
		"base: {}\nbase: {}":              `line 2: mapping key "base" already defined`,
		"base: {}\n---\nbase: {}":         "a second document",
		"base: {}\ninputs:\n- {nam: a}":   `line 3: unknown key "nam"`,
		"base: {}\ninputs:\n- {name: a}":  "line 3: inputs.0.topic is missing",
		"base: {}\noutput: {topic: a b}":  "not a ROS topic name",
		"base: {}\nsources: [{type: us}]": "one of scan, cloud, range, grid",

		"base: {}\noutput: {topic: cmd_vel_in}":                         `is "cmd_vel_in" a second time`,
		"base: {}\ninputs: [{name: a, topic: a, timeout: 0}]":           "timeout is 0",
		"base: {footprint: [[0, 0], [1, 1], [1, 0], [0, 1]]}":           "its sides cross",
		"base: {footprint: [[0, 0], [1, 1]]}":                           "at least three corners",
		"base: {radius: 1, footprint: [[0, 0], [1, 1], [1, 0]]}":        "both given",
		"base: {}\nzones: [{name: a, type: keep_out}]":                  "needs either a polygon or a mask",
		"base: {}\nzones: [{name: a, type: stop, radius: 1, ratio: 1}]": "ratio has no use in this stop zone",
		"base: {}\nzones: [{name: a, type: speed, mask: m.yaml}]":       "needs mask_base and mask_multiplier",
	} {
		_, err := parse(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range config.Profiles() {
		file, err := config.Profile(name)
		require.NoError(f, err)
		f.Add(string(file.Text))
	}
	f.Add("base: {radius: 1}\npeople: {topic: p}\ndocking: {}\nlocks: [{name: a, topic: a}]\nzones: [{name: z, type: shared, polygon: [[0,0],[1,0],[0,1]]}]")
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := parse(text); err != nil {
			assert.True(t, strings.HasPrefix(err.Error(), "p.yaml"), err)
		} else if p.Base != nil {
			assert.Positive(t, p.Base.Margin)
		}
	})
}

func TestACapOfZeroIsRefusedInsteadOfLifted(t *testing.T) {
	for text, key := range map[string]string{
		"inputs: [{name: a, topic: a, max_speed: %v}]":                                 "inputs.0.max_speed",
		"inputs: [{name: a, topic: a, <<: {max_turn_rate: %v}}]":                       "inputs.0.max_turn_rate",
		"zones: [{name: a, type: limit, radius: 1, max_speed: 1, max_turn_rate: %v}]":  "zones.0.max_turn_rate",
		"zones: [{name: a, type: shared, mask: m.yaml, max_speed: %v}]":                "zones.0.max_speed",
		"agents: {principals: [{name: a}, {name: b, scopes: [grasp], max_force: %v}]}": "agents.principals.1.max_force",
	} {
		_, err := parse("base: {}\n" + fmt.Sprintf(text, 0))
		assert.ErrorContains(t, err, "line 2: "+key+" is 0")
		_, err = parse("base: {}\n" + fmt.Sprintf(text, 0.001))
		assert.NoError(t, err)
	}
}

func TestTheDefaultPolicyCoversThePlannersThatTheProfileHas(t *testing.T) {
	for sections, want := range map[string]string{"": "drive", "routes: {}": "route", "routes: {}\nagents: {}": "agents"} {
		p, err := parse("base: {}\n" + sections)
		require.NoError(t, err)
		assert.Equal(t, want, p.Policy)
	}
}
