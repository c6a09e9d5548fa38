package msgs

// The names of the actions, for SendGoalResponse and GetResultRequest.
const (
	FollowJointTrajectoryAction = "control_msgs/action/FollowJointTrajectory"
	GripperCommandAction        = "control_msgs/action/GripperCommand"
)

// The values of FollowJointTrajectoryResult.ErrorCode.
const (
	TrajectorySuccessful int32 = -iota
	TrajectoryInvalidGoal
	TrajectoryInvalidJoints
	TrajectoryOldHeaderTimestamp
	TrajectoryPathToleranceViolated
	TrajectoryGoalToleranceViolated
)

// JointTolerance bounds one joint's error: 0 means the controller's default, -1 no bound.
type JointTolerance struct {
	Name                             string
	Position, Velocity, Acceleration float64
}

func (m *JointTolerance) walk(c *coder) {
	c.name(&m.Name)
	number(c, &m.Position)
	number(c, &m.Velocity)
	number(c, &m.Acceleration)
}

// JointComponentTolerance is a JointTolerance for one direction of a joint that has several.
type JointComponentTolerance struct {
	JointName                        string
	Component                        uint16
	Position, Velocity, Acceleration float64
}

func (m *JointComponentTolerance) walk(c *coder) {
	c.name(&m.JointName)
	number(c, &m.Component)
	number(c, &m.Position)
	number(c, &m.Velocity)
	number(c, &m.Acceleration)
}

// FollowJointTrajectoryGoal asks a controller to run a trajectory.
type FollowJointTrajectoryGoal struct {
	Trajectory             JointTrajectory
	MultiDOFTrajectory     MultiDOFJointTrajectory
	PathTolerance          []JointTolerance
	ComponentPathTolerance []JointComponentTolerance
	GoalTolerance          []JointTolerance
	ComponentGoalTolerance []JointComponentTolerance
	GoalTimeTolerance      Duration
}

// TypeName implements Message.
func (*FollowJointTrajectoryGoal) TypeName() string {
	return "control_msgs/action/FollowJointTrajectory_Goal"
}

func (m *FollowJointTrajectoryGoal) code(c coder) coder {
	m.Trajectory.walk(&c)
	m.MultiDOFTrajectory.walk(&c)
	for i := range sequence(&c, &m.PathTolerance, 28) {
		m.PathTolerance[i].walk(&c)
	}
	for i := range sequence(&c, &m.ComponentPathTolerance, 30) {
		m.ComponentPathTolerance[i].walk(&c)
	}
	for i := range sequence(&c, &m.GoalTolerance, 28) {
		m.GoalTolerance[i].walk(&c)
	}
	for i := range sequence(&c, &m.ComponentGoalTolerance, 30) {
		m.ComponentGoalTolerance[i].walk(&c)
	}
	m.GoalTimeTolerance.walk(&c)
	return c
}

// FollowJointTrajectoryResult says how it ended.
type FollowJointTrajectoryResult struct {
	ErrorCode   int32
	ErrorString string
}

// TypeName implements Message.
func (*FollowJointTrajectoryResult) TypeName() string {
	return "control_msgs/action/FollowJointTrajectory_Result"
}

func (m *FollowJointTrajectoryResult) code(c coder) coder {
	number(&c, &m.ErrorCode)
	c.string(&m.ErrorString)
	return c
}

// FollowJointTrajectoryFeedback says how it is going.
type FollowJointTrajectoryFeedback struct {
	Header                                         Header
	JointNames                                     []string
	Desired, Actual, Error                         JointTrajectoryPoint
	MultiDOFJointNames                             []string
	MultiDOFDesired, MultiDOFActual, MultiDOFError MultiDOFJointTrajectoryPoint
}

// TypeName implements Message.
func (*FollowJointTrajectoryFeedback) TypeName() string {
	return "control_msgs/action/FollowJointTrajectory_Feedback"
}

func (m *FollowJointTrajectoryFeedback) code(c coder) coder {
	m.Header.walk(&c)
	c.names(&m.JointNames)
	m.Desired.walk(&c)
	m.Actual.walk(&c)
	m.Error.walk(&c)
	c.names(&m.MultiDOFJointNames)
	m.MultiDOFDesired.walk(&c)
	m.MultiDOFActual.walk(&c)
	m.MultiDOFError.walk(&c)
	return c
}

// GripperCommand is a gap and the effort allowed to reach it.
type GripperCommand struct {
	Position, MaxEffort float64
}

// TypeName implements Message.
func (*GripperCommand) TypeName() string { return "control_msgs/msg/GripperCommand" }

func (m *GripperCommand) code(c coder) coder { m.walk(&c); return c }

func (m *GripperCommand) walk(c *coder) {
	number(c, &m.Position)
	number(c, &m.MaxEffort)
}

// GripperCommandGoal asks a gripper to move.
type GripperCommandGoal struct {
	Command GripperCommand
}

// TypeName implements Message.
func (*GripperCommandGoal) TypeName() string { return "control_msgs/action/GripperCommand_Goal" }

func (m *GripperCommandGoal) code(c coder) coder { m.Command.walk(&c); return c }

// GripperCommandResult is the gripper's final state.
type GripperCommandResult struct {
	Position, Effort     float64
	Stalled, ReachedGoal bool
}

// TypeName implements Message.
func (*GripperCommandResult) TypeName() string { return "control_msgs/action/GripperCommand_Result" }

func (m *GripperCommandResult) code(c coder) coder {
	number(&c, &m.Position)
	number(&c, &m.Effort)
	c.bool(&m.Stalled)
	c.bool(&m.ReachedGoal)
	return c
}

// GripperCommandFeedback is the gripper's state on the way.
type GripperCommandFeedback GripperCommandResult

// TypeName implements Message.
func (*GripperCommandFeedback) TypeName() string { return GripperCommandAction + "_Feedback" }

func (m *GripperCommandFeedback) code(c coder) coder { return (*GripperCommandResult)(m).code(c) }
