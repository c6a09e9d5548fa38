package audit

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/internal/machine"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

func TestARunIsItsFirstDecisionAndOneEntryForTheRest(t *testing.T) {
	r := newRig(t, Options{})
	r.add(allowed(0.1), allowed(0.15), allowed(-0.22), allowed(0.12), denied("obstacle"))
	r.finish()

	entries := r.intact(KindDecision)
	require.Len(t, entries, 3)
	first, rest, stop := entries[0], entries[1], entries[2]
	assert.Equal(t, []uint64{1, 3, 1}, []uint64{first.Count, rest.Count, stop.Count})
	assert.Equal(t, []Number{0.1, 0, 0}, first.Output.Linear)
	assert.Equal(t, []Number{0.12, 0, 0}, rest.Output.Linear)
	assert.Equal(t, []Number{-0.22, 0, 0}, rest.Peak.Linear)
	assert.Equal(t, epoch().Add(50*time.Millisecond), rest.Since)
	assert.Equal(t, epoch().Add(150*time.Millisecond), rest.Time)
	assert.Equal(t, "2027-01-04 14:03:00.200  nav proposed drive 0.2 m/s; sent stop; because of obstacle", stop.Summary(time.UTC))
	assert.Equal(t, []string{"obstacle"}, stop.Decision().Violations)
	assert.InDelta(t, 0.2, stop.ROSTime, 1e-9)
}

func TestWhatEndsARun(t *testing.T) {
	for name, change := range map[string]func(*machine.Record){
		"verdict":       func(r *machine.Record) { r.Decision.Refuse("late", "") },
		"proposer":      func(r *machine.Record) { r.Principal = "joystick" },
		"action":        func(r *machine.Record) { r.Action = "dock" },
		"proposed stop": func(r *machine.Record) { r.Proposal = twist(0) },
		"sent stop":     func(r *machine.Record) { r.Output = twist(0) },
		"no proposal":   func(r *machine.Record) { r.Proposal = nil },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, Options{})
			changed := allowed(0.2)
			change(changed)
			r.add(allowed(0.2), allowed(0.2), allowed(0.2), changed)
			r.flush(false)
			assert.Len(t, r.intact(KindDecision), 3)
		})
	}
}

func TestRepeatsBetweenProposalsDoNotEndARun(t *testing.T) {
	r := newRig(t, Options{})
	repeat := denied("estop")
	repeat.Fresh, repeat.Principal, repeat.Proposal = false, "", nil
	r.add(repeat)
	for range 10 {
		r.add(denied("estop"), repeat)
	}
	r.flush(true)
	r.add(repeat, repeat)
	r.finish()

	var runs []string
	for _, entry := range r.intact(KindDecision) {
		runs = append(runs, fmt.Sprint(entry.Count, " ", entry.proposed()))
	}
	assert.Equal(t, []string{"1 no proposal", "1 nav proposed drive 0.2 m/s", "19 nav proposed drive 0.2 m/s", "2 no proposal"}, runs)
}

func TestActionsFoldSideBySideAndNoneIsLost(t *testing.T) {
	for actions, entries := range map[int]int{2: 4, maxRuns + 1: 10 * (maxRuns + 1)} {
		r := newRig(t, Options{})
		for i := range 10 * actions {
			record := allowed(0.1)
			record.Action = fmt.Sprint(i % actions)
			r.add(record)
		}
		r.finish()
		assert.Len(t, r.intact(KindDecision), entries)
		assert.EqualValues(t, 10*actions, total(r.intact(KindDecision)))
	}
}

func TestAnUnfinishedRunIsWrittenPeriodically(t *testing.T) {
	r := newRig(t, Options{})
	r.add(allowed(0.2), allowed(0.2), allowed(0.2))
	r.flush(false)
	assert.EqualValues(t, 1, total(r.intact(KindDecision)))
	r.flush(true)
	r.add(allowed(0.2))
	r.flush(false)
	assert.EqualValues(t, 3, total(r.intact(KindDecision)))
}

