//go:build z3 || ros

package verify

import (
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"motionshield/config"
	"motionshield/internal/testfile"
	"motionshield/pkg/policy"
)

const someFacts = `facts:
  a: {type: number, min: 0, max: 2}
  b: {type: number, min: 0, max: 2}
  gap: {type: number, unit: m, min: 0, optional: true}
`

func parse(t *testing.T, text string) *policy.Policy {
	p, err := policy.Parse("test", []byte(text))
	require.NoError(t, err)
	return p
}

func findings(t *testing.T, p *policy.Policy, options Options) (lines []string) {
	report, err := Prove(p, options)
	require.NoError(t, err)
	require.Empty(t, report.Undecided)
	for _, f := range report.Findings {
		if !f.Rounded {
			confirm(t, p, options.Against, f)
		}
		if f.Kind != Overlap || options.Strict {
			lines = append(lines, fmt.Sprintf("%s %v: %s", f.Kind, f.Rules, f.Region))
		}
	}
	assert.Equal(t, lines == nil, report.Passed)
	return lines
}

func TestEveryStockPolicyVerifiesAndStatesInvariants(t *testing.T) {
	for _, name := range config.Policies() {
		t.Run(name, func(t *testing.T) {
			p, err := Load(name)
			require.NoError(t, err)
			assert.NotEmpty(t, p.Invariants)
		})
	}
}

func TestHorismosExampleIsCleanUnderStrict(t *testing.T) {
	p, err := policy.Load("horismos")
	require.NoError(t, err)
	assert.Len(t, p.Rules, 9)
	assert.Empty(t, findings(t, p, Options{Strict: true}))
}

func TestHorismosDraftGetsAWitnessForEachFlaw(t *testing.T) {
	p, err := policy.LoadDraft("testdata/horismos_draft.yaml")
	require.NoError(t, err)
	var gaps, overlaps []string
	for _, line := range findings(t, p, Options{Strict: true}) {
		if kind, rest, _ := strings.Cut(line, " "); kind == "gap" {
			gaps = append(gaps, rest)
		} else {
			overlaps = append(overlaps, strings.Split(line, ":")[0])
		}
	}
	require.Len(t, gaps, 2)
	assert.Contains(t, gaps[0]+gaps[1], "human_distance is missing")
	assert.Contains(t, gaps[0]+gaps[1], "human_distance is at least 0.5 m and human_distance is under 1 m")
	assert.ElementsMatch(t, []string{
		"overlap [estop_pressed shared_cell_speed]", "overlap [estop_pressed shared_cell_slow]", "overlap [estop_pressed open_floor_clear]",
	}, overlaps)
}

