package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"motionshield/internal/geom"
	"motionshield/internal/gridmap"
	"motionshield/internal/mcpserver"
	"motionshield/internal/profile"
	"motionshield/internal/sandbox"
	"motionshield/internal/sim"
	"motionshield/pkg/policy"
)

func init() { register(newMCPCommand) }

type mcpFlags struct {
	config, policy, principal, mapFile, start string
	pace                                      int
	arm                                       bool
}

func newMCPCommand() *cobra.Command {
	var f mcpFlags
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the agent tools for a simulated robot, over standard input and output",
		Long: "Serve the agent tools for a simulated robot, over standard input and output.\n\n" +
			"Give this command to an MCP client. If the profile sets agents.listen, other principals can call over HTTP meanwhile.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return f.run(command) },
	}
	flags := command.Flags()
	flags.StringVar(&f.config, "config", "turtlebot3_agents", "a profile with an agents section: a stock name or a file")
	flags.StringVar(&f.policy, "policy", "", "a policy in place of the profile's, such as three_laws")
	flags.StringVar(&f.principal, "as", "", "the principal on standard input; the profile's first if left out")
	flags.StringVar(&f.mapFile, "map", "", "a Nav2 map to drive in, in place of the built-in room")
	flags.StringVar(&f.start, "start", "0,0", "where a base starts, as X,Y")
	flags.BoolVar(&f.arm, "arm", false, "simulate the built-in arm in place of a base")
	flags.IntVar(&f.pace, "pace", 1, "how many times faster than real time the simulation runs, up to 50")
	for _, other := range []string{"config", "map", "start"} {
		command.MarkFlagsMutuallyExclusive("arm", other)
	}
	return command
}

func (f *mcpFlags) run(command *cobra.Command) error {
	p, err := f.profile()
	if err != nil {
		return err
	}
	if p.Agents == nil || len(p.Agents.Principals) == 0 {
		return fmt.Errorf("%s names no agents.principals", f.config)
	}
	f.principal = cmp.Or(f.principal, p.Agents.Principals[0].Name)
	if !slices.ContainsFunc(p.Agents.Principals, func(who profile.Principal) bool { return who.Name == f.principal }) {
		return fmt.Errorf("%s has no principal %q", p.File.Name, f.principal)
	}
	if f.pace < 1 || f.pace > 50 {
		return errors.New("--pace takes 1 to 50")
	}
	robot, err := f.simulate(p)
	if err != nil {
		return err
	}
	ctx, end := context.WithCancelCause(command.Context())
	defer end(nil)
	go robot.Run(ctx, f.pace)
	go func() { end(mcpserver.Listen(ctx, p, robot.Core.Desk(), robot.Do)) }()
	transport := &mcp.IOTransport{Reader: io.NopCloser(command.InOrStdin()), Writer: keptOpen{command.OutOrStdout()}}
	err = mcpserver.ForPrincipal(robot.Core.Desk(), robot.Do, f.principal).Run(ctx, transport)
	return cmp.Or(context.Cause(ctx), err)
}

func (f *mcpFlags) profile() (*profile.Profile, error) {
	if f.arm {
		return sandbox.ArmProfile()
	}
	return profile.Load(f.config)
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

func (f *mcpFlags) simulate(p *profile.Profile) (*sandbox.Sandbox, error) {
	rules, err := policy.Load(cmp.Or(f.policy, p.PolicyName()))
	if err != nil {
		return nil, err
	}
	if f.arm {
		return sandbox.NewArm(p, rules)
	}
	start, err := parsePoint("start", f.start)
	if err != nil {
		return nil, err
	}
	setup := sim.Setup{World: sim.Room(), Start: geom.NewPose2(start.X, start.Y, 0)}
	var grid *gridmap.Grid
	if f.mapFile != "" {
		if grid, err = gridmap.Load(f.mapFile); err != nil {
			return nil, err
		}
		if grid.At(grid.Cell(start)) != gridmap.Free {
			return nil, fmt.Errorf("--start %s is not in the map's free space", f.start)
		}
		setup.World = sim.FromMap(grid)
	}
	return sandbox.NewBase(p, rules, setup, grid)
}
