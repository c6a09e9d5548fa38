package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"motionshield/internal/demo"
)

func init() { register(newDemoCommand) }

func newDemoCommand() *cobra.Command {
	var picture string
	command := &cobra.Command{
		Use:     "demo",
		Short:   "Drive a simulated TurtleBot3 at a crate, without and with the shield",
		Example: "  shield demo --picture demo.png",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return runDemo(command, picture) },
	}
	command.Flags().StringVar(&picture, "picture", "", "draw both runs in this PNG file")
	command.AddCommand(newArmDemoCommand())
	return command
}

func runDemo(command *cobra.Command, picture string) error {
	out := command.OutOrStdout()
	if wantsJSON(command) {
		out = io.Discard
	}
	fmt.Fprintln(out, "A reckless planner, the shield's core and a simulated TurtleBot3 Burger, in one process.")
	result, err := demo.Play(demo.InProcess(out), picture, out)
	if err == nil && wantsJSON(command) {
		err = printJSON(command, result)
	}
	if err == nil && len(result.Faults) > 0 {
		return errFinding
	}
	return err
}
