package audit

import (
	"fmt"
	"time"

	"motionshield/internal/digest"
)

const maxFindings = 100

// Tampering is the kind of a finding.
type Tampering string

// The kinds of tampering.
const (
	Edited    Tampering = "edited"
	Dropped   Tampering = "dropped"
	Reordered Tampering = "reordered"
	Spliced   Tampering = "spliced"
	Cut       Tampering = "cut"
)

// Finding is a place where the record is not as it was written.
type Finding struct {
	Kind    Tampering `json:"kind"`
	File    string    `json:"file"`
	Line    int       `json:"line"`
	Message string    `json:"message"`
}

// Report sums up a record.
type Report struct {
	Findings  []Finding `json:"findings"` // the first 100
	Entries   uint64    `json:"entries"`
	Decisions uint64    `json:"decisions"`
	Gaps      uint64    `json:"gaps"`
	From      time.Time `json:"from"`
	Until     time.Time `json:"until"`
	Head      string    `json:"head"`
	Torn      bool      `json:"torn"`      // the last line is half written, as after a kill
	Unchecked uint64    `json:"unchecked"` // keyed entries read without the key
}

// checker follows the chain through the lines of a record.
type checker struct {
	trust  Trust
	visit  func(Entry)
	report Report

	file      string
	line      int
	opened    bool    // the file has had an entry
	end       link    // zero where the line before gives nothing to compare with
	first     uint64  // number of the first entry
	oldest    uint64  // what the newest file says that number should be
	firstAt   Finding // where the first entry is
	lastAt    Finding
	headFound bool
}

func (c *checker) beginFile(path string) { c.file, c.opened = path, false }

func (c *checker) here() Finding { return Finding{File: c.file, Line: c.line} }

func (c *checker) find(at Finding, kind Tampering, format string, args ...any) {
	if len(c.report.Findings) < maxFindings {
		at.Kind, at.Message = kind, fmt.Sprintf(format, args...)
		c.report.Findings = append(c.report.Findings, at)
	}
}

func (c *checker) unreadable(format string, args ...any) {
	c.find(c.here(), Edited, format, args...)
	c.end, c.opened = link{}, true
}

func (c *checker) next(l *line) error {
	entry := &l.entry
	c.line = l.number
	switch {
	case l.malformed != "":
		c.unreadable("%s", l.malformed)
		return nil
	case l.sealFault != "":
		c.unreadable("entry %d %s", entry.Seq, l.sealFault)
	case entry.Format > formatVersion:
		return fmt.Errorf("%s:%d: format %d needs a later release of shield", c.file, c.line, entry.Format)
	default:
		c.follow(entry)
	}
	c.count(entry)
	if c.visit != nil {
		c.visit(*entry)
	}
	return nil
}

func (c *checker) follow(entry *Entry) {
	switch {
	case !c.opened && entry.Kind != KindOpen:
		c.find(c.here(), Dropped, "the file's opening entry is missing before entry %d", entry.Seq)
	case c.end.seq == 0:
	case entry.Seq <= c.end.seq:
		c.find(c.here(), Reordered, "entry %d comes after entry %d", entry.Seq, c.end.seq)
	case entry.Seq > c.end.seq+1:
		c.find(c.here(), Dropped, "entry %d comes after entry %d: what lay between was dropped or moved", entry.Seq, c.end.seq)
	case entry.Prev != c.end.digest:
		c.find(c.here(), Spliced, "entry %d was not written after this entry %d: one of them is rewritten or from another record", entry.Seq, c.end.seq)
	}
	c.end, c.opened = link{entry.Seq, entry.Digest}, true
	c.headFound = c.headFound || entry.Digest == c.trust.Head
	if entry.Kind == KindOpen {
		c.oldest = entry.Oldest
	}
}

func (c *checker) count(entry *Entry) {
	r := &c.report
	if r.Entries == 0 {
		r.From, c.first, c.firstAt = entry.Began(), entry.Seq, c.here()
	}
	r.Entries++
	r.Until, r.Head, c.lastAt = entry.Time, entry.Digest, c.here()
	if entry.Kind == KindDecision {
		r.Decisions += entry.Count
	}
	if len(c.trust.Key) == 0 && digest.Keyed(entry.Digest) {
		r.Unchecked++
	}
	if entry.Kind == KindGap {
		r.Gaps++
	}
}

// finish checks both ends. A single file is not expected to reach back to the oldest entry.
func (c *checker) finish(wholeRecord bool) Report {
	if wholeRecord && c.oldest > 0 && c.first > c.oldest {
		c.find(c.firstAt, Dropped, "entries %d to %d are missing, and rotation did not remove them", c.oldest, c.first-1)
	}
	if c.trust.Head != "" && !c.headFound {
		c.lastAt.File = c.file
		c.find(c.lastAt, Cut, "no entry has the head digest: the tail was cut or rewritten, or the head is older than the record")
	}
	return c.report
}
