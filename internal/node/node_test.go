package node

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/machine"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
)

func TestTheLatchKeepsItsLastStateAcrossRestarts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "robot", "shield", "estop")
	want := false
	for _, changes := range [][]bool{{true}, {}, {false}, {true, false}, {false, true}, {}} {
		l, stopped, err := openLatch(path)
		require.NoError(t, err)
		assert.Equal(t, want, stopped)
		for _, want = range changes {
			l.set(want)
		}
		require.NoError(t, l.close())
	}
}

func TestALatchThatCannotBeStoredIsReported(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "shield")
	l, _, err := openLatch(filepath.Join(folder, "estop"))
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(folder))
	require.NoError(t, os.WriteFile(folder, nil, 0o600))
	l.set(true)
	assert.ErrorContains(t, l.close(), "will not outlast a restart")

	_, _, err = openLatch(filepath.Join(folder, "estop"))
	assert.ErrorContains(t, err, "ROS_HOME")
}

type listener struct{ heard []string }

func (l *listener) Matched() int { return 1 }

func (l *listener) Publish(message msgs.Message) error {
	l.heard = append(l.heard, message.(*msgs.String).Data)
	return nil
}

func denial(rule string, at time.Duration, fresh bool) *machine.Record {
	record := &machine.Record{Time: machine.Now{Mono: at}, Action: "drive", Fresh: fresh, Decision: &gate.Decision{}}
	record.Decision.Deny("drive", rule, "testing")
	return record
}

func TestTheFeedSendsProposalsChangesAndReminders(t *testing.T) {
	out := &listener{}
	feed := newDecisionFeed(out)
	for _, step := range []struct {
		record *machine.Record
		sent   int
	}{
		{denial("a", 0, false), 1},
		{denial("a", 1, false), 0},
		{denial("a", 2, true), 1},
		{denial("b", 3, false), 1},
		{denial("b", 2+repeatPeriod, false), 0},
		{denial("b", 3+repeatPeriod, false), 1},
	} {
		out.heard = nil
		feed.add(step.record)
		feed.send(nil)
		assert.Len(t, out.heard, step.sent, "at %v", step.record.Time.Mono)
	}
}

func TestOnlyLikeDecisionsOfAFastPlannerWait(t *testing.T) {
	out := &listener{}
	feed := newDecisionFeed(out)
	feed.send(nil)
	route := func(at time.Duration) *machine.Record {
		record := denial("a", at, true)
		record.Action = "route"
		return record
	}
	for _, step := range []struct {
		record *machine.Record
		sent   int
	}{
		{denial("a", 0, true), 1},
		{denial("a", 1, true), 0},
		{denial("b", 2, true), 2},
		{denial("b", 3, true), 0},
		{denial("b", 2+batchPeriod, false), 1},
		{denial("b", 2+2*batchPeriod, true), 1},
		{route(3 + 2*batchPeriod), 1},
		{route(4 + 2*batchPeriod), 1},
	} {
		out.heard = nil
		if feed.add(step.record); len(feed.wake) > 0 {
			<-feed.wake
			feed.send(nil)
		}
		assert.Len(t, out.heard, step.sent, "at %v", step.record.Time.Mono)
	}
}

func TestAFullFeedKeepsTheStandingDecision(t *testing.T) {
	out := &listener{}
	feed := newDecisionFeed(out)
	for range 2 * maxQueuedDecisions {
		feed.add(denial("earlier", 0, true))
	}
	feed.add(denial("standing", 0, true))
	feed.send(nil)
	require.Len(t, out.heard, maxQueuedDecisions)
	assert.Contains(t, out.heard[maxQueuedDecisions-1], "standing")
}

func TestParametersListAsROSDoesAndAcceptTheirOwnDump(t *testing.T) {
	p := parameters{"config": "a"}
	p.addSettings(map[string]string{"version": "1", "inputs[0].topic": `"in"`, "base.footprint": "[[1,2]]"})
	names := func(depth uint64, prefixes ...string) []string {
		return p.list(&msgs.ListParametersRequest{Prefixes: prefixes, Depth: depth}).(*msgs.ListParametersResponse).Result.Names
	}
	assert.Equal(t, []string{"config", "profile.base.footprint", "profile.inputs.0.topic", "profile.version"}, names(0))
	assert.Equal(t, []string{"config"}, names(1))
	assert.Equal(t, []string{"profile.version"}, names(1, "profile"))
	assert.Empty(t, names(0, "prof"))

	assert.NoError(t, p.accept(map[string]any{"profile.version": int64(1), "profile.base.footprint": "[[1,2]]"}))
	assert.ErrorContains(t, p.accept(map[string]any{"profile.version": 2.0}), "set it in the profile")
}
