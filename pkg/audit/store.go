package audit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const (
	maxFileBytes = 4 << 20
	minFiles     = 8 // rotation drops at most this share of the budget at a time
)

// file is the part of os.File that the store uses.
type file interface {
	io.WriteCloser
	Sync() error
	Truncate(size int64) error
	Stat() (fs.FileInfo, error)
	Name() string
}

func createFile(path string) (file, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o640)
}

// store chains entries into the files of a folder, within a budget.
type store struct {
	options Options
	create  func(path string) (file, error)
	folder  *os.File // holds the lock
	file    file     // nil until the next entry begins one
	size    int64
	end     link
	oldest  uint64
}

func openStore(options Options, create func(string) (file, error)) (*store, history, error) {
	s := &store{options: options, create: create}
	if err := s.lockFolder(); err != nil {
		return nil, history{}, err
	}
	past, err := resume(options.Dir, options.Key)
	if err != nil {
		s.close()
		return nil, past, err
	}
	s.end, s.oldest = past.end, max(past.oldest, 1)
	return s, past, nil
}

// lockFolder makes and locks the folder, unless it is the one already held.
func (s *store) lockFolder() error {
	if s.folder != nil && inPlace(s.folder) {
		return nil
	}
	if err := os.MkdirAll(s.options.Dir, 0o750); err != nil {
		return err
	}
	folder, err := os.Open(s.options.Dir)
	if err != nil {
		return err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return errors.Join(fmt.Errorf("cannot lock %s; is another shield of this name running? %w", s.options.Dir, err), folder.Close())
	}
	_ = s.folder.Close() // nil, or a folder that is gone
	s.folder = folder
	return nil
}

func inPlace(f file) bool {
	held, _ := f.Stat()
	named, _ := os.Stat(f.Name())
	return os.SameFile(held, named)
}

// abandonIfMoved lets go of a file that is no longer in the folder, where writes would vanish unnoticed.
func (s *store) abandonIfMoved() bool {
	if s.file == nil || inPlace(s.file) {
		return false
	}
	s.closeFile()
	return true
}

func (s *store) fileBytes() int64 { return min(s.options.Budget/minFiles, maxFileBytes) }

func (s *store) append(entry Entry) error {
	line, end, err := seal(entry, s.end, s.options.Key)
	if err != nil {
		return err
	}
	if s.file == nil || s.size+int64(len(line)) > s.fileBytes() {
		if err := s.rotate(int64(len(line))); err != nil {
			return err
		}
		if line, end, err = seal(entry, s.end, s.options.Key); err != nil {
			return err
		}
	}
	return s.write(line, end)
}

// write takes back a line that was only partly written.
func (s *store) write(line []byte, end link) error {
	if _, err := s.file.Write(line); err != nil {
		if s.file.Truncate(s.size) != nil {
			s.closeFile()
		}
		return err
	}
	s.size += int64(len(line))
	s.end = end
	return nil
}

// rotate begins a file with room for a line. Its first entry says which files are about to go,
// and reaches the disk before they do, so that a reader can tell rotation from deletion.
func (s *store) rotate(lineBytes int64) error {
	if err := errors.Join(s.sync(), s.lockFolder()); err != nil {
		return err
	}
	s.closeFile()
	segments, err := listSegments(s.options.Dir)
	if err != nil {
		return err
	}
	expired := beyondBudget(segments, s.options.Budget-onDisk(max(s.fileBytes(), lineBytes+blockBytes)))
	oldest := s.oldest
	if len(expired) == len(segments) && len(expired) > 0 {
		oldest = s.end.seq + 1
	} else if len(expired) > 0 {
		oldest = segments[len(expired)].first
	}
	if err := s.begin(oldest); err != nil {
		return err
	}
	s.oldest = oldest
	for _, old := range expired {
		err = errors.Join(err, os.Remove(old.path))
	}
	return err
}

func (s *store) begin(oldest uint64) error {
	o := &s.options
	line, end, err := seal(Entry{Kind: KindOpen, Time: time.Now(), Node: o.Node, Version: o.Version, Config: o.Config, Oldest: oldest}, s.end, o.Key)
	if err != nil {
		return err
	}
	path := filepath.Join(o.Dir, segmentName(end.seq))
	created, err := s.create(path)
	if err != nil {
		return err
	}
	s.file, s.size = created, 0
	if err := s.write(line, end); err != nil {
		s.closeFile()
		return errors.Join(err, os.Remove(path))
	}
	return errors.Join(s.sync(), s.folder.Sync())
}

func (s *store) sync() error {
	if s.file == nil {
		return nil
	}
	return s.file.Sync()
}

func (s *store) closeFile() {
	if s.file != nil {
		_ = s.file.Close() // sync has already reported on its contents
		s.file = nil
	}
}

func (s *store) close() {
	s.closeFile()
	_ = s.folder.Close() // opened only to read
}
