package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"motionshield/pkg/facts"
)

func init() { register(newFactsCommand) }

func newFactsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "facts [ACTION]",
		Short: "List the actions and facts that a policy can use without declaring them",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			catalog, err := facts.Engine()
			if err != nil {
				return err
			}
			if len(args) == 1 {
				if !slices.Contains(catalog.Actions, args[0]) {
					return fmt.Errorf("no action is named %q: there are %s", args[0], strings.Join(catalog.Actions, ", "))
				}
				catalog.Actions = args
				catalog.Facts = slices.DeleteFunc(catalog.Facts, func(f facts.Fact) bool { return !slices.Contains(f.Actions, args[0]) })
			}
			if wantsJSON(command) {
				return printJSON(command, catalog)
			}
			out := command.OutOrStdout()
			fmt.Fprintf(out, "Actions: %s\n", strings.Join(catalog.Actions, ", "))
			for _, fact := range catalog.Facts {
				fmt.Fprintf(out, "\n%s: %s\n  %s\n  on: %s\n", fact.Name, factTraits(fact), fact.About, strings.Join(fact.Actions, ", "))
			}
			return nil
		},
	}
}

func factTraits(fact facts.Fact) string {
	traits := fact.Range()
	if fact.Unit != "" {
		traits += ", in " + fact.Unit
	}
	if fact.Optional {
		traits += "; optional"
	}
	if fact.Cappable {
		traits += "; can be capped"
	}
	return traits
}
