package msgs

import "strings"

// The five envelopes below serve every action. Set the payload, or Action where there is none, before decoding too:
// &SendGoalRequest{Goal: &GripperCommandGoal{}}.

// SendGoalRequest starts a goal.
type SendGoalRequest struct {
	GoalID UUID
	Goal   Message
}

// TypeName implements Message.
func (m *SendGoalRequest) TypeName() string {
	return strings.TrimSuffix(m.Goal.TypeName(), "_Goal") + "_SendGoal_Request"
}

func (m *SendGoalRequest) code(c coder) coder { array(&c, m.GoalID[:]); return m.Goal.code(c) }

// SendGoalResponse accepts or rejects a goal.
type SendGoalResponse struct {
	Action   string // not on the wire
	Accepted bool
	Stamp    Time
}

// TypeName implements Message.
func (m *SendGoalResponse) TypeName() string { return m.Action + "_SendGoal_Response" }

func (m *SendGoalResponse) code(c coder) coder { c.bool(&m.Accepted); m.Stamp.walk(&c); return c }

// GetResultRequest is answered when the goal ends.
type GetResultRequest struct {
	Action string // not on the wire
	GoalID UUID
}

// TypeName implements Message.
func (m *GetResultRequest) TypeName() string { return m.Action + "_GetResult_Request" }

func (m *GetResultRequest) code(c coder) coder { array(&c, m.GoalID[:]); return c }

// GetResultResponse is a goal's final status and result.
type GetResultResponse struct {
	Status int8
	Result Message
}

// TypeName implements Message.
func (m *GetResultResponse) TypeName() string {
	return strings.TrimSuffix(m.Result.TypeName(), "_Result") + "_GetResult_Response"
}

func (m *GetResultResponse) code(c coder) coder { number(&c, &m.Status); return m.Result.code(c) }

// FeedbackMessage is what an action's feedback topic carries.
type FeedbackMessage struct {
	GoalID   UUID
	Feedback Message
}

// TypeName implements Message.
func (m *FeedbackMessage) TypeName() string { return m.Feedback.TypeName() + "Message" }

func (m *FeedbackMessage) code(c coder) coder { array(&c, m.GoalID[:]); return m.Feedback.code(c) }

func envelopes(action string, goal, result, feedback Message) []Message {
	return []Message{
		&SendGoalRequest{Goal: goal}, &SendGoalResponse{Action: action},
		&GetResultRequest{Action: action}, &GetResultResponse{Result: result},
		&FeedbackMessage{Feedback: feedback},
	}
}
