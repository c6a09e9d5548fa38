//go:build ros

package main

import (
	"context"

	"motionshield/internal/machine"
	"motionshield/internal/mcpserver"
	"motionshield/internal/node"
)

// agentTools serves MCP beside the node, if the profile asks for it.
func agentTools(shield *node.Node) func(context.Context) error {
	core := shield.Core()
	do := func(event func(machine.Now)) {
		shield.Do(func(now machine.Now) { core.Do(now, func() { event(now) }) })
	}
	return func(ctx context.Context) error { return mcpserver.Listen(ctx, shield.Profile(), core.Desk(), do) }
}
