package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// blockBytes is the least that a file takes on most disks, however short the run that wrote it.
const blockBytes = 4096

// segment is one file of a record, named after its first entry.
type segment struct {
	path  string
	first uint64
	size  int64
}

func segmentName(first uint64) string { return fmt.Sprintf("%012d.jsonl", first) }

// listSegments returns a folder's record, oldest first. Other files are not the record's to read or delete.
func listSegments(dir string) ([]segment, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var segments []segment
	for _, f := range files {
		first, err := strconv.ParseUint(strings.TrimSuffix(f.Name(), ".jsonl"), 10, 64)
		if err != nil || f.Name() != segmentName(first) {
			continue
		}
		info, err := f.Info()
		if err != nil {
			return nil, err
		}
		segments = append(segments, segment{filepath.Join(dir, f.Name()), first, info.Size()})
	}
	return segments, nil
}

func onDisk(size int64) int64 { return (size + blockBytes - 1) / blockBytes * blockBytes }

// beyondBudget returns the oldest segments, which must go for the rest to fit.
func beyondBudget(segments []segment, budget int64) []segment {
	for i := len(segments) - 1; i >= 0; i-- {
		if budget -= onDisk(segments[i].size); budget < 0 {
			return segments[:i+1]
		}
	}
	return nil
}