func trajectory(points int) *machine.Record {
	message := &msgs.JointTrajectory{JointNames: []string{"elbow"}, Points: make([]msgs.JointTrajectoryPoint, points)}
	message.Points[points-1] = msgs.JointTrajectoryPoint{Positions: []float64{1.5}, TimeFromStart: msgs.Duration{Sec: 2}}
	record := allowed(0)
	record.Action, record.Proposal, record.Output = "move", message, nil
	return record
}

func TestSeparateGoalsAreKeptAndAStreamIsFolded(t *testing.T) {
	r := newRig(t, Options{})
	for range 4 {
		r.add(trajectory(3))
		r.elapsed += time.Second
	}
	r.add(trajectory(1), trajectory(1), trajectory(1), trajectory(1))
	r.finish()

	entries := r.intact(KindDecision)
	require.Len(t, entries, 6)
	assert.EqualValues(t, 3, entries[5].Count)
	assert.Equal(t, msgs.Append(nil, trajectory(3).Proposal), entries[0].Proposal.CDR)
	assert.Contains(t, entries[0].Summary(time.UTC), "nav proposed move 3 points ending at [1.5] after 2s; sent nothing")
}

func TestTheCallerMayReuseWhatItRecorded(t *testing.T) {
	r := newRig(t, Options{})
	record := denied("obstacle")
	r.add(record)
	record.Decision.AllowStop("drive")
	record.Proposal.(*msgs.Twist).Linear.X = 9
	r.finish()

	entry := r.intact(KindDecision)[0]
	assert.Equal(t, policy.Deny, entry.Decision().Decision)
	assert.Equal(t, []Number{0.2, 0, 0}, entry.Proposal.Linear)
}

func TestBadProposalsStayOnTheRecord(t *testing.T) {
	r := newRig(t, Options{})
	nonFinite, forged, wordy := denied("a"), denied("b"), denied("c")
	nonFinite.Proposal = &msgs.TwistStamped{Twist: msgs.Twist{Linear: msgs.Vector3{X: math.NaN()}, Angular: msgs.Vector3{Z: math.Inf(-1)}}}
	forged.Principal = "x\n\x1b[2J\xff\",\"digest\":\"}"
	wordy.Decision.Refuse("long", strings.Repeat("\x00", maxLineBytes))
	r.add(nonFinite, forged, wordy, trajectory(20000))
	r.finish()

	entries := r.intact(KindDecision)
	require.Len(t, entries, 4)
	assert.Equal(t, "NaN m/s, -Inf rad/s", entries[0].Proposal.String())
	assert.Contains(t, entries[1].Summary(time.UTC), "x??[2J")
	assert.JSONEq(t, `{"decision":"deny","abridged":true}`, string(entries[2].Packet))
	assert.Regexp(t, "^sha256:", entries[3].Proposal.Digest)
}

func TestRecordingDoesNotAllocate(t *testing.T) {
	r := newRig(t, Options{})
	records := []*machine.Record{allowed(0.1), allowed(0.2), denied("obstacle"), trajectory(5)}
	var batch []item
	round := func() {
		r.add(records...)
		batch, _ = r.queue.swap(batch, true)
	}
	for range 8 {
		round()
	}
	assert.Zero(t, testing.AllocsPerRun(100, round))
}

func BenchmarkRecordFolded(b *testing.B) {
	r, record := newRig(b, Options{}), allowed(0.2)
	for b.Loop() {
		r.Record(epoch(), record)
	}
}

func BenchmarkWriteEntries(b *testing.B) {
	r := newRig(b, Options{Key: []byte(testKey)})
	for b.Loop() {
		r.flap(1000)
		r.flush(false)
	}
	b.ReportMetric(float64(b.N)*1000/b.Elapsed().Seconds(), "entries/s")
}

func BenchmarkVerify(b *testing.B) {
	const entries = 50000
	r := newRig(b, Options{})
	for range entries / 1000 {
		r.flap(1000)
		r.flush(false)
	}
	for b.Loop() {
		r.intact(KindGap)
	}
	b.ReportMetric(float64(b.N)*entries/b.Elapsed().Seconds(), "entries/s")
}
