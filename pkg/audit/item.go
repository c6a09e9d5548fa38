package audit

import (
	"encoding/json"
	"fmt"
	"time"

	"motionshield/internal/machine"
	"motionshield/pkg/gate"
)

const (
	maxTextBytes = 2048
	// streamPeriod tells a stream of trajectories, which is folded, from separate goals, which are not.
	streamPeriod = 200 * time.Millisecond
)

// item is an entry in the making. Items are reused, with the memory of their decision and messages.
type item struct {
	heading
	proposal, output snapshot
	decision         gate.Decision
}

// heading is the part of an item that owns no memory.
type heading struct {
	kind             Kind
	since, time      time.Time
	count            uint64
	text             string
	rosTime          time.Duration
	proposed         time.Duration // monotonic time of the latest new proposal
	action, proposer string
	asked            bool // the proposal is from this entry's own time, not from earlier in the run
	peak             velocity
}

func plainItem(kind Kind, at time.Time, text string) *item {
	return &item{heading: heading{kind: kind, since: at, time: at, text: text}}
}

func (it *item) copyFrom(source *item) {
	it.heading = source.heading
	it.proposal.copyFrom(&source.proposal)
	it.output.copyFrom(&source.output)
	source.decision.CopyTo(&it.decision)
}

func (it *item) messageBytes() int { return len(it.proposal.cdr) + len(it.output.cdr) }

// continuedBy reports whether a decision belongs to this run, given snapshots of its messages.
func (it *item) continuedBy(record *machine.Record, proposal, output *snapshot) bool {
	separateGoal := record.Fresh && !proposal.isVelocity && record.Time.Mono-it.proposed > streamPeriod
	sameAsk := it.proposer == record.Principal && it.proposal.shape == proposal.shape
	return it.kind == KindDecision && it.action == record.Action && !separateGoal && (sameAsk || it.onlyRepeated(record)) &&
		it.output.shape == output.shape && it.decision.Like(record.Decision)
}

// onlyRepeated reports whether a decision names nothing new: under an e-stop, these alternate with denied proposals.
func (it *item) onlyRepeated(record *machine.Record) bool {
	return it.kind == KindDecision && !record.Fresh && record.Proposal == nil &&
		(record.Principal == "" || record.Principal == it.proposer)
}

// fold makes a decision the last of this run. It takes the snapshots and leaves its old ones in their place.
func (it *item) fold(at time.Time, record *machine.Record, proposal, output *snapshot) {
	if it.count == 0 {
		it.since, it.peak, it.asked = at, velocity{}, false
	}
	if record.Fresh {
		it.proposed = record.Time.Mono
	}
	if !it.onlyRepeated(record) {
		it.proposer, it.asked = record.Principal, true
		it.proposal, *proposal = *proposal, it.proposal
	}
	it.count++
	it.kind, it.time, it.rosTime = KindDecision, at, record.Time.ROS
	it.action = record.Action
	it.peak.widen(&output.velocity)
	it.output, *output = *output, it.output
	record.Decision.CopyTo(&it.decision)
}

// lose adds the events of another item to this gap.
func (it *item) lose(lost *heading, cause string) {
	if it.count == 0 {
		it.heading = heading{kind: KindGap, text: cause, since: lost.since}
	}
	it.count += lost.events()
	it.time = lost.time
}

func (h *heading) events() uint64 { return max(h.count, 1) }

func (it *item) entry() Entry {
	entry := Entry{Kind: it.kind, Time: it.time, Count: it.count, Text: clip(it.text)}
	if !it.since.Equal(it.time) {
		entry.Since = it.since
	}
	if it.kind == KindConfig {
		entry.Text, entry.Config = "", entry.Text
	}
	if it.kind != KindDecision {
		return entry
	}
	entry.ROSTime, entry.Action, entry.Output = it.rosTime.Seconds(), clip(it.action), it.output.message()
	if it.asked {
		entry.Proposer, entry.Proposal = clip(it.proposer), it.proposal.message()
	}
	packet := it.decision.Packet()
	entry.Text, entry.Packet = clip(packet.Reason()), encodePacket(packet)
	if it.count > 1 && it.output.moving {
		entry.Peak = it.peak.message()
	}
	return entry
}

// encodePacket keeps at least the verdict, so that an outsize proof never costs the whole entry.
func encodePacket(packet gate.Packet) json.RawMessage {
	encoded, err := json.Marshal(packet)
	if err != nil || len(encoded) > maxPartBytes {
		return fmt.Appendf(nil, `{"decision":%q,"abridged":true}`, packet.Decision)
	}
	return encoded
}

func clip(text string) string {
	if len(text) > maxTextBytes {
		return text[:maxTextBytes] + "..."
	}
	return text
}
