// Package stored_test opens what earlier releases wrote. Never edit or regenerate a sample: if one stops opening, so
// do the files that users keep. A new format gets a folder of its own.
package stored_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/digest"
	"motionshield/internal/pin"
	"motionshield/internal/profile"
	"motionshield/pkg/audit"
	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

func sampleKey(t *testing.T) []byte {
	t.Helper()
	key, err := digest.ReadKey("format1/sample.key")
	require.NoError(t, err)
	return key
}

// A pin lists every setting, so a match also shows that the profile and its policy are read as they were.
func TestProfilesStillMatchTheirPins(t *testing.T) {
	for name, key := range map[string][]byte{"format1/robot": sampleKey(t), "format1/arm": nil} {
		prof, err := profile.Load(name + ".yaml")
		require.NoError(t, err)
		pol, err := policy.Load(prof.PolicyName())
		require.NoError(t, err)
		_, err = pin.Check(name+".pin", prof, pol, key)
		require.NoError(t, err)

		prof.Frames.MaxAge++
		_, err = pin.Check(name+".pin", prof, pol, key)
		assert.ErrorIs(t, err, pin.ErrMismatch)
	}
}

func TestAPolicyStillDecidesAsItDid(t *testing.T) {
	pol, err := policy.Load("format1/site.yaml")
	require.NoError(t, err)
	for _, c := range []struct {
		facts   string
		verdict policy.Verdict
		cap     float64
	}{
		{`"door_closed": true, "shift": "day", "charge": 0.2`, policy.Allow, 0},
		{`"door_closed": true, "shift": "day"`, policy.AllowWithConstraints, 0.1},
		{`"door_closed": true, "shift": "night", "charge": 1`, policy.ApprovalRequired, 0.15},
		{`"door_closed": false, "shift": "day", "charge": 1`, policy.Deny, 0},
	} {
		supposed, err := gate.ParseCase([]byte(`{"action": "drive", "facts": {"speed": 0.2, "clearance": 0.3, ` + c.facts + `}}`))
		require.NoError(t, err)
		var decision gate.Decision
		require.NoError(t, gate.New(pol).Suppose(supposed, &decision))
		assert.Equal(t, c.verdict, decision.Verdict, c.facts)
		assert.InDelta(t, c.cap, decision.Packet().Constraints["speed"], 1e-9, c.facts)
	}
}

func TestARecordIsIntactAndNoFieldOfItIsLost(t *testing.T) {
	const dir = "format1/ros_home/motion_shield/robot1/shield/record"
	var entries []audit.Entry
	report, err := audit.Read(dir, audit.Trust{Key: sampleKey(t)}, func(entry audit.Entry) { entries = append(entries, entry) })
	require.NoError(t, err)
	require.Empty(t, report.Findings)

	files, err := filepath.Glob(dir + "/*.jsonl")
	require.NoError(t, err)
	var lines [][]byte
	for _, path := range files {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		lines = append(lines, bytes.Split(bytes.TrimSpace(text), []byte("\n"))...)
	}
	require.Len(t, entries, len(lines))
	for i, entry := range entries {
		read, err := json.Marshal(entry)
		require.NoError(t, err)
		assert.JSONEq(t, string(lines[i]), string(read))
		assert.Equal(t, entry.Kind == audit.KindDecision, len(entry.Proof()) > 0, entry.Seq)
	}
}
