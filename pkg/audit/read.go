package audit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
)

// Trust is what a reader knows from outside the record.
type Trust struct {
	Key  []byte
	Head string // a digest that the node published; the record must reach it
}

// Read checks the record in a folder, or one file of it, and passes each entry to visit, if there is one.
// Without the key, the order of keyed entries is checked but not their contents: see Report.Unchecked.
func Read(path string, trust Trust, visit func(Entry)) (Report, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Report{}, err
	}
	segments := []segment{{path: path}}
	if info.IsDir() {
		if segments, err = listSegments(path); err != nil {
			return Report{}, err
		}
		if len(segments) == 0 {
			return Report{}, fmt.Errorf("%s holds no record: its files have names like %s", path, segmentName(1))
		}
	}
	check := checker{trust: trust, visit: visit, report: Report{Findings: []Finding{}}}
	for i, s := range segments {
		if err := readFile(s.path, &check, i == len(segments)-1); err != nil {
			return Report{}, err
		}
	}
	if check.report.Entries == 0 && trust.Head == "" {
		return Report{}, fmt.Errorf("%s holds no entry of a record", path)
	}
	return check.finish(info.IsDir()), nil
}

func readFile(path string, check *checker, newest bool) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	lines := bufio.NewReaderSize(f, maxLineBytes)
	check.beginFile(path)
	for {
		line, err := lines.ReadSlice('\n')
		check.line++
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			check.unreadable("a line of more than %d bytes; the rest of the file was not read", maxLineBytes)
			return nil
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case err != nil && newest && torn(line):
			check.report.Torn = true
		case len(bytes.TrimSpace(line)) > 0:
			if err := check.entry(line); err != nil {
				return err
			}
		}
		if err != nil {
			return nil
		}
	}
}

// torn reports whether the text after a file's last line break is the start of an unfinished write.
func torn(tail []byte) bool { return len(bytes.TrimSpace(tail)) > 0 && !json.Valid(tail) }