func TestProofs(t *testing.T) {
	const rest = "{name: rest, then: allow}"
	for name, c := range map[string]struct {
		rules, invariants string
		want              []string
	}{
		"no rules":                       {"", "", []string{"gap []: the facts have any values"}},
		"a gap of one value":             {"{name: r, when: a < 1, then: allow}, {name: s, when: a > 1, then: deny}", "", []string{"gap []: a is at least 1 and a is at most 1"}},
		"no value is a third":            {"{name: r, when: 3*a < 1, then: allow}, {name: s, when: 3*a > 1, then: deny}", "", nil},
		"a gap that has decimals in it":  {"{name: r, when: 3*a != b + 1, then: allow}", "", []string{"gap []: 3 * a - b is 1"}},
		"a require permits nothing":      {"{name: r, require: a < 1}", "", []string{"gap []: a is under 1"}},
		"an unnamed action is no gap":    {"{name: r, on: lift, then: allow}, {name: s, when: a > 1, then: deny}", "", nil},
		"a deny that only fills a gap":   {"{name: r, when: a <= 1, then: allow}, {name: s, when: a > 1, then: deny}", "", nil},
		"out of range":                   {"{name: r, when: a > 3, then: deny}, " + rest, "", []string{"dead [r]: no input has a > 3"}},
		"shadowed":                       {"{name: r, when: a > 1, then: deny}, {name: s, when: a > 1.5, then: deny}, " + rest, "", []string{"dead [s]: it matches: a > 1.5"}},
		"a require that always holds":    {"{name: r, require: a <= 2}, " + rest, "", []string{"dead [r]: no input has !(a <= 2)", "vacuous [r]: no input has !(a <= 2)"}},
		"a lost reading lifts a denial":  {"{name: r, when: gap < 0.5, then: deny}, " + rest, "", []string{"fails_open [r]: gap is under 0.5 m"}},
		"a lost reading lifts a cap":     {"{name: r, when: gap < 1, then: allow_with_constraints, cap: {a: 0.1}}, {name: s, then: allow_with_constraints, cap: {a: 1}}", "", []string{"fails_open [r]: gap is under 1 m"}},
		"a cap over a lost reading":      {"{name: r, then: allow_with_constraints, cap: {a: 0.5 * gap}}", "", nil},
		"allowing everything":            {rest, "{name: i, when: gap < 0.5, must: deny}", []string{"invariant [i rest]: gap is under 0.5 m"}},
		"denying everything":             {"{name: r, then: deny}", "{name: i, when: a < 1, must: [allow, allow_with_constraints]}", []string{"invariant [i r]: a is under 1"}},
		"a cap that starts too late":     {"{name: r, when: a > 0.3, then: allow_with_constraints, cap: {a: 0.25}}, " + rest, "{name: i, cap: {a: 0.25}}", []string{"invariant [i rest]: a is over 0.25 and a is at most 0.3"}},
		"a cap that starts on time":      {"{name: r, when: a > 0.25, then: allow_with_constraints, cap: {a: 0.25}}, " + rest, "{name: i, cap: {a: 0.25}}", nil},
		"an invariant that cannot break": {rest, "{name: i, when: a > 2, must: deny}", []string{"vacuous [i]: no input has a > 2"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := parse(t, someFacts+"rules: ["+c.rules+"]\ninvariants: ["+c.invariants+"]\n")
			assert.Equal(t, c.want, findings(t, p, Options{}))
		})
	}
}

func TestAFlawBetweenDecimalsStillFailsAndSaysSo(t *testing.T) {
	report, err := Prove(parse(t, someFacts+"rules: [{name: r, when: 3*a != 3*b + 1, then: allow}]"), Options{})
	require.NoError(t, err)
	require.Len(t, report.Findings, 1)
	assert.True(t, report.Findings[0].Rounded)
	assert.False(t, report.Passed)
}

func TestWidens(t *testing.T) {
	const allow = "rules: [{name: r, on: drive, then: allow}]\n"
	const capped = "rules: [{name: r, on: drive, then: allow_with_constraints, cap: {a: %v}}]\n"
	const modes = "facts: {m: {type: enum, values: [%s]}}\nrules: [{name: r, on: drive, when: m == 'x', then: deny}, {name: s, on: drive, then: allow}]"
	for name, c := range map[string]struct {
		old, current string
		want         []string
	}{
		"a higher cap":        {someFacts + fmt.Sprintf(capped, 0.2), someFacts + fmt.Sprintf(capped, 0.3), []string{"widens [r]: the facts have any values"}},
		"a lower cap":         {someFacts + fmt.Sprintf(capped, 0.3), someFacts + fmt.Sprintf(capped, 0.2), nil},
		"a wider range":       {someFacts + allow, "facts: {a: {type: number, min: 0, max: 3}}\n" + allow, []string{"widens [r]: a is over 2"}},
		"a new action":        {allow, strings.Replace(allow, "drive", "[drive, lift]", 1), []string{"widens [r]: the facts have any values"}},
		"reordered values":    {fmt.Sprintf(modes, "x, y"), fmt.Sprintf(modes, "y, x"), nil},
		"a new value":         {fmt.Sprintf(modes, "x, w, y"), fmt.Sprintf(modes, "z, y, x"), []string{"widens [s]: m is z"}},
		"a dropped fact":      {fmt.Sprintf(modes, "x, y"), allow, []string{"widens [r]: m is x"}},
		"a fact now optional": {someFacts + fmt.Sprintf(capped, 1), "facts: {a: {type: number, min: 0, max: 2, optional: true}}\n" + fmt.Sprintf(capped, 1), []string{"widens [r]: a is missing"}},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, findings(t, parse(t, c.current), Options{Against: parse(t, c.old)}))
		})
	}
	_, err := Prove(parse(t, someFacts), Options{Against: parse(t, "facts: {a: {type: bool}}")})
	assert.ErrorContains(t, err, "a has another type or unit")
}

