package action

import (
	"crypto/sha256"
	"fmt"

	"motionshield/internal/machine"
	"motionshield/pkg/msgs"
)

// Client follows one goal at a time: sending another, or Forget, drops whatever is still to come of the last.
type Client struct {
	// LastWill, if set, says whether the dead man should cancel every goal, and what goal it should send, if any.
	LastWill func(machine.Now) (cancel bool, goal msgs.Message)

	name, kind string
	sink       machine.Sink
	sent       uint64
	current    msgs.UUID
	answered   bool
}

// Outcome is how a goal ended.
type Outcome struct {
	Accepted, Succeeded bool
}

// NewClient calls the action of a name and type.
func NewClient(name, kind string, sink machine.Sink) *Client {
	return &Client{name: name + "/_action/", kind: kind, sink: sink}
}

// Ports are what the client needs connected.
func (c *Client) Ports() machine.Ports {
	send, cancel := machine.Client{Name: c.name + "send_goal", Type: c.kind + "_SendGoal"}, machine.Client{Name: c.name + "cancel_goal", Type: cancelType}
	if c.LastWill != nil {
		send.LastWill, cancel.LastWill = c.lastGoal, c.lastCancel
	}
	return machine.Ports{Clients: []machine.Client{send, {Name: c.name + "get_result", Type: c.kind + "_GetResult"}, cancel}}
}

func (c *Client) lastGoal(now machine.Now) msgs.Message {
	if _, goal := c.LastWill(now); goal != nil {
		return &msgs.SendGoalRequest{GoalID: c.newID(now), Goal: goal}
	}
	return nil
}

func (c *Client) lastCancel(now machine.Now) msgs.Message {
	if cancel, _ := c.LastWill(now); cancel {
		return &msgs.CancelGoalRequest{}
	}
	return nil
}

// newID uses the times to keep a restarted shield from repeating an ID, and a replay from differing.
func (c *Client) newID(now machine.Now) msgs.UUID {
	c.sent++
	sum := sha256.Sum256(fmt.Append(nil, now, c.sent))
	return msgs.UUID(sum[:16])
}

// Send starts a goal. If the server answers, result is filled in and done is called, during a later event.
func (c *Client) Send(now machine.Now, goal, result msgs.Message, done func(machine.Now, Outcome)) {
	id := c.newID(now)
	c.current, c.answered = id, false
	finished := func(now machine.Now, cdr []byte) {
		if response := (msgs.GetResultResponse{Result: result}); c.current == id {
			done(now, Outcome{true, msgs.Unmarshal(cdr, &response) == nil && response.Status == msgs.GoalSucceeded})
		}
	}
	c.sink.Call(c.name+"send_goal", &msgs.SendGoalRequest{GoalID: id, Goal: goal}, func(now machine.Now, cdr []byte) {
		switch response := (msgs.SendGoalResponse{Action: c.kind}); {
		case c.current != id:
		case msgs.Unmarshal(cdr, &response) == nil && response.Accepted:
			c.answered = true
			c.sink.Call(c.name+"get_result", &msgs.GetResultRequest{Action: c.kind, GoalID: id}, finished)
		default:
			done(now, Outcome{})
		}
	})
}

// Cancel asks the server to end the current goal, and forgets it.
func (c *Client) Cancel() {
	if c.current != (msgs.UUID{}) {
		c.cancel(c.current)
	}
}

// CancelAll asks the server to end every goal, and forgets the current one.
func (c *Client) CancelAll() { c.cancel(msgs.UUID{}) }

func (c *Client) cancel(id msgs.UUID) {
	c.sink.Call(c.name+"cancel_goal", &msgs.CancelGoalRequest{GoalInfo: msgs.GoalInfo{GoalID: id}}, func(machine.Now, []byte) {})
	c.Forget()
}

// Unanswered reports that the server has not accepted the current goal.
func (c *Client) Unanswered() bool { return c.current != (msgs.UUID{}) && !c.answered }

// Forget stops following the current goal.
func (c *Client) Forget() { c.current = msgs.UUID{} }
