package profile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/internal/profile"
)

func TestAnArmsFaultsAreNamedByKey(t *testing.T) {
	stock, err := config.Profile("panda")
	require.NoError(t, err)
	for _, c := range [][3]string{
		{"[15, 7.5, ", "[15, ", "arm.max_acceleration has 6 numbers; it needs one for each of the 7 joints"},
		{"[15, 7.5, ", "[15, .nan, ", "arm.max_acceleration.1 is NaN"},
		{"panda_joint2", "panda_joint1", "a second time"},
		{"controller: panda_arm_controller", "controller: shielded_arm", "would call itself"},
		{"max: [1, 1, 0]", "max: [1, 1, -1]", "arm.obstacles.0.max must be at least min"},
		{"min: [-1.3, -1.3, -0.5]", "min: [-1.3, -1.3]", "three numbers"},
		{"fall: harmless", "fall: fine", "harmless, mess, hazardous"},
		{"assumed_object: part", "assumed_object: cup", "not among arm.classes"},
		{"open: 0.04", "open: 0", "two different positions"},
		{"visibility: 1", "visibility: 100", "arm.stated.visibility"},
		{"max_force: 70", "max_farce: 70", `unknown key "max_farce"`},
	} {
		_, err := profile.Parse(config.File{Name: "arm.yaml", Text: []byte(strings.Replace(string(stock.Text), c[0], c[1], 1))})
		assert.ErrorContains(t, err, c[2])
		assert.ErrorContains(t, err, "line ")
	}
}

func TestTheDefaultPolicyFitsTheRobot(t *testing.T) {
	stock, err := config.Profile("panda")
	require.NoError(t, err)
	for written, want := range map[string]string{"": "arm", "policy: drive": "drive", "base: {}": "drive"} {
		p, err := parse(strings.Replace(string(stock.Text), "policy: arm", written, 1))
		require.NoError(t, err)
		assert.Equal(t, want, p.Policy, written)
	}
	_, err = parse(strings.Replace(string(stock.Text), "policy: arm", `policy: ""`, 1))
	assert.ErrorContains(t, err, "policy is missing")
}
