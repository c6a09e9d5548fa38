package armsim

import (
	"encoding/binary"
	"time"

	"motionshield/pkg/msgs"
)

// Goal is an action goal as its client sees it.
type Goal struct {
	Status  int8 // GoalUnknown until it has ended
	Result  msgs.FollowJointTrajectoryResult
	Gripper msgs.GripperCommandResult

	rig    *Rig
	action string
	id     msgs.UUID
}

// Serve calls one of the core's services. The reply may come later.
func (r *Rig) Serve(name string, request msgs.Message, reply func(msgs.Message)) {
	for _, service := range r.ports.Services {
		if service.Name == name {
			service.Serve(r.Now(), msgs.Append(nil, request), reply)
		}
	}
}

func (r *Rig) start(goal *Goal, name string, message, result msgs.Message) *Goal {
	r.goals++
	goal.rig, goal.action = r, name+"/_action/"
	binary.BigEndian.PutUint64(goal.id[:], r.goals)
	r.Serve(goal.action+"send_goal", &msgs.SendGoalRequest{GoalID: goal.id, Goal: message}, func(msgs.Message) {})
	r.Serve(goal.action+"get_result", &msgs.GetResultRequest{GoalID: goal.id}, func(reply msgs.Message) {
		if response := (msgs.GetResultResponse{Result: result}); msgs.Unmarshal(msgs.Append(nil, reply), &response) == nil {
			goal.Status = response.Status
		}
	})
	return goal
}

// Follow sends the shield a trajectory goal.
func (r *Rig) Follow(message *msgs.FollowJointTrajectoryGoal) *Goal {
	goal := &Goal{}
	return r.start(goal, r.profile.Arm.Name+"/follow_joint_trajectory", message, &goal.Result)
}

// Grip sends the shield a gripper goal.
func (r *Rig) Grip(position, effort float64) *Goal {
	goal, command := &Goal{}, msgs.GripperCommand{Position: position, MaxEffort: effort}
	return r.start(goal, r.profile.Arm.Gripper.Name+"/gripper_cmd", &msgs.GripperCommandGoal{Command: command}, &goal.Gripper)
}

// Move is the goal that a planner makes for going straight to some joint positions, from rest to rest.
func (r *Rig) Move(to []float64, duration time.Duration) *msgs.FollowJointTrajectoryGoal {
	rest := make([]float64, len(to))
	return &msgs.FollowJointTrajectoryGoal{Trajectory: msgs.JointTrajectory{
		JointNames: r.profile.Arm.Joints,
		Points: []msgs.JointTrajectoryPoint{
			{Positions: r.Position, Velocities: rest}, {Positions: to, Velocities: rest, TimeFromStart: msgs.TimeOf(duration)},
		},
	}}
}

// Cancel asks for the goal to be cancelled.
func (g *Goal) Cancel() {
	g.rig.Serve(g.action+"cancel_goal", &msgs.CancelGoalRequest{GoalInfo: msgs.GoalInfo{GoalID: g.id}}, func(msgs.Message) {})
}

// Done reports whether the goal has ended.
func (g *Goal) Done() bool { return g.Status != msgs.GoalUnknown }

// Wait runs the simulation until the goal ends, for at most two minutes, and returns its status.
func (g *Goal) Wait() int8 {
	g.rig.RunUntil(2*time.Minute, g.Done)
	return g.Status
}
