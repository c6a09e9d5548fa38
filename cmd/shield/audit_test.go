package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/machine"
	"motionshield/internal/testfile"
	"motionshield/pkg/audit"
	"motionshield/pkg/gate"
)

const (
	keyedRecord = "../../pkg/audit/testdata/format1.jsonl"
	recordKey   = "0123456789abcdef\n"
)

func TestAuditVerifyExitStatus(t *testing.T) {
	key := testfile.Write(t, "key", recordKey)
	text, err := os.ReadFile(keyedRecord)
	require.NoError(t, err)
	edited := testfile.Write(t, "edited.jsonl", strings.Replace(string(text), `"deny"`, `"allow"`, 1))
	torn := testfile.Write(t, "torn.jsonl", string(text[:len(text)-20]))
	_, report, _ := shieldSays("audit", "verify", keyedRecord, "--key", key, "--json")
	var summary struct{ Head string }
	require.NoError(t, json.Unmarshal([]byte(report), &summary))

	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{keyedRecord, "--key", key, "--head", summary.Head}, exitSuccess, "intact: 7 entries, 5 decisions"},
		{[]string{torn, "--key", key}, exitSuccess, "half written"},
		{[]string{torn, "--key", key, "--head", summary.Head}, exitFinding, "torn.jsonl:6: cut"},
		{[]string{edited, "--key", key}, exitFinding, "edited.jsonl:5: edited"},
		{[]string{edited}, exitBadInput, "give it with --key"},
		{[]string{keyedRecord, "--key", key, "--head", ""}, exitBadInput, "is not a digest"},
		{[]string{t.TempDir()}, exitBadInput, "holds no record"},
		{[]string{testfile.Write(t, "empty", "")}, exitBadInput, "holds no entry"},
	} {
		status, stdout, stderr := shieldSays(append([]string{"audit", "verify"}, c.args...)...)
		assert.Equal(t, c.status, status, c.says)
		assert.Contains(t, stdout+stderr, c.says)
	}
}

func TestAuditShowSaysWhyItStopped(t *testing.T) {
	status, stdout, stderr := shieldSays("audit", "show", keyedRecord, "--at", "2027-01-04T14:03Z")
	assert.Equal(t, exitSuccess, status)
	assert.Regexp(t, `(?s)^[^\n]*sent 0.2 m/s; The way is clear[^\n]*last of 2 alike.*nav proposed drive 0.2 m/s; sent stop; Something is too close`, stdout)
	assert.Contains(t, stdout, "gap is 0.3 m, from /scan, 0.040 s old")
	assert.NotContains(t, stdout, "e-stop")
	assert.Contains(t, stderr, "Without --key")

	_, stdout, _ = shieldSays("audit", "show", keyedRecord, "--since", "2027-01-04T14:00Z", "--interventions", "--json")
	assert.Regexp(t, `^\{"v":1,"seq":5,.*\n\{"v":1,"seq":6,.*\n$`, stdout)

	_, stdout, stderr = shieldSays("audit", "show", keyedRecord, "--until", "2020-01-01")
	assert.Empty(t, stdout)
	assert.Contains(t, stderr, "Nothing was recorded in that time")
}

func TestAnIdleRobotIsOneIntervention(t *testing.T) {
	dir := t.TempDir()
	writer, err := audit.Open(audit.Options{Dir: dir})
	require.NoError(t, err)
	var denial gate.Decision
	denial.Deny("drive", "rule", "it may not")
	for _, principal := range []string{"", "", "", "nav", "nav", "nav"} {
		writer.Record(time.Now(), &machine.Record{Action: "drive", Principal: principal, Fresh: principal != "", Decision: &denial})
	}
	require.NoError(t, writer.Close())
	_, stdout, _ := shieldSays("audit", "show", dir)
	require.Equal(t, 4, strings.Count(stdout, "it may not"), stdout)
	_, stdout, _ = shieldSays("audit", "show", dir, "--interventions")
	assert.Equal(t, 3, strings.Count(stdout, "it may not"), stdout)
	assert.Regexp(t, "nav.*2 alike", stdout)
}

func TestPinThenCheck(t *testing.T) {
	key := testfile.Write(t, "key", recordKey)
	for _, format := range []string{"--json=false", "--json"} {
		status, pinned, stderr := shieldSays("pin", "turtlebot3_burger", "--key", key, format)
		require.Equal(t, exitSuccess, status, stderr)
		path := testfile.Write(t, "robot.pin", pinned)

		status, _, _ = shieldSays("pin", "../../config/turtlebot3_burger.yaml", "--key", key, "--check", path, format)
		assert.Equal(t, exitSuccess, status)
		status, stdout, _ := shieldSays("pin", "turtlebot3_burger", "--check", path, format)
		assert.Equal(t, exitFinding, status)
		assert.Contains(t, stdout, "made with a key")
	}
}
