package verify

import (
	"fmt"

	"motionshield/pkg/gate"
	"motionshield/pkg/policy"
)

// Kind is the proof that a finding comes from.
type Kind string

// The kinds of finding.
const (
	Gap       Kind = "gap"        // no rule gives a verdict
	Overlap   Kind = "overlap"    // two rules match one input with different verdicts
	Dead      Kind = "dead"       // a rule never fires or never matters
	Vacuous   Kind = "vacuous"    // a require or an invariant excludes nothing
	FailsOpen Kind = "fails_open" // losing a reading makes the outcome more permissive
	Invariant Kind = "invariant"  // a stated invariant does not hold
	Widens    Kind = "widens"     // the policy admits what an older one did not
)

// Finding is one flaw, with an input that shows it.
type Finding struct {
	Kind    Kind      `json:"kind"`
	Rules   []string  `json:"rules"`
	File    string    `json:"file"`
	Line    int       `json:"line"`
	Summary string    `json:"summary"`
	Region  string    `json:"region"`
	Witness gate.Case `json:"witness"` // a line for `shield check`
	// Baseline is the input that is treated more strictly: the witness with its reading for fails_open, and the
	// witness in the old policy's facts for widens.
	Baseline *gate.Case `json:"baseline,omitempty"`
	// Rounded marks a flaw that was found only at values that no decimal spells, such as a third.
	Rounded bool   `json:"rounded,omitempty"`
	Hint    string `json:"hint"`
}

// Headline is the finding's place, kind and summary.
func (f Finding) Headline() string {
	return fmt.Sprintf("%s:%d: %s: %s", f.File, f.Line, f.Kind, f.Summary)
}

// Report is the result of all proofs.
type Report struct {
	Policy      string    `json:"policy"`
	Passed      bool      `json:"passed"`
	Findings    []Finding `json:"findings"`
	Undecided   string    `json:"undecided,omitempty"` // why the solver gave up
	Notes       []string  `json:"notes,omitempty"`
	Assumptions []string  `json:"assumptions"`
}

func newReport(p *policy.Policy) *Report {
	report := &Report{Policy: p.Name, Findings: []Finding{}, Assumptions: []string{
		"The robot brakes at least as hard, and reacts at least as fast, as its profile says.",
		"Sensors, transforms and bound topics tell the truth, and facts are measured from them correctly.",
		"Commands have no other route to the actuator, and the actuator obeys them.",
		"The invariants say what you need: nothing is proved about a hazard that none of them states.",
	}}
	if len(p.Invariants) == 0 {
		report.Notes = append(report.Notes, "The policy states no invariants, so nothing is proved about what it must deny.")
	}
	for _, problem := range p.Unenforceable() {
		report.Notes = append(report.Notes, "The node would refuse this policy: "+problem.Error())
	}
	return report
}
