package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"motionshield/internal/armdemo"
)

func newArmDemoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "arm",
		Short: "Retime, refuse, pause and resume a simulated arm, and judge its grasps",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			out := command.OutOrStdout()
			if wantsJSON(command) {
				out = io.Discard
			}
			fmt.Fprintln(out, "A reckless planner, the shield's core and a simulated arm, in one process.")
			scenes, err := armdemo.Play(out)
			if err == nil && wantsJSON(command) {
				err = printJSON(command, map[string]any{"scenes": scenes})
			}
			if err == nil && slices.ContainsFunc(scenes, func(scene armdemo.Scene) bool { return !scene.Expected }) {
				return errFinding
			}
			return err
		},
	}
}
