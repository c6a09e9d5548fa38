//go:build z3 || ros

package main

import (
	"testing"

	"motionshield/internal/testfile"

	"github.com/stretchr/testify/assert"
)

func TestAPolicysTextCannotSteerTheTerminalOrForgeAVerdict(t *testing.T) {
	status, stdout, _ := shieldSays("verify", testfile.Write(t, "hostile.yaml", `
facts: {zone: {type: enum, values: [near, "far\e[2J"]}}
rules:
  - {name: "near\e[8m\nPASSED: x", on: ["go\e[5m"], when: zone == "near", then: allow}
  - {name: idle, on: ["go\e[5m"], when: zone == "near", then: allow}
`))
	assert.Equal(t, exitFinding, status)
	assert.Contains(t, stdout, "zone is far?[2J")
	assert.NotContains(t, stdout, "\x1b")
	assert.NotContains(t, stdout, "\nPASSED")

	status, _, stderr := shieldSays("verify", testfile.Write(t, "faulty.yaml", `rules: [{name: "a\e[2J", then: never}]`))
	assert.Equal(t, exitBadInput, status)
	assert.Contains(t, stderr, "rule a?[2J")
}
