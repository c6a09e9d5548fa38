package node

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"motionshield/internal/drive"
	"motionshield/internal/machine"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
)

const (
	// reportPeriod is how often the node looks at its own state, off the command path.
	reportPeriod = 100 * time.Millisecond
	// repeatPeriod is how often a standing decision is repeated while it stays the same.
	repeatPeriod = 200 * time.Millisecond
	// batchPeriod gathers a fast planner's like decisions, since waking the sender costs as much as deciding.
	batchPeriod        = 20 * time.Millisecond
	maxQueuedDecisions = 256
)

// outlet is a publisher.
type outlet interface {
	Publish(message msgs.Message) error
	Matched() int
}

// decisionFeed carries decisions from the command path to ~/decision: one for each proposal, each change,
// and now and then the one that stands.
type decisionFeed struct {
	outlet outlet
	heard  atomic.Bool // while nobody listens, add wakes nobody
	wake   chan struct{}

	// Used only by add.
	standing map[string]*standing // by action
	unsent   bool
	woken    time.Duration

	mutex sync.Mutex
	queue []gate.Decision
}

type standing struct {
	decision gate.Decision
	at       time.Duration
}

func newDecisionFeed(to outlet) *decisionFeed {
	return &decisionFeed{outlet: to, standing: map[string]*standing{}, wake: make(chan struct{}, 1)}
}

func (f *decisionFeed) add(record *machine.Record) {
	last, known := f.standing[record.Action]
	if !known {
		last = &standing{}
		f.standing[record.Action] = last
	}
	now, alike := record.Time.Mono, known && record.Decision.Like(&last.decision)
	if !alike || record.Fresh || now-last.at >= repeatPeriod {
		record.Decision.CopyTo(&last.decision)
		last.at, f.unsent = now, true
		f.push(record.Decision)
	}
	mayWait := alike && record.Action == drive.Action && now-f.woken < batchPeriod
	if !f.unsent || mayWait || !f.heard.Load() {
		return
	}
	f.unsent, f.woken = false, now
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// push overwrites the newest entry of a full queue, so that the decision which stands is never the one lost.
func (f *decisionFeed) push(decision *gate.Decision) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	switch size := len(f.queue); {
	case size == maxQueuedDecisions:
	case size < cap(f.queue):
		f.queue = f.queue[:size+1] // keeps the entry's memory
	default:
		f.queue = append(f.queue, gate.Decision{})
	}
	decision.CopyTo(&f.queue[len(f.queue)-1])
}

func (f *decisionFeed) run(ctx context.Context) error {
	ticker := time.NewTicker(reportPeriod)
	defer ticker.Stop()
	var batch []gate.Decision
	for ctx.Err() == nil {
		select {
		case <-f.wake:
		case <-ticker.C:
		case <-ctx.Done():
		}
		batch = f.send(batch)
	}
	return nil
}

// send publishes what is queued, and gives the queue spare's memory in exchange.
func (f *decisionFeed) send(spare []gate.Decision) (batch []gate.Decision) {
	f.mutex.Lock()
	batch, f.queue = f.queue, spare[:0]
	f.mutex.Unlock()
	f.heard.Store(f.outlet.Matched() > 0)
	for i := 0; i < len(batch) && f.heard.Load(); i++ {
		if text, err := json.Marshal(batch[i].Packet()); err == nil {
			_ = f.outlet.Publish(&msgs.String{Data: string(text)}) // the record has it too
		}
	}
	return batch
}
