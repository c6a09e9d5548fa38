// Command shield is Motion Shield's command line. It needs no ROS.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"motionshield/internal/plaintext"
	"motionshield/internal/version"
)

const (
	exitSuccess  = 0
	exitFinding  = 1
	exitBadInput = 2
)

// errFinding is what a command returns once it has reported a finding. Any other error is bad input.
var errFinding = errors.New("finding")

// commands is filled by each command's init and only read afterwards.
var commands []func() *cobra.Command //nolint:gochecknoglobals // written during init only

func register(build func() *cobra.Command) { commands = append(commands, build) }

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteC()
	switch {
	case err == nil:
		return exitSuccess
	case errors.Is(err, errFinding):
		return exitFinding
	default:
		fmt.Fprintf(stderr, "%s: %s\n", command.CommandPath(), plaintext.Lines(err.Error()))
		return exitBadInput
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "shield",
		Short:         "Check, prove and replay what Motion Shield admits",
		Long:          "Check, prove and replay what Motion Shield admits.\n\nExit status: 0 for success, 1 for a finding, 2 for bad input.",
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().Bool("json", false, "print JSON for programs instead of text")
	for _, build := range commands {
		root.AddCommand(build())
	}
	return root
}

func wantsJSON(command *cobra.Command) bool {
	return command.Flag("json").Value.String() == "true"
}

// printJSON writes value as one line.
func printJSON(command *cobra.Command, value any) error {
	encoder := json.NewEncoder(command.OutOrStdout())
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
