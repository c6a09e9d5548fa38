package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"motionshield/internal/machine"
	"motionshield/pkg/gate"
	"motionshield/pkg/msgs"
	"motionshield/pkg/policy"
)

const historyLength = 100

// Reply is a decision packet, with what came of it.
type Reply struct {
	gate.Packet
	Reason     string       `json:"reason"`
	ApprovalID string       `json:"approval_id,omitempty"`
	Route      *RouteReport `json:"route,omitempty"`
	Motion     *Progress    `json:"motion,omitempty"`
	Result     any          `json:"result,omitempty"`
}

// entry is a call as the audit tool lists it.
type entry struct {
	Time       float64         `json:"time"` // ROS time, s
	Principal  string          `json:"principal"`
	Tool       string          `json:"tool"`
	Arguments  json.RawMessage `json:"arguments"`
	DryRun     bool            `json:"dry_run,omitempty"`
	Decision   policy.Verdict  `json:"decision"`
	Violations []string        `json:"violations,omitempty"`
}

// packet joins the decisions on authority and on motion as the gate joins rules: the strictest and the lowest win.
func (v *visit) packet() gate.Packet {
	packet := v.decision.Packet()
	if v.guard == nil {
		return packet
	}
	guard := v.guard.Packet()
	packet.Decision, packet.Action, packet.Counterexample = v.verdict(), guard.Action, guard.Counterexample
	packet.Violations = append([]string{}, distinct(slices.Concat(packet.Violations, guard.Violations))...)
	packet.Obligations = distinct(slices.Concat(packet.Obligations, guard.Obligations))
	packet.Proof = append(packet.Proof, guard.Proof...)
	slices.SortStableFunc(packet.Proof, func(a, b gate.Step) int { return cmp.Compare(a.Verdict, b.Verdict) })
	for fact, highest := range guard.Constraints {
		if own, capped := packet.Constraints[fact]; !capped || highest < own {
			packet.Constraints[fact] = highest
		}
	}
	if packet.Decision == policy.Deny {
		clear(packet.Constraints)
	}
	return packet
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (v *visit) principal() string {
	if v.grant == nil {
		return "anonymous"
	}
	return v.grant.Name
}

// close completes the reply and puts the call on the record.
func (v *visit) close() Reply {
	if v.reply.Proof == nil { // an approval replies with the packet of what it set going
		v.reply.Packet = v.packet()
	}
	v.reply.Reason = v.reply.Packet.Reason()
	v.record(&v.decision, true)
	if v.guard != nil && v.reply.Motion == nil {
		v.record(v.guard, false)
	}
	v.history = append(v.history[max(len(v.history)-historyLength+1, 0):], entry{
		v.now.ROS.Seconds(), v.principal(), v.call.Tool, v.call.Arguments, v.call.dryRun, v.reply.Decision, v.reply.Violations,
	})
	return v.reply
}

func (v *visit) record(decision *gate.Decision, fresh bool) {
	text := fmt.Sprintf("%s %s", v.call.Tool, v.call.Arguments)
	if v.call.dryRun {
		text = "dry_run " + text
	}
	v.sink.Record(&machine.Record{
		Time: v.now, Action: decision.Action, Principal: v.principal(), Fresh: fresh, Proposal: &msgs.String{Data: text}, Decision: decision,
	})
}
