package msgs

// UUID identifies a goal.
type UUID [16]byte

// The values of GoalStatus.Status and GetResultResponse.Status.
const (
	GoalUnknown int8 = iota
	GoalAccepted
	GoalExecuting
	GoalCanceling
	GoalSucceeded
	GoalCanceled
	GoalAborted
)

// The values of CancelGoalResponse.ReturnCode.
const (
	CancelAccepted int8 = iota
	CancelRejected
	CancelUnknownGoal
	CancelGoalTerminated
)

// GoalInfo is a goal and the time of its acceptance.
type GoalInfo struct {
	GoalID UUID
	Stamp  Time
}

func (m *GoalInfo) walk(c *coder) {
	array(c, m.GoalID[:])
	m.Stamp.walk(c)
}

// GoalStatus is the state of one goal.
type GoalStatus struct {
	GoalInfo GoalInfo
	Status   int8
}

func (m *GoalStatus) walk(c *coder) {
	m.GoalInfo.walk(c)
	number(c, &m.Status)
}

// GoalStatusArray is what an action's status topic carries.
type GoalStatusArray struct {
	StatusList []GoalStatus
}

// TypeName implements Message.
func (*GoalStatusArray) TypeName() string { return "action_msgs/msg/GoalStatusArray" }

func (m *GoalStatusArray) code(c coder) coder {
	for i := range sequence(&c, &m.StatusList, 25) {
		m.StatusList[i].walk(&c)
	}
	return c
}

// CancelGoalRequest cancels the goal with its ID and those accepted up to its stamp; all, if both are zero.
type CancelGoalRequest struct {
	GoalInfo GoalInfo
}

// TypeName implements Message.
func (*CancelGoalRequest) TypeName() string { return "action_msgs/srv/CancelGoal_Request" }

func (m *CancelGoalRequest) code(c coder) coder { m.GoalInfo.walk(&c); return c }

// CancelGoalResponse lists the goals that will be cancelled.
type CancelGoalResponse struct {
	ReturnCode     int8
	GoalsCanceling []GoalInfo
}

// TypeName implements Message.
func (*CancelGoalResponse) TypeName() string { return "action_msgs/srv/CancelGoal_Response" }

func (m *CancelGoalResponse) code(c coder) coder {
	number(&c, &m.ReturnCode)
	for i := range sequence(&c, &m.GoalsCanceling, 24) {
		m.GoalsCanceling[i].walk(&c)
	}
	return c
}
