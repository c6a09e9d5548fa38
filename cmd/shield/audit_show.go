package main

import (
	"bufio"
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"motionshield/pkg/audit"
	"motionshield/pkg/policy"
)

// recordView chooses entries of a record and prints them.
type recordView struct {
	at, since, until     string
	interventions, proof bool

	command  *cobra.Command
	window   audit.Window
	standing *audit.Entry // the last entry before the window
	inWindow int
	err      error
}

func newAuditShowCommand() *cobra.Command {
	view := &recordView{}
	command := &cobra.Command{
		Use:   "show LOG",
		Short: "Print what was proposed, what was sent and why",
		Long: "Print what was proposed, what was sent and why. The record is checked as it is read.\n\n" +
			"Times are local, like 14:03, 14:03:20 or \"2027-01-04 14:03\".",
		Example: "  shield audit show ~/.ros/motion_shield/shield/record --at 14:03",
		Args:    cobra.ExactArgs(1),
		RunE:    view.run,
	}
	flags := command.Flags()
	flags.StringVar(&view.at, "at", "", "only this minute or second, and the decision before it, with proofs")
	flags.StringVar(&view.since, "since", "", "from this `time` on")
	flags.StringVar(&view.until, "until", "", "up to and including this `time`")
	flags.BoolVar(&view.interventions, "interventions", false, "leave out commands that passed unchanged, and repeats with no new proposal")
	flags.BoolVar(&view.proof, "proof", false, "print the rules and facts behind each decision")
	command.MarkFlagsMutuallyExclusive("at", "since")
	command.MarkFlagsMutuallyExclusive("at", "until")
	return command
}

func (v *recordView) run(command *cobra.Command, args []string) error {
	key, err := keyOf(command)
	if err != nil {
		return err
	}
	if err := v.parseWindow(time.Now()); err != nil {
		return err
	}
	out, warnings := bufio.NewWriter(command.OutOrStdout()), command.ErrOrStderr()
	command.SetOut(out)
	v.command = command
	report, err := audit.Read(args[0], audit.Trust{Key: key}, v.visit)
	v.printStanding()
	if err := cmp.Or(err, v.err, out.Flush()); err != nil {
		return err
	}
	if v.inWindow == 0 {
		fmt.Fprintf(warnings, "Nothing was recorded in that time. The record runs from %s.\n", recordSpan(&report))
	}
	if report.Unchecked > 0 {
		fmt.Fprintln(warnings, "The record is sealed with a key. Without --key, edits to it go unnoticed.")
	}
	if len(report.Findings) > 0 {
		printTampering(warnings, report.Findings)
		return errFinding
	}
	return nil
}

func (v *recordView) parseWindow(now time.Time) error {
	var first, last audit.Window
	var err error
	if text := cmp.Or(v.at, v.since); text != "" {
		if first, err = audit.ParseWindow(text, now); err != nil {
			return err
		}
	}
	if text := cmp.Or(v.at, v.until); text != "" {
		if last, err = audit.ParseWindow(text, now); err != nil {
			return err
		}
		if !first.From.Before(last.Before) {
			return fmt.Errorf("--until %s is before --since %s", last.From.Format(time.DateTime), first.From.Format(time.DateTime))
		}
	}
	v.window = audit.Window{From: first.From, Before: last.Before}
	return nil
}

func (v *recordView) visit(entry audit.Entry) {
	switch {
	case v.window.Touches(&entry):
		v.inWindow++
		v.printStanding()
		v.print(&entry)
	case v.at != "" && v.window.Precedes(&entry) && entry.Kind != audit.KindOpen:
		v.standing = &entry
	}
}

func (v *recordView) printStanding() {
	if v.standing != nil {
		v.print(v.standing)
		v.standing = nil
	}
}

// routine is true of a command that passed unchanged, and of a decision that was only repeated, as an idle robot's is.
func routine(entry *audit.Entry) bool {
	idling := entry.Kind == audit.KindDecision && entry.Proposer == "" && !entry.Since.IsZero()
	return idling || entry.Decision().Decision == policy.Allow
}

func (v *recordView) print(entry *audit.Entry) {
	if v.err != nil || v.interventions && routine(entry) {
		return
	}
	if wantsJSON(v.command) {
		v.err = printJSON(v.command, entry)
		return
	}
	out := v.command.OutOrStdout()
	_, v.err = fmt.Fprintln(out, entry.Summary(time.Local))
	if v.proof || v.at != "" {
		for _, line := range entry.Proof() {
			fmt.Fprintln(out, "    "+line)
		}
	}
}
