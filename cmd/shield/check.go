package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

const maxCaseBytes = 1 << 20

func init() { register(newCheckCommand) }

func newCheckCommand() *cobra.Command {
	var policyName string
	command := &cobra.Command{
		Use:   "check --policy P [FILE]",
		Short: "Ask what a policy would decide for given facts",
		Long: `Reads JSON lines of {"action": "drive", "facts": {...}} from FILE or standard input, and prints one decision packet
for each. Any verdict exits with 0. A line that cannot be read is denied and reported, and the exit status is then 2.`,
		Example: `  echo '{"action": "drive", "facts": {"speed": 0.3}}' | shield check --policy my_policy.yaml`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			p, err := policy.LoadDraft(policyName)
			if err != nil {
				return err
			}
			input := command.InOrStdin()
			if len(args) == 1 && args[0] != "-" {
				file, err := os.Open(args[0])
				if err != nil {
					return err
				}
				defer file.Close()
				input = file
			}
			return checkCases(command, gate.New(p), input)
		},
	}
	command.Flags().StringVar(&policyName, "policy", "", "a stock policy's name, or a file")
	_ = command.MarkFlagRequired("policy") // fails only for an unknown flag
	return command
}

// flushingReader sends every answer so far before it waits for input, so that a program can ask one line at a time.
type flushingReader struct {
	input io.Reader
	out   *bufio.Writer
}

func (r flushingReader) Read(into []byte) (int, error) {
	if err := r.out.Flush(); err != nil {
		return 0, err
	}
	return r.input.Read(into)
}

func checkCases(command *cobra.Command, g *gate.Gate, input io.Reader) (err error) {
	out := bufio.NewWriterSize(command.OutOrStdout(), 64<<10)
	command.SetOut(out)
	defer func() { err = cmp.Or(out.Flush(), err) }()
	lines := bufio.NewScanner(transform.NewReader(flushingReader{input, out}, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxCaseBytes)
	var decision gate.Decision
	number, unread := 0, 0
	for lines.Scan() {
		if number++; len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		c, err := gate.ParseCase(lines.Bytes())
		if err == nil {
			err = g.Suppose(c, &decision)
		}
		if err != nil {
			unread++
			decision.Deny(c.Action, gate.InvalidEvidence, err.Error())
			fmt.Fprintf(command.ErrOrStderr(), "line %d: %v\n", number, err)
		}
		if err := printJSON(command, decision.Packet()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d MiB", number+1, maxCaseBytes>>20)
	}
	if unread > 0 {
		return fmt.Errorf("%d of the lines could not be read", unread)
	}
	return lines.Err()
}
