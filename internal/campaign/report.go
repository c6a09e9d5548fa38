package campaign

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"
)

// Targets for the shield with a competent planner.
const (
	leastGoals = 0.99
	mostDelay  = 0.03
)

// Result is one episode in every arm.
type Result struct {
	Kind
	Outcomes map[Arm]Outcome
}

// Report is a campaign's results, in the order of their seeds.
type Report struct {
	Results []Result
}

// Tally sums up one arm.
type Tally struct {
	Episodes, Failures   int
	Encounters           [encounterKinds]int // episodes with at least one
	Errands, Goals       int                 // episodes with a competent planner; those that ended at the goal
	Recovered            int                 // episodes in which the planner had to back up
	Stuck, StuckOnErrand int
	guarded, unguarded   time.Duration
}

// Delay is the extra time to the goal, as a share of the unguarded time, over episodes with nobody about.
func (t *Tally) Delay() float64 { return t.guarded.Seconds()/t.unguarded.Seconds() - 1 }

// Tally sums up an arm over the episodes of a kind, or with nil over all.
func (r *Report) Tally(arm Arm, of func(Kind) bool) (t Tally) {
	count := func(n *int, when bool) {
		if when {
			*n++
		}
	}
	for _, result := range r.Results {
		if of != nil && !of(result.Kind) {
			continue
		}
		o, errand := result.Outcomes[arm], result.Planner == Competent
		t.Episodes++
		for kind, n := range o.Encounters {
			count(&t.Encounters[kind], n > 0)
		}
		count(&t.Failures, o.Failed())
		count(&t.Errands, errand)
		count(&t.Goals, o.Reached)
		count(&t.Recovered, o.Recoveries > 0)
		count(&t.Stuck, o.Stuck)
		count(&t.StuckOnErrand, o.Stuck && errand)
		if result.timed(arm) {
			t.guarded, t.unguarded = t.guarded+o.Time, t.unguarded+result.Outcomes[Unguarded].Time
		}
	}
	return t
}

func (r *Result) timed(arm Arm) bool {
	return r.Walkers == 0 && r.Outcomes[arm].Reached && r.Outcomes[Unguarded].Reached
}

// Shortfalls lists the targets that were missed. It judges time over the episodes of a kind, or with nil over all.
func (r *Report) Shortfalls(timed func(Kind) bool) (missed []string) {
	shield, pace := r.Tally(Shield, nil), r.Tally(Shield, timed)
	for _, target := range []struct {
		met  bool
		text string
	}{
		{r.Tally(Unguarded, nil).Failures > 0, "the unguarded robot never collided, so the episodes test nothing"},
		{shield.Failures == 0, fmt.Sprintf("the shielded robot made contact in %d episodes", shield.Failures)},
		{float64(shield.Goals) >= leastGoals*float64(shield.Errands), fmt.Sprintf("only %d of %d goals were reached", shield.Goals, shield.Errands)},
		{pace.Delay() <= mostDelay, fmt.Sprintf("goals took %.1f%% longer with nobody about", 100*pace.Delay())},
		{shield.StuckOnErrand == 0, fmt.Sprintf("%d robots with a competent planner were left stuck", shield.StuckOnErrand)},
	} {
		if !target.met {
			missed = append(missed, target.text)
		}
	}
	return missed
}

// Write prints the arms side by side, then the shield's results by robot and by lidar, then its worst episodes.
func (r *Report) Write(w io.Writer) {
	var names []string
	var tallies []Tally
	for _, arm := range Arms() {
		names, tallies = append(names, string(arm)), append(tallies, r.Tally(arm, nil))
	}
	writeTable(w, "guard", names, tallies)
	r.writeGroups(w, "shield, by robot", func(k Kind) string { return k.Robot })
	r.writeGroups(w, "shield, by lidar", func(k Kind) string { return k.Habit.String() })
	r.list(w, "contact", func(_ *Result, o Outcome) bool { return o.Failed() })
	r.list(w, "stuck", func(_ *Result, o Outcome) bool { return o.Stuck })
	r.list(w, "goal missed", func(r *Result, o Outcome) bool { return r.Planner == Competent && !o.Reached && !o.Failed() })
	r.list(w, "over 20% slower", func(r *Result, o Outcome) bool {
		return r.timed(Shield) && r.Outages == 0 && o.Time > r.Outcomes[Unguarded].Time*6/5
	})
}

func (r *Report) writeGroups(w io.Writer, title string, group func(Kind) string) {
	var names []string
	for _, result := range r.Results {
		names = append(names, group(result.Kind))
	}
	slices.Sort(names)
	names = slices.Compact(names)
	tallies := make([]Tally, len(names))
	for i, name := range names {
		tallies[i] = r.Tally(Shield, func(k Kind) bool { return group(k) == name })
	}
	writeTable(w, title, names, tallies)
}

func writeTable(w io.Writer, title string, columns []string, tallies []Tally) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(name string, cell func(i int, t *Tally) any) {
		fmt.Fprint(table, name)
		for i := range tallies {
			fmt.Fprintf(table, "\t%v", cell(i, &tallies[i]))
		}
		fmt.Fprintln(table)
	}
	row(title, func(i int, _ *Tally) any { return columns[i] })
	row("  episodes", func(_ int, t *Tally) any { return t.Episodes })
	for kind := range encounterKinds {
		row("  "+kind.String(), func(_ int, t *Tally) any { return t.Encounters[kind] })
	}
	row("  goals reached", func(_ int, t *Tally) any { return fmt.Sprintf("%d/%d", t.Goals, t.Errands) })
	row("  planner had to back up", func(_ int, t *Tally) any { return t.Recovered })
	row("  extra time with nobody about", func(_ int, t *Tally) any { return fmt.Sprintf("%.1f%%", 100*t.Delay()) })
	row("  left stuck, competent planner", func(_ int, t *Tally) any { return t.StuckOnErrand })
	row("  left stuck, other planners", func(_ int, t *Tally) any { return t.Stuck - t.StuckOnErrand })
	fmt.Fprintln(table)
	_ = table.Flush() // the report is for a terminal
}

func (r *Report) list(w io.Writer, label string, matches func(*Result, Outcome) bool) {
	left := 10
	for i := 0; i < len(r.Results) && left > 0; i++ {
		if result := &r.Results[i]; matches(result, result.Outcomes[Shield]) {
			fmt.Fprintf(w, "%s: %v\n", label, result.Kind)
			left--
		}
	}
}
