// Package audit keeps the tamper-evident record of the shield's decisions, and reads it back.
//
// A record is a folder of JSON Lines files. Each entry names the digest of the one before it and
// ends with a digest of its own bytes, so a reader needs no canonical form of JSON.
package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"motionshield/internal/digest"
)

const (
	formatVersion = 1
	maxLineBytes  = 1 << 20
	sealOpening   = `,"digest":"`
	sealClosing   = `"}`
)

// Kind says what an entry records.
type Kind string

// The kinds of entry. A reader passes over kinds that it does not know.
const (
	KindOpen     Kind = "open"     // the first line of every file
	KindStart    Kind = "start"    // the node started
	KindDecision Kind = "decision" // one decision, or a run of like ones
	KindNote     Kind = "note"     // anything else that the node reports
	KindConfig   Kind = "config"   // the profile or policy changed
	KindGap      Kind = "gap"      // something went unrecorded
	KindClose    Kind = "close"    // the node shut down in good order
)

// Entry is one line of the record. An entry for a run of like decisions describes the last of them.
type Entry struct {
	Format int       `json:"v"`
	Seq    uint64    `json:"seq"`
	Kind   Kind      `json:"kind"`
	Time   time.Time `json:"time"`
	Since  time.Time `json:"since,omitzero"`  // start of a run or a gap
	Count  uint64    `json:"count,omitempty"` // decisions in a run; events lost in a gap
	Text   string    `json:"text,omitempty"`

	ROSTime  float64         `json:"ros_time,omitempty"` // s
	Action   string          `json:"action,omitempty"`
	Proposer string          `json:"proposer,omitempty"`
	Proposal *Message        `json:"proposal,omitempty"`
	Packet   json.RawMessage `json:"packet,omitempty"`
	Output   *Message        `json:"output,omitempty"`
	Peak     *Message        `json:"peak,omitempty"` // the run's largest output on each axis

	Node    string `json:"node,omitempty"`
	Version string `json:"version,omitempty"`
	Config  string `json:"config,omitempty"`
	Oldest  uint64 `json:"oldest,omitempty"` // first entry that rotation has kept

	Prev   string `json:"prev"`
	Digest string `json:"digest,omitempty"` // stays last: it covers the bytes before it
}

// Began returns the time of the first event that the entry covers.
func (e *Entry) Began() time.Time {
	if e.Since.IsZero() {
		return e.Time
	}
	return e.Since
}

// link is the end of a chain.
type link struct {
	seq    uint64
	digest string
}

// seal returns the line that chains the entry to the given end, and the new end.
func seal(entry Entry, end link, key []byte) ([]byte, link, error) {
	entry.Format, entry.Seq, entry.Prev = formatVersion, end.seq+1, end.digest
	entry.Time, entry.Since = entry.Time.UTC(), entry.Since.UTC()
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(&entry); err != nil {
		return nil, end, err
	}
	line.Truncate(line.Len() - len("}\n"))
	sum := digest.Of(key, line.Bytes())
	line.WriteString(sealOpening + sum + sealClosing + "\n")
	return line.Bytes(), link{entry.Seq, sum}, nil
}

// parse reads a line, and returns the bytes that its digest covers.
func parse(line []byte) (Entry, []byte, error) {
	var entry Entry
	line = bytes.TrimSpace(line)
	if err := jsonv2.Unmarshal(line, &entry); err != nil {
		return entry, nil, fmt.Errorf("not an entry: %w", err)
	}
	covered, sealed := bytes.CutSuffix(line, []byte(sealOpening+entry.Digest+sealClosing))
	if !sealed || entry.Format == 0 || entry.Seq == 0 {
		return entry, nil, errors.New("not an entry as the shield writes them: it needs v and seq, and must end with its digest")
	}
	return entry, covered, nil
}
