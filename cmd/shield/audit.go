package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"motionshield/internal/digest"
	"motionshield/pkg/audit"
)

func init() { register(newAuditCommand) }

func newAuditCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "audit",
		Short: "Check and read the record",
		Long: "Check and read the record.\n\nLOG is a record's folder or one of its files. The node named /shield keeps it in\n" +
			"$ROS_HOME/motion_shield/shield/record.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.PersistentFlags().String("key", "", "`file` holding the key that the node sealed the record with")
	command.AddCommand(newAuditVerifyCommand(), newAuditShowCommand())
	return command
}

func newAuditVerifyCommand() *cobra.Command {
	var head string
	command := &cobra.Command{
		Use:   "verify LOG",
		Short: "Find edited, dropped, reordered and spliced entries, and a cut tail",
		Args:  cobra.ExactArgs(1),
	}
	command.Flags().StringVar(&head, "head", "", "a head `digest` that the node published; the record must reach it")
	command.RunE = func(command *cobra.Command, args []string) error {
		key, err := keyOf(command)
		if err != nil {
			return err
		}
		if command.Flags().Changed("head") {
			if head, err = digest.Parse(head); err != nil {
				return err
			}
		}
		report, err := audit.Read(args[0], audit.Trust{Key: key, Head: head}, nil)
		if err != nil {
			return err
		}
		if report.Unchecked > 0 && len(report.Findings) == 0 {
			return fmt.Errorf("%d of %d entries are sealed with a key: give it with --key", report.Unchecked, report.Entries)
		}
		if wantsJSON(command) {
			err = printJSON(command, report)
		} else {
			printAuditReport(command.OutOrStdout(), &report, head != "")
		}
		if err == nil && len(report.Findings) > 0 {
			return errFinding
		}
		return err
	}
	return command
}

func keyOf(command *cobra.Command) ([]byte, error) {
	return digest.ReadKey(command.Flag("key").Value.String())
}

func printAuditReport(out io.Writer, report *audit.Report, headGiven bool) {
	if len(report.Findings) > 0 {
		printTampering(out, report.Findings)
		return
	}
	fmt.Fprintf(out, "intact: %d entries, %d decisions, %d recorded gaps, %s\nhead %s\n",
		report.Entries, report.Decisions, report.Gaps, recordSpan(report), report.Head)
	if report.Torn {
		fmt.Fprintln(out, "The last line is half written, as after a kill, and was left out.")
	}
	if !headGiven {
		fmt.Fprintln(out, "A cut tail shows only against a head digest that the node published: see --head.")
	}
}

func printTampering(out io.Writer, findings []audit.Finding) {
	for _, finding := range findings {
		fmt.Fprintf(out, "%s:%d: %s: %s\n", finding.File, finding.Line, finding.Kind, finding.Message)
	}
}

func recordSpan(report *audit.Report) string {
	return report.From.Local().Format(audit.TimeLayout) + " to " + report.Until.Local().Format(audit.TimeLayout+" MST")
}
