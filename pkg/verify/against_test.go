//go:build z3 || ros

package verify

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const driveFreely = "rules: [{name: free, on: [drive], then: allow}]\n"

func TestDroppingANarrowedEngineFactWidens(t *testing.T) {
	for declaration, region := range map[string]string{
		"speed: {type: number, min: 0, max: 0.5}":   "speed is over 0.5 m/s",
		"clearance: {type: number, min: 0.3}":       "clearance is under 0.3 m",
		"speed: {type: number, unit: m/s, min: 0}":  "",
		"speed: {type: number, unit: km/h, max: 1}": "",
	} {
		old := parse(t, "facts: {"+declaration+"}\n"+driveFreely)
		var want []string
		if region != "" {
			want = []string{"widens [free]: " + region}
		}
		assert.Equal(t, want, findings(t, parse(t, driveFreely), Options{Against: old}), declaration)
	}
}

func TestAnotherSourceOfAFactIsNoted(t *testing.T) {
	const door = `facts: {shut: {type: bool, topic: /door, message: std_msgs/msg/Bool, field: data, max_age: 0.5}}
rules: [{name: free, on: [drive], then: allow}, {name: door, on: [drive], require: shut}]
invariants: [{name: stays, when: "!shut", must: deny}]
`
	notes := func(text string) []string {
		report, err := Prove(parse(t, text), Options{Against: parse(t, door)})
		require.NoError(t, err)
		return report.Notes
	}
	assert.Empty(t, notes(door))
	assert.Regexp(t, "shut came from .*500ms old, and now .*1m0s old", notes(strings.Replace(door, "0.5", "60", 1)))
}
