package main

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/testfile"
	"motionshield/pkg/facts"
	"motionshield/pkg/gate"
)

const fastInCell = `{"action": "drive", "facts": {"speed": 1, "human_distance": 2, "estop": false, "zone": "shared_cell"}}`

func checked(t *testing.T, policy, input string) (status int, verdicts []string, stderr string) {
	status, stdout, stderr := shieldAnswers(input, "check", "--policy", policy)
	for line := range strings.Lines(stdout) {
		var packet gate.Packet
		require.NoError(t, json.Unmarshal([]byte(line), &packet))
		verdicts = append(verdicts, packet.Decision.String())
	}
	return status, verdicts, stderr
}

func TestCheckAnswersEachLineOnItsOwnFacts(t *testing.T) {
	lost := strings.Replace(fastInCell, `"human_distance": 2, `, "", 1)
	slow := strings.Replace(fastInCell, `"speed": 1`, `"speed": 0.25`, 1)
	status, verdicts, _ := checked(t, "horismos", "\ufeff"+fastInCell+"\r\n\r\n"+lost+"\n"+slow)
	assert.Equal(t, exitSuccess, status)
	assert.Equal(t, []string{"allow_with_constraints", "deny", "allow"}, verdicts)

	status, stdout, _ := shieldSays("check", "--policy", "horismos", testfile.Write(t, "cases.jsonl", fastInCell))
	assert.Equal(t, exitSuccess, status)
	assert.Contains(t, stdout, `"constraints":{"speed":0.25}`)
}

func TestCheckDeniesAndReportsALineThatItCannotRead(t *testing.T) {
	status, verdicts, stderr := checked(t, "horismos", fastInCell+"\n{\n"+strings.Replace(fastInCell, "estop", "stop", 1)+"\n"+fastInCell)
	assert.Equal(t, exitBadInput, status)
	assert.Equal(t, []string{"allow_with_constraints", "deny", "deny", "allow_with_constraints"}, verdicts)
	assert.Contains(t, stderr, "line 2: ")
	assert.Contains(t, stderr, `line 3: unknown fact "stop"`)

	status, _, stderr = checked(t, "horismos", strings.Repeat("[", 2*maxCaseBytes))
	assert.Equal(t, exitBadInput, status)
	assert.Contains(t, stderr, "line 1 is longer than 1 MiB")
}

func TestFactsListsWhatTheEngineMeasuresForAnAction(t *testing.T) {
	status, stdout, _ := shieldSays("facts", "drive")
	assert.Equal(t, exitSuccess, status)
	assert.Contains(t, stdout, "turn_rate: a number from 0 up, in rad/s; can be capped")
	assert.NotContains(t, stdout, "route_length")

	_, stdout, _ = shieldSays("facts", "--json")
	var listed facts.Catalog
	require.NoError(t, json.Unmarshal([]byte(stdout), &listed))
	engine, err := facts.Engine()
	require.NoError(t, err)
	assert.Equal(t, engine, listed)

	status, _, _ = shieldSays("facts", "fly")
	assert.Equal(t, exitBadInput, status)
}

func TestCheckAnswersALineBeforeTheNextIsSent(t *testing.T) {
	stdin, questions := io.Pipe()
	answers, stdout := io.Pipe()
	status := make(chan int)
	go func() { status <- run([]string{"check", "--policy", "horismos"}, stdin, stdout, t.Output()) }()
	decoder := json.NewDecoder(answers)
	for range 2 {
		_, err := io.WriteString(questions, fastInCell+"\n")
		require.NoError(t, err)
		var packet gate.Packet
		require.NoError(t, decoder.Decode(&packet))
		assert.Equal(t, "drive", packet.Action)
	}
	require.NoError(t, questions.Close())
	assert.Equal(t, exitSuccess, <-status)
}
