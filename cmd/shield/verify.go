package main

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"motionshield/internal/plaintext"
	"motionshield/pkg/policy"
	"motionshield/pkg/verify"
)

// shownOverlaps keeps overlaps that are only for review from burying the findings that fail.
const shownOverlaps = 10

func init() { register(newVerifyCommand) }

func newVerifyCommand() *cobra.Command {
	var against string
	var options verify.Options
	command := &cobra.Command{
		Use:   "verify POLICY",
		Short: "Prove a policy with Z3",
		Long: `Proves, over every value of every fact and the absence of each optional one, that a policy has no gap, no dead rule
and nothing vacuous, never fails open, and keeps its invariants. POLICY is a stock policy's name, or a file.`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			p, err := policy.LoadDraft(args[0])
			if err == nil && command.Flags().Changed("against") {
				options.Against, err = policy.LoadDraft(against)
			}
			if err != nil {
				return err
			}
			report, err := proveRepeatably(p, options)
			if err != nil {
				return err
			}
			if wantsJSON(command) {
				err = printJSON(command, report)
			} else {
				printProofs(command.OutOrStdout(), p, report, options.Strict)
			}
			if err == nil && !report.Passed {
				return errFinding
			}
			return err
		},
	}
	command.Flags().StringVar(&against, "against", "", "also report what the policy admits that this older one did not")
	command.Flags().BoolVar(&options.Strict, "strict", false, "fail on overlapping rules too")
	command.Flags().DurationVar(&options.Timeout, "timeout", verify.DefaultTimeout, "fail if the proofs take longer")
	return command
}

// proveRepeatably gives the same witnesses on each run. Which one Z3 finds depends on when the collector frees its
// terms, so collection waits until memory is short.
func proveRepeatably(p *policy.Policy, options verify.Options) (*verify.Report, error) {
	const memoryLimit = 512 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(memoryLimit))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	return verify.Prove(p, options)
}

func printProofs(out io.Writer, p *policy.Policy, report *verify.Report, strict bool) {
	failing, overlaps := 0, 0
	for _, finding := range report.Findings {
		if finding.Kind != verify.Overlap || strict {
			failing++
			printFinding(out, finding)
		} else if overlaps++; overlaps <= shownOverlaps {
			fmt.Fprintln(out, plaintext.Line(finding.Headline()))
		}
	}
	if overlaps > 0 {
		fmt.Fprintf(out, "Overlaps for review: %d. The stricter rule wins; --strict explains each one.\n\n", overlaps)
	}
	switch {
	case report.Undecided != "":
		fmt.Fprintf(out, "FAILED: %s is not proved, because %s.\n", p.Name, report.Undecided)
	case report.Passed:
		fmt.Fprintf(out, "PASSED: %s (rules: %d, invariants: %d).\n", p.Name, len(p.Rules), len(p.Invariants))
	default:
		fmt.Fprintf(out, "FAILED: %s (findings: %d).\n", p.Name, failing)
	}
	for _, note := range report.Notes {
		fmt.Fprintln(out, plaintext.Line(note))
	}
	fmt.Fprintln(out, "\nAssumed, not proved:")
	for _, assumption := range report.Assumptions {
		fmt.Fprintln(out, "  -", assumption)
	}
}

func printFinding(out io.Writer, finding verify.Finding) {
	witness, _ := json.Marshal(finding.Witness) // holds only strings, bools and finite numbers
	fmt.Fprintf(out, "%s\n  where:    %s\n  witness:  %s\n", plaintext.Line(finding.Headline()), plaintext.Line(finding.Region), witness)
	if finding.Rounded {
		fmt.Fprintln(out, "            (rounded: the flaw lies at a value that no decimal spells)")
	}
	if finding.Baseline != nil {
		baseline, _ := json.Marshal(finding.Baseline)
		fmt.Fprintf(out, "  baseline: %s\n", baseline)
	}
	fmt.Fprintf(out, "  hint:     %s\n\n", plaintext.Line(finding.Hint))
}
