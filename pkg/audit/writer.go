package audit

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"motionshield/internal/machine"
)

const (
	// DefaultBudget is the disk space of a record, in bytes, unless Options says otherwise.
	DefaultBudget = 256 << 20
	minBudget     = 64 << 10

	// The writer polls, because waking it would put a system call on the command path.
	flushPeriod   = 100 * time.Millisecond
	flushesPerRun = 50 // an unfinished run is written this often
	closeTimeout  = 2 * time.Second
)

// Options says where a record is kept and whose it is.
type Options struct {
	Dir     string
	Node    string
	Version string
	Config  string // digest of the profile and policy
	Key     []byte // entries are sealed with HMAC if there is one
	Budget  int64  // bytes; 0 means DefaultBudget
}

// Status is the health of a record.
type Status struct {
	Head string // digest of the last entry known to be on disk
	Lost uint64 // events that did not reach the disk since Open
	Err  error  // why the disk refuses writes, while it does
}

// Writer appends to a record. No method but Close waits for the disk, and all are safe for concurrent use.
type Writer struct {
	queue   queue
	status  atomic.Pointer[Status]
	closing chan struct{}
	closed  chan struct{}
	close   sync.Once

	// The rest belongs to the goroutine that writes.
	store   *store
	batch   []item
	gap     item // lost and not yet reported
	lost    uint64
	failure error
}

// DefaultDir returns the folder under $ROS_HOME for the record of a node, given its full name.
func DefaultDir(node string) string {
	return filepath.Join(ExpandHome(cmp.Or(os.Getenv("ROS_HOME"), "~/.ros")), "motion_shield", node, "record")
}

// ExpandHome expands a leading ~ as ROS does, since no service file, launch file or profile will have.
func ExpandHome(path string) string {
	if rest, found := strings.CutPrefix(path+"/", "~/"); found {
		return filepath.Join(userHome(), rest)
	}
	return path
}

// userHome never depends on the working directory, though a system service has no $HOME.
func userHome() string {
	account, err := user.Current()
	if err != nil {
		account = &user.User{}
	}
	return cmp.Or(os.Getenv("HOME"), account.HomeDir, "/")
}

// Open continues the record in a folder, or begins one. A folder has one writer at a time.
func Open(options Options) (*Writer, error) {
	writer, err := newWriter(options, createFile)
	if err != nil {
		return nil, fmt.Errorf("record: %w", err)
	}
	go writer.run()
	return writer, nil
}

func newWriter(options Options, create func(string) (file, error)) (*Writer, error) {
	options.Budget = cmp.Or(options.Budget, DefaultBudget)
	if options.Budget < minBudget {
		return nil, fmt.Errorf("a budget of %d bytes is below the least, %d", options.Budget, minBudget)
	}
	store, past, err := openStore(options, create)
	if err != nil {
		return nil, err
	}
	writer := &Writer{store: store, closing: make(chan struct{}), closed: make(chan struct{})}
	writer.status.Store(&Status{Head: store.end.digest})
	now := time.Now()
	if cause := past.gapCause(); cause != "" {
		writer.queue.note(&item{heading: heading{kind: KindGap, since: past.last.Time, time: now, text: cause}})
	}
	writer.queue.note(plainItem(KindStart, now, ""))
	return writer, nil
}

// Record copies a decision, made at the given wall-clock time. It does not allocate once its buffers are warm.
func (w *Writer) Record(at time.Time, record *machine.Record) { w.queue.record(at, record) }

// Note records something other than a decision, such as a reset of the e-stop.
func (w *Writer) Note(at time.Time, text string) { w.queue.note(plainItem(KindNote, at, text)) }

// Reconfigured records the digest of a newly loaded profile and policy.
func (w *Writer) Reconfigured(at time.Time, config string) {
	w.queue.note(plainItem(KindConfig, at, config))
}

// Status returns the head digest and what has gone wrong.
func (w *Writer) Status() Status { return *w.status.Load() }

// Close writes what is queued, and gives up on a disk that does not answer.
func (w *Writer) Close() error {
	w.close.Do(func() { close(w.closing) })
	select {
	case <-w.closed:
		return w.Status().Err
	case <-time.After(closeTimeout):
		return errors.New("record: the disk did not answer, so the last entries may be missing")
	}
}

func (w *Writer) run() {
	defer close(w.closed)
	ticker := time.NewTicker(flushPeriod)
	defer ticker.Stop()
	for flushes := 1; ; flushes++ {
		w.flush(flushes%flushesPerRun == 0)
		select {
		case <-ticker.C:
		case <-w.closing:
			w.finish()
			return
		}
	}
}

func (w *Writer) finish() {
	w.flush(false) // makes room for the last two entries
	w.queue.note(plainItem(KindClose, time.Now(), ""))
	w.flush(false)
	w.store.close()
}

func (w *Writer) flush(withRuns bool) {
	var overflow heading
	w.batch, overflow = w.queue.swap(w.batch, withRuns)
	if len(w.batch) == 0 && w.failure == nil {
		return
	}
	w.failure = nil
	if w.store.abandonIfMoved() {
		w.write(plainItem(KindGap, time.Now(), "the file being written was moved or deleted"))
	}
	w.reportGap()
	for i := range w.batch {
		w.write(&w.batch[i])
		if w.batch[i].messageBytes() > maxQueuedBytes/maxQueued {
			w.batch[i] = item{} // reuse would keep a large buffer for ever
		}
	}
	if overflow.count > 0 {
		w.lost += overflow.count
		w.gap.lose(&overflow, overflow.text)
		w.reportGap()
	}
	head := w.Status().Head
	if err := w.store.sync(); err != nil {
		w.failure = err
	} else {
		head = w.store.end.digest
	}
	w.status.Store(&Status{Head: head, Lost: w.lost, Err: w.failure})
}

// write loses the rest of a batch after one failure, so that a gap is a single stretch of time.
func (w *Writer) write(it *item) {
	if it.kind == KindConfig {
		w.store.options.Config = it.text
	}
	if w.failure == nil {
		w.failure = w.store.append(it.entry())
	}
	if w.failure != nil {
		w.lost += it.events()
		w.gap.lose(&it.heading, w.failure.Error())
	}
}

func (w *Writer) reportGap() {
	if w.gap.count == 0 || w.failure != nil {
		return
	}
	if w.failure = w.store.append(w.gap.entry()); w.failure == nil {
		w.gap = item{}
	}
}
