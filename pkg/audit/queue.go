package audit

import (
	"slices"
	"sync"
	"time"

	"motionshield/internal/machine"
)

// These bound the memory that a stalled disk can tie up.
const (
	maxQueued      = 2048
	maxQueuedBytes = 16 << 20
)

// queue carries events from the command path to the disk, folding runs of like decisions.
// The first of a run is queued at once; the rest wait in latest. Its lock is never held across I/O.
type queue struct {
	mutex    sync.Mutex
	items    []item
	bytes    int  // of the messages in items
	overflow item // what did not fit after items
	latest   item // count is 0 once it is queued
	overdue  bool // latest begins a run but did not fit

	proposal, output snapshot // scratch
}

func (q *queue) record(at time.Time, record *machine.Record) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.proposal.take(record.Proposal)
	q.output.take(record.Output)
	begins := !q.latest.continuedBy(record, &q.proposal, &q.output)
	if begins {
		q.releaseLatest()
	}
	q.latest.fold(at, record, &q.proposal, &q.output)
	if begins {
		// With the queue full it stays in latest, so the decision that stands is never the one lost.
		if q.overdue = q.full(); !q.overdue {
			q.releaseLatest()
		}
	}
}

func (q *queue) note(it *item) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.releaseLatest()
	q.latest.kind = "" // ends the run
	q.push(it)
}

func (q *queue) releaseLatest() {
	if q.latest.count > 0 {
		q.push(&q.latest)
	}
	q.latest.count, q.overdue = 0, false
}

func (q *queue) full() bool { return len(q.items) >= maxQueued || q.bytes >= maxQueuedBytes }

func (q *queue) push(it *item) {
	if q.full() {
		q.overflow.lose(&it.heading, "the disk did not keep up")
		return
	}
	q.items = slices.Grow(q.items, 1)[:len(q.items)+1]
	q.items[len(q.items)-1].copyFrom(it)
	q.bytes += it.messageBytes()
}

// swap hands over the queued items and the gap that follows them, and takes spare's memory in exchange.
// With withRun, the unfinished run is queued for the next swap.
func (q *queue) swap(spare []item, withRun bool) (items []item, overflow heading) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	items, overflow = q.items, q.overflow.heading
	q.items, q.bytes, q.overflow.count = spare[:0], 0, 0
	if withRun || q.overdue {
		q.releaseLatest()
	}
	return items, overflow
}
