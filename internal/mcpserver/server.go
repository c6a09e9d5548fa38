// Package mcpserver serves the agent desk over the Model Context Protocol.
package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"motionshield/internal/agent"
	"motionshield/internal/machine"
	"motionshield/internal/version"
	"motionshield/pkg/policy"
)

// longestWait is under the minute after which common clients give up on a call.
const longestWait = 45 * time.Second

const instructions = `These tools move a robot through Motion Shield, which decides every call.
Units are metres, seconds and radians. Each reply is a decision packet:
- allow: done as asked.
- allow_with_constraints: done within "constraints".
- approval_required: held; another principal must approve "approval_id".
- deny: nothing moved. Read "reason" and "counterexample", and propose something else.
A motion's reply comes when it ends, and "motion.state" says how: done, halted, stopped or replaced. If that is still
running after 45 s, follow it with the state tool. Use dry_run to test a call without moving.`

// Driver runs an event on the core, and returns when it has run.
type Driver func(event func(now machine.Now))

type server struct {
	desk     *agent.Desk
	do       Driver
	identify func(now machine.Now, request *mcp.CallToolRequest) agent.Caller
}

// ForPrincipal serves one principal, on a channel that only it can reach.
func ForPrincipal(desk *agent.Desk, do Driver, principal string) *mcp.Server {
	s := &server{desk, do, func(machine.Now, *mcp.CallToolRequest) agent.Caller { return desk.ByChannel(principal) }}
	return s.build()
}

func (s *server) build() *mcp.Server {
	built := mcp.NewServer(&mcp.Implementation{Name: "motion-shield", Version: version.String()}, &mcp.ServerOptions{Instructions: instructions})
	for _, tool := range s.desk.Tools() {
		built.AddTool(&mcp.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema,
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: tool.ReadOnly},
		}, s.call)
	}
	// A call to a tool that does not exist gets a packet too, and goes on the record.
	built.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			call, ok := request.(*mcp.CallToolRequest)
			if ok && call.Params != nil && !slices.ContainsFunc(s.desk.Tools(), func(t agent.Tool) bool { return t.Name == call.Params.Name }) {
				return s.call(ctx, call)
			}
			return next(ctx, method, request)
		}
	})
	return built
}

func (s *server) call(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call, ended := s.desk.Read(request.Params.Name, request.Params.Arguments), make(chan agent.Progress, 1)
	var reply *agent.Reply
	s.do(func(now machine.Now) {
		reply = new(s.desk.Handle(now, s.identify(now, request), call, func(end agent.Progress) { ended <- end }))
	})
	if reply == nil {
		return nil, errors.New("the shield is not taking calls; the robot is held still")
	}
	if reply.Motion != nil && reply.Motion.State == agent.Running {
		progress, heard := await(ctx, *reply.Motion, ended)
		if !heard {
			s.do(func(now machine.Now) { s.desk.Abandon(now, reply) })
			return nil, context.Canceled
		}
		reply.Motion = &progress
	}
	text, err := json.Marshal(reply)
	return &mcp.CallToolResult{
		Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}, StructuredContent: json.RawMessage(text), IsError: reply.Decision == policy.Deny,
	}, err
}

// await is how a motion stands when it ends or has been waited for long enough, unless its caller goes away first.
func await(ctx context.Context, running agent.Progress, ended <-chan agent.Progress) (progress agent.Progress, heard bool) {
	hungUp, _ := ctx.Value(hangUpKey{}).(<-chan struct{})
	select {
	case end := <-ended:
		return end, true
	case <-time.After(longestWait):
		running.Seconds = longestWait.Seconds()
		return running, true
	case <-ctx.Done():
	case <-hungUp:
	}
	return running, false
}
