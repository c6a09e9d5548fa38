//go:build ros

package node

import (
	"context"
	"fmt"
	"time"

	"motionshield/internal/machine"
	"motionshield/internal/ros"
	"motionshield/internal/version"
	"motionshield/pkg/msgs"
)

// diagnosticsPeriod is the longest gap between two diagnostics. A change of state is sent at once.
const diagnosticsPeriod = time.Second

// reporter tells people what the shield is doing: in the log, on /diagnostics and in RViz.
type reporter struct {
	node                 *Node
	diagnostics, markers *ros.Publisher
	states               map[string]string // as last logged, by name
	sent                 time.Time
	encoded              []byte
}

func newReporter(n *Node) (r *reporter, err error) {
	r = &reporter{node: n, states: map[string]string{}}
	reliable := ros.QoS{Reliable: true}
	if r.diagnostics, err = n.ros.Advertise("/diagnostics", (&msgs.DiagnosticArray{}).TypeName(), reliable, 10); err != nil {
		return nil, err
	}
	r.markers, err = n.ros.Advertise("~/markers", (&msgs.MarkerArray{}).TypeName(), reliable, 1)
	return r, err
}

func (n *Node) connectDecisions() error {
	publisher, err := n.ros.Advertise("~/decision", (&msgs.String{}).TypeName(), ros.QoS{Reliable: true}, queueDepth)
	n.sink.decisions = newDecisionFeed(publisher)
	return err
}

func (r *reporter) run(ctx context.Context) error {
	return ros.Every(ctx, reportPeriod, func() error {
		r.reportState()
		r.draw()
		return nil
	})
}

func (r *reporter) reportState() {
	n := r.node
	var statuses []machine.Status
	var stamp time.Duration
	n.Do(func(now machine.Now) { statuses, stamp = append(n.core.Statuses(now), n.wiring), now.ROS })
	if statuses == nil {
		return
	}
	storage, details := r.storage()
	statuses = append(statuses, storage)
	if changed := r.log(statuses); !changed && time.Since(r.sent) < diagnosticsPeriod {
		return
	}
	array := msgs.DiagnosticArray{Header: msgs.Header{Stamp: msgs.TimeOf(stamp)}}
	for _, status := range statuses {
		array.Status = append(array.Status, msgs.DiagnosticStatus{
			Level: uint8(status.Level), Name: n.ros.Name()[1:] + ": " + status.Name, Message: status.Message,
			HardwareID: n.ros.Name(), Values: []msgs.KeyValue{{Key: "state", Value: status.State}},
		})
	}
	wiring, record := &array.Status[len(statuses)-2], &array.Status[len(statuses)-1]
	for _, in := range n.inputs {
		wiring.Values = append(wiring.Values, msgs.KeyValue{Key: "received " + in.subscription.Topic, Value: fmt.Sprint(in.subscription.Received())})
	}
	record.Values = append(record.Values, details...)
	r.sent = time.Now()
	n.sink.complain("/diagnostics", r.diagnostics.Publish(&array))
}

// log writes a line for each change of state, and reports whether there was one.
func (r *reporter) log(statuses []machine.Status) (changed bool) {
	severities := [...]ros.Severity{machine.OK: ros.Info, machine.Warn: ros.Warn, machine.Error: ros.Error}
	for _, status := range statuses {
		if last, known := r.states[status.Name]; !known || last != status.State {
			changed, r.states[status.Name] = true, status.State
			if known || status.Level != machine.OK {
				r.node.ros.Say(severities[status.Level], status.Name+": "+status.Message)
			}
		}
	}
	return changed
}

// storage describes the record and the latch, and identifies what is running.
func (r *reporter) storage() (machine.Status, []msgs.KeyValue) {
	n := r.node
	status := machine.Status{Name: "record", State: "off", Message: "the profile turns the record off"}
	details := []msgs.KeyValue{{Key: "version", Value: version.String()}, {Key: "digest", Value: n.rules.Load().Digest}}
	failure := n.sink.latch.err()
	if n.sink.record != nil {
		record := n.sink.record.Status()
		status.State, status.Message = "recording", "recording"
		details = append(details, msgs.KeyValue{Key: "record_head", Value: record.Head},
			msgs.KeyValue{Key: "record_lost", Value: fmt.Sprint(record.Lost)})
		if failure == nil {
			failure = record.Err
		}
	}
	if failure != nil {
		status.Level, status.State, status.Message = machine.Error, "failing", failure.Error()
	}
	return status, details
}

func (r *reporter) draw() {
	if r.markers.Matched() == 0 {
		return
	}
	r.encoded = r.encoded[:0]
	r.node.Do(func(now machine.Now) { r.encoded = msgs.Append(r.encoded, r.node.core.Markers(now)) })
	if len(r.encoded) > 0 {
		r.node.sink.complain("~/markers", r.markers.PublishCDR(r.encoded))
	}
}
