package audit

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"

	"motionshield/internal/digest"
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
	overwritten := info.IsDir() && len(check.report.Findings) > 0 // a lone file may just be the wrong one
	if check.report.Entries == 0 && trust.Head == "" && !overwritten {
		return Report{}, fmt.Errorf("%s holds no entry of a record", path)
	}
	return check.finish(info.IsDir()), nil
}

// Lines are parsed a batch at a time, on every core, since parsing is most of the work.
const (
	batchBytes = 4 << 20
	batchLines = 4096
)

type line struct {
	number int
	text   []byte

	entry     Entry
	malformed string // why it is no entry
	sealFault string // why it is not the entry that was sealed
}

func readFile(path string, check *checker, newest bool) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	reader := bufio.NewReaderSize(f, maxLineBytes)
	check.beginFile(path)
	var batch []line
	for number, size := 1, 0; ; number++ {
		text, err := reader.ReadSlice('\n')
		text = bytes.TrimPrefix(text, []byte("\ufeff"))
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			batch = append(batch, line{number: number, malformed: "a line of more than 1 MiB; the rest of the file was not read"})
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case err != nil && newest && torn(text):
			check.report.Torn = true
		case len(bytes.TrimSpace(text)) > 0:
			batch = append(batch, line{number: number, text: bytes.Clone(text)})
			size += len(text)
		}
		if err != nil {
			return checkBatch(batch, check)
		}
		if size > batchBytes || len(batch) == batchLines {
			if err := checkBatch(batch, check); err != nil {
				return err
			}
			batch, size = batch[:0], 0
		}
	}
}

func checkBatch(batch []line, check *checker) error {
	var parsing sync.WaitGroup
	for share := range slices.Chunk(batch, len(batch)/runtime.GOMAXPROCS(0)+1) {
		parsing.Go(func() {
			for i := range share {
				share[i].open(check.trust.Key)
			}
		})
	}
	parsing.Wait()
	for i := range batch {
		if err := check.next(&batch[i]); err != nil {
			return err
		}
	}
	return nil
}

func (l *line) open(key []byte) {
	entry, covered, err := parse(l.text)
	if err != nil {
		l.malformed = cmp.Or(l.malformed, err.Error())
		return
	}
	l.entry = entry
	hasKey, keyed := len(key) > 0, digest.Keyed(l.entry.Digest)
	switch {
	case keyed && !hasKey, digest.Equal(l.entry.Digest, digest.Of(key, covered)):
	case hasKey && !keyed:
		l.sealFault = "was sealed without a key"
	case hasKey:
		l.sealFault = "does not match its digest: it was changed, or the key is another"
	default:
		l.sealFault = "does not match its digest"
	}
}

// torn reports whether the text after a file's last line break is the start of an unfinished write.
func torn(tail []byte) bool { return len(bytes.TrimSpace(tail)) > 0 && !json.Valid(tail) }
