// Package action serves and calls ROS actions from inside a machine. An action is three services and two topics.
package action

import (
	"slices"

	"motionshield/internal/machine"
	"motionshield/pkg/msgs"
)

const (
	// keptResults is how many finished goals can still be asked for their result.
	keptResults = 4096
	// listedResults is how many of them the status topic lists.
	listedResults = 16
	// maxWaiting bounds the requests for one goal's result that are left open.
	maxWaiting = 64

	cancelType = "action_msgs/srv/CancelGoal"
)

// Handler gives an action its meaning. Every goal that it starts, it must finish.
type Handler struct {
	Type      string // such as control_msgs/action/GripperCommand
	NewGoal   func() msgs.Message
	NoResult  msgs.Message // for a goal that is not known
	Start     func(now machine.Now, goal *Goal, message msgs.Message)
	Cancelled func(now machine.Now, goal *Goal)
}

// Server accepts every goal that it can read, so that a refusal can carry its reason in the result.
type Server struct {
	Handler
	name     string
	sink     machine.Sink
	byID     map[msgs.UUID]*Goal
	active   []*Goal
	finished []*Goal // oldest first
}

// Goal is one accepted goal.
type Goal struct {
	msgs.GoalStatus
	server  *Server
	result  msgs.Message
	waiting []func(msgs.Message)
}

// NewServer serves under an action's name.
func NewServer(name string, sink machine.Sink, handler Handler) *Server {
	return &Server{Handler: handler, name: name + "/_action/", sink: sink, byID: map[msgs.UUID]*Goal{}}
}

// Ports are what the server needs connected.
func (s *Server) Ports() machine.Ports {
	return machine.Ports{
		Services: []machine.Service{
			{Name: s.name + "send_goal", Type: s.Type + "_SendGoal", Serve: s.accept},
			{Name: s.name + "get_result", Type: s.Type + "_GetResult", Serve: s.report},
			{Name: s.name + "cancel_goal", Type: cancelType, Serve: s.cancel},
		},
		Outputs: []machine.Output{
			{Topic: s.name + "feedback", Type: s.Type + "_FeedbackMessage", Delivery: machine.Queued},
			{Topic: s.name + "status", Type: new(msgs.GoalStatusArray).TypeName(), Delivery: machine.Latched},
		},
	}
}

func (s *Server) accept(now machine.Now, cdr []byte, reply func(msgs.Message)) {
	request := msgs.SendGoalRequest{Goal: s.NewGoal()}
	accepted := msgs.Unmarshal(cdr, &request) == nil && s.byID[request.GoalID] == nil
	reply(&msgs.SendGoalResponse{Action: s.Type, Accepted: accepted, Stamp: msgs.TimeOf(now.ROS)})
	if !accepted {
		return
	}
	info := msgs.GoalInfo{GoalID: request.GoalID, Stamp: msgs.TimeOf(now.ROS)}
	goal := &Goal{GoalStatus: msgs.GoalStatus{GoalInfo: info, Status: msgs.GoalExecuting}, server: s}
	s.byID[request.GoalID], s.active = goal, append(s.active, goal)
	if s.Start(now, goal, request.Goal); goal.result == nil {
		s.publishStatus()
	}
}

func (s *Server) report(_ machine.Now, cdr []byte, reply func(msgs.Message)) {
	request := msgs.GetResultRequest{Action: s.Type}
	err := msgs.Unmarshal(cdr, &request)
	switch goal := s.byID[request.GoalID]; {
	case err != nil || goal == nil || len(goal.waiting) == maxWaiting:
		reply(&msgs.GetResultResponse{Status: msgs.GoalUnknown, Result: s.NoResult})
	case goal.result != nil:
		reply(&msgs.GetResultResponse{Status: goal.Status, Result: goal.result})
	default:
		goal.waiting = append(goal.waiting, reply)
	}
}

func (s *Server) cancel(now machine.Now, cdr []byte, reply func(msgs.Message)) {
	var request msgs.CancelGoalRequest
	if msgs.Unmarshal(cdr, &request) != nil {
		reply(&msgs.CancelGoalResponse{ReturnCode: msgs.CancelRejected})
		return
	}
	asked := request.GoalInfo
	var response msgs.CancelGoalResponse
	var cancelled []*Goal
	for _, goal := range s.active {
		info := goal.GoalInfo
		if asked == (msgs.GoalInfo{}) || info.GoalID == asked.GoalID || asked.Stamp != (msgs.Time{}) && info.Stamp.Duration() <= asked.Stamp.Duration() {
			goal.Status, cancelled, response.GoalsCanceling = msgs.GoalCanceling, append(cancelled, goal), append(response.GoalsCanceling, info)
		}
	}
	if len(cancelled) == 0 && asked.GoalID != (msgs.UUID{}) {
		if response.ReturnCode = msgs.CancelUnknownGoal; s.byID[asked.GoalID] != nil {
			response.ReturnCode = msgs.CancelGoalTerminated
		}
	}
	for _, goal := range cancelled { // the stop goes out before anything else
		s.Cancelled(now, goal)
	}
	reply(&response)
	s.publishStatus()
}

func (s *Server) publishStatus() {
	var status msgs.GoalStatusArray
	for _, goal := range slices.Concat(s.finished[max(0, len(s.finished)-listedResults):], s.active) {
		status.StatusList = append(status.StatusList, goal.GoalStatus)
	}
	s.sink.Publish(s.name+"status", &status)
}

// Feedback publishes progress.
func (g *Goal) Feedback(feedback msgs.Message) {
	g.server.sink.Publish(g.server.name+"feedback", &msgs.FeedbackMessage{GoalID: g.GoalInfo.GoalID, Feedback: feedback})
}

// Finish ends the goal: as succeeded, or else as cancelled if that was asked for, or else as aborted.
// It does nothing to a goal that is nil or already finished.
func (g *Goal) Finish(succeeded bool, result msgs.Message) {
	if g == nil || g.result != nil {
		return
	}
	switch g.result = result; {
	case succeeded:
		g.Status = msgs.GoalSucceeded
	case g.Status == msgs.GoalCanceling:
		g.Status = msgs.GoalCanceled
	default:
		g.Status = msgs.GoalAborted
	}
	s := g.server
	s.active = slices.DeleteFunc(s.active, func(other *Goal) bool { return other == g })
	if s.finished = append(s.finished, g); len(s.finished) > keptResults {
		delete(s.byID, s.finished[0].GoalInfo.GoalID)
		s.finished = s.finished[1:]
	}
	s.publishStatus()
	for _, reply := range g.waiting {
		reply(&msgs.GetResultResponse{Status: g.Status, Result: result})
	}
	g.waiting = nil
}
