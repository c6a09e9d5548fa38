package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"motionshield/internal/scaffold"
	"motionshield/internal/urdf"
)

func init() { register(newInitCommand) }

func newInitCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "init URDF",
		Short:   "Print a commented profile for a mobile base, with the footprint from its URDF",
		Example: "  xacro robot.urdf.xacro > robot.urdf\n  shield init robot.urdf > robot.yaml",
		Args:    cobra.ExactArgs(1),
	}
	frame := command.Flags().String("frame", "", "the link that odometry moves (default base_footprint, base_link or the root)")
	packages := command.Flags().StringToString("package", nil, "NAME=FOLDER of a package with meshes that is not sourced")
	command.RunE = func(command *cobra.Command, args []string) error {
		robot, err := urdf.Load(args[0])
		if err != nil {
			return err
		}
		draft, err := scaffold.Profile(robot, *frame, urdf.NewLocator(filepath.Dir(args[0]), *packages))
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		if wantsJSON(command) {
			return printJSON(command, draft)
		}
		fmt.Fprintln(command.ErrOrStderr(), "Fill in before use:", strings.Join(draft.Unfilled, ", "))
		_, err = fmt.Fprint(command.OutOrStdout(), draft.Text)
		return err
	}
	return command
}
