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

// maxRuns is how many actions can be folded side by side, as when a base and an arm both move.
const maxRuns = 8

// queue carries events from the command path to the disk, folding runs of like decisions.
// The first of a run is queued at once; the rest wait in runs. Its lock is never held across I/O.
type queue struct {
	mutex    sync.Mutex
	items    []item
	bytes    int           // of the messages in items
	overflow item          // what did not fit after items
	runs     [maxRuns]item // one an action; count is 0 once it is queued
	overdue  bool          // something in runs should be queued but did not fit

	proposal, output snapshot // scratch
}

func (q *queue) record(at time.Time, record *machine.Record) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	run := q.runOf(record.Action)
	q.proposal.take(record.Proposal)
	q.output.take(record.Output)
	if run.continuedBy(record, &q.proposal, &q.output) {
		run.fold(at, record, &q.proposal, &q.output)
		return
	}
	q.release(run)
	q.releaseWhatFits()
	run.kind = ""
	run.fold(at, record, &q.proposal, &q.output)
	// With the queue full it stays in its run, so the decision that stands is never the one lost.
	q.releaseWhatFits()
}

// runOf returns the action's run, or else the one that has been quiet longest.
func (q *queue) runOf(action string) *item {
	quietest := &q.runs[0]
	for i := range q.runs {
		run := &q.runs[i]
		if run.action == action {
			return run
		}
		if run.time.Before(quietest.time) {
			quietest = run
		}
	}
	return quietest
}

func (q *queue) note(it *item) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.releaseWhatFits()
	for i := range q.runs {
		if q.runs[i].count == 0 {
			q.runs[i].kind = "" // ends the run
		}
	}
	q.push(it)
}

func (q *queue) release(run *item) {
	if run.count > 0 {
		q.push(run)
	}
	run.count = 0
}

func (q *queue) releaseWhatFits() {
	for i := range q.runs {
		if q.overdue = q.full(); q.overdue {
			return
		}
		q.release(&q.runs[i])
	}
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
// With withRuns, unfinished runs are queued for the next swap.
func (q *queue) swap(spare []item, withRuns bool) (items []item, overflow heading) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	items, overflow = q.items, q.overflow.heading
	q.items, q.bytes, q.overflow.count = spare[:0], 0, 0
	if withRuns || q.overdue {
		q.releaseWhatFits()
	}
	return items, overflow
}
