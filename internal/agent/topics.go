package agent

import (
	"encoding/json"
	"errors"

	"motionshield/internal/machine"
	"motionshield/pkg/msgs"
)

// replySuffix turns a principal's topic into the one that its replies go out on.
const replySuffix = "/reply"

// letter is a call as it travels on a topic. It has no field for a name: the topic is the name.
type letter struct {
	ID        json.RawMessage `json:"id"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

type answer struct {
	ID json.RawMessage `json:"id,omitempty"`
	Reply
}

// Ports implements machine.Machine.
func (d *Desk) Ports() machine.Ports {
	ports, text := d.cell.ports(d), new(msgs.String).TypeName()
	for _, principal := range d.Profile.Agents.Principals {
		if principal.Topic == "" {
			continue
		}
		ports.Outputs = append(ports.Outputs, machine.Output{Topic: principal.Topic + replySuffix, Type: text, Delivery: machine.Queued})
		ports.Inputs = append(ports.Inputs, machine.Input{
			Topic: principal.Topic, Type: text, Delivery: machine.Queued, Proposes: true,
			Reduce: func(cdr []byte) func(machine.Now) {
				return d.openLetter(principal.Name, principal.Topic+replySuffix, cdr)
			},
		})
	}
	return ports
}

// openLetter reads a call off the deciding thread. Its event replies at once, and again when a motion has ended.
func (d *Desk) openLetter(principal, replyTopic string, cdr []byte) func(machine.Now) {
	var message msgs.String
	var l letter
	err := errors.New("the message is too long")
	if len(cdr) <= 2*MaxArgumentBytes {
		err = msgs.Unmarshal(cdr, &message)
	}
	if err == nil {
		err = json.Unmarshal([]byte(message.Data), &l)
	}
	call := d.Read(l.Tool, l.Arguments)
	call.fault = errors.Join(err, call.fault)
	a := answer{ID: l.ID}
	send := func() {
		text, _ := json.Marshal(a) // a reply holds only finite numbers and JSON that was read
		d.sink.Publish(replyTopic, &msgs.String{Data: string(text)})
	}
	return func(now machine.Now) {
		a.Reply = d.Handle(now, d.ByChannel(principal), call, func(end Progress) { a.Motion = &end; send() })
		send()
	}
}
