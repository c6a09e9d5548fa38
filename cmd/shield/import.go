package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"motionshield/config"
	"motionshield/internal/importer"
	"motionshield/internal/yamlfile"
)

func init() { register(newImportCommand) }

func newImportCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "import PARAMS...",
		Short:   "Print a profile made from collision monitor or twist_mux parameters",
		Example: "  shield import nav2_params.yaml twist_mux.yaml > robot.yaml",
		Args:    cobra.MinimumNArgs(1),
		RunE:    runImport,
	}
}

func runImport(command *cobra.Command, paths []string) error {
	files := make([]config.File, len(paths))
	for i, path := range paths {
		text, err := yamlfile.Read(path)
		if err != nil {
			return err
		}
		files[i] = config.File{Name: path, Text: text}
	}
	result, err := importer.Import(files...)
	if err != nil {
		return err
	}
	if wantsJSON(command) {
		return printJSON(command, result)
	}
	if _, err := fmt.Fprint(command.OutOrStdout(), result.Profile); err != nil {
		return err
	}
	for _, note := range result.Notes {
		command.PrintErrln(note)
	}
	command.PrintErrf("The profile holds the robot until you fill in %s.\n", strings.Join(result.Unfilled, ", "))
	return nil
}
