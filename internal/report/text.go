// Package report presents a replay to people, as text or as one self-contained HTML page.
package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"motionshield/internal/plaintext"
	"motionshield/internal/replay"
	"motionshield/pkg/policy"
)

const linesListed = 20

// Text writes the summary for a terminal.
func Text(w io.Writer, r *replay.Result) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(format string, args ...any) {
		for i, arg := range args {
			if text, ok := arg.(string); ok {
				args[i] = plaintext.Line(text)
			}
		}
		fmt.Fprintf(table, format+"\n", args...)
	}
	row("Replayed %.1f s under %s, with proposals from %s.", r.Seconds, r.Profile, proposalTopics(r))
	for _, note := range r.Notes {
		row("Note: %s.", note)
	}
	row("Proposals: %d (%s)", r.Proposals, tallied(r.Decisions))
	row("Fastest proposed: %s", r.Proposed)
	row("Fastest admitted: %s", r.Admitted)
	if len(r.Rules) > 0 {
		row("\nRULE\tVERDICT\tTIMES\tPROPOSALS\tSECONDS")
		for _, rule := range r.Rules {
			row("%s\t%s\t%d\t%d\t%.1f", rule.Name, rule.Decision, rule.Times, rule.Proposals, rule.Seconds)
		}
		row("\nAT\tFOR\tINTERVENTION")
	}
	list(row, r.Interventions, func(in *replay.Intervention) {
		row("%.2f s\t%.2f s\t%s", in.Start, in.End-in.Start, in.Packet.Reason())
	})
	if c := r.Against; c != nil {
		row("\nChanged under %s: %d (it gives %s)", c.Profile, c.Changed, tallied(c.Decisions))
		list(row, c.Changes, func(change *replay.Change) {
			row("%.2f s\tx%d\t%s  ->  %s", change.Start, change.Proposals, change.From.String(), change.To.String())
		})
	}
	return table.Flush()
}

func list[T any](row func(string, ...any), items []T, show func(T)) {
	for _, item := range items[:min(len(items), linesListed)] {
		show(item)
	}
	if len(items) > linesListed {
		row("and %d more; --json lists all", len(items)-linesListed)
	}
}

func proposalTopics(r *replay.Result) string {
	var names []string
	for _, topic := range r.Topics {
		if topic.Proposals {
			names = append(names, topic.Name)
		}
	}
	return strings.Join(names, ", ")
}

// shownVerdicts leaves out approvals where there were none: most policies have no such rule.
func shownVerdicts(decisions map[policy.Verdict]int) (shown []policy.Verdict) {
	for _, verdict := range slices.Backward(policy.Verdicts()) {
		if decisions[verdict] > 0 || verdict != policy.ApprovalRequired {
			shown = append(shown, verdict)
		}
	}
	return shown
}

func tallied(decisions map[policy.Verdict]int) string {
	var parts []string
	for _, verdict := range shownVerdicts(decisions) {
		parts = append(parts, fmt.Sprint(decisions[verdict], " ", verdict))
	}
	return strings.Join(parts, ", ")
}
