// Package sandboxtest starts sandboxes for tests.
package sandboxtest

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"motionshield/config"
	"motionshield/internal/geom"
	"motionshield/internal/profile"
	"motionshield/internal/sandbox"
	"motionshield/internal/sim"
	"motionshield/pkg/policy"
)

// Profile is a stock profile with the top-level sections in changes put in place of its own.
func Profile(tb testing.TB, stock, changes string) (*profile.Profile, error) {
	tb.Helper()
	file, err := config.Profile(stock)
	require.NoError(tb, err)
	return changed(tb, file, changes)
}

func changed(tb testing.TB, file config.File, changes string) (p *profile.Profile, err error) {
	var sections, changed map[string]any
	require.NoError(tb, yaml.Unmarshal(file.Text, &sections))
	require.NoError(tb, yaml.Unmarshal([]byte(changes), &changed))
	maps.Copy(sections, changed)
	file.Text, err = yaml.Marshal(sections)
	require.NoError(tb, err)
	return profile.Parse(file)
}

// Start runs a changed stock profile under its policy, with any further rules. A base stands in the stock room.
func Start(tb testing.TB, stock, changes, rules string, people ...sim.Person) *sandbox.Sandbox {
	tb.Helper()
	p, err := Profile(tb, stock, changes)
	require.NoError(tb, err)
	s, err := sandbox.NewBase(p, extended(tb, p, rules), sim.Setup{World: sim.Room(), Start: geom.Origin2(), People: people}, nil)
	require.NoError(tb, err)
	return s
}

// StartArm is Start for the simulated arm.
func StartArm(tb testing.TB, changes, rules string) *sandbox.Sandbox {
	tb.Helper()
	stock, err := sandbox.ArmProfile()
	require.NoError(tb, err)
	p, err := changed(tb, stock.File, changes)
	require.NoError(tb, err)
	s, err := sandbox.NewArm(p, extended(tb, p, rules))
	require.NoError(tb, err)
	return s
}

func extended(tb testing.TB, p *profile.Profile, rules string) *policy.Policy {
	loaded, err := policy.Parse("test", []byte("include: ["+p.Policy+"]\n"+rules))
	require.NoError(tb, err)
	return loaded
}
