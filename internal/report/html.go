package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"motionshield/internal/replay"
	"motionshield/pkg/policy"
)

//go:embed page.html
var pageTemplate string

const changesListed = 200

type page struct {
	*replay.Result
	Recording, From     string
	Verdicts            []verdictCount
	Charts              []chart
	Bands               []band
	Cards               []card
	BaseDrawn, ArmDrawn bool
	Changes             []*replay.Change
}

type verdictCount struct {
	Verdict policy.Verdict
	Count   int
}

// band shades interventions on the charts.
type band struct {
	X, Width float64
	Verdict  policy.Verdict
	Rules    string
	Card     int // zero if it has none
}

type card struct {
	*replay.Intervention
	Number   int
	Drawings []*drawing
}

// HTML writes a page that loads nothing and runs no script.
func HTML(w io.Writer, recording string, r *replay.Result) error {
	layout, err := template.New("page").Funcs(template.FuncMap{"words": words, "join": strings.Join}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	p := page{Result: r, Recording: recording, From: proposalTopics(r), Charts: charts(r)}
	for _, verdict := range shownVerdicts(r.Decisions) {
		p.Verdicts = append(p.Verdicts, verdictCount{verdict, r.Decisions[verdict]})
	}
	for i, in := range r.Interventions {
		b := band{X: column(r, in.Start), Verdict: in.Packet.Decision, Rules: strings.Join(in.Packet.Violations, ", ")}
		b.Width = max(column(r, in.End)-b.X, 4) // wide enough to click
		if in.Scene != nil {
			b.Card = i + 1
			drawings := drawArm(in.Arm)
			if base := draw(in.Scene); base != nil {
				drawings, p.BaseDrawn = append(drawings, base), true
			}
			p.Cards, p.ArmDrawn = append(p.Cards, card{in, b.Card, drawings}), p.ArmDrawn || in.Arm != nil
		}
		if !covered(p.Bands, b) {
			p.Bands = append(p.Bands, b)
		}
	}
	if r.Against != nil {
		p.Changes = r.Against.Changes[:min(len(r.Against.Changes), changesListed)]
	}
	return layout.Execute(w, p)
}

// covered reports that a band of the same verdict already shades the same columns.
func covered(bands []band, b band) bool {
	for _, earlier := range slices.Backward(bands) {
		if earlier.X != b.X {
			break
		} else if earlier.Verdict == b.Verdict && earlier.Width >= b.Width {
			return true
		}
	}
	return false
}

func words(verdict policy.Verdict) string {
	return map[policy.Verdict]string{
		policy.Allow: "passed unchanged", policy.AllowWithConstraints: "slowed",
		policy.ApprovalRequired: "held for approval", policy.Deny: "denied",
	}[verdict]
}
