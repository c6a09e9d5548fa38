//go:build z3 || ros

package verify

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"motionshield/pkg/policy"
)

// A shape writes large policies. Each loads another proof; the tangles are full of flaws.
type shape struct {
	name  string
	facts func(rules int) string
	// rule is a condition and a verdict. With more slack it restricts less.
	rule func(i int, slack float64) string
	tail string
}

func numbers(count, optional int) (text string) {
	for i := range count {
		text += fmt.Sprintf("  f%d: {type: number, min: 0, optional: %t}\n", i, i < optional)
	}
	return text
}

func verdictInTurn(i int, slack float64) string {
	return []string{"deny", "allow", "approval_required", fmt.Sprintf("allow_with_constraints, cap: {speed: %.4f}", float64(i)/1000+slack)}[i%4]
}

func tangle(sums bool) func(int, float64) string {
	return func(i int, slack float64) string {
		random := rand.New(rand.NewPCG(1, uint64(i)))
		var tests []string
		for place := range 3 {
			left, side := fmt.Sprint("f", random.IntN(12)), random.IntN(2)
			if sums && place == 1 {
				left += fmt.Sprint(" + 0.5 * f", random.IntN(12))
			}
			tests = append(tests, fmt.Sprintf("%s %c %.2f", left, "<>"[side], float64(random.IntN(100))/10+slack*float64(2*side-1)))
		}
		return strings.Join(tests, " && ") + ", then: " + verdictInTurn(i, slack)
	}
}

func shapes() []shape {
	const rest = "  - {name: lost, on: drive, when: missing(f0), then: deny}\n  - {name: rest, on: drive, then: allow}\n"
	few := func(count, optional int) func(int) string {
		return func(int) string { return numbers(count, optional) }
	}
	return []shape{
		{"bands", few(1, 1), func(i int, slack float64) string {
			return fmt.Sprintf("f0 >= %d && f0 < %.2f, then: %s", i, float64(i+1)-slack, verdictInTurn(i, slack))
		}, rest},
		{"partition", few(1, 0), func(i int, slack float64) string {
			return fmt.Sprintf("f0 >= %d && f0 < %d, then: allow_with_constraints, cap: {speed: %.2f + 0.001 * f0}", i, i+1, float64(i%9)/10+slack)
		}, ""},
		{"staircase", few(1, 1), func(i int, slack float64) string {
			return fmt.Sprintf("f0 < %d && speed > %.4[2]f, then: allow_with_constraints, cap: {speed: %.4[2]f}", i+1, float64(i)/1000+slack)
		}, rest},
		{"a_fact_each", func(rules int) string { return numbers(rules, rules) }, func(i int, slack float64) string {
			return fmt.Sprintf("missing(f%d) || f%[1]d < %.2f, then: deny", i, 1-slack)
		}, rest},
		{"floor_tiles", few(3, 1), func(i int, slack float64) string {
			return fmt.Sprintf("f1 >= %d && f1 < %d && f2 >= %d && f2 < %.2f, then: %s", i%40, i%40+1, i/40, float64(i/40+1)-slack, verdictInTurn(i, slack))
		}, rest},
		{"tangle", few(12, 4), tangle(false), ""},
		{"tangle_of_sums", few(12, 4), tangle(true), ""},
	}
}

// policy writes the rules last to first and under other names if it is reworded.
func (s shape) policy(t testing.TB, rules int, reworded bool, slack func(i int) float64) *policy.Policy {
	lines := make([]string, rules)
	for i := range lines {
		name := i
		if reworded {
			name = rules + i
		}
		lines[i] = fmt.Sprintf("  - {name: r%d, on: drive, when: %s}\n", name, s.rule(i, slack(i)))
	}
	if reworded {
		slices.Reverse(lines)
	}
	p, err := policy.Parse(s.name, []byte("facts:\n"+s.facts(rules)+"rules:\n"+strings.Join(lines, "")+s.tail))
	require.NoError(t, err)
	return p
}

func everywhere(slack float64) func(int) float64 { return func(int) float64 { return slack } }

// An edit changes the slack of every rule, or of the two in the middle.
type edit struct {
	name          string
	slack         float64
	all, reworded bool
}

func edits() []edit {
	return []edit{
		{name: "two_looser", slack: 0.05},
		{name: "all_looser", slack: 0.05, all: true},
		{name: "all_tighter", slack: -0.05, all: true},
		{name: "all_tighter_and_renamed", slack: -0.05, all: true, reworded: true},
	}
}

func (e edit) of(t testing.TB, s shape, rules int) (old, current *policy.Policy) {
	const slack = 0.1
	return s.policy(t, rules, false, everywhere(slack)), s.policy(t, rules, e.reworded, func(i int) float64 {
		if e.all || i/2 == rules/4 {
			return slack + e.slack
		}
		return slack
	})
}
