package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"motionshield/internal/authority"
)

func init() { register(newTokenCommand) }

func newTokenCommand() *cobra.Command {
	var lifetime time.Duration
	command := &cobra.Command{
		Use:   "token",
		Short: "Make a token for an agent, and the profile lines that admit it",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if lifetime <= 0 {
				return errors.New("--lifetime must be above zero")
			}
			token, expires := rand.Text(), time.Now().Add(lifetime).UTC().Format(time.RFC3339)
			if wantsJSON(command) {
				return printJSON(command, map[string]string{"token": token, "token_sha256": authority.Hash(token), "token_expires": expires})
			}
			_, err := fmt.Fprintf(command.OutOrStdout(), "Give the agent this token. It is not stored anywhere:\n\n  %s\n\n"+
				"Add these lines to its principal in the profile:\n\n      token_sha256: %q\n      token_expires: %s\n",
				token, authority.Hash(token), expires)
			return err
		},
	}
	command.Flags().DurationVar(&lifetime, "lifetime", 30*24*time.Hour, "how long the token lasts, such as 8h")
	return command
}
