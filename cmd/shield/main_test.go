package main

import (
	"bytes"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func shieldAnswers(stdin string, args ...string) (status int, stdout, stderr string) {
	var out, errOut strings.Builder
	status = run(args, strings.NewReader(stdin), &out, &errOut)
	return status, out.String(), errOut.String()
}

func shieldSays(args ...string) (status int, stdout, stderr string) {
	return shieldAnswers("", args...)
}

func requirePicture(t *testing.T, path string) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	_, err = png.Decode(bytes.NewReader(data))
	require.NoError(t, err)
}

func TestABuildThatWasGivenNoVersionSaysSo(t *testing.T) {
	status, stdout, _ := shieldSays("--version")
	assert.Equal(t, exitSuccess, status)
	assert.Equal(t, "shield version development\n", stdout)
}

func TestAMistypedCommandOrFlagIsBadInput(t *testing.T) {
	for mistyped, args := range map[string][]string{
		"verfy": {"verfy", "drive"}, "--jsno": {"facts", "--jsno"}, "shwo": {"audit", "shwo", "record"},
	} {
		status, stdout, stderr := shieldSays(args...)
		assert.Equal(t, exitBadInput, status, args)
		assert.Empty(t, stdout, args)
		assert.Contains(t, stderr, mistyped)
	}
}
