package audit

import (
	"bytes"
	"fmt"
	"os"
	"slices"
)

// history is where the earlier runs left the record.
type history struct {
	last      Entry
	end       link
	oldest    uint64
	tornBytes int
}

// gapCause says why something may be missing between the last run and this one, if it may.
func (h *history) gapCause() string {
	const unclosed = "the last run ended without closing the record"
	switch {
	case h.tornBytes > 0:
		return fmt.Sprintf("%s, and %d bytes of a half-written entry were removed", unclosed, h.tornBytes)
	case h.end.seq > 0 && h.last.Kind != KindClose:
		return unclosed
	default:
		return ""
	}
}

// resume finds the last entry that can be read. Damage before it is evidence, and is left for a reader to find.
func resume(dir string, key []byte) (history, error) {
	var past history
	segments, err := listSegments(dir)
	if err != nil {
		return past, err
	}
	for _, newest := range slices.Backward(segments) {
		text, err := past.mendTail(newest.path)
		if err != nil {
			return past, err
		}
		if len(text) == 0 {
			if err := os.Remove(newest.path); err != nil {
				return past, err
			}
			continue
		}
		past.end.seq = max(past.end.seq, newest.first) // the next file needs a new name, whatever this one holds
		for _, line := range slices.Backward(bytes.Split(text, []byte("\n"))) {
			if last, _, err := parse(line); err == nil {
				past.last, past.oldest = last, oldestKept(newest.path, key)
				past.end = link{max(past.end.seq, last.Seq), last.Digest}
				return past, nil
			}
		}
	}
	return past, nil
}

// oldestKept is what a file says that rotation has kept. Only an intact one is believed, since the next file seals it anew.
func oldestKept(path string, key []byte) (oldest uint64) {
	report, err := Read(path, Trust{Key: key}, func(entry Entry) { oldest = max(oldest, entry.Oldest) })
	if err != nil || len(report.Findings) > 0 {
		return 0
	}
	return oldest
}

// mendTail removes a half-written last line from a file, and returns what remains.
func (h *history) mendTail(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	whole := bytes.LastIndexByte(text, '\n') + 1
	if !torn(text[whole:]) {
		return text, nil
	}
	h.tornBytes += len(text) - whole
	return text[:whole], os.Truncate(path, int64(whole))
}
