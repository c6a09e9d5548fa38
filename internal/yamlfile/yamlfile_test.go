package yamlfile_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"motionshield/internal/yamlfile"
)

type seconds float64

type checkpoint struct {
	Priority *int `yaml:"rank"`
	Wait     seconds
}

type robot struct {
	Stops  []checkpoint
	Named  map[string]checkpoint
	Home   checkpoint `yaml:",inline"`
	Free   yaml.Node
	Name   string
	Speed  float64
	Wheels int
	Armed  bool
	Topics []string
	Base   struct{ Radius float64 }
}

func TestAFileMeansTheSameHoweverItIsSaved(t *testing.T) {
	const clean = "name: burger\nspeed: 1.0\n"
	for _, text := range []string{
		clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n\r\n"), "name: burger\nspeed: 1", "---\n" + clean + "---\n# nothing more\n",
	} {
		var got robot
		require.NoError(t, yamlfile.Decode("f", []byte(text), &got), text)
		assert.Equal(t, robot{Name: "burger", Speed: 1}, got, text)
	}
}

func TestFaultsNameTheirCauseAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"# only a comment":             "f is empty",
		"base:\n  radios: 1":           `f: line 2: unknown key "radios"`,
		"speed: 1\nspeed: 2":           `f: line 2: mapping key "speed" already defined at line 1`,
		"speed: 1\n---\nspeed: 2":      "f: line 2: a second document starts here",
		"speed: 1\n---\n---\nname: a":  "f: line 3: a second document starts here",
		"\tspeed: 1":                   "f: line 1: a tab indents this line",
		"base:\n\tradius: 1":           "f: line 2: a tab indents this line",
		"name:\u00a0a\nspeed: 1":       "f: line 1: a no-break space",
		"base:\n\u00a0\u00a0radius: 1": "f: line 2: a no-break space",
		"```yaml\nspeed: 1\n```":       "f: line 1: this line is a Markdown fence",
		"@speed: 1":                    "f: line 1: found character that cannot start any token",
		"speed: fast":                  "f: line 1: expected a number, found `fast`",
		"speed: '1.5'":                 "expected a number, found `1.5` in quotes",
		"wheels: {a: b}":               "expected a whole number, found keys with values",
		"wait: 2s":                     "expected a number, found `2s`",
		"stops: [1]":                   "expected keys with values, found `1`",
		"armed: 2":                     "expected true or false, found `2`",
		"name: [a]":                    "expected text, found a list",
		"topics: scan":                 "expected a list, found `scan`",
		"base: 1":                      "expected keys with values, found `1`",
	} {
		assert.ErrorContains(t, yamlfile.Decode("f", []byte(text), &robot{}), want)
	}
}

func TestAFractionIsNeverCutToAWholeNumber(t *testing.T) {
	for _, text := range []string{
		"\nwheels: %s", "\nrank: %s", "stops:\n- {wait: 0.5, rank: %s}", "named:\n  a: {rank: %s}", "\nspeed: &s %s\nwheels: *s",
		"\nfree: &f {rank: %s}\nstops: [{<<: *f}]", "\nfree: &f {rank: %s}\nstops: [{<<: [*f]}]",
	} {
		assert.EqualError(t, yamlfile.Decode("f", fmt.Appendf(nil, text, "1.9"), &robot{}), "f: line 2: expected a whole number, found `1.9`", text)
		assert.NoError(t, yamlfile.Decode("f", fmt.Appendf(nil, text, "2.0"), &robot{}), text)
	}
	assert.NoError(t, yamlfile.Decode("f", []byte("{speed: 1.9, wait: 1.9, free: {line: 1.9, wheels: 1.9}}"), &robot{}))
}

func TestOnlyANumberIsSaidToBeInQuotes(t *testing.T) {
	assert.EqualError(t, yamlfile.Decode("f", []byte("speed: NaN"), &robot{}), "f: line 1: expected a number, found `NaN`")
}

func TestReadTakesUpToTheLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f.yaml")
	_, err := yamlfile.Read(path)
	require.ErrorIs(t, err, fs.ErrNotExist)

	require.NoError(t, os.WriteFile(path, make([]byte, yamlfile.MaxBytes), 0o600))
	text, err := yamlfile.Read(path)
	require.NoError(t, err)
	assert.Equal(t, yamlfile.MaxBytes, len(text))

	require.NoError(t, os.Truncate(path, yamlfile.MaxBytes+1))
	_, err = yamlfile.Read(path)
	assert.ErrorContains(t, err, "larger than 4 MiB")
}

func TestLineFindsAKeyOrItsNearestParent(t *testing.T) {
	const text = "# robot\nname: inputs\ninputs:\n  - topic: a\n  - topic: b\n    timeout:\n      1\n"
	for path, want := range map[string]int{"inputs": 3, "inputs 0": 4, "inputs 1 timeout": 6, "inputs 1 priority": 5, "inputs 2": 3, "locks inputs": 2} {
		assert.Equal(t, want, yamlfile.Line([]byte(text), strings.Fields(path)...), path)
	}
	assert.Equal(t, 1, yamlfile.Line([]byte("\n["), "a"))
	assert.Equal(t, 1, yamlfile.Line(nil, "a"))
}
