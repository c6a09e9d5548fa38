package arm

import (
	"motionshield/internal/action"
	"motionshield/internal/machine"
	"motionshield/internal/profile"
	"motionshield/pkg/msgs"
	"motionshield/pkg/perception"
)

// The last parts of the names that ros2_control's controllers use.
const (
	followAction    = "/follow_joint_trajectory"
	trajectoryTopic = "/joint_trajectory"
)

func (m *Machine) makeActions() {
	a := m.settings
	m.controller = action.NewClient(a.Controller+followAction, msgs.FollowJointTrajectoryAction, m.sink)
	m.server = action.NewServer(a.Name+followAction, m.sink, action.Handler{
		Type: msgs.FollowJointTrajectoryAction, NoResult: &msgs.FollowJointTrajectoryResult{ErrorCode: msgs.TrajectoryInvalidGoal},
		NewGoal: func() msgs.Message { return &msgs.FollowJointTrajectoryGoal{} },
		Start:   m.receiveGoal,
		Cancelled: func(now machine.Now, goal *action.Goal) {
			m.stop(now, func(r *request) bool { return r.goal == goal }, invalid("Cancelled"))
		},
	})
	if m.gripper == nil {
		return
	}
	name := a.Gripper.Name + profile.GripperAction
	m.gripper.client = action.NewClient(a.Gripper.Controller+profile.GripperAction, msgs.GripperCommandAction, m.sink)
	m.gripper.client.LastWill = m.fingersWill
	m.gripper.server = action.NewServer(name, m.sink, action.Handler{
		Type: msgs.GripperCommandAction, NoResult: &msgs.GripperCommandResult{},
		NewGoal: func() msgs.Message { return &msgs.GripperCommandGoal{} },
		Start: func(now machine.Now, goal *action.Goal, message msgs.Message) {
			m.grip(now, name, goal, message.(*msgs.GripperCommandGoal))
		},
		Cancelled: func(now machine.Now, _ *action.Goal) { m.stopFingers(now) },
	})
}

// Ports implements machine.Machine.
func (m *Machine) Ports() machine.Ports {
	a, trajectory := m.settings, new(msgs.JointTrajectory).TypeName()
	ports := machine.Ports{
		Inputs: []machine.Input{
			{Topic: a.Name + trajectoryTopic, Type: trajectory, Proposes: true, Receive: m.receiveTrajectory},
			{Topic: a.JointStates, Type: m.joints.message.TypeName(), Delivery: machine.Queued, Required: true, Receive: m.receiveJoints},
		},
		Outputs: []machine.Output{{Topic: a.TrajectoryTopic(), Type: trajectory, Actuator: true, LastWill: m.lastWill, Overridden: m.overridden}},
	}
	if a.URDF == "" {
		ports.Inputs = append(ports.Inputs, machine.Input{
			Topic: a.DescriptionTopic, Type: new(msgs.String).TypeName(), Delivery: machine.Latched, Required: true, Reduce: m.reduceDescription,
		})
	}
	if s := m.objects; s != nil {
		ports.Inputs = append(ports.Inputs, machine.Input{Topic: s.Topic, Type: s.message.TypeName(), Required: true, Receive: m.receiveObjects})
	}
	if s := m.cloud; s != nil {
		ports.Inputs = append(ports.Inputs, machine.Input{Topic: s.Topic, Type: s.message.TypeName(), Required: true, Reduce: m.reduceCloud})
	}
	ports.Add(m.server.Ports())
	ports.Add(m.controller.Ports())
	if m.gripper != nil {
		ports.Add(m.gripper.server.Ports())
		ports.Add(m.gripper.client.Ports())
	}
	return ports
}

func (m *Machine) receiveGoal(now machine.Now, goal *action.Goal, message msgs.Message) {
	asked := message.(*msgs.FollowJointTrajectoryGoal)
	r := &request{principal: m.settings.Name + followAction, message: &asked.Trajectory, goal: goal, asked: asked}
	if len(asked.MultiDOFTrajectory.Points) > 0 {
		m.refuse(now, r, malformedRule, invalid("Joints that move in several directions are not supported"))
		return
	}
	m.propose(now, r, &asked.Trajectory)
}

func (m *Machine) receiveTrajectory(now machine.Now, cdr []byte) {
	trajectory, r := &msgs.JointTrajectory{}, &request{principal: m.settings.Name + trajectoryTopic}
	if err := msgs.Unmarshal(cdr, trajectory); err != nil {
		m.refuse(now, r, malformedRule, invalid("The trajectory cannot be read: %v", err))
	} else if len(trajectory.Points) == 0 { // the stop of ROS 1, which the controller itself now ignores
		m.stop(now, func(*request) bool { return true }, invalid("Stopped by an empty trajectory"))
	} else {
		r.message = trajectory
		m.propose(now, r, trajectory)
	}
}

// receiveJoints decides again only for a fault, or for the rest that ends a goal. Joint states come too often to do so
// on each, and the next tick does.
func (m *Machine) receiveJoints(now machine.Now, cdr []byte) {
	if m.noticeJump(); !m.joints.read(m.world, cdr) || m.model == nil {
		if _, faulty := m.world.Check(&m.joints.Feed); faulty {
			m.Redecide(now)
		}
		return
	}
	if m.gripper != nil {
		m.watchFingers(now)
	}
	if m.cloud != nil {
		var detected []object
		if m.objects != nil {
			detected = m.objects.list
		}
		m.cloud.remember(m.joints.armStamp(), m.cell.body, m.joints.arm(), detected)
	}
	if m.awaitsRest() {
		m.supervise(now)
	}
}

func (m *Machine) receiveObjects(now machine.Now, cdr []byte) {
	if m.noticeJump(); m.model == nil {
		m.objects.Break(perception.NoTransformRule, "cannot be placed without the robot's description")
		return
	}
	m.objects.read(m.world, m.model.root(), m.settings.Classes, cdr)
	m.Redecide(now)
}

// reduceDescription fits the body off the deciding thread. The first good description stands until a restart.
func (m *Machine) reduceDescription(cdr []byte) func(machine.Now) {
	var description msgs.String
	var model *Model
	err := msgs.Unmarshal(cdr, &description)
	if err == nil {
		model, err = LoadModel(m.profile, description.Data)
	}
	return func(machine.Now) {
		if err != nil {
			m.noModel = m.settings.DescriptionTopic + " cannot be used: " + err.Error()
		} else if m.model == nil {
			m.UseModel(model)
		}
	}
}
