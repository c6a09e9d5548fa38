package armsim

import (
	"path"
	"strings"
	"time"

	"motionshield/internal/machine"
	"motionshield/pkg/msgs"
)

// served is the goal that a simulated controller is working on, or last did.
type served struct {
	id       msgs.UUID
	active   bool
	response *msgs.GetResultResponse
	reply    func(msgs.Message)
}

func (r *Rig) finish(goal *served, status int8, result msgs.Message) {
	if goal.active {
		goal.active, goal.response = false, &msgs.GetResultResponse{Status: status, Result: result}
	}
	if goal.response != nil && goal.reply != nil {
		goal.reply(goal.response)
		goal.reply = nil
	}
}

// Abort makes the arm's controller give up its goal and hold, as it does when a tolerance is broken.
func (r *Rig) Abort(result *msgs.FollowJointTrajectoryResult) {
	r.Controller.points = nil
	r.finish(&r.served[0], msgs.GoalAborted, result)
}

// Publish implements machine.Sink.
func (r *Rig) Publish(topic string, message msgs.Message) {
	if topic == r.profile.Arm.TrajectoryTopic() && r.sends() {
		r.toController(msgs.Append(nil, message))
	}
	if r.OnPublish != nil {
		r.OnPublish(topic, message)
	}
}

func (r *Rig) toController(cdr []byte) {
	r.later(0, func() {
		var t msgs.JointTrajectory
		if msgs.Unmarshal(cdr, &t) == nil {
			r.Controller.Take(r.Now().ROS, &t, r.Position, r.Velocity)
		}
	})
}

// Call implements machine.Sink.
func (r *Rig) Call(service string, request msgs.Message, answer func(machine.Now, []byte)) {
	if r.OnPublish != nil {
		r.OnPublish(service, request)
	}
	if !r.sends() {
		return
	}
	r.toServer(service, msgs.Append(nil, request), func(response msgs.Message) {
		r.later(0, func() {
			if !r.Hung {
				r.Core.Do(r.Now(), func() { answer(r.Now(), msgs.Append(nil, response)) })
			}
		})
	})
}

func (r *Rig) toServer(service string, cdr []byte, reply func(msgs.Message)) {
	goal, start := &r.served[1], r.startGripper
	if strings.HasPrefix(service, r.profile.Arm.Controller+"/") {
		goal, start = &r.served[0], r.startArm
	}
	if r.GoalsLost {
		return
	}
	r.later(r.GoalDelay, func() {
		id := msgs.UUID(cdr[4:20]) // every request of an action starts with the goal's ID
		switch path.Base(service) {
		case "send_goal":
			accepted := !r.Absent && start(cdr)
			if reply(&msgs.SendGoalResponse{Accepted: accepted}); accepted {
				*goal = served{id: id, active: true}
			}
		case "get_result":
			if goal.id == id {
				goal.reply = reply
			}
		case "cancel_goal":
			if goal == &r.served[1] && (goal.id == id || id == msgs.UUID{}) && goal.active {
				r.FingersTo = r.Fingers
				r.finish(goal, msgs.GoalCanceled, &msgs.GripperCommandResult{})
			}
		}
	})
}

func (r *Rig) startArm(cdr []byte) bool {
	var goal msgs.FollowJointTrajectoryGoal
	return msgs.Unmarshal(cdr, &msgs.SendGoalRequest{Goal: &goal}) == nil && r.Controller.Take(r.Now().ROS, &goal.Trajectory, r.Position, r.Velocity)
}

func (r *Rig) startGripper(cdr []byte) bool {
	var goal msgs.GripperCommandGoal
	err := msgs.Unmarshal(cdr, &msgs.SendGoalRequest{Goal: &goal})
	r.FingersTo, r.GripEffort = goal.Command.Position, goal.Command.MaxEffort
	return err == nil
}

// Record implements machine.Sink.
func (r *Rig) Record(record *machine.Record) {
	if r.OnRecord != nil {
		r.OnRecord(record)
	}
}

// Latch implements machine.Sink. A simulation is never restarted, so it stores nothing.
func (*Rig) Latch(bool) {}

// Elapsed implements machine.Sink.
func (r *Rig) Elapsed(machine.Now) time.Duration { return r.Busy }

// sends reports whether the shield lives to send its next message.
func (r *Rig) sends() bool {
	if r.OnSend != nil && !r.Killed {
		r.OnSend()
	}
	return !r.Killed
}
