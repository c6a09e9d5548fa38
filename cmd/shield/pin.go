package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"gopkg.in/yaml.v3"

	"motionshield/internal/pin"
	"motionshield/internal/plaintext"
	"motionshield/internal/profile"
	"motionshield/pkg/policy"
)

func init() { register(newPinCommand) }

func newPinCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "pin PROFILE",
		Short: "Print a digest of a profile and its policy, for the node to insist on",
		Long: "Print a digest of a profile with its defaults, the files that it names and its policy.\n" +
			"Given that file as its `pin` parameter, the node refuses anything else.",
		Example: "  shield pin robot.yaml --key robot.key > robot.pin\n  shield pin robot.yaml --key robot.key --check robot.pin",
		Args:    cobra.ExactArgs(1),
		RunE:    runPin,
	}
	command.Flags().String("key", "", "`file` holding a key, without which nobody can make a matching pin")
	command.Flags().String("check", "", "compare with this pin `file` instead of printing one")
	return command
}

func runPin(command *cobra.Command, args []string) error {
	key, err := keyOf(command)
	if err != nil {
		return err
	}
	prof, err := profile.Load(args[0])
	if err != nil {
		return err
	}
	pol, err := policy.Load(prof.PolicyName())
	if err != nil {
		return err
	}
	if check := command.Flag("check"); check.Changed {
		if check.Value.String() == "" {
			return errors.New("--check needs a file")
		}
		present, err := pin.Check(check.Value.String(), prof, pol, key)
		return reportPinCheck(command, present, err)
	}
	pinned, err := pin.Of(prof, pol, key)
	if err != nil {
		return err
	}
	if wantsJSON(command) {
		return printJSON(command, pinned)
	}
	return yaml.NewEncoder(command.OutOrStdout()).Encode(pinned)
}

func reportPinCheck(command *cobra.Command, present string, outcome error) error {
	message, exit := "matches "+present, error(nil)
	if errors.Is(outcome, pin.ErrMismatch) {
		message, exit = outcome.Error(), errFinding
	} else if outcome != nil {
		return outcome
	}
	if wantsJSON(command) {
		return errors.Join(exit, printJSON(command, map[string]any{"matches": exit == nil, "digest": present, "message": message}))
	}
	fmt.Fprintln(command.OutOrStdout(), plaintext.Line(message))
	return exit
}
