package audit

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"motionshield/internal/testfile"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRotationKeepsTheBudgetAndTheChain(t *testing.T) {
	options := Options{Dir: t.TempDir(), Budget: minBudget, Config: "old"}
	bystander := filepath.Join(options.Dir, "1.jsonl")
	require.NoError(t, os.WriteFile(bystander, nil, 0o600))
	for range 3 {
		r := newRig(t, options)
		r.Reconfigured(epoch(), "new")
		for range 20 {
			r.flap(20)
			r.flush(false)
			var used int64
			for _, path := range filesIn(t, options.Dir) {
				info, err := os.Stat(path)
				require.NoError(t, err)
				used += info.Size()
			}
			require.LessOrEqual(t, used, options.Budget)
		}
		r.finish()
		openings := r.intact(KindOpen)
		assert.GreaterOrEqual(t, len(openings), minFiles-1, "most of the budget is used")
		assert.Greater(t, openings[0].Seq, uint64(1))
		assert.Equal(t, "new", openings[0].Config)
		assert.Empty(t, r.intact(KindGap))
	}
	assert.FileExists(t, bystander)
}

func TestAFullDiskLeavesACountedGap(t *testing.T) {
	for _, room := range []int{0, 100, 700, 3000} {
		t.Run(fmt.Sprint(room, " bytes left"), func(t *testing.T) {
			r := newRig(t, Options{})
			r.disk.room = room
			for range 3 {
				r.flap(10)
				r.flush(false)
			}
			require.ErrorIs(t, r.Status().Err, syscall.ENOSPC)
			r.disk.room = -1
			r.flush(false)
			require.NoError(t, r.Status().Err)
			r.flap(2)
			r.finish()

			gaps := r.intact(KindGap)
			assert.Contains(t, gaps[0].Text, "no space left")
			assert.Equal(t, r.Status().Lost, total(gaps))
			assert.EqualValues(t, 32+1, total(gaps)+total(r.intact(KindDecision))+uint64(len(r.intact(KindStart))))
		})
	}
}

func TestAStalledDiskHoldsUpNobodyAndTheLastDecisionSurvives(t *testing.T) {
	r := newRig(t, Options{})
	stalled := make(chan struct{})
	r.disk.stalled = stalled
	go r.run()
	<-stalled

	r.flap(3 * maxQueued)
	r.add(denied("estop"))
	assert.Empty(t, r.Status().Head, "nothing is known to be on disk")
	assert.ErrorContains(t, r.Close(), "did not answer")
	r.disk.stalled = nil
	stalled <- struct{}{}
	<-r.closed

	gaps, decisions := r.intact(KindGap), r.intact(KindDecision)
	require.Len(t, gaps, 1)
	assert.EqualValues(t, 3*maxQueued+1, total(gaps)+total(decisions))
	assert.Equal(t, "because of estop", decisions[len(decisions)-1].Text)
	assert.Equal(t, decisions[len(decisions)-1].Seq-1, gaps[0].Seq)
}

func TestEveryCutOfTheLastWriteIsSurvived(t *testing.T) {
	first := newRig(t, Options{})
	first.flap(2)
	first.flush(false)
	whole, err := os.ReadFile(filesIn(t, first.options.Dir)[0])
	require.NoError(t, err)

	for cut := 0; cut < len(whole); cut += 13 {
		kept := len(whole) - 1 - cut
		dir := testfile.Folder(t, map[string]string{segmentName(1): string(whole[:kept])})
		report, err := Read(dir, Trust{}, nil)
		require.Equal(t, kept < bytes.IndexByte(whole, '\n'), err != nil, "kept %d bytes: only a record without a whole entry is refused", kept)
		require.Empty(t, report.Findings, "kept %d bytes", kept)
		r := newRig(t, Options{Dir: dir})
		r.finish()
		require.Len(t, r.intact(KindGap), min(kept, 1), "kept %d bytes", kept)
	}
}

const killedDirVariable = "AUDIT_TEST_WRITE_UNTIL_KILLED"

func TestSIGKILLLosesNothingUpToThePublishedHead(t *testing.T) {
	if dir := os.Getenv(killedDirVariable); dir != "" {
		writeUntilKilled(t, dir)
	}
	dir := t.TempDir()
	for round := range 3 {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
		child.Env = append(os.Environ(), killedDirVariable+"="+dir)
		heads, err := child.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, child.Start())
		lines := bufio.NewScanner(heads)
		require.True(t, lines.Scan())
		_, err = Open(Options{Dir: dir})
		assert.ErrorContains(t, err, "another shield")
		require.NoError(t, child.Process.Kill())
		require.Error(t, child.Wait())

		report, err := Read(dir, Trust{Key: []byte(testKey), Head: lines.Text()}, nil)
		require.NoError(t, err)
		assert.Empty(t, report.Findings)
		assert.GreaterOrEqual(t, report.Gaps, uint64(round))
	}
}

func writeUntilKilled(t *testing.T, dir string) {
	writer, err := Open(Options{Dir: dir, Key: []byte(testKey)})
	require.NoError(t, err)
	r, before := &rig{Writer: writer}, writer.Status().Head
	for {
		r.flap(4)
		time.Sleep(time.Millisecond)
		if head := writer.Status().Head; head != before {
			fmt.Println(head)
		}
	}
}

func TestWritingGoesOnWhenTheFolderIsDeleted(t *testing.T) {
	r := newRig(t, Options{})
	r.flush(false)
	require.NoError(t, os.RemoveAll(r.options.Dir))
	r.add(denied("obstacle"))
	r.finish()

	var texts []string
	report, err := Read(r.options.Dir, Trust{}, func(entry Entry) { texts = append(texts, entry.Text) })
	require.NoError(t, err)
	assert.Subset(t, texts, []string{"the file being written was moved or deleted", "because of obstacle"})
	require.Len(t, report.Findings, 1)
	assert.Equal(t, Dropped, report.Findings[0].Kind)
}

func TestADamagedRecordIsContinuedAndNotRepaired(t *testing.T) {
	first := newRig(t, Options{})
	first.finish()
	dir := first.options.Dir
	writeLines(t, filepath.Join(dir, segmentName(4)), []string{"rubbish"})
	r := newRig(t, Options{Dir: dir})
	r.add(denied("obstacle"))
	r.finish()

	require.NoError(t, r.Status().Err)
	report, err := Read(dir, Trust{Head: r.Status().Head}, nil)
	require.NoError(t, err)
	assert.EqualValues(t, 1, report.Decisions)
	require.Len(t, report.Findings, 1)
	assert.Equal(t, filepath.Join(dir, segmentName(4)), report.Findings[0].File)
}
