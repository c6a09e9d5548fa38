//go:build z3 || ros

package verify

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

// check decides a witness as `shield check` does, from its JSON.
func check(t *testing.T, p *policy.Policy, witness gate.Case) gate.Packet {
	line, err := json.Marshal(witness)
	require.NoError(t, err)
	parsed, err := gate.ParseCase(line)
	require.NoError(t, err)
	var decision gate.Decision
	require.NoError(t, gate.New(p).Suppose(parsed, &decision))
	return decision.Packet()
}

func looser(lax, strict gate.Packet) bool {
	if lax.Decision > strict.Decision || lax.Decision == policy.Deny {
		return lax.Decision > strict.Decision
	}
	for name, limit := range strict.Constraints {
		if raised, capped := lax.Constraints[name]; !capped || raised > limit {
			return true
		}
	}
	return slices.ContainsFunc(strict.Obligations, func(o string) bool { return !slices.Contains(lax.Obligations, o) })
}

// confirm checks that the gate really does, at the witness, what the finding says.
func confirm(t *testing.T, p, old *policy.Policy, f Finding) {
	require.True(t, f.Line > 0 && f.File != "" && f.Region != "" && f.Hint != "" && f.Summary != "", "%+v", f)
	packet := check(t, p, f.Witness)
	require.NotContains(t, packet.Violations, gate.MissingEvidence, "%+v", f)
	require.NotContains(t, packet.Violations, gate.InvalidEvidence, "%+v", f)
	switch f.Kind {
	case Gap:
		require.Equal(t, []string{gate.NoRuleMatches}, packet.Violations, "%+v", f)
	case Overlap:
		for _, rule := range f.Rules {
			require.True(t, slices.ContainsFunc(packet.Proof, func(s gate.Step) bool { return s.Rule == rule }), "%+v", f)
		}
	case FailsOpen:
		require.True(t, looser(packet, check(t, p, *f.Baseline)), "%+v", f)
	case Widens:
		require.True(t, looser(packet, check(t, old, *f.Baseline)), "%+v", f)
	case Invariant:
		require.Contains(t, f.Summary, "gets "+packet.Decision.String(), "%+v", f)
		broken := p.Invariants[slices.IndexFunc(p.Invariants, func(i *policy.Invariant) bool { return i.Name == f.Rules[0] })]
		if len(broken.Caps) == 0 {
			require.NotContains(t, broken.Must, packet.Decision, "%+v", f)
		}
	}
}
