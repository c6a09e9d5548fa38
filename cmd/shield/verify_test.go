//go:build z3 || ros

package main

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"motionshield/internal/testfile"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const flawedDraft = "../../pkg/verify/testdata/horismos_draft.yaml"

func TestVerifyExitStatus(t *testing.T) {
	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{"horismos", "--strict"}, exitSuccess, "Assumed, not proved"},
		{[]string{"horismos", "--json"}, exitSuccess, `"findings":[]`},
		{[]string{"drive"}, exitSuccess, "Overlaps for review"},
		{[]string{"drive", "--strict"}, exitFinding, "overlap"},
		{[]string{flawedDraft}, exitFinding, "horismos_draft.yaml:20: gap"},
		{[]string{"horismos", "--against", "horismos"}, exitSuccess, "PASSED"},
		{[]string{"horismos", "--against", flawedDraft}, exitFinding, "widens"},
		{[]string{"horismos", "--timeout", "1ns"}, exitFinding, "ran out of time"},
		{[]string{"horismos", "--against", ""}, exitBadInput, "no stock policy"},
		{[]string{"absent.yaml"}, exitBadInput, "does not exist"},
	} {
		status, stdout, stderr := shieldSays(append([]string{"verify"}, c.args...)...)
		assert.Equal(t, c.status, status, c.args)
		assert.Contains(t, stdout+stderr, c.says, c.args)
	}
}

func TestCheckConfirmsTheWitnessOfAGap(t *testing.T) {
	_, stdout, _ := shieldSays("verify", "--json", flawedDraft)
	var report struct {
		Findings []struct {
			Kind    string
			Witness json.RawMessage
		}
	}
	require.NoError(t, json.Unmarshal([]byte(stdout), &report))
	require.Equal(t, "gap", report.Findings[0].Kind)
	_, stdout, _ = shieldSays("check", "--policy", flawedDraft, testfile.Write(t, "witness.jsonl", string(report.Findings[0].Witness)))
	assert.Contains(t, stdout, `"violations":["no_rule_matches"]`)
}

func TestVerifyGivesTheSameWitnessesEachTime(t *testing.T) {
	_, first, _ := shieldSays("verify", "--json", "three_laws")
	_, second, _ := shieldSays("verify", "--json", "three_laws")
	require.Contains(t, first, "witness")
	assert.Equal(t, first, second)
}

func TestTheManualsPolicyPassesAndDecidesAsItSays(t *testing.T) {
	manual, err := os.ReadFile("../../docs/policy.md")
	require.NoError(t, err)
	path := testfile.Write(t, "site.yaml", string(regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(manual)[1]))
	status, stdout, stderr := shieldSays("verify", path)
	assert.Equal(t, exitSuccess, status, stdout+stderr)
	assert.NotContains(t, stdout, "would refuse")

	line := string(regexp.MustCompile(`echo '(.*)'`).FindSubmatch(manual)[1])
	_, verdicts, _ := checked(t, path, line+"\n"+strings.Replace(line, "true", "false", 1))
	assert.Equal(t, []string{"allow_with_constraints", "deny"}, verdicts)
}
