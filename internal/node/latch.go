package node

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const latchCloseTimeout = 2 * time.Second

// latch keeps the e-stop on disk. The file's existence is the whole format, so no crash can leave it half written.
// While released the file waits under another name, since a full disk may have no room for a new one.
type latch struct {
	path    string
	stopped atomic.Bool
	changed chan struct{}
	closed  chan struct{}
	failure atomic.Pointer[error] // of the last write
}

// latchPath is beside the default folder of the record, which is the node's own under $ROS_HOME.
func latchPath(recordDir string) string { return filepath.Join(filepath.Dir(recordDir), "estop") }

// openLatch reports whether the e-stop is latched. It fails where an e-stop could not be stored.
func openLatch(path string) (*latch, bool, error) {
	l := &latch{path: path, changed: make(chan struct{}, 1), closed: make(chan struct{})}
	_, err := os.Lstat(path)
	stopped := err == nil
	if stopped || errors.Is(err, fs.ErrNotExist) {
		err = cmp.Or(ensureFile(l.name(stopped)), unix.Access(filepath.Dir(path), unix.W_OK))
	}
	if err != nil {
		return nil, false, fmt.Errorf("the e-stop cannot be stored; set ROS_HOME to a folder that can be written: %w", err)
	}
	l.stopped.Store(stopped)
	go l.run()
	return l, stopped, nil
}

// set does not wait for the disk.
func (l *latch) set(stopped bool) {
	l.stopped.Store(stopped)
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

func (l *latch) run() {
	defer close(l.closed)
	var retry <-chan time.Time
	for open := true; open; {
		select {
		case _, open = <-l.changed:
		case <-retry:
		}
		if !open && l.err() == nil {
			return
		}
		err := l.store(l.stopped.Load())
		l.failure.Store(&err)
		if retry = nil; err != nil {
			retry = time.After(time.Second)
		}
	}
}

// err says why the disk does not hold the present state, while it does not.
func (l *latch) err() error {
	if failure := l.failure.Load(); failure != nil && *failure != nil {
		return fmt.Errorf("the e-stop's state will not outlast a restart: %w", *failure)
	}
	return nil
}

func (l *latch) close() error {
	close(l.changed)
	select {
	case <-l.closed:
		return l.err()
	case <-time.After(latchCloseTimeout):
		return errors.New("the disk did not answer, so the e-stop's state may not be stored")
	}
}

// name is the file's path in one of the two states.
func (l *latch) name(stopped bool) string {
	if stopped {
		return l.path
	}
	return l.path + ".released"
}

func (l *latch) store(stopped bool) error {
	if err := os.Rename(l.name(!stopped), l.name(stopped)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return ensureFile(l.name(stopped))
}

func ensureFile(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return errors.Join(syncPath(path, os.O_CREATE), syncPath(filepath.Dir(path), 0))
}

func syncPath(path string, flags int) error {
	file, err := os.OpenFile(path, os.O_RDONLY|flags, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
