package audit

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"motionshield/internal/machine"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
)

const testKey = "0123456789abcdef"

func epoch() time.Time { return time.Date(2027, 1, 4, 14, 3, 0, 0, time.UTC) }

// disk stands between a writer and real files, and fails on demand.
type disk struct {
	room    int           // bytes that still fit; negative for no limit
	stalled chan struct{} // if not nil, Sync announces itself here and then waits for a reply
}

type diskFile struct {
	file
	disk *disk
}

func (d *disk) create(path string) (file, error) {
	f, err := createFile(path)
	return diskFile{f, d}, err
}

func (f diskFile) Write(data []byte) (int, error) {
	if f.disk.room >= 0 && len(data) > f.disk.room {
		n, _ := f.file.Write(data[:f.disk.room])
		return n, syscall.ENOSPC
	}
	if f.disk.room >= 0 {
		f.disk.room -= len(data)
	}
	return f.file.Write(data)
}

func (f diskFile) Sync() error {
	if stalled := f.disk.stalled; stalled != nil {
		stalled <- struct{}{}
		<-stalled
	}
	return nil
}

// rig is a writer whose flushes the test makes itself.
type rig struct {
	*Writer
	t       testing.TB
	options Options
	disk    *disk
	elapsed time.Duration
}

func newRig(t testing.TB, options Options) *rig {
	t.Helper()
	if options.Dir == "" {
		options.Dir = t.TempDir()
	}
	r := &rig{t: t, options: options, disk: &disk{room: -1}}
	var err error
	r.Writer, err = newWriter(options, r.disk.create)
	require.NoError(t, err)
	t.Cleanup(r.store.close)
	return r
}

func twist(speed float64) *msgs.Twist { return &msgs.Twist{Linear: msgs.Vector3{X: speed}} }

func allowed(speed float64) *machine.Record {
	decision := &gate.Decision{}
	decision.AllowStop("drive")
	return &machine.Record{Action: "drive", Principal: "nav", Fresh: true, Proposal: twist(speed), Output: twist(speed), Decision: decision}
}

func denied(rule string) *machine.Record {
	record := allowed(0.2)
	record.Decision.Deny("drive", rule, "because of "+rule)
	record.Output = twist(0)
	return record
}

// add records decisions 50 ms apart.
func (r *rig) add(records ...*machine.Record) {
	for _, record := range records {
		record.Time = machine.Now{ROS: r.elapsed, Mono: r.elapsed}
		r.Record(epoch().Add(r.elapsed), record)
		r.elapsed += 50 * time.Millisecond
	}
}

// flap records decisions of which no two fold.
func (r *rig) flap(count int) {
	for range count / 2 {
		r.add(allowed(0.2), denied("obstacle"))
	}
}

// intact returns the entries of the given kind, having checked the whole record against the writer's head.
func (r *rig) intact(kind Kind) []Entry {
	r.t.Helper()
	var entries []Entry
	report, err := Read(r.options.Dir, Trust{Key: r.options.Key, Head: r.Status().Head}, func(entry Entry) {
		if entry.Kind == kind {
			entries = append(entries, entry)
		}
	})
	require.NoError(r.t, err)
	require.Empty(r.t, report.Findings)
	require.False(r.t, report.Torn)
	return entries
}

func total(entries []Entry) (count uint64) {
	for _, entry := range entries {
		count += entry.Count
	}
	return count
}

func filesIn(t testing.TB, dir string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "0*.jsonl"))
	require.NoError(t, err)
	return files
}

func linesOf(t testing.TB, path string) []string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}

func writeLines(t testing.TB, path string, lines []string) {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
}