func TestARuleIsDeadOnlyIfManyOthersTogetherCoverIt(t *testing.T) {
	for skipped, want := range map[int][]string{-1: {"dead [wide]: it matches: a < 1"}, 61: nil} {
		text := someFacts + "rules:\n  - {name: rest, then: allow}\n  - {name: wide, when: a < 1, then: allow_with_constraints, cap: {b: 1}}\n"
		for i := range 100 {
			if i != skipped {
				text += fmt.Sprintf("  - {name: r%d, when: 100 * a >= %[1]d && 100 * a < %[1]d + 1, then: deny}\n", i)
			}
		}
		assert.Equal(t, want, findings(t, parse(t, text), Options{}))
	}
}

func TestOverlapsAreListedUpToALimit(t *testing.T) {
	text := someFacts + "rules:\n"
	for i := range 66 {
		text += fmt.Sprintf("  - {name: r%d, when: a > 1, then: %s}\n", i, []string{"deny", "allow"}[i%2])
	}
	report, err := Prove(parse(t, text), Options{})
	require.NoError(t, err)
	assert.Contains(t, report.Notes, "Only the first 1000 overlaps are listed.")
}

// pigeonholes is a policy with no gap, for a reason that takes a solver ages to see.
func pigeonholes(t *testing.T) *policy.Policy {
	const holes = 15
	facts, rules := "facts:\n", "rules:\n"
	for i := range holes + 1 {
		facts += fmt.Sprintf("  p%d: {type: enum, values: [%s]}\n", i, strings.Join(strings.Split("abcdefghijklmno", ""), ","))
		for j := range i {
			rules += fmt.Sprintf("  - {name: r%d_%d, when: p%d == p%d, then: deny}\n", i, j, i, j)
		}
	}
	return parse(t, facts+rules)
}

func TestATimeoutFailsWithoutInventingFindings(t *testing.T) {
	for _, timeout := range []time.Duration{time.Nanosecond, 300 * time.Millisecond} {
		report, err := Prove(pigeonholes(t), Options{Timeout: timeout})
		require.NoError(t, err)
		assert.False(t, report.Passed)
		assert.NotEmpty(t, report.Undecided)
		assert.Empty(t, report.Findings)
	}
}

func TestInterruptsReachTheProgramDuringAndAfterAProof(t *testing.T) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	p, done := pigeonholes(t), make(chan struct{})
	go func() {
		defer close(done)
		_, err := Prove(p, Options{Timeout: 500 * time.Millisecond})
		assert.NoError(t, err)
	}()
	for proving := true; proving; {
		select {
		case <-done:
			proving = false
		case <-time.After(20 * time.Millisecond):
		}
		require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGINT))
		select {
		case <-interrupts:
		case <-time.After(10 * time.Second):
			require.Fail(t, "the solver swallowed SIGINT")
		}
	}
}

func TestLoadRefusesWhatFailsItsProofsOrCannotBeEnforced(t *testing.T) {
	for text, want := range map[string]string{
		"rules: [{name: r, on: drive, when: speed < 1, then: allow}]": "gap: no rule gives drive a verdict, where speed is at least 1 m/s",
		"rules: [{name: r, on: drvie, then: allow}]":                  `no action "drvie"`,
	} {
		_, err := Load(testfile.Write(t, "policy.yaml", text))
		assert.ErrorContains(t, err, want)
	}
}

func TestAPolicysOwnOverlapsComeBeforeThoseThatItIncludes(t *testing.T) {
	report, err := Prove(parse(t, "include: [route]\nrules: [{name: own, on: route, when: route_length > 20, then: approval_required}]"), Options{})
	require.NoError(t, err)
	assert.Contains(t, report.Findings[0].Rules, "own")
	assert.NotContains(t, report.Findings[len(report.Findings)-1].Rules, "own")
}
